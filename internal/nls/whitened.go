package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

// illConditioned is the condition of J from which that of a Hessian, its square, costs the judge most of its digits.
const illConditioned = 1e4

// whitened is the cost in the coordinates z of x + size·R⁻¹z, in which JᵀJ is the identity.
// A step of 1 changes the residuals by their whole size, and the cost is in units of that squared.
type whitened struct {
	objective
	root kernel.Matrix // R⁻ᵀ
	size float64
	x    []float64
}

// judgeWhitened reports whether the judge finds the curvature positive and the step negligible.
func (s *solver) judgeWhitened(spread Spread) bool {
	n := s.Parameters
	f := &whitened{objective: objective{home: s}, root: spread.Root, size: s.DataNorm + s.terms() + math.Sqrt(s.at.cost), x: s.room.take(n)}
	at := &judge.Point{Point: deriv.Point{X: s.room.take(n), Grad: s.room.take(n)}}
	if !f.Evaluate(at) || s.decrement > s.costRounding() {
		return false
	}
	j := s.newJudge(f)
	j.Start, j.StartF = at.X, at.F
	verdict := j.Assess(s.ctx, at, nil)
	return verdict.Status == optmath.Converged && verdict.Kind == optmath.Minimum
}

// Evaluate implements [judge.Functions].
func (f *whitened) Evaluate(p *judge.Point) bool {
	s := f.home
	copy(f.x, s.at.x)
	kernel.AddTransVec(f.x, f.size, f.root, p.X)
	copy(s.scratch, f.x)
	if s.Bounds.Project(s.scratch); s.Canceled() || !slices.Equal(s.scratch, f.x) {
		p.F = math.NaN()
		return false
	}
	p.F = f.valueAndGradient(s.scratch, f.x) / f.size / f.size
	kernel.MulVec(p.Grad, f.root, s.scratch)
	kernel.Scale(p.Grad, 1/f.size, p.Grad)
	return p.Finite()
}

// Rounding implements [judge.Functions], for points near z = 0.
func (f *whitened) Rounding(dst *judge.Errors, _ *judge.Point, _ []float64) {
	s := f.home
	dst.F = s.costRounding() / f.size / f.size
	for i := range dst.Grad {
		amplification, _, _ := kernel.Magnitudes(f.root.Row(i), s.at.norms)
		dst.Grad[i] = 2 * (s.residualRounding() + amplification*s.slopeRounding()*math.Sqrt(s.at.cost)) / f.size
	}
}

// Hessian implements [judge.Functions], at z = 0. It is 2(I + R⁻ᵀSR⁻¹).
func (f *whitened) Hessian(dst kernel.Matrix, _ *judge.Point, _ []float64) {
	s := f.home
	for i := range dst.Rows {
		kernel.MulVec(s.scratch, s.second.matrix, f.root.Row(i))
		kernel.MulVec(dst.Row(i), f.root, s.scratch)
		dst.Row(i)[i]++
		kernel.Scale(dst.Row(i), 2, dst.Row(i))
	}
}
