package firstorder

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// LinearCG is the conjugate gradient method of Hestenes and Stiefel for a quadratic
// ½xᵀAx − bᵀx with A positive definite (Nocedal and Wright, Numerical Optimization,
// Algorithm 5.2). It needs no line search, and but for rounding it ends in n steps.
// For any other function, use [CG].
type LinearCG struct {
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m LinearCG) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps})
	if err != nil {
		return nil, err
	}
	p, residual, product := d.Direction, make([]float64, len(x0)), make([]float64, len(x0))
	for beta := 0.0; d.Continue(); {
		if d.Iterations == 0 || d.Diverted() {
			beta = 0
			clear(p)
			copy(residual, d.Grad) // Ax − b
		}
		kernel.Scale(p, beta, p)
		kernel.AddScaled(p, -1, residual)
		d.Objective.HessVec(product, &d.Point, p)
		squared := kernel.Dot(residual, residual)
		alpha := squared / kernel.Dot(p, product)
		switch {
		case squared == 0:
			continue // to the stopping test
		case !(alpha > 0) || !check.Finite(alpha):
			d.End(optmath.NotConvex, "f does not curve upward along the direction, and linear CG needs a positive definite Hessian")
		case check.Finite(d.TryAt(alpha)):
			d.Shown.Beta = beta
			d.Accept(alpha)
			kernel.AddScaled(residual, alpha, product)
			beta = kernel.Dot(residual, residual) / squared
		}
	}
	return d.Result()
}
