package firstorder

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// CG is the nonlinear conjugate gradient method of Polak and Ribière, with
// Powell's restarts and a strong Wolfe line search (Nocedal and Wright, Numerical
// Optimization, §5.2). It keeps no curvature, only its last direction.
//
// Settings.Tolerance, 1e-10 by default, is the distance to the minimum relative
// to each variable, as a Newton step at the end estimates it.
type CG struct{}

// Minimize implements [optmath.Method].
func (CG) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const curvature = 0.1 // conjugacy needs a close search
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{})
	if err != nil {
		return nil, err
	}
	fall := 0.0 // of f in the last step, to first order
	for d.Continue() {
		step, slope := 0.0, 0.0
		if fall > 0 && !d.Diverted() {
			slope = conjugate(d.Direction, d.Grad, d.Previous.Grad)
			step = fall / -slope
		}
		if !(step > 0) || math.IsInf(step, 1) {
			step = d.SteepestDescent()
			slope = kernel.Dot(d.Grad, d.Direction)
		}
		fall = d.Wolfe(step, curvature) * -slope
	}
	return d.Result()
}

// conjugate replaces direction by β·direction − grad, and returns the slope along
// it. It restarts, with β = 0, if successive gradients are far from orthogonal.
func conjugate(direction, grad, previous []float64) (slope float64) {
	const mostOverlap = 0.2
	squared, overlap := kernel.Dot(grad, grad), kernel.Dot(grad, previous)
	beta := (squared - overlap) / kernel.Dot(previous, previous)
	if math.Abs(overlap) >= mostOverlap*squared {
		beta = 0
	}
	kernel.Scale(direction, beta, direction)
	return kernel.AddScaledDot(direction, -1, grad, grad)
}
