package newton

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Dogleg is Powell's trust-region method. Its step follows a path of two legs, down
// the gradient to the model's least value and on to Newton's point, until that leaves
// a ball. Where the Hessian is not positive definite, it takes the first leg alone
// (Nocedal and Wright, Numerical Optimization, §4.1 and Algorithm 4.1). A step that
// is rejected counts as an iteration.
type Dogleg struct {
	// Radius is that of the first ball, 1 by default.
	Radius float64
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Dogleg) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	first := cmp.Or(m.Radius, 1)
	if !(first > 0) || !check.Finite(first) {
		return nil, check.BadInput("the radius must be positive and finite, got %g", m.Radius)
	}
	var hessian deriv.Hessian
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, Hessian: &hessian})
	if err != nil {
		return nil, err
	}
	path := doglegPath{&hessian, make([]float64, len(x0)), make([]float64, len(x0))}
	for radius := first; d.Continue(); {
		if d.Diverted() {
			radius = max(radius, first)
		}
		hessian.Update(d.Objective, &d.Point)
		leg, onBoundary := path.step(d.Direction, d.Grad, radius)
		predicted := kernel.Dot(d.Grad, d.Direction) + path.curvature(d.Direction)/2
		if !(predicted < 0) || d.Negligible() {
			continue // to the stopping test
		}
		ratio := d.Try() / predicted
		d.Shown.Radius, d.Shown.Ratio, d.Shown.StepKind = radius, ratio, leg
		switch {
		case !(ratio >= poor):
			radius /= 4
		case ratio > good && onBoundary:
			radius *= 2
		}
		if ratio > acceptable {
			d.Accept(1)
		} else {
			d.Reject()
		}
	}
	return d.Result()
}

type doglegPath struct {
	hessian         *deriv.Hessian
	cauchy, product []float64
}

// curvature returns vᵀHv.
func (path doglegPath) curvature(v []float64) float64 {
	blas64.Symv(1, path.hessian.RawSymmetric(), blas64.Vector{N: len(v), Inc: 1, Data: v}, 0, blas64.Vector{N: len(v), Inc: 1, Data: path.product})
	return kernel.Dot(v, path.product)
}

// step sets p to the point where the path ends or leaves the ball, and names that point.
func (path doglegPath) step(p, gradient []float64, radius float64) (leg string, onBoundary bool) {
	definite := path.hessian.Factorize(0)
	if definite {
		if path.hessian.Solve(p, -1, gradient); kernel.Norm(p) <= radius {
			return "Newton", false
		}
	}
	slope := kernel.Norm(gradient)
	kernel.Scale(path.cauchy, -1/slope, gradient)
	length := radius
	if curvature := path.curvature(path.cauchy); curvature > 0 {
		length = min(slope/curvature, radius)
	}
	if kernel.Scale(path.cauchy, length, path.cauchy); length == radius || !definite {
		copy(p, path.cauchy)
		return "Cauchy", length == radius
	}
	// Go on from the Cauchy point c along the unit vector u to Newton's: ‖c + τu‖ = radius.
	kernel.AddScaled(p, -1, path.cauchy)
	kernel.Scale(p, 1/kernel.Norm(p), p)
	ahead, room := kernel.Dot(path.cauchy, p), (radius-length)*(radius+length)
	kernel.Scale(p, room/(ahead+math.Sqrt(ahead*ahead+room)), p)
	kernel.AddScaled(p, 1, path.cauchy)
	return "dogleg", true
}
