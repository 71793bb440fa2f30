package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/run"
)

// NormalEquation holds XᵀX and Xᵀy in float64, for the textbook's method to take step by step.
type NormalEquation struct {
	problem Problem
	moments *Moments
	scan    Scan
	system  *system
}

// SumNormalEquation adds up XᵀX = Σ wᵢxᵢxᵢᵀ and Xᵀy = Σ wᵢyᵢxᵢ in one pass. Call Release when done.
func (p Problem) SumNormalEquation(ctx context.Context, scan Scan) (*NormalEquation, error) {
	p.Route = Normal
	m, err := sum(ctx, dd.NewArena(), scan, p.Terms, rounded, p.shiftFrom())
	return &NormalEquation{problem: p, moments: m, scan: scan}, err
}

// Release leaves the memory to a later fit.
func (n *NormalEquation) Release() { n.moments.arena.Release() }

// CholeskyOfXtX returns RᵀR = XᵀX + ridge·I, or ErrSingular.
func (n *NormalEquation) CholeskyOfXtX(ctx context.Context) (_ *dd.Cholesky, err error) {
	if n.system, err = n.problem.newSystem(ctx, n.moments, n.scan); err != nil {
		return nil, err
	}
	return n.system.penalized.Cholesky, nil
}

// Xty returns Xᵀy. It comes after the factorization.
func (n *NormalEquation) Xty() dd.Vector { return n.system.unknowns(n.system.rightSide()) }

// Assess reports β as it is, with its error. If digits are at stake, a second
// pass finds the correction that refinement would make, which is that error.
func (n *NormalEquation) Assess(ctx context.Context, monitor *run.Monitor, beta dd.Vector) (solution *Solution, err error) {
	s, passes := n.system, 1
	e := s.start(monitor)
	s.take(e, beta, beta.Dot(n.Xty()), s.sizes[s.last])
	monitor.Iterations++
	if s.observe(monitor, e); !s.settled(e) && monitor.Iterations < monitor.MaxIterations {
		var slope dd.Vector
		passes++
		if slope, err = s.measure(ctx, n.scan, e); err == nil {
			_, drop := s.step(slope)
			e.distance, e.objectiveError = math.Sqrt(math.Abs(drop.Hi)), 0
		}
	}
	solution = s.solution(e)
	solution.Passes = passes
	return solution, err
}

func (s *system) keepsItsDigits(e *estimate, squares float64) bool {
	const harmless, roughly = 1e-10, 1e-6
	return s.penalized.contraction <= harmless && e.objectiveError <= roughly*squares
}
