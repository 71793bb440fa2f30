package interior

import (
	"math"

	"github.com/optmath/optmath/internal/arena"
)

// side is the inequality slope·value ≤ bound on an entry's value. The slope is
// ±1, except that a side far from the origin is scaled down to a bound near 1:
// such a side often just stands for "no bound", and must not dwarf the others.
type side struct {
	entry        int
	slope, bound float64
}

func (s *Solver) listSides() {
	sides, equalities := 0, 0
	for i := range s.linearEnd() {
		if i >= s.n && s.isEquality(i) {
			equalities++
			continue
		}
		if !math.IsInf(s.lower[i], -1) {
			sides++
		}
		if !math.IsInf(s.upper[i], 1) {
			sides++
		}
	}
	s.sides, s.equalities, s.farthest = arena.Room[side](s.memory, sides), arena.Room[int32](s.memory, equalities), 1
	for i := range s.linearEnd() {
		if i >= s.n && s.isEquality(i) {
			s.equalities = append(s.equalities, int32(i))
			continue
		}
		s.addSide(i, -1, -s.lower[i])
		s.addSide(i, 1, s.upper[i])
	}
}

func (s *Solver) addSide(entry int, sign, bound float64) {
	const unreachable = 1e140 // beyond this, the square of a side's slope would underflow
	if bound < unreachable {
		s.farthest = max(s.farthest, bound)
		shrink := power(-exponent(max(bound, 1)))
		s.sides = append(s.sides, side{entry, sign * shrink, bound * shrink})
	}
}

// sumBySide turns multipliers of the sides into those of their entries.
func (s *Solver) sumBySide(dst, z []float64) {
	clear(dst)
	z = z[:len(s.sides)]
	for k, side := range s.sides {
		dst[side.entry] += side.slope * z[k]
	}
}

// matchRowMultipliers sets each inequality row's multiplier from its sides'.
func (s *Solver) matchRowMultipliers() {
	s.sumBySide(s.scratch, s.z)
	for _, side := range s.sides {
		if side.entry >= s.n {
			s.point[side.entry] = s.scratch[side.entry]
		}
	}
}
