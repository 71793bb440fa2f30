package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/svm"
)

const defaultFolds = 5

type svmFlags struct {
	table        tableFlags
	options      svm.Options
	costs        vector
	folds        int
	methods      []string
	classWeights nameList
	changed      func(flag string) bool
}

func (f *svmFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	f.changed, f.table.options.Labels = flags.Changed, true
	flags.Var(&f.costs, "c", "the cost of a margin violation, or several to choose from by --cv (default 1)")
	flags.IntVar(&f.folds, "cv", 0, "cross-validate each C on this many `folds` (default 5, if there are several)")
	flags.Var(&f.classWeights, "class-weight", "multiply C by class: `label=weight,…` or balanced")
	flags.BoolVar(&o.NoIntercept, "no-intercept", false, "keep b at 0")
	flags.BoolVar(&o.Standardize, "standardize", false, "give each feature a deviation of 1 first, which changes the problem")
	flags.StringVar((*string)(&o.Kernel), "kernel", "linear", "the kernel's `name`: linear, rbf or polynomial")
	flags.Float64Var(&o.Gamma, "gamma", 0, "γ in exp(−γ‖x − z‖²) or (γx·z + coef0)^degree (default: from the data)")
	flags.IntVar(&o.Degree, "degree", 0, "the polynomial kernel's degree (default 3)")
	flags.Float64Var(&o.Coef0, "coef0", 0, "the polynomial kernel's constant")
	flags.Var((*byteSize)(&o.CacheBytes), "cache", "the memory for rows of the kernel matrix; 0 is 200MB")
	flags.StringArrayVar(&f.methods, "method", nil, "`exact`, or sgd (lr, epochs, batch_size); repeat it to compare")
	flags.Float64Var(&o.Rate, "lr", 0, "the first rate of sgd (default: from the data)")
	flags.IntVar(&o.Epochs, "epochs", 0, "the passes of sgd (default 100)")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "the samples in a step of sgd (default: 1, or more for sparse rows)")
	flags.Uint64Var(&o.Seed, "seed", 0, "fixes the order of the samples, and the folds")
	flags.Float64Var(&o.Tolerance, "tol", 0, "the relative duality gap to reach (default 1e-6)")
	flags.IntVar(&o.MaxIterations, "max-iter", 0, "the most rounds for a pair of classes (default 1000)")
	f.table.register(cmd)
	for flag, known := range map[string][]string{"method": {"exact", "sgd"}, "kernel": {"linear", "rbf", "polynomial"}} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	}
}

// svmMethod is one --method, with the options that it stands for.
type svmMethod struct {
	name    string
	options svm.Options
}

// parseMethods checks the flags that need no data.
func (f *svmFlags) parseMethods() (methods []svmMethod, err error) {
	if err := f.fillDefaults(); err != nil {
		return nil, err
	}
	for _, text := range f.methods {
		s, o := parseSpec(text), f.options
		if o.Method, err = lookUp("method", s.name, map[string]svm.Method{"exact": svm.Exact, "sgd": svm.SGD}); err != nil {
			return nil, err
		}
		places := keys{}
		if o.Method == svm.SGD {
			places = keys{"lr": &o.Rate, "epochs": &o.Epochs, "batch_size": &o.BatchSize}
		} else if len(f.methods) > 1 {
			o.Rate, o.Epochs, o.BatchSize = 0, 0, 0 // they are meant for the other
		}
		if err := s.bind(places); err != nil {
			return nil, err
		}
		methods = append(methods, svmMethod{text, o})
	}
	return methods, nil
}

func (f *svmFlags) fillDefaults() error {
	o := &f.options
	if f.costs == nil {
		f.costs = vector{svm.NewOptions().C}
	}
	if f.methods == nil {
		f.methods = []string{string(svm.Exact)}
	}
	if len(f.costs) > 1 && !f.changed("cv") {
		f.folds = defaultFolds
	}
	if o.Kernel == "poly" {
		o.Kernel = svm.Polynomial
	}
	o.C = f.costs[0]
	// To the library 0 is the default, so a 0 that was typed is refused here.
	for _, flag := range []struct {
		name  string
		value float64
	}{
		{"c", slices.Min(f.costs)}, {"cv", float64(f.folds)}, {"gamma", o.Gamma}, {"degree", float64(o.Degree)}, {"lr", o.Rate},
		{"epochs", float64(o.Epochs)}, {"batch-size", float64(o.BatchSize)}, {"tol", o.Tolerance}, {"max-iter", float64(o.MaxIterations)},
	} {
		if f.changed(flag.name) && !(flag.value > 0) {
			return fmt.Errorf("--%s must be positive, got %g", flag.name, flag.value)
		}
	}
	if len(f.methods) > 1 && f.table.savePath != "" {
		return errors.New("--save writes one model, so it takes only one --method")
	}
	return nil
}

func (f *svmFlags) parseClassWeights(data svmData) (map[float64]float64, error) {
	if slices.Equal(f.classWeights, nameList{"balanced"}) {
		return svm.BalancedWeights(data.train.Y), nil
	}
	weights, levels := map[float64]float64{}, data.file.Schema.Target.Levels
	for _, entry := range f.classWeights {
		at := strings.LastIndex(entry, "=")
		if at < 0 {
			return nil, fmt.Errorf("--class-weight takes label=weight or balanced, got %q", entry)
		}
		label, badLabel := parseLabel(entry[:at], levels)
		weight, badWeight := parseNumber(entry[at+1:])
		if err := errors.Join(badLabel, badWeight); err != nil {
			return nil, fmt.Errorf("--class-weight: %w", err)
		}
		weights[label] = weight
	}
	return weights, nil
}

func parseLabel(text string, levels []string) (float64, error) {
	if levels == nil {
		return parseNumber(text)
	}
	if place := slices.Index(levels, text); place >= 0 {
		return float64(place), nil
	}
	return 0, names.Unknown("class", text, levels)
}
