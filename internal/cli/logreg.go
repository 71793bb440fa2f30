package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/model"
)

type logregFlags struct {
	trainingFlags
	fitOptions     logreg.Options
	lasso          *axis
	methods        []string
	confidence     float64
	showCovariance bool
}

func newLogreg() *cobra.Command {
	var f logregFlags
	cmd := &cobra.Command{
		Use:   "logreg [FILE]",
		Short: "Fit a logistic regression, of two classes or more",
		Long: `Minimize Σ log-loss + ridge·‖w‖² + lasso·‖w‖₁ on a CSV, TSV or LIBSVM file, or on standard input (-).
With no penalty that is maximum likelihood, with standard errors and odds ratios. A penalized
fit is proved by its duality gap. More than two classes are fitted by softmax.
Repeat --method to compare methods. With no file, a small synthetic example is fitted.`,
		Example: `  optmath logreg
  optmath logreg patients.csv --target ill --holdout 0.2 --save model.json
  optmath logreg train.txt --ridge 0.5 --test test.txt
  optmath logreg genes.csv --standardize --lasso path --plot path.png
  optmath logreg --method newton --method lbfgs --method batch`,
	}
	f.register(cmd, probabilityMetrics)
	flags, o := cmd.Flags(), &f.fitOptions
	flags.StringVar(&f.options.Weights, "weights", "", "a `column` of how many times each row counts")
	f.lasso = f.addPenalties(cmd)
	flags.BoolVar(&f.showCovariance, "covariance", false, "print the covariance matrix of the coefficients")
	flags.Float64Var(&f.confidence, "confidence", 0.95, "the `level` of the confidence intervals")
	flags.StringArrayVar(&f.methods, "method", nil,
		"newton (default), bfgs, lbfgs, cg, batch, minibatch or sgd, and for a lasso ista, fista or admm, as `name:key=value`; keys: lr, epochs, batch_size, scaling")
	var known []string
	for _, method := range logreg.Methods() {
		known = append(known, string(method))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	flags.Float64Var(&o.Rate, "lr", 0, "a descent's learning rate (default: a safe one)")
	flags.IntVar(&o.Epochs, "epochs", 0, "a descent's passes over the rows (default: by the data)")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "the rows in a step of minibatch (default 32)")
	flags.BoolVar(&o.NoScaling, "no-scaling", false, "let a method other than newton work on the columns as they are")
	flags.Float64Var(&o.Tolerance, "tol", 0, "the share by which the objective may be above its minimum (default 1e-12, or with a penalty 1e-6)")
	flags.IntVar(&o.MaxIterations, "max-iter", 0, "give up after this many iterations")
	return solver(cmd, func(inv *invocation, args []string) error {
		if err := f.check(cmd, len(args) > 0); err != nil {
			return err
		}
		return f.run(inv, args)
	})
}

func (f *logregFlags) check(cmd *cobra.Command, hasFile bool) error {
	if err := checkFitFlags(cmd, f.confidence, len(f.methods) > 1 && f.savePath != ""); err != nil {
		return err
	}
	if f.methods == nil {
		f.methods = []string{string(logreg.Newton)}
	}
	o := &f.fitOptions
	o.NoIntercept, o.Standardize, o.Seed = f.noIntercept, f.standardize, f.seed
	return f.trainingFlags.check(hasFile)
}

// classification is one method's fit.
type classification struct {
	name    string
	options logreg.Options
	history *history

	*logreg.Model
	seconds     float64
	train, test *model.Score // nil if there is none
}

// classifications returns a run for each --method.
func (f *logregFlags) classifications(inv *invocation) (runs []*classification, err error) {
	methods := map[string]logreg.Method{defaultFit: logreg.Newton}
	for _, method := range logreg.Methods() {
		methods[string(method)] = method
	}
	for _, text := range f.methods {
		s, o, scaling := catalog.ParseSpec(text), f.fitOptions, !f.fitOptions.NoScaling
		if o.Method, err = catalog.LookUp("method", s.Name, methods); err != nil {
			return nil, err
		}
		places := catalog.Keys{}
		if o.Method != logreg.Newton {
			places["scaling"] = &scaling
		}
		if o.Method.HasRate() {
			places["lr"], places["epochs"] = &o.Rate, &o.Epochs
		}
		if o.Method == logreg.MiniBatch {
			places["batch_size"] = &o.BatchSize
		}
		if err := s.Bind(places); err != nil {
			return nil, err
		}
		o.NoScaling, o.MaxMemory = !scaling, int64(inv.maxMemory)
		runs = append(runs, &classification{name: text, options: o})
	}
	return runs, nil
}

func syntheticExam() *trainingData {
	hours := []float64{1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 9}
	return &trainingData{
		schema:  model.Columns([]string{"hours"}, "passed"),
		table:   &dataset.Table{X: mat.NewDense(len(hours), 1, hours), Y: []float64{0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1, 1}},
		example: "a synthetic exam: the hours that 16 students studied, and whether each passed",
	}
}

