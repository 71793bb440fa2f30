package duality

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// rounding is the share of its terms' sizes below which a sum counts as zero.
// Multipliers such as 0.1 have no exact float, and a slope that is left over
// from that alone must not send d to −∞.
const rounding = judge.Roundoff

func dropRounding(sum, size float64) float64 {
	if math.Abs(sum) < rounding*size {
		return 0
	}
	return sum
}

// lagrangian returns L as a function of x, with the derivatives that all its
// parts have.
func (p *Problem) lagrangian(lambda []float64) optmath.Function {
	sum := weightedSum{parts: []constrained.Constraint{{Function: p.Objective}}, weights: []float64{1}}
	for i, c := range p.Constraints {
		if lambda[i] != 0 {
			sum.parts, sum.weights = append(sum.parts, c), append(sum.weights, lambda[i])
		}
	}
	f := optmath.Function{Func: sum.value, Grad: sum.gradient, Hess: sum.hessian}
	for _, part := range sum.parts {
		if part.Grad == nil {
			f.Grad = nil
		}
		if part.Hess == nil && !part.Linear {
			f.Hess = nil
		}
	}
	return f
}

type weightedSum struct {
	parts   []constrained.Constraint
	weights []float64

	slope, size []float64
	curvature   *mat.SymDense
}

func (s *weightedSum) value(x []float64) float64 {
	total := 0.0
	for i, part := range s.parts {
		total += s.weights[i] * part.Func(x)
	}
	return total
}

func (s *weightedSum) gradient(grad, x []float64) {
	if s.slope == nil {
		s.slope, s.size = make([]float64, len(x)), make([]float64, len(x))
	}
	clear(grad)
	clear(s.size)
	for i, part := range s.parts {
		part.Grad(s.slope, x)
		kernel.AddWithSizes(grad, s.size, s.weights[i], s.slope)
	}
	for j := range grad {
		grad[j] = dropRounding(grad[j], s.size[j])
	}
}

func (s *weightedSum) hessian(hess *mat.SymDense, x []float64) {
	if s.curvature == nil {
		s.curvature = mat.NewSymDense(len(x), nil)
	}
	hess.Zero()
	for i, part := range s.parts {
		if !part.Linear {
			s.curvature.Zero()
			part.Hess(s.curvature, x)
			sum, term := ldl.Symmetric(hess.RawSymmetric()), ldl.Symmetric(s.curvature.RawSymmetric())
			for j := range x {
				kernel.AddScaled(sum.Row(j)[j:], s.weights[i], term.Row(j)[j:])
			}
		}
	}
}
