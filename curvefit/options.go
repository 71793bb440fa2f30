package curvefit

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Method is a way to descend from a start.
type Method string

// The methods differ in what they do when the Gauss–Newton step goes too far.
const (
	// LevenbergMarquardt, the default, damps the step. It solves for the linear parameters
	// afresh where that helps, and ends with Newton's steps.
	LevenbergMarquardt Method = "lm"
	// GaussNewton halves the step, as the textbook does.
	GaussNewton Method = "gauss-newton"
)

// Options controls a fit. The zero value, or nil, is plain least squares from a start that is searched for.
//
// Tolerance is the relative accuracy of the parameters: by default 1e-10, or 1e-7 where the
// derivatives come from differences. The observer sees the descent from the start that was
// given or found.
type Options struct {
	optmath.Settings
	Method Method

	// Start has a value for each parameter. An entry that is NaN is searched for, and so are all if it is nil.
	Start []float64
	// Starts is the number of descents in that search. By default it goes on until they stop helping.
	Starts int
	// Seed fixes the search's random choices.
	Seed uint64
	// Bounds confines the parameters.
	Bounds optmath.Bounds
	// Constraints are any others on them. Where one is active, the standard errors are those of a fit that keeps it so.
	Constraints []constrained.Constraint

	// Weights are the rows' inverse variances, up to a common factor that the residuals
	// show. A row of weight 0 is left out.
	Weights []float64
	// Sigma, in place of Weights, holds the rows' known standard deviations. The
	// standard errors then come from those alone.
	Sigma []float64
	// Huber, if positive, is the size k of a weighted residual r beyond which it costs
	// 2k|r| − k² and not r², so that outliers pull less.
	Huber float64
}

func (o *Options) validate(rows, parameters int) error {
	switch known := []string{string(LevenbergMarquardt), string(GaussNewton)}; {
	case o.Method != "" && !slices.Contains(known, string(o.Method)):
		return check.BadInput("%w", names.Unknown("method", string(o.Method), known))
	case parameters == 0:
		return check.BadInput("the model has no parameter to fit")
	case o.Start != nil && len(o.Start) != parameters:
		return check.BadInput("Options.Start has %d values, but the model has %d parameters", len(o.Start), parameters)
	case slices.ContainsFunc(o.Start, func(v float64) bool { return math.IsInf(v, 0) }):
		return check.BadInput("Options.Start must be finite")
	case o.Starts < 0:
		return check.BadInput("Options.Starts must not be negative, got %d", o.Starts)
	case o.Huber < 0 || !check.Finite(o.Huber):
		return check.BadInput("Huber's threshold must be finite and positive, got %g", o.Huber)
	case o.Weights != nil && o.Sigma != nil:
		return check.BadInput("give Options.Weights or Options.Sigma, but not both")
	case o.Weights != nil && len(o.Weights) != rows || o.Sigma != nil && len(o.Sigma) != rows:
		return check.BadInput("there are %d weights or deviations for %d rows", len(o.Weights)+len(o.Sigma), rows)
	}
	return nil
}

// factors returns what each residual is multiplied by, or nil.
func (o *Options) factors() ([]float64, error) {
	if o.Weights == nil && o.Sigma == nil {
		return nil, nil
	}
	factors := make([]float64, len(o.Weights)+len(o.Sigma))
	for i, w := range o.Weights {
		if factors[i] = math.Sqrt(w); !check.Finite(factors[i]) {
			return nil, rowError(i, "a weight must be finite and not negative, but is %g", w)
		}
	}
	for i, sigma := range o.Sigma {
		if factors[i] = 1 / sigma; !(factors[i] > 0 && check.Finite(factors[i])) {
			return nil, rowError(i, "a standard deviation must be finite and positive, but is %g", sigma)
		}
	}
	return factors, nil
}
