// Package univariate minimizes a function of one variable: [Golden] by comparing
// values, and [Secant] by seeking a zero of the derivative. Both start from one
// point, and are an [optmath.Method] like any other.
package univariate

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/run"
)

// Secant is Newton's method with f″ replaced by the slope of f′ between the last
// two points. It converges with order 1.618. Where that slope is not positive it
// searches downhill, and it halves a step until f falls.
//
// Settings.Tolerance, 1e-10 by default, is the distance to the minimum relative to x.
type Secant struct {
	// LineSearch, if set, replaces the method's own.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Secant) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const wolfeCurvature = 0.9
	if err := checkOneVariable("the secant method", x0); err != nil {
		return nil, err
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, LineSearch: m.LineSearch})
	if err != nil {
		return nil, err
	}
	curvature := 0.0
	for d.Continue() {
		if curvature > 0 && !d.Diverted() {
			d.Direction[0] = -d.Grad[0] / curvature
			d.Backtrack(1)
		} else {
			d.Wolfe(d.SteepestDescent(), wolfeCurvature)
		}
		curvature = (d.Grad[0] - d.Previous.Grad[0]) / (d.X[0] - d.Previous.X[0])
	}
	return d.Result()
}

func checkOneVariable(method string, x0 []float64) error {
	if len(x0) != 1 {
		return check.BadInput("%s is for one variable, but the problem has %d; bfgs takes any number", method, len(x0))
	}
	return nil
}
