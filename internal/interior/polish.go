package interior

import "github.com/optmath/optmath/internal/kernel"

// activeSides guesses which sides bind at the solution: those whose slack the
// last step shrank by a larger share than their multiplier (Tapia's indicator).
func (s *Solver) activeSides() []side {
	active := make([]side, 0, len(s.sides))
	for k, side := range s.sides {
		if s.step.s[k]*s.z[k] < s.step.z[k]*s.s[k] {
			active = append(active, side)
		}
	}
	return active
}

// HasInequalities reports whether there is a barrier, and so anything to polish.
func (s *Solver) HasInequalities() bool { return len(s.sides) > 0 }

// Polished writes, as Point does, the solution with the sides that look active
// as equalities and the others left out. If the guess is right, it has no
// barrier's bias: slacks and multipliers that should be 0 are exactly 0.
func (s *Solver) Polished(x, y, z []float64) {
	n, active := s.n, s.activeSides()
	point, diagonal, goal := s.trial.point, s.system.diagonal, s.rhs
	copy(point, s.point)
	clear(diagonal)
	clear(goal)
	kernel.Scale(goal[:n], -1, s.q)
	for _, side := range s.sides {
		if side.entry >= n {
			diagonal[side.entry], point[side.entry] = -rigid, 0
		}
	}
	for _, i := range s.equalities {
		goal[i] = s.lower[i]
	}
	for _, side := range active {
		if i := side.entry; i < n {
			diagonal[i], point[i] = rigid, side.bound/side.slope
		} else {
			diagonal[i], point[i], goal[i] = 0, s.point[i], side.bound/side.slope
		}
	}

	correction, force := s.scratch, make([]float64, len(point))
	if s.system.prepare() {
		s.system.multiply(force, point)
		kernel.Sub(goal, goal, force)
		copy(correction, goal)
		s.system.solve(correction)
		s.system.refine(correction, goal, s.roundingAccuracy())
		for i, d := range diagonal {
			if d == 0 {
				point[i] += correction[i]
			}
			force[i] = d * correction[i]
		}
	}
	s.restore(s.problem, point, force, x, y, z)
}
