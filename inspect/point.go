// Package inspect examines a function without minimizing it: what kind of point
// this is, whether a hand-written gradient is right, and how fast a run converged.
package inspect

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/eigen"
)

// mostForReport keeps the eigenvalue problem to a few seconds.
const mostForReport = 2500

// Report describes a function at one point.
type Report struct {
	F        float64
	Gradient []float64
	Hessian  *mat.SymDense
	// Eigenvalues are the Hessian's, in ascending order, or nil if it is not finite
	// or has more than 2,500 rows.
	Eigenvalues []float64
	// Condition is the ratio of their largest size to their smallest: +Inf for a
	// singular Hessian, and NaN without eigenvalues.
	Condition float64
	// Stationary reports whether the gradient vanishes, as [Kind] judges it.
	Stationary bool
	Kind       PointKind
}

// Point reports on f at x. The start x0 may be nil; see [Kind].
func Point(ctx context.Context, f optmath.Function, x, x0 []float64) (*Report, error) {
	if err := check.Fits(0, len(x), len(x), "CheckGradient needs no such matrix"); err != nil {
		return nil, err
	}
	c, err := newClassifier(f, x, x0)
	if err != nil {
		return nil, err
	}
	r := &Report{F: c.point.F, Gradient: c.point.Grad, Hessian: mat.NewSymDense(len(x), nil), Condition: math.NaN()}
	c.objective.Hessian(r.Hessian, &c.point)
	verdict := c.classify(ctx)
	r.Kind, r.Stationary = verdict.Kind, verdict.Stationary
	if len(x) <= mostForReport {
		if r.Eigenvalues = eigen.Values(ctx, r.Hessian); r.Eigenvalues != nil {
			r.Condition = condition(r.Eigenvalues)
		}
	}
	if err := canceled(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

func condition(eigenvalues []float64) float64 {
	smallest, largest := math.Inf(1), 0.0
	for _, value := range eigenvalues {
		smallest, largest = min(smallest, math.Abs(value)), max(largest, math.Abs(value))
	}
	if smallest == 0 {
		return math.Inf(1)
	}
	return largest / smallest
}
