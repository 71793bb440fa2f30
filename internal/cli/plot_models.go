package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/svm"
)

const mostPlottedRows = 2000

// rowSampler picks rows from all over a table, whole or in blocks.
type rowSampler struct{ total, seen int }

// chooses steps by the golden ratio, which unlike a fixed stride falls in with no
// pattern of the file, such as alternating classes.
func (s *rowSampler) chooses(row int) bool {
	_, fraction := math.Modf(float64(row) * math.Phi)
	return fraction*float64(s.total) < mostPlottedRows
}

// pick returns the chosen rows of the next block, and their places in it.
func (s *rowSampler) pick(block *dataset.Table) (x mat.Matrix, picked []int, err error) {
	for i := range block.Y {
		if s.chooses(s.seen + i) {
			picked = append(picked, i)
		}
	}
	s.seen += len(block.Y)
	all, err := rows.Of(block.X, 0)
	if err != nil || len(picked) == 0 {
		return nil, nil, err
	}
	subset := all.Subset(picked)
	if subset.Sparse != nil {
		return subset.Sparse, picked, nil
	}
	return mat.NewDense(subset.Rows, subset.Cols, subset.Dense.Data), picked, nil
}

func (s *rowSampler) describe() string {
	if s.total <= mostPlottedRows {
		return ""
	}
	return fmt.Sprintf(" (about %d of %d rows shown)", mostPlottedRows, s.total)
}

// plotRegression draws the best of the fits, and the loss of each.
func (inv *invocation) plotRegression(data *trainingData, chosen *choice, path *lassoPath, runs []*regression) error {
	return inv.plot(func() (*chart.Figure, error) {
		best := runs[0]
		for _, r := range runs {
			if r.Objective < best.Objective || math.IsNaN(best.Objective) {
				best = r
			}
		}
		fit, err := best.sampleFit(inv, data)
		for _, r := range runs {
			if len(runs) > 1 || !r.options.Method.Direct() {
				fit.Losses = append(fit.Losses, chart.Loss{Path: r.history.path, Direct: !r.iterates(), Final: r.Objective})
			}
		}
		figure := chart.Regression(fit)
		if best.Lasso > 0 && len(fit.Losses) > 0 {
			figure.AddGaps(fit.Losses)
		}
		return path.picture(chosen, fit.Target, figure), err
	})
}

func (r *regression) sampleFit(inv *invocation, d *trainingData) (fit chart.Fit, err error) {
	ctx := context.WithoutCancel(inv.ctx) // the rows are few
	sampler := rowSampler{total: r.Rows}
	add := func(block *dataset.Table) error {
		x, picked, err := sampler.pick(block)
		if x == nil {
			return err
		}
		predicted, err := r.Predict(ctx, x)
		for k, value := range predicted {
			fit.Predicted, fit.Actual, fit.X = append(fit.Predicted, value), append(fit.Actual, block.Y[picked[k]]), append(fit.X, x.At(k, 0))
		}
		return err
	}
	if d.table != nil {
		err = add(d.table)
	} else if err = d.train.Scan(inv.ctx, add); inv.ctx.Err() != nil {
		err = nil // an interrupted run draws the rows that it has
	}
	fit.Target = d.schema.Target.Name
	fit.Title = fmt.Sprintf("least squares for %s, by the %s method%s", fit.Target, r.name, sampler.describe())
	if r.Features == 1 {
		fit.Feature = d.schema.Terms()[0]
		fit.Model = func(x float64) float64 {
			if predicted, err := r.Predict(ctx, mat.NewDense(1, 1, []float64{x})); err == nil {
				return predicted[0]
			}
			return math.NaN()
		}
	}
	return fit, err
}

// plotSVM draws the first model, and where the descent is at work, the duality
// gap of each.
func (inv *invocation) plotSVM(data *trainingData, runs []*svmRun) error {
	return inv.plot(func() (*chart.Figure, error) {
		ctx := context.WithoutCancel(inv.ctx) // the rows and the grid are few
		model, schema := runs[0].model, data.schema
		c := chart.Classifier{View: inv.picture.view(), Features: schema.Terms()}
		for _, class := range model.Classes {
			c.Classes = append(c.Classes, schema.Label(class))
		}
		if runs[0].train != nil {
			c.Confusion = runs[0].train.Confusion.Matrix()
		}
		sampler := rowSampler{total: len(data.table.Y)}
		c.Title = fmt.Sprintf("%s SVM for %s, C = %g", model.Kernel, schema.Target.Name, model.C)
		if c.ShowsRows() {
			c.Title += sampler.describe()
		}
		var err error
		if c.Rows, err = sampleClassified(ctx, model, data.table, &sampler); err != nil {
			return nil, err
		}
		c.Decide = func(grid *mat.Dense) ([]float64, error) { return decide(ctx, model, grid) }
		var histories []*history
		for _, r := range runs {
			if len(runs) > 1 || strings.HasPrefix(r.method, string(svm.SGD)) {
				histories = append(histories, r.history)
			}
		}
		return chart.Classification(c, pathsOf(histories)...)
	})
}

func sampleClassified(ctx context.Context, model *svm.Model, table *dataset.Table, sampler *rowSampler) ([]chart.Row, error) {
	x, picked, err := sampler.pick(table)
	if err != nil {
		return nil, err
	}
	decided, err := decide(ctx, model, x)
	if err != nil {
		return nil, err
	}
	support, sampled := model.Support(), make([]chart.Row, len(picked))
	for k, i := range picked {
		row := &sampled[k]
		row.Number, row.Decision, row.X = i+1, decided[k], [2]float64{x.At(k, 0), x.At(k, min(1, model.Features-1))}
		row.Class, _ = slices.BinarySearch(model.Classes, table.Y[i])
		_, row.Support = slices.BinarySearch(support, i)
	}
	return sampled, nil
}

// decide returns the decision values for two classes, and otherwise the index of
// each predicted class.
func decide(ctx context.Context, model *svm.Model, x mat.Matrix) ([]float64, error) {
	if len(model.Classes) == 2 {
		values, err := model.Decision(ctx, x)
		if err != nil {
			return nil, err
		}
		return mat.Col(nil, 0, values), nil
	}
	labels, err := model.Predict(ctx, x)
	return classIndices(labels, model.Classes), err
}

// classIndices replaces each label by its place among the classes.
func classIndices(labels, classes []float64) []float64 {
	for i, label := range labels {
		class, _ := slices.BinarySearch(classes, label)
		labels[i] = float64(class)
	}
	return labels
}
