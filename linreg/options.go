package linreg

import (
	"cmp"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Method is a way to find the fit.
type Method string

// The first four methods are direct: they factorize a matrix, and give the rank
// and standard errors. The others iterate on standardized columns.
const (
	Automatic Method = ""          // Cholesky in as much precision as the data need, then refinement
	Normal    Method = "normal"    // XᵀXβ = Xᵀy as it stands, which squares the condition number
	QR        Method = "qr"        // Householder reflections, then refinement
	SVD       Method = "svd"       // the singular value decomposition, then refinement
	CG        Method = "cg"        // conjugate gradients on the normal equation
	Batch     Method = "batch"     // gradient descent on all rows at once
	MiniBatch Method = "minibatch" // on a few rows at a time
	SGD       Method = "sgd"       // on one row at a time
)

// Methods returns the names of the methods other than the automatic one and [LassoMethods].
func Methods() []Method {
	return []Method{Normal, QR, SVD, CG, Batch, MiniBatch, SGD}
}

// Direct reports whether the method factorizes a matrix, and so can stream.
func (m Method) Direct() bool { return m == Automatic || m == Normal || m == QR || m == SVD }

const highestDegree = 100

// Options controls a fit. The zero value, or nil, is ordinary least squares.
//
// For a direct method, Tolerance is the relative error of the coefficients, and
// an iteration is one solve with the factor. For CG and Batch, Tolerance is the
// size of the gradient on standardized data. The observer's X holds the
// coefficients in the user's units, the intercept first if there is one, and
// its F the objective.
type Options struct {
	optmath.Settings
	Method Method

	// NoIntercept fixes b = 0.
	NoIntercept bool
	// Ridge is the weight of the penalty ‖β‖².
	Ridge float64
	// Lasso is the weight of the penalty ‖β‖₁, which sets coefficients to exactly 0.
	// With a ridge too, it is the elastic net. Tolerance is then the relative duality
	// gap, 1e-6 by default, and an iteration solves the problem on a working set.
	Lasso float64
	// Standardize makes the penalty and the objective refer to terms of deviation 1.
	// The coefficients stay in the user's units. Without a penalty it changes nothing.
	Standardize bool
	// Weights has one for each row, or is nil. A row of weight 0 is left out.
	Weights []float64
	// Degree, from 2 to 100, adds the powers x², …, of each feature after it.
	Degree int
	// Indicators marks the features that get no powers, such as one-hot columns.
	// It has an entry for each feature, or is nil.
	Indicators []bool

	// Covariance keeps what [Model.Covariance] and [Model.Intervals] need: a square matrix.
	Covariance bool
	// Errors chooses robust standard errors, which take another pass over the rows.
	// They need a direct method and no penalty.
	Errors Errors

	// Rate is the learning rate of a descent on half the mean squared error. By
	// default it is a safe one. MiniBatch and SGD lower it linearly to 0. ISTA and
	// FISTA apply it to the whole mean squared error, and for ADMM it is 1/ρ.
	Rate float64
	// Epochs is the number of passes of a descent. By default Batch runs until it
	// converges, and MiniBatch and SGD choose by the rate and the data's size. If
	// MaxIterations is set too, the smaller holds.
	Epochs int
	// BatchSize is the number of rows in a step of MiniBatch, 32 by default.
	BatchSize int
	// Seed fixes the order of the rows.
	Seed uint64
	// NoScaling makes an iterative method work on the columns as they are, to
	// show why standardizing matters.
	NoScaling bool
}

func (o *Options) validate(features int) error {
	if all := append(Methods(), LassoMethods()...); o.Method != Automatic && !slices.Contains(all, o.Method) {
		var known []string
		for _, method := range all {
			known = append(known, string(method))
		}
		return check.BadInput("%w", names.Unknown("method", string(o.Method), known))
	}
	if err := cmp.Or(o.checkLasso(), o.checkErrors()); err != nil {
		return err
	}
	if features <= 0 && (o.NoIntercept || features < 0) {
		return check.BadInput("there is nothing to fit: %d features and no intercept", features)
	}
	return cmp.Or(checkTerms(features, o.Degree, o.Indicators),
		notNegative("the ridge", o.Ridge), notNegative("the learning rate", o.Rate),
		notNegative("the number of epochs", float64(o.Epochs)), notNegative("the batch size", float64(o.BatchSize)))
}

func (o *Options) checkErrors() error {
	switch {
	case o.Errors == Classical:
		return nil
	case !slices.Contains(RobustErrors(), o.Errors):
		return check.BadInput("Options.Errors must be hc0, hc1, hc2 or hc3, got %q", o.Errors)
	case o.Ridge > 0 || o.Lasso > 0 || !o.Method.Direct():
		return check.BadInput("Options.Errors needs a fit that has standard errors: a direct method, and no penalty")
	}
	return nil
}

func checkTerms(features, degree int, indicators []bool) error {
	if degree < 0 || degree > highestDegree {
		return check.BadInput("the degree must be from 1 to %d, got %d", highestDegree, degree)
	}
	if indicators != nil && len(indicators) != features {
		return check.BadInput("there are %d indicator marks for %d features", len(indicators), features)
	}
	return nil
}

func notNegative(name string, value float64) error {
	if value < 0 || !check.Finite(value) {
		return check.BadInput("%s must be finite and not negative, got %g", name, value)
	}
	return nil
}
