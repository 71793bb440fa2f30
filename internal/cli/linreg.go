package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

// defaultFit is what the automatic method is called on the command line.
const defaultFit = "default"

type linregFlags struct {
	trainingFlags
	fitOptions     linreg.Options
	lasso          *axis
	methods        []string
	confidence     float64
	showCovariance bool
}

func newLinreg() *cobra.Command {
	var f linregFlags
	cmd := &cobra.Command{
		Use:   "linreg [FILE]",
		Short: "Fit a linear model by least squares",
		Long: `Minimize ‖y − Xw − b‖² + ridge·‖w‖² + lasso·‖w‖₁ on a CSV, TSV or LIBSVM file, or on standard input (-).
The default method keeps at least 13 digits, and streams a table of any length.
A lasso is fitted by coordinate descent, and proved by its duality gap.
Repeat --method to compare methods. With no file, four are compared on synthetic data.`,
		Example: `  optmath linreg
  optmath linreg houses.csv --target price --holdout 0.2 --save model.json
  optmath linreg houses.csv --standardize --ridge 0.1,1,10,100
  optmath linreg houses.csv --standardize --lasso path --plot path.png
  optmath linreg curve.csv --degree 10 --method default --method normal
  optmath linreg houses.csv --method batch --method batch:scaling=false`,
	}
	f.register(cmd, regressionMetrics)
	flags, o := cmd.Flags(), &f.fitOptions
	flags.StringVar(&f.options.Weights, "weights", "", "a `column` of row weights")
	flags.IntVar(&o.Degree, "degree", 1, "add each numeric column's powers up to this one")
	f.lasso = f.addPenalties(cmd)
	flags.StringVar((*string)(&o.Errors), "errors", "", "robust standard errors of this `kind`: hc0, hc1, hc2 or hc3")
	flags.BoolVar(&f.showCovariance, "covariance", false, "print the covariance matrix of the coefficients, and keep it whatever its size")
	flags.Float64Var(&f.confidence, "confidence", 0.95, "the `level` of the confidence intervals")
	flags.StringArrayVar(&f.methods, "method", nil,
		"default, normal, qr, svd, cg, batch, minibatch or sgd, and for a lasso ista, fista or admm, as `name:key=value`; keys: ridge, lr, epochs, batch_size, scaling")
	known := []string{defaultFit}
	for _, method := range append(linreg.Methods(), linreg.LassoMethods()...) {
		known = append(known, string(method))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	flags.Float64Var(&o.Rate, "lr", 0, "a descent's learning rate (default: a safe one)")
	flags.IntVar(&o.Epochs, "epochs", 0, "a descent's passes over the rows (default: by the data)")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "the rows in a step of minibatch (default 32)")
	flags.BoolVar(&o.NoScaling, "no-scaling", false, "let an iterative method work on the columns as they are")
	flags.Float64Var(&o.Tolerance, "tol", 0, "the relative error, for cg and batch the gradient, or for a lasso the duality gap, that counts as converged")
	flags.IntVar(&o.MaxIterations, "max-iter", 0, "give up after this many iterations")
	return solver(cmd, func(inv *invocation, args []string) error {
		if err := f.check(cmd, len(args) > 0); err != nil {
			return err
		}
		return f.run(inv, args)
	})
}

// checkFitFlags refuses what the library would take for a default, or would not see.
func checkFitFlags(cmd *cobra.Command, confidence float64, savesSeveral bool) error {
	flags := cmd.Flags()
	for _, name := range []string{"degree", "lr", "epochs", "batch-size"} {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be positive", name)
		}
	}
	switch {
	case !(0 < confidence && confidence < 1):
		return fmt.Errorf("--confidence must lie between 0 and 1, such as 0.95; got %g", confidence)
	case savesSeveral:
		return errors.New("--save needs a single --method")
	}
	return nil
}

func (f *linregFlags) check(cmd *cobra.Command, hasFile bool) error {
	if !hasFile && f.methods == nil && !f.lasso.isUsed() {
		f.methods = []string{"normal", "batch", "minibatch", "sgd"}
	}
	if err := checkFitFlags(cmd, f.confidence, len(f.methods) > 1 && f.savePath != ""); err != nil {
		return err
	}
	o := &f.fitOptions
	if o.Errors = linreg.Errors(strings.ToLower(string(o.Errors))); o.Errors == "classical" {
		o.Errors = linreg.Classical
	}
	o.NoIntercept, o.Standardize, o.Seed = f.noIntercept, f.standardize, f.seed
	return f.trainingFlags.check(hasFile)
}

