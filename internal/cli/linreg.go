package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/linreg"
)

// defaultFit is what the automatic method is called on the command line.
const defaultFit = "default"

type linregFlags struct {
	table               tableFlags
	options             linreg.Options
	methods             []string
	holdout, confidence float64
}

func newLinreg() *cobra.Command {
	var f linregFlags
	cmd := &cobra.Command{
		Use:   "linreg [FILE]",
		Short: "Fit a linear model by least squares",
		Long: `Minimize ‖y − Xw − b‖² + ridge·‖w‖² on a CSV, TSV or LIBSVM file, or on standard input (-).
The default method keeps at least 13 digits, and streams a table of any length.
Repeat --method to compare methods. With no file, four are compared on synthetic data.`,
		Example: `  optmath linreg
  optmath linreg houses.csv --target price --holdout 0.2 --save model.json
  optmath linreg curve.csv --degree 10 --method default --method normal
  optmath linreg houses.csv --method batch --method batch:scaling=false`,
	}
	f.table.register(cmd)
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&f.table.options.Weights, "weights", "", "a `column` of row weights")
	flags.IntVar(&o.Degree, "degree", 1, "add each numeric column's powers up to this one")
	flags.BoolVar(&o.NoIntercept, "no-intercept", false, "fix b = 0")
	flags.Float64Var(&o.Ridge, "ridge", 0, "the weight of the penalty ‖w‖²")
	flags.Float64Var(&f.holdout, "holdout", 0, "keep this `share` of the rows out of the fit, and score the model on them")
	flags.Float64Var(&f.confidence, "confidence", 0.95, "the `level` of the confidence intervals")
	flags.StringArrayVar(&f.methods, "method", nil,
		"default, normal, qr, svd, cg, batch, minibatch or sgd, as `name:key=value`; keys: ridge, lr, epochs, batch_size, scaling")
	known := []string{defaultFit}
	for _, method := range linreg.Methods() {
		known = append(known, string(method))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	flags.Float64Var(&o.Rate, "lr", 0, "a descent's learning rate (default: a safe one)")
	flags.IntVar(&o.Epochs, "epochs", 0, "a descent's passes over the rows (default: by the data)")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "the rows in a step of minibatch (default 32)")
	flags.BoolVar(&o.NoScaling, "no-scaling", false, "let an iterative method work on the columns as they are")
	flags.Uint64Var(&o.Seed, "seed", 0, "fixes the order of the rows and the hold-out set")
	flags.Float64Var(&o.Tolerance, "tol", 0, "the relative error, or for cg and batch the gradient, that counts as converged")
	flags.IntVar(&o.MaxIterations, "max-iter", 0, "give up after this many iterations")
	return solver(cmd, func(inv *invocation, args []string) error {
		if err := f.check(cmd, len(args) > 0); err != nil {
			return err
		}
		return f.run(inv, args)
	})
}

// check refuses what the library would take for a default, or would not see.
func (f *linregFlags) check(cmd *cobra.Command, hasFile bool) error {
	flags := cmd.Flags()
	for _, name := range []string{"degree", "lr", "epochs", "batch-size"} {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be positive", name)
		}
	}
	for _, name := range []string{"target", "features", "drop", "categorical", "weights", "holdout"} {
		if flags.Changed(name) && !hasFile {
			return fmt.Errorf("--%s needs a data file", name)
		}
	}
	if !hasFile && f.methods == nil {
		f.methods = []string{"normal", "batch", "minibatch", "sgd"}
	}
	switch {
	case !(0 < f.confidence && f.confidence < 1):
		return fmt.Errorf("--confidence must lie between 0 and 1, such as 0.95; got %g", f.confidence)
	case !(0 <= f.holdout && f.holdout < 1):
		return fmt.Errorf("--holdout must be a share below 1, such as 0.2; got %g", f.holdout)
	case f.holdout > 0 && f.table.testPath != "":
		return errors.New("give either --holdout or --test")
	case len(f.methods) > 1 && f.table.savePath != "":
		return errors.New("--save needs a single --method")
	}
	return nil
}

// regression is one method's fit.
type regression struct {
	name    string
	options linreg.Options
	history *history

	*linreg.Model
	seconds float64
	test    linreg.Score
}

func anyIterative(runs []*regression) bool {
	return slices.ContainsFunc(runs, func(r *regression) bool { return !r.options.Method.Direct() })
}

func (f *linregFlags) regressions() ([]*regression, error) {
	methods := map[string]linreg.Method{defaultFit: linreg.Automatic}
	for _, method := range linreg.Methods() {
		methods[string(method)] = method
	}
	if f.methods == nil {
		f.methods = []string{defaultFit}
	}
	var runs []*regression
	for _, text := range f.methods {
		s, o, scaling := parseSpec(text), f.options, !f.options.NoScaling
		method, err := lookUp("method", s.name, methods)
		if err != nil {
			return nil, err
		}
		places := keys{"ridge": &o.Ridge}
		if !method.Direct() {
			places["lr"], places["epochs"], places["batch_size"], places["scaling"] = &o.Rate, &o.Epochs, &o.BatchSize, &scaling
		}
		if err := s.bind(places); err != nil {
			return nil, err
		}
		o.Method, o.NoScaling = method, !scaling
		runs = append(runs, &regression{name: text, options: o})
	}
	return runs, nil
}

func (f *linregFlags) run(inv *invocation, args []string) error {
	runs, err := f.regressions()
	if err != nil {
		return err
	}
	data, err := f.open(inv, args, runs)
	if err != nil {
		return err
	}
	defer data.close()

	for _, r := range runs {
		// A table of iterations is shown only for one iterative method, and watching slows a descent.
		if len(runs) == 1 && !r.options.Method.Direct() || inv.trace != nil || inv.plotPath != "" {
			r.history = inv.watch(r.name, nil, objectiveColumn.titled("objective"), gradNormColumn, rateColumn)
		}
		if err := data.fit(inv, r); err != nil {
			return err
		}
	}
	if err := data.score(inv, runs); err != nil {
		return err
	}
	inv.printf("%s%s\n", data.describe(), describeRegression(f.options))
	if err := inv.plotRegression(data, runs); err != nil {
		return err
	}
	if len(runs) > 1 {
		return f.compare(inv, data, runs)
	}
	return f.report(inv, data, runs[0])
}
