package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

type svmFlags struct {
	trainingFlags
	shared  svm.Options // of all methods
	methods []string
}

func (f *svmFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.shared
	f.addAxis(cmd, axis{name: "c", title: "C", usage: "the cost of a margin violation, or inf for a hard margin", values: []float64{1}, mayBeInfinite: true})
	flags.StringVar((*string)(&o.Kernel), "kernel", "linear", "the kernel's `name`: linear, rbf or polynomial")
	f.addAxis(cmd, axis{name: "gamma", title: "γ", usage: "γ in exp(−γ‖x − z‖²) or (γx·z + coef0)^degree (default: from the data)"})
	flags.IntVar(&o.Degree, "degree", 0, "the polynomial kernel's degree (default 3)")
	flags.Float64Var(&o.Coef0, "coef0", 0, "the polynomial kernel's constant")
	flags.Var((*byteSize)(&o.CacheBytes), "cache", "the memory for rows of the kernel matrix; 0 is 200MB")
	flags.StringArrayVar(&f.methods, "method", nil, "`exact`, or sgd (lr, epochs, batch_size); repeat it to compare")
	flags.Float64Var(&o.Rate, "lr", 0, "the first rate of sgd (default: from the data)")
	flags.IntVar(&o.Epochs, "epochs", 0, "the passes of sgd (default 100)")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "the samples in a step of sgd (default: 1, or more for sparse rows)")
	flags.Float64Var(&o.Tolerance, "tol", 0, "the relative duality gap to reach (default 1e-6)")
	flags.IntVar(&o.MaxIterations, "max-iter", 0, "the most rounds for a pair of classes (default 1000)")
	f.trainingFlags.register(cmd, classMetrics)
	f.measuresDistances = true
	for flag, known := range map[string][]string{"method": {"exact", "sgd"}, "kernel": {"linear", "rbf", "polynomial"}} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	}
}

// svmMethod is one --method, with the options that it stands for.
type svmMethod struct {
	name    string
	options svm.Options
}

// at returns the method's options at a point of the grid.
func (m svmMethod) at(point gridPoint, weights model.ClassWeights, shared optmath.Settings) *svm.Options {
	o := m.options
	o.C, o.Gamma, o.ClassWeights = point["c"], point["gamma"], weights
	o.MaxMemory, o.Observer = shared.MaxMemory, shared.Observer
	return &o
}

// parseMethods checks the flags that need no data.
func (f *svmFlags) parseMethods(hasFile bool) (methods []svmMethod, err error) {
	if err := cmp.Or(f.check(hasFile), f.fillDefaults()); err != nil {
		return nil, err
	}
	for _, text := range f.methods {
		s, o := catalog.ParseSpec(text), f.shared
		if o.Method, err = catalog.LookUp("method", s.Name, map[string]svm.Method{"exact": svm.Exact, "sgd": svm.SGD}); err != nil {
			return nil, err
		}
		places := catalog.Keys{}
		if o.Method == svm.SGD {
			places = catalog.Keys{"lr": &o.Rate, "epochs": &o.Epochs, "batch_size": &o.BatchSize}
		} else if len(f.methods) > 1 {
			o.Rate, o.Epochs, o.BatchSize = 0, 0, 0 // they are meant for the other
		}
		if err := s.Bind(places); err != nil {
			return nil, err
		}
		methods = append(methods, svmMethod{text, o})
	}
	return methods, nil
}

func (f *svmFlags) fillDefaults() error {
	o := &f.shared
	if f.methods == nil {
		f.methods = []string{string(svm.Exact)}
	}
	if o.Kernel == "poly" {
		o.Kernel = svm.Polynomial
	}
	o.NoIntercept, o.Standardize, o.Seed = f.noIntercept, f.standardize, f.seed
	o.Categorical = true // the command has its own, stricter check
	// To the library 0 is the default, so a 0 that was typed is refused here.
	for _, flag := range []struct {
		name  string
		value float64
	}{
		{"degree", float64(o.Degree)}, {"lr", o.Rate}, {"epochs", float64(o.Epochs)},
		{"batch-size", float64(o.BatchSize)}, {"tol", o.Tolerance}, {"max-iter", float64(o.MaxIterations)},
	} {
		if f.changed(flag.name) && !(flag.value > 0) {
			return fmt.Errorf("--%s must be positive, got %g", flag.name, flag.value)
		}
	}
	if len(f.methods) > 1 && f.savePath != "" {
		return errors.New("--save writes one model, so it takes only one --method")
	}
	return nil
}
