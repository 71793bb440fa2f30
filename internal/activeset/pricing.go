package activeset

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// A violation below this share of the numbers behind it is rounding.
const rounding = 4e-15

// watch has mostViolated look at constraint i.
func (s *Solver) watch(i int) {
	lower, upper := s.problem.bounds(i)
	s.lower[i] = (lower - rounding*math.Abs(lower) - s.values[i]) * s.scale[i]
	s.upper[i] = (upper + rounding*math.Abs(upper) - s.values[i]) * s.scale[i]
}

// ignore has mostViolated pass over constraint i.
func (s *Solver) ignore(i int) { s.lower[i], s.upper[i] = math.Inf(-1), math.Inf(1) }

// mostViolated returns the constraint farthest from y, and that distance. The
// distance is zero if y is feasible.
func (s *Solver) mostViolated() (member, float64) {
	kernel.MulVec(s.heights, s.normals, s.y)
	index, side, farthest := -1, 0.0, rounding*s.reach
	for i, height := range s.heights {
		if over := height - s.upper[i]; over > farthest {
			index, side, farthest = i, 1, over
		}
		if under := s.lower[i] - height; under > farthest {
			index, side, farthest = i, -1, under
		}
	}
	if index < 0 {
		return member{}, 0
	}
	return s.newMember(index, side), farthest
}
