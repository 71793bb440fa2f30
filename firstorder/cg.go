package firstorder

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/run"
)

// CG is the nonlinear conjugate gradient method of Polak and Ribière, with
// Powell's restarts and a strong Wolfe line search (Nocedal and Wright, Numerical
// Optimization, §5.2). It keeps no curvature, only its last direction.
//
// Settings.Tolerance, 1e-10 by default, is the distance to the minimum relative
// to each variable, as a Newton step at the end estimates it.
type CG struct {
	// Beta, if set, is a formula to follow as the textbook prints it, with no restarts
	// but where a direction leads uphill.
	Beta Beta
	// LineSearch, if set, replaces the method's own.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Beta is a formula for the share of the last direction in the next.
type Beta string

// With g the gradient and h the one before:
const (
	FletcherReeves Beta = "fr" // gᵀg / hᵀh
	PolakRibiere   Beta = "pr" // gᵀ(g − h) / hᵀh
)

// Minimize implements [optmath.Method].
func (m CG) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const curvature = 0.1 // conjugacy needs a close search
	if m.Beta != "" && m.Beta != FletcherReeves && m.Beta != PolakRibiere {
		return nil, check.BadInput("%w", names.Unknown("beta", string(m.Beta), []string{string(FletcherReeves), string(PolakRibiere)}))
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, LineSearch: m.LineSearch})
	if err != nil {
		return nil, err
	}
	fall := 0.0 // of f in the last step, to first order
	for d.Continue() {
		step, slope := 0.0, 0.0
		if fall > 0 && !d.Diverted() {
			d.Shown.Beta = m.Beta.of(d.Grad, d.Previous.Grad)
			kernel.Scale(d.Direction, d.Shown.Beta, d.Direction)
			slope = kernel.AddScaledDot(d.Direction, -1, d.Grad, d.Grad)
			step = fall / -slope
		}
		if !(step > 0) || math.IsInf(step, 1) {
			step, d.Shown.Beta = d.SteepestDescent(), 0
			slope = kernel.Dot(d.Grad, d.Direction)
		}
		fall = d.Wolfe(step, curvature) * -slope
	}
	return d.Result()
}

// of returns β. By default it restarts, with β = 0, if successive gradients are far
// from orthogonal.
func (b Beta) of(grad, previous []float64) float64 {
	const mostOverlap = 0.2
	squared, overlap := kernel.Dot(grad, grad), kernel.Dot(grad, previous)
	switch {
	case b == FletcherReeves:
		overlap = 0
	case b == "" && math.Abs(overlap) >= mostOverlap*squared:
		return 0
	}
	return (squared - overlap) / kernel.Dot(previous, previous)
}
