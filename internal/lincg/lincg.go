// Package lincg is the linear conjugate gradient method.
package lincg

import (
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Solver solves Ax = b for a symmetric positive definite A by conjugate
// gradients (Nocedal and Wright, Numerical Optimization, Algorithm 5.2). The
// caller runs the loop, and so decides when to stop. The zero value is ready,
// and Start reuses its memory.
type Solver struct {
	X, Residual []float64 // the iterate, and b − AX
	Direction   []float64 // of the next step
	Product     []float64 // A times the direction last tried
	// ResidualSquared is ‖Residual‖².
	ResidualSquared float64
	// Curvature is pᵀAp for the direction p last tried, and Rate the multiple of
	// it that was taken.
	Curvature, Rate float64
	// Least is the pᵀAp below which the next step is refused.
	Least float64
}

// Start begins at X = 0 with the right-hand side scale·b.
func (c *Solver) Start(scale float64, b []float64) {
	for _, v := range []*[]float64{&c.X, &c.Residual, &c.Direction, &c.Product} {
		if len(*v) != len(b) {
			*v = make([]float64, len(b))
		}
	}
	kernel.Scale(c.Residual, scale, b)
	copy(c.Direction, c.Residual)
	clear(c.X)
	c.ResidualSquared = kernel.Dot(c.Residual, c.Residual)
}

// Step takes one iteration; multiply stores A·v in dst. If A has no positive
// curvature along Direction, as when the residual is 0, Step leaves X and
// Direction as they are and reports false.
func (c *Solver) Step(multiply func(dst, v []float64)) bool {
	multiply(c.Product, c.Direction)
	c.Curvature = kernel.Dot(c.Direction, c.Product)
	c.Rate = c.ResidualSquared / c.Curvature
	if !(c.Rate > 0) || c.Curvature < c.Least || !check.Finite(c.Rate) {
		return false
	}
	kernel.AddScaled(c.X, c.Rate, c.Direction)
	previous := c.ResidualSquared
	c.ResidualSquared = kernel.AddScaledDot(c.Residual, -c.Rate, c.Product, c.Residual)
	kernel.AddScaledTo(c.Direction, c.Residual, c.ResidualSquared/previous, c.Direction)
	return true
}
