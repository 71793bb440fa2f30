package newton

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// subproblem minimizes gᵀp + ½pᵀHp subject to ‖p‖ ≤ radius, where ‖p‖² = pᵀWp for
// the Hessian's weights W. The answer solves (H + λW)p = −g for the λ ≥ 0 that
// makes that matrix positive semidefinite and, unless λ = 0, puts p on the
// boundary (Moré and Sorensen, SIAM J. Sci. Stat. Comput. 4, 1983).
type subproblem struct {
	ctx              context.Context
	hessian          *deriv.Hessian
	weighted, solved []float64
	flattest         []float64 // of norm 1, near the lowest eigenvector
}

const (
	slack            = 0.1 // relative, in the step's length and in the model's value
	negligibleLambda = 1e-14
	mostSolves       = 60
)

// modelStep describes a solution of the subproblem.
type modelStep struct {
	length, change float64
	bounded, hard  bool
}

func (m modelStep) note(afterRejection bool) string {
	switch {
	case m.hard:
		return "the step follows negative curvature to the edge of the region"
	case afterRejection:
		return "the region shrank"
	case m.bounded:
		return "the region bounds the step"
	}
	return ""
}

func newSubproblem(ctx context.Context, hessian *deriv.Hessian, n int) *subproblem {
	return &subproblem{ctx: ctx, hessian: hessian, weighted: make([]float64, n), solved: make([]float64, n), flattest: make([]float64, n)}
}

// dualNorm returns the length of the gradient step W⁻¹g.
func (s *subproblem) dualNorm(grad []float64) float64 {
	for i, weight := range s.hessian.Weights {
		s.weighted[i] = grad[i] / math.Sqrt(weight)
	}
	return kernel.Norm(s.weighted)
}

// norm returns ‖v‖, and leaves Wv in s.weighted.
func (s *subproblem) norm(v []float64) float64 {
	kernel.Mul(s.weighted, s.hessian.Weights, v)
	return math.Sqrt(kernel.Dot(s.weighted, v))
}

// solve stores the step in p. It narrows an interval around λ by Newton's method
// on 1/‖p(λ)‖ = 1/radius.
func (s *subproblem) solve(p, grad []float64, radius float64) (step modelStep) {
	low, high := 0.0, s.dualNorm(grad)/radius+2*float64(len(p))
	for lambda, solves := 0.0, 0; solves < mostSolves && s.ctx.Err() == nil; solves++ {
		if !s.hessian.Factorize(lambda) {
			low, high = lambda, max(high, 2*lambda)
			lambda = between(low, high)
			continue
		}
		s.hessian.Solve(p, -1, grad)
		length, fall := s.norm(p), -kernel.Dot(grad, p)
		step = modelStep{length: length, change: -(fall + lambda*length*length) / 2, bounded: lambda > 0}
		if math.Abs(length-radius) <= slack*radius || length < radius && lambda <= negligibleLambda {
			break
		}
		s.hessian.Solve(s.solved, 1, s.weighted)
		next := lambda + (length/radius-1)*length*length/kernel.Dot(s.weighted, s.solved)
		if length < radius {
			curvature := s.findFlattest()
			low, high = max(low, lambda-curvature), lambda
			if low > negligibleLambda && s.reachBoundary(p, &step, radius, lambda, curvature) {
				break
			}
		} else {
			low = lambda
		}
		if lambda = next; !(low < lambda && lambda < high) {
			lambda = between(low, high)
		}
	}
	return step
}

// between splits an interval whose ends may differ by many powers of ten.
func between(low, high float64) float64 {
	const leastShare = 1e-3
	return max(math.Sqrt(low)*math.Sqrt(high), leastShare*high)
}

// findFlattest sets z = s.flattest by inverse iteration, and returns zᵀ(H + λW)z.
func (s *subproblem) findFlattest() (curvature float64) {
	const iterations = 3
	z := s.flattest
	for i, weight := range s.hessian.Weights {
		s.weighted[i] = deriv.Scatter(i) * math.Sqrt(weight)
	}
	for range iterations {
		s.hessian.Solve(z, 1, s.weighted)
		energy := kernel.Dot(z, s.weighted)
		length := s.norm(z)
		kernel.Scale(z, 1/length, z)
		kernel.Scale(s.weighted, 1/length, s.weighted)
		curvature = energy / length / length
	}
	return curvature
}

// reachBoundary deals with the hard case, in which the gradient has no part along
// the lowest eigenvector and no λ makes p long enough. It adds a multiple of that
// vector to p, if this comes close enough to the model's minimum.
func (s *subproblem) reachBoundary(p []float64, step *modelStep, radius, lambda, curvature float64) bool {
	along := kernel.Dot(p, s.weighted)
	missing := (radius - step.length) * (radius + step.length)
	multiple := missing / (along + math.Copysign(math.Sqrt(along*along+missing), along))
	bound, excess := step.change-lambda*missing/2, multiple*multiple*curvature/2
	if !(excess <= -slack*bound) {
		return false
	}
	kernel.AddScaled(p, multiple, s.flattest)
	*step = modelStep{length: radius, change: bound + excess, bounded: true, hard: true}
	return true
}
