package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

// trainingData is the rows that a model is fitted to, and those that it is scored on.
type trainingData struct {
	schema *dataset.Schema
	train  *dataset.File  // nil for a built-in example
	table  *dataset.Table // nil until load, so that a model can stream the rows
	test   *dataset.File  // nil without --test or --holdout
	// example describes the rows of a built-in example.
	example string

	classWeights model.ClassWeights
	heldOut      bool
}

// open opens the training file, or with no argument takes the example, and the
// rows to score. A classifier's rows are loaded, and its target is checked.
func (t *trainingFlags) open(inv *invocation, args []string, example func() *trainingData) (d *trainingData, err error) {
	if len(args) == 0 {
		d = example()
	} else {
		t.options.NoBaseline = t.noIntercept
		file, err := t.tableFlags.open(inv, args[0])
		if err != nil {
			return nil, err
		}
		d = &trainingData{schema: file.Schema, train: file}
	}
	if d.heldOut = t.holdout > 0; d.heldOut {
		d.train, d.test, err = d.train.Split(t.holdout, t.seed)
	} else {
		d.test, err = t.openTest(inv, d.schema)
	}
	if err == nil && t.options.Labels {
		err = t.loadClasses(inv, d)
	}
	return d, err
}

// load returns the training rows, which it reads on the first call.
func (d *trainingData) load(inv *invocation) (_ model.Data, err error) {
	if d.table == nil {
		if d.table, err = d.train.Load(inv.ctx); err != nil {
			return model.Data{}, err
		}
	}
	return dataOf(d.table), nil
}

func dataOf(t *dataset.Table) model.Data { return model.Data{X: t.X, Y: t.Y, Weights: t.Weights} }

func (t *trainingFlags) loadClasses(inv *invocation, d *trainingData) error {
	data, err := d.load(inv)
	if err != nil {
		return err
	}
	classes := model.GroupByLabel(data.Y)
	if err := t.checkClasses(d, classes); err != nil {
		return err
	}
	if d.classWeights, err = t.weightsOfClasses(data.Y, d.schema.Target.Levels); err != nil {
		return err
	}
	return classes.CheckWeights(d.classWeights)
}

// checkClasses trusts a target of words, or one that --categorical names.
func (t *trainingFlags) checkClasses(d *trainingData, classes model.Classes) error {
	if d.train == nil {
		return nil
	}
	target, k := d.schema.Target, len(classes.Labels)
	declared := len(target.Levels) > 0 || d.train.Sparse() && len(t.options.Categorical) > 0
	where, hint := fmt.Sprintf("%s, column %q", d.train.Name, target.Name), "; --target chooses another column"
	if d.train.Sparse() {
		where, hint = d.train.Name, ""
	}
	switch err := classes.CheckNumbers(); {
	case err == nil || declared && 2 <= k && k <= model.MostClasses:
		return nil
	case declared && k > model.MostClasses:
		return fmt.Errorf("%s: the target has %d classes, but the limit is %d%s", where, k, model.MostClasses, hint)
	case k < 2 || k > model.MostClasses:
		return fmt.Errorf("%s: %w%s", where, err, hint)
	default:
		return fmt.Errorf("%s: %w; --categorical %q takes its values as classes%s", where, err, target.Name, hint)
	}
}

// weightsFor returns the weights of the classes that occur in y, as a fold may lack one.
func (d *trainingData) weightsFor(y []float64) model.ClassWeights {
	weights := maps.Clone(d.classWeights)
	maps.DeleteFunc(weights, func(label, _ float64) bool { return !slices.Contains(y, label) })
	return weights
}

// describe says how the rows were understood. Each line ends in a line break.
func (d *trainingData) describe() string {
	if d.train == nil {
		return d.example + "\n"
	}
	return describeTable(d.train)
}

// setJSON adds the keys that say how the rows were read.
func (d *trainingData) setJSON(o *report.Object) {
	if d.train != nil {
		setTableJSON(o, d.train)
	} else {
		setTableJSON(o, &dataset.File{Schema: d.schema, Rows: len(d.table.Y)})
	}
}

// scoreTest scores each model on the test rows, in one pass, with every row
// counting the same. Each score is nil if there are no such rows, or if time ran
// out, which leaves the fits worth reporting: see noteUnscored.
func (t *trainingFlags) scoreTest(ctx context.Context, d *trainingData, models ...model.Predictor) ([]*model.Score, error) {
	scores := make([]*model.Score, len(models))
	if d.test == nil {
		return scores, nil
	}
	for k := range scores {
		scores[k] = &model.Score{Classifier: t.options.Labels}
	}
	err := d.test.Scan(ctx, func(block *dataset.Table) error {
		for k, m := range models {
			p, err := model.Predict(ctx, m, model.Data{X: block.X, Y: block.Y})
			if err != nil {
				return err
			}
			scores[k].Add(p)
		}
		return nil
	})
	if cause := ctx.Err(); cause != nil && errors.Is(err, cause) {
		return make([]*model.Score, len(models)), nil
	}
	return scores, err
}

// noteUnscored turns an answer into a canceled run if its test rows were not scored.
func (d *trainingData) noteUnscored(outcome *optmath.Outcome, score *model.Score) {
	if d.test != nil && score == nil && outcome.Err() == nil {
		outcome.Status, outcome.Message = optmath.Canceled, "stopped before the test rows were scored; "+outcome.Message
	}
}

// printTest prints the line of a score on the test rows, if there is one.
func (t *trainingFlags) printTest(inv *invocation, d *trainingData, score *model.Score) {
	if score != nil {
		inv.printf("  test: %s\n", describeScore(score, t.metric))
		d.printDropped(inv)
	}
}

func (d *trainingData) printDropped(inv *invocation) {
	if d.test != nil && !d.heldOut && d.test.Dropped > 0 {
		inv.printf("  dropped %s with a missing value\n", report.Count(d.test.Dropped, "test row"))
	}
}
