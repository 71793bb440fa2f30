package goldfarb

import (
	"cmp"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// listBounds numbers the bounds together.
func (s *Solver) listBounds() {
	m := s.problem.A.Rows
	Spread(s.low[:m], s.high[:m], s.problem.Rows)
	Spread(s.low[m:], s.high[m:], s.problem.Vars)
}

// bound returns the side of its interval at which m is held.
func (s *Solver) bound(m member) float64 {
	if m.side > 0 {
		return s.high[m.index]
	}
	return s.low[m.index]
}

func (s *Solver) newMember(index int, side float64) member {
	return member{index: index, side: side, equality: s.low[index] == s.high[index]}
}

// transform finds the constraints' normals in y, and their lengths. It reports
// whether P is positive definite.
func (s *Solver) transform() bool {
	if s.whitener.Proceed = s.MayPrepare; !s.whitener.Whiten(s.panel, s.problem.P, s.problem.A) {
		return false
	}
	const smallestSafe = 1e-280
	kernel.ColumnSquares(s.scale, s.normals)
	for i, squares := range s.scale {
		length := math.Sqrt(squares)
		if !(squares > smallestSafe && squares <= math.MaxFloat64) {
			s.normals.CopyColumn(s.outside, i)
			length = cmp.Or(kernel.Norm(s.outside), 1)
		}
		s.scale[i] = 1 / length
	}
	return true
}

// guessWorkingSet starts from the equalities and the constraints that were
// active before, as far as they are independent.
func (s *Solver) guessWorkingSet(warm []float64) {
	const clearlyIndependent = 1e-6
	s.guesses, s.working, s.basis.size = s.guesses[:0], s.working[:0], 0
	guess := func(m member) {
		if !math.IsInf(s.bound(m), 0) {
			s.guesses = append(s.guesses, m)
		}
	}
	for i, lower := range s.low {
		if lower == s.high[i] {
			guess(s.newMember(i, 1))
		}
	}
	for i, multiplier := range warm[:min(len(warm), len(s.low))] {
		if multiplier != 0 && s.low[i] != s.high[i] {
			guess(s.newMember(i, math.Copysign(1, multiplier)))
		}
	}
	s.basis.extend(len(s.guesses), clearlyIndependent, s.MayPrepare,
		func(i int, normal []float64) { s.unitNormal(normal, s.guesses[i]) },
		func(i int) { s.working = append(s.working, s.guesses[i]) })
}

// Spread writes out bounds, with infinities for a side that is open.
func Spread(lower, upper []float64, b optmath.Bounds) {
	for i := copy(lower, b.Lower); i < len(lower); i++ {
		lower[i] = math.Inf(-1)
	}
	for i := copy(upper, b.Upper); i < len(upper); i++ {
		upper[i] = math.Inf(1)
	}
}
