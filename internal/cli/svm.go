package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/svm"
)

func newSVM() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "svm [FILE]",
		Short: "Train a support vector machine, and prove it by its duality gap",
		Long: `Minimize ½‖w‖² + C Σ max(0, 1 − y(w·x + b)) on a CSV or LIBSVM file, until the
duality gap is within the tolerance. The intercept b is not penalized, and the
features are used as they are. More than two classes are trained one against one.`,
		Example: `  optmath svm
  optmath svm flowers.csv --target species --standardize --save model.json
  optmath svm train.txt --kernel rbf --gamma 0.1 --test test.txt
  optmath svm train.txt --cv 5 --c 0.01,0.1,1,10
  optmath svm train.txt --method exact --method sgd:epochs=20`,
	}
	flags := &svmFlags{}
	flags.register(cmd)
	return solver(cmd, flags.run)
}

// svmData is what the command trains and tests on.
type svmData struct {
	file        *dataset.File
	train, test *dataset.Table // test is nil without --test
}

// svmRun is one trained model, with its scores.
type svmRun struct {
	method      string
	model       *svm.Model
	history     *history
	seconds     float64
	trials      []svm.Trial
	train, test *svm.Confusion // nil if there is no such score
}

func (f *svmFlags) run(inv *invocation, args []string) error {
	methods, err := f.parseMethods()
	if err != nil {
		return err
	}
	data, err := f.load(inv, args)
	if err != nil {
		return err
	}
	var runs []*svmRun
	for _, method := range methods {
		run, err := f.train(inv, data, method)
		if errors.Is(err, svm.ErrNotClasses) && !data.file.Sparse() {
			return fmt.Errorf("%s, column %q: %w; --target chooses another column", data.file.Name, data.file.Schema.Target.Name, err)
		}
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	if err := f.save(inv, data, runs[0].model); err != nil {
		return err
	}
	if err := inv.plotSVM(data, runs); err != nil {
		return err
	}
	if inv.readable() {
		f.print(inv, data, runs, len(args) == 0)
	}
	// The first run that failed gives the verdict, or else the first of all.
	deciding := runs[max(0, slices.IndexFunc(runs, func(r *svmRun) bool { return r.model.Err() != nil }))]
	object := deciding.json(data)
	if len(runs) > 1 {
		var objects []report.Object
		for _, run := range runs {
			objects = append(objects, run.json(data))
		}
		object.Set("runs", objects)
	}
	return inv.finish(deciding.model.Outcome, object)
}

// save writes even a model that was cut short, as it has its gap, but never over a file.
func (f *svmFlags) save(inv *invocation, data svmData, model *svm.Model) error {
	if f.table.savePath != "" && inv.exists(f.table.savePath) && model.Err() != nil {
		model.Message += "; the model is not saved, as it would replace " + f.table.savePath
		return nil
	}
	return f.table.save(inv, svmKind, data.file.Schema, model)
}

func (f *svmFlags) load(inv *invocation, args []string) (data svmData, err error) {
	if len(args) == 0 {
		schema := &dataset.Schema{Features: []dataset.Column{{Name: "x1"}, {Name: "x2"}}, Target: dataset.Column{Name: "y"}}
		data.file = &dataset.File{Schema: schema, Rows: 4}
		data.train = &dataset.Table{X: mat.NewDense(4, 2, []float64{1, 1, 2, 3, -1, -1, -3, -2}), Y: []float64{1, 1, -1, -1}}
	} else {
		if data.file, err = f.table.open(inv, args[0]); err != nil {
			return data, err
		}
		if data.train, err = loadAndClose(inv.ctx, data.file); err != nil {
			return data, err
		}
	}
	test, err := f.table.openTest(inv, data.file.Schema)
	if test != nil {
		data.test, err = loadAndClose(inv.ctx, test)
	}
	return data, err
}

func loadAndClose(ctx context.Context, file *dataset.File) (*dataset.Table, error) {
	table, err := file.Load(ctx)
	return table, errors.Join(err, file.Close())
}

// train chooses C if there is a choice, trains on all rows, and scores the model.
func (f *svmFlags) train(inv *invocation, data svmData, method svmMethod) (_ *svmRun, err error) {
	options := method.options
	run := &svmRun{method: method.name, history: inv.watch(method.name, nil, objectiveColumn.titled("primal"), gapColumn)}
	options.Settings = inv.settings(run.history)
	options.Tolerance, options.MaxIterations = f.options.Tolerance, f.options.MaxIterations
	if options.ClassWeights, err = f.parseClassWeights(data); err != nil {
		return nil, err
	}
	var unfinished error
	run.seconds = timed(func() {
		if f.folds > 0 {
			run.trials, unfinished = f.crossValidate(inv, data, options)
		}
		if len(run.trials) > 0 {
			options.C = svm.Best(run.trials).C
		}
		if err = unfinished; !errors.Is(err, optmath.ErrBadInput) {
			run.model, err = svm.Train(inv.ctx, data.train.X, data.train.Y, &options)
		}
	})
	if run.model == nil {
		return nil, err
	}
	if unfinished != nil {
		run.model.Status, run.model.Message = statusOf(unfinished), "cross-validation did not finish: "+unfinished.Error()
	}
	return run, run.score(inv.ctx, data)
}

// statusOf returns the status of a training run that ended with an error.
func statusOf(err error) optmath.Status {
	switch {
	case errors.Is(err, optmath.ErrCanceled):
		return optmath.Canceled
	case errors.Is(err, optmath.ErrIterationLimit):
		return optmath.IterationLimit
	}
	return optmath.Stalled
}

func (f *svmFlags) crossValidate(inv *invocation, data svmData, options svm.Options) ([]svm.Trial, error) {
	options.Observer = func(it optmath.Iteration) {
		inv.progress.advance("cross-validating", int64(it.Index), int64(f.folds*len(f.costs)))
	}
	return svm.CrossValidate(inv.ctx, data.train.X, data.train.Y, f.costs, f.folds, &options)
}

func (r *svmRun) score(ctx context.Context, data svmData) (err error) {
	if r.model.Kernel == svm.Linear {
		ctx = context.WithoutCancel(ctx) // one pass is worth it, even after time has run out
	}
	if r.train, err = confusionOf(ctx, r.model, data.train); err == nil && data.test != nil {
		r.test, err = confusionOf(ctx, r.model, data.test)
	}
	if !errors.Is(err, optmath.ErrCanceled) {
		return err
	}
	if r.model.Err() == nil {
		r.model.Status, r.model.Message = optmath.Canceled, fmt.Sprintf("%s, but the run ended before the model was scored", r.model.Message)
	}
	return nil
}

func confusionOf(ctx context.Context, model *svm.Model, table *dataset.Table) (*svm.Confusion, error) {
	predicted, err := model.Predict(ctx, table.X)
	if err != nil {
		return nil, err
	}
	confusion := new(svm.Confusion)
	confusion.Add(table.Y, predicted)
	return confusion, nil
}
