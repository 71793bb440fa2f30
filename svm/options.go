package svm

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/names"
)

// Kernel names the inner product of two samples. The zero value is Linear.
type Kernel string

// The kernels.
const (
	Linear     Kernel = "linear"     // x·z
	RBF        Kernel = "rbf"        // exp(−Gamma‖x − z‖²)
	Polynomial Kernel = "polynomial" // (Gamma·x·z + Coef0)^Degree
)

// Method names a way to train. The zero value is Exact.
type Method string

// The methods.
const (
	// Exact runs until the duality gap is within the tolerance.
	Exact Method = "exact"
	// SGD is subgradient descent on the hinge loss of a linear model, for a
	// fixed number of epochs. Its gap is measured against the exact optimum.
	SGD Method = "sgd"
)

const (
	defaultTolerance  = 1e-6
	defaultIterations = 1000
	defaultDegree     = 3
	defaultCacheBytes = 200e6
	highestDegree     = 100
	// Products of several numbers beyond this size would overflow.
	largestMagnitude = 1e100
)

// Options controls [Train]. The zero value, or nil, is a linear model with C = 1.
//
// Tolerance is the relative duality gap, (primal − dual)/primal, and is 1e-6 by
// default. An iteration is a round of steps after which that gap is computed.
// With more than two classes the limit holds for each pair, and the observer
// sees one iteration for each pair that is done.
type Options struct {
	optmath.Settings
	// C is the cost of a margin violation. It is 1 by default, and +Inf is a
	// hard margin, which no sample may violate.
	C float64
	// ClassWeights multiplies C for the labels that it names. See [BalancedWeights].
	ClassWeights map[float64]float64
	// Categorical says that the labels are classes, even if they look like measurements.
	Categorical bool
	// NoIntercept keeps b at 0.
	NoIntercept bool
	// Standardize gives each feature a deviation of 1 before training, which
	// changes the problem. The model still takes samples in their own units.
	Standardize bool
	Method      Method
	// Seed fixes the order of the samples, and the folds of [CrossValidate].
	Seed uint64

	Kernel Kernel
	// Gamma defaults to one over the mean of ‖x‖², which for RBF is measured
	// from the mean sample.
	Gamma float64
	// Degree, 3 by default, and Coef0 belong to the polynomial kernel.
	Degree int
	Coef0  float64
	// CacheBytes bounds the rows of the kernel matrix that are kept: 200 MB by default.
	CacheBytes int64

	// Rate, Epochs and BatchSize belong to SGD. The rate falls from Rate to 0.
	// By default there are 100 epochs of single samples, at a rate that suits the data.
	// If MaxIterations is set too, the smaller holds.
	Rate      float64
	Epochs    int
	BatchSize int
}

// NewOptions returns the defaults: a linear model with an intercept, and C = 1.
func NewOptions() *Options { return &Options{C: 1} }

// withDefaults checks a copy of the options, which may be nil, and fills in
// what does not depend on the data.
func (o *Options) withDefaults() (*Options, error) {
	c := *cmp.Or(o, NewOptions())
	c.C, c.Kernel, c.Method = cmp.Or(c.C, 1), cmp.Or(c.Kernel, Linear), cmp.Or(c.Method, Exact)
	c.CacheBytes = cmp.Or(c.CacheBytes, defaultCacheBytes)
	if c.Kernel == Polynomial {
		c.Degree = cmp.Or(c.Degree, defaultDegree)
	}
	return &c, cmp.Or(
		checkC(c.C), checkName("method", c.Method, Exact, SGD),
		checkKernel(c.Kernel, c.Gamma, c.Coef0, c.Degree), c.checkMethod(),
	)
}

func (o *Options) checkMethod() error {
	switch {
	case o.CacheBytes < 0:
		return check.BadInput("the cache's size must not be negative, got %d", o.CacheBytes)
	case o.Method == SGD && o.Kernel != Linear:
		return check.BadInput("sgd trains linear models only, not the %s kernel", o.Kernel)
	case o.Method == SGD && math.IsInf(o.C, 1):
		return check.BadInput("sgd needs a finite Options.C")
	case o.Method != SGD && (o.Rate != 0 || o.Epochs != 0 || o.BatchSize != 0):
		return check.BadInput("a rate, epochs and a batch size belong to the method sgd")
	case !(o.Rate >= 0) || math.IsInf(o.Rate, 1) || o.Epochs < 0 || o.BatchSize < 0:
		return check.BadInput("the rate, epochs and batch size must be finite and positive, got %g, %d and %d", o.Rate, o.Epochs, o.BatchSize)
	}
	return nil
}

func (o *Options) function() feature.Function {
	return feature.Function{Gamma: o.Gamma, Coef0: o.Coef0, Degree: o.Degree}
}

func checkKernel(kernel Kernel, gamma, coef0 float64, degree int) error {
	if err := checkName("kernel", kernel, Linear, RBF, Polynomial); err != nil {
		return err
	}
	switch {
	case !(gamma >= 0) || math.IsInf(gamma, 1):
		return check.BadInput("gamma must be finite and positive, got %g", gamma)
	case kernel == Linear && gamma != 0:
		return check.BadInput("gamma belongs to the rbf and polynomial kernels, but the kernel is linear")
	case kernel != Polynomial && (degree != 0 || coef0 != 0):
		return check.BadInput("degree and coef0 belong to the polynomial kernel, but the kernel is %s", kernel)
	case kernel == Polynomial && (degree < 1 || degree > highestDegree):
		return check.BadInput("the degree must be from 1 to %d, got %d", highestDegree, degree)
	case !(coef0 >= 0) || math.IsInf(coef0, 1):
		return check.BadInput("coef0 must be finite and not negative, or the problem is not convex; got %g", coef0)
	}
	return nil
}

func checkC(c float64) error {
	if math.IsInf(c, 1) {
		return nil
	}
	return checkCost("C", c)
}

func checkCost(name string, cost float64) error {
	if cost >= 1/largestMagnitude && cost <= largestMagnitude {
		return nil
	}
	return check.BadInput("%s must be positive, from %g to %g; got %g", name, 1/largestMagnitude, largestMagnitude, cost)
}

func checkName[Name ~string](kind string, name Name, known ...Name) error {
	if slices.Contains(known, name) {
		return nil
	}
	choices := make([]string, len(known))
	for k, choice := range known {
		choices[k] = string(choice)
	}
	return check.BadInput("%w", names.Unknown(kind, string(name), choices))
}
