package logreg

import (
	"cmp"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/glm"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/model"
)

// Method is a way to find the fit.
type Method string

// Newton's method is the default, and the only one that gives standard errors.
// The others are the textbook's, for comparison. They start from 0, and iterate on
// standardized columns. The last three need a lasso, and the six before them refuse one.
const (
	Newton    Method = "newton"    // with a lasso, each step is found by coordinate descent
	BFGS      Method = "bfgs"      // a quasi-Newton method
	LBFGS     Method = "lbfgs"     // the same with limited memory
	CG        Method = "cg"        // nonlinear conjugate gradients
	Batch     Method = "batch"     // gradient descent on all rows at once
	MiniBatch Method = "minibatch" // on a few rows at a time
	SGD       Method = "sgd"       // on one row at a time
	ISTA      Method = "ista"      // a gradient step, and then the soft threshold
	FISTA     Method = "fista"     // the same with Nesterov's momentum
	ADMM      Method = "admm"      // a smooth step and the soft threshold by turns
)

// Methods lists them all.
func Methods() []Method {
	return []Method{Newton, BFGS, LBFGS, CG, Batch, MiniBatch, SGD, ISTA, FISTA, ADMM}
}

func (m Method) proximal() bool { return m == ISTA || m == FISTA || m == ADMM }

// HasRate reports whether the method takes a rate and a number of epochs.
func (m Method) HasRate() bool { return m.proximal() || m == Batch || m == MiniBatch || m == SGD }

// Options controls a fit. The zero value, or nil, is maximum likelihood by Newton's method.
//
// Tolerance is the share by which the objective may be above its minimum. With a
// penalty the duality gap bounds that, and the default is 1e-6. With none it is
// what Newton's next step would gain, and the default is 1e-12. The observer's X
// holds the intercept, if there is one, and the coefficients of each row of
// [Model.Coef] in turn. Its F is the objective, and its Gap that share.
type Options struct {
	optmath.Settings
	Method Method

	// NoIntercept fixes b = 0.
	NoIntercept bool
	// Ridge is the weight of the penalty ‖β‖², and Lasso that of ‖β‖₁, which sets
	// coefficients to exactly 0. Together they are the elastic net.
	Ridge, Lasso float64
	// Standardize makes the penalty and the objective refer to columns of deviation 1.
	// The coefficients stay in the user's units. Without a penalty it changes nothing.
	Standardize bool
	// Weights has one for each row, or is nil. A row counts as that many
	// observations, in the standard errors too, and one of weight 0 is left out.
	Weights []float64
	// ClassWeights multiplies the weights of the rows of each label that it names.
	ClassWeights model.ClassWeights

	// Rate is the learning rate on the mean loss, or for ADMM 1/ρ. By default it
	// is a safe one. MiniBatch and SGD lower it linearly to 0.
	Rate float64
	// Epochs ends a method that has a rate after so many iterations, as stopped. By
	// default MiniBatch and SGD choose by the data's size, and the others run until they converge.
	Epochs int
	// BatchSize is the number of rows in a step of MiniBatch, 32 by default.
	BatchSize int
	// Seed fixes the order of the rows.
	Seed uint64
	// NoScaling makes a textbook method work on the columns as they are, to show
	// why standardizing matters.
	NoScaling bool
}

func (o *Options) penalized() bool { return o.Ridge > 0 || o.Lasso > 0 }

func (o *Options) validate() error {
	if !slices.Contains(Methods(), o.Method) {
		var known []string
		for _, method := range Methods() {
			known = append(known, string(method))
		}
		return check.BadInput("%w", names.Unknown("method", string(o.Method), known))
	}
	err := cmp.Or(notNegative("Options.Ridge", o.Ridge), notNegative("Options.Lasso", o.Lasso), notNegative("the learning rate", o.Rate),
		notNegative("Options.Epochs", float64(o.Epochs)), notNegative("Options.BatchSize", float64(o.BatchSize)))
	switch {
	case err != nil:
		return err
	case o.Lasso == 0 && o.Method.proximal():
		return check.BadInput("the method %s needs a positive Options.Lasso", o.Method)
	case o.Lasso > 0 && o.Method != Newton && !o.Method.proximal():
		return check.BadInput("the method %s cannot fit a lasso; use newton, ista, fista or admm", o.Method)
	}
	return nil
}

func notNegative(name string, value float64) error {
	if value < 0 || !check.Finite(value) {
		return check.BadInput("%s must be finite and not negative, got %g", name, value)
	}
	return nil
}

// limits returns the settings that hold unless the options have their own.
func (o *Options) limits() optmath.Settings {
	limits := optmath.Settings{Tolerance: glm.LikelihoodTolerance, MaxIterations: 100_000}
	if o.penalized() {
		limits.Tolerance = glm.GapTolerance
	}
	if o.Method == Newton {
		limits.MaxIterations = glm.MostIterations
	}
	return limits
}