func (r *classification) optionsFor(d *trainingData, data model.Data, ridge float64) *logreg.Options {
	o := r.options
	o.Ridge, o.Weights, o.ClassWeights = ridge, data.Weights, d.weightsFor(data.Y)
	return &o
}

func (r *classification) lassoModels(d *trainingData) lassoModels[*logreg.Model] {
	features := d.schema.Terms()
	return lassoModels[*logreg.Model]{
		lassos: func(ctx context.Context, data model.Data) ([]float64, error) {
			return logreg.Lassos(ctx, data.X, data.Y, r.optionsFor(d, data, 0))
		},
		path: func(ctx context.Context, data model.Data, ridge float64, lassos []float64) iter.Seq2[*logreg.Model, error] {
			return logreg.Path(ctx, data.X, data.Y, lassos, r.optionsFor(d, data, ridge))
		},
		step: func(m *logreg.Model) pathStep {
			name := func(place int) string {
				if len(m.Coef) == 1 {
					return features[place]
				}
				return d.schema.Label(m.Classes[place/m.Features]) + ": " + features[place%m.Features]
			}
			return pathStep{status: m.Status, objective: m.Objective, gap: m.RelativeGap, terms: slices.Concat(m.Coef...), name: name}
		},
	}
}

// chooseFit cross-validates the grid by one method.
func (f *logregFlags) chooseFit(inv *invocation, d *trainingData, r *classification) (*choice, *lassoPath, error) {
	if f.lasso.isUsed() {
		return r.lassoModels(d).choose(inv, &f.trainingFlags, f.lasso, d)
	}
	chosen, err := f.choose(inv, d, func(ctx context.Context, train model.Data, at gridPoint) (model.Predictor, error) {
		return logreg.Fit(ctx, train.X, train.Y, r.optionsFor(d, train, at["ridge"]))
	})
	return chosen, nil, err
}

func (f *logregFlags) run(inv *invocation, args []string) error {
	runs, err := f.classifications(inv)
	if err != nil {
		return err
	}
	data, err := f.open(inv, args, syntheticExam)
	if err != nil {
		return err
	}
	chosen, path, err := f.chooseFit(inv, data, runs[0])
	if err != nil {
		return err
	}
	for _, r := range runs {
		if err := f.fit(inv, data, chosen, r); err != nil {
			return err
		}
	}
	inv.printf("%s%s\n", data.describe(), describeLogistic(data, runs[0]))
	chosen.print(inv)
	path.print(inv)
	if err := inv.plotLogistic(data, chosen, path, runs); err != nil {
		return err
	}
	if len(runs) > 1 {
		return f.compare(inv, data, chosen, path, runs)
	}
	return f.report(inv, data, chosen, path, runs[0])
}

// fit gives r its model and its scores. It returns an error only if there is no model.
func (f *logregFlags) fit(inv *invocation, d *trainingData, chosen *choice, r *classification) (err error) {
	data := dataOf(d.table)
	r.history = inv.watch(r.name, nil, objectiveColumn.titled("objective"), gapColumn, rateColumn)
	r.options = *r.optionsFor(d, data, chosen.at["ridge"])
	r.options.Lasso, r.options.Observer = chosen.at["lasso"], inv.settings(r.history).Observer
	if r.seconds = timed(func() { r.Model, err = logreg.Fit(inv.ctx, data.X, data.Y, &r.options) }); r.Model == nil {
		return err
	}
	if r.Separation != nil {
		r.Message = r.Separation.Describe(d.schema.Terms(), r.classNames(d))
		return nil
	}
	chosen.qualify(&r.Outcome)
	// One pass is worth it, even after time has run out.
	if r.train, err = scoreRows(context.WithoutCancel(inv.ctx), r.Model, data); errors.Is(err, optmath.ErrBadInput) && r.Err() != nil {
		return nil // a run that failed may have no finite model
	} else if err != nil {
		return fmt.Errorf("scoring the model: %w", err)
	}
	scores, err := f.scoreTest(inv.ctx, d, r.Model)
	r.test = scores[0]
	d.noteUnscored(&r.Outcome, r.test)
	return err
}

// scoreRows counts a classifier's predictions, with every row the same.
func scoreRows(ctx context.Context, m model.Predictor, data model.Data) (*model.Score, error) {
	predicted, err := m.Predict(ctx, data.X)
	if err != nil {
		return nil, err
	}
	score := &model.Score{Classifier: true}
	score.Add(model.Predictions{Truth: data.Y, Predicted: predicted})
	return score, nil
}

func (r *classification) classNames(d *trainingData) (names []string) {
	for _, label := range r.Classes {
		names = append(names, d.schema.Label(label))
	}
	return names
}