// regression is one method's fit.
type regression struct {
	name    string
	options linreg.Options
	history *history

	*linreg.Model
	seconds float64
	test    *model.Score // nil if there is none
}

func (r *regression) iterates() bool { return !r.options.Method.Direct() || r.options.Lasso > 0 }

func (r *regression) needsRowsInMemory() bool {
	return r.iterates() || r.options.Standardize && r.options.Ridge > 0
}

// regressions returns a run for each --method, at a point of the grid.
func (f *linregFlags) regressions(at gridPoint) ([]*regression, error) {
	methods := map[string]linreg.Method{defaultFit: linreg.Automatic}
	for _, method := range append(linreg.Methods(), linreg.LassoMethods()...) {
		methods[string(method)] = method
	}
	if f.methods == nil {
		f.methods = []string{defaultFit}
	}
	var runs []*regression
	for _, text := range f.methods {
		s, o, scaling := catalog.ParseSpec(text), f.fitOptions, !f.fitOptions.NoScaling
		o.Ridge, o.Lasso = at["ridge"], at["lasso"]
		method, err := catalog.LookUp("method", s.Name, methods)
		if err != nil {
			return nil, err
		}
		places := catalog.Keys{"ridge": &o.Ridge}
		if !method.Direct() {
			places["lr"], places["epochs"], places["batch_size"], places["scaling"] = &o.Rate, &o.Epochs, &o.BatchSize, &scaling
		}
		if err := s.Bind(places); err != nil {
			return nil, err
		}
		o.Method, o.NoScaling = method, !scaling
		runs = append(runs, &regression{name: text, options: o})
	}
	return runs, nil
}

// chooseFit cross-validates the grid by the first method.
func (f *linregFlags) chooseFit(inv *invocation, data *trainingData) (*choice, *lassoPath, error) {
	if f.lasso.isUsed() {
		return f.lassoModels(inv, data).choose(inv, &f.trainingFlags, f.lasso, data)
	}
	chosen, err := f.choose(inv, data, func(ctx context.Context, train model.Data, at gridPoint) (model.Predictor, error) {
		runs, err := f.regressions(at)
		if err != nil {
			return nil, err
		}
		o := runs[0].options
		o.MaxMemory, o.Indicators, o.Weights, o.Errors = int64(inv.maxMemory), data.schema.Indicators(), train.Weights, linreg.Classical
		return linreg.Fit(ctx, train.X, train.Y, &o)
	})
	return chosen, nil, err
}

func (f *linregFlags) run(inv *invocation, args []string) error {
	if _, err := f.regressions(nil); err != nil { // before a long file is read
		return err
	}
	data, err := f.open(inv, args, syntheticHouses)
	if err != nil {
		return err
	}
	const mostKeptTerms = 100
	f.fitOptions.Covariance = f.showCovariance || data.schema.Width()*f.fitOptions.Degree <= mostKeptTerms
	chosen, path, err := f.chooseFit(inv, data)
	if err != nil {
		return err
	}
	runs, err := f.regressions(chosen.at)
	if err == nil && (slices.ContainsFunc(runs, (*regression).needsRowsInMemory) || data.train != nil && data.train.Sparse()) {
		_, err = data.load(inv)
	}
	if err != nil {
		return err
	}
	for _, r := range runs {
		// A table of iterations is shown only for one iterative method, and watching slows a descent.
		if len(runs) == 1 && r.iterates() || inv.trace != nil || inv.plotPath != "" {
			evidence := gradNormColumn
			if r.options.Lasso > 0 {
				evidence = gapColumn
			}
			r.history = inv.watch(r.name, nil, objectiveColumn.titled("objective"), evidence, rateColumn)
		}
		if err := r.fit(inv, data); err != nil {
			return err
		}
		chosen.qualify(&r.Outcome)
	}
	if err := f.score(inv, data, runs); err != nil {
		return err
	}
	shared := f.fitOptions
	shared.Ridge, shared.Lasso = chosen.at["ridge"], chosen.at["lasso"]
	inv.printf("%s%s\n", data.describe(), describeRegression(shared))
	chosen.print(inv)
	path.print(inv)
	if err := inv.plotRegression(data, chosen, path, runs); err != nil {
		return err
	}
	if len(runs) > 1 {
		return f.compare(inv, data, chosen, path, runs)
	}
	return f.report(inv, data, chosen, path, runs[0])
}
