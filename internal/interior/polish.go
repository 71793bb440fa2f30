package interior

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
)

// activeSides guesses which sides bind at the solution: those whose slack the
// last step shrank by a larger share than their multiplier (Tapia's indicator).
func (s *Solver) activeSides() []bool {
	active := make([]bool, len(s.sides))
	for k := range active {
		active[k] = s.step.s[k]*s.z[k] < s.step.z[k]*s.s[k]
	}
	return active
}

// HasInequalities reports whether there is a barrier.
func (s *Solver) HasInequalities() bool { return len(s.sides)+len(s.cones) > 0 }

// Polished writes, as Point does, the solution with the sides that look active
// as equalities and the others left out. If the guess is right, it has no
// barrier's bias: slacks and multipliers that should be 0 are exactly 0.
func (s *Solver) Polished(x, y, z []float64) { s.solveFromGuess(s.activeSides(), x, y, z) }

// Resumed writes the solution on the face where an earlier one was, in place of the start.
func (s *Solver) Resumed(earlier *qp.Point, x, y, z []float64) {
	s.adopt(s.point, earlier.X, earlier.Y)
	active := make([]bool, len(s.sides))
	for k, side := range s.sides {
		multipliers := earlier.Y
		if side.entry < s.n {
			multipliers = earlier.Z
		}
		active[k] = side.slope*multipliers[s.origin[side.entry]] > 0
	}
	s.solveFromGuess(active, x, y, z)
}

func (s *Solver) solveFromGuess(active []bool, x, y, z []float64) {
	// A guess costs a factorization, and on a large problem a second is seldom right.
	const guessesIfSmall = 5
	point, force := s.trial.point, s.scratch
	for guess := 1; s.solveOnFace(active, point, force); guess++ {
		if s.size() > qp.SmallSize || guess == guessesIfSmall || !s.reviseGuess(active, point, force) {
			break
		}
	}
	s.restore(s.problem, point, force, x, y, z)
}

// solveOnFace finds the point nearest the iterate that solves the problem on a
// face, and the force that holds each variable at its bound.
func (s *Solver) solveOnFace(active []bool, point, force []float64) bool {
	goal := s.rhs
	s.moveToFace(active, point, goal)
	clear(force)
	if !s.system.prepare() {
		return false
	}
	s.system.multiply(force, point)
	kernel.Sub(goal, goal, force)
	correction := force
	copy(correction, goal)
	s.system.solve(correction)
	s.system.refine(correction, goal, s.roundingAccuracy())
	for i, d := range s.system.diagonal {
		if d == 0 {
			point[i] += correction[i]
		}
		force[i] = d * correction[i]
	}
	return true
}

// moveToFace sets the active variables to their bounds and the inactive rows'
// multipliers to 0, and holds them there. K·point should then be the goal.
func (s *Solver) moveToFace(active []bool, point, goal []float64) {
	n, diagonal := s.n, s.system.diagonal
	copy(point, s.point)
	clear(diagonal)
	clear(goal)
	kernel.Scale(goal[:n], -1, s.q)
	for _, i := range s.equalities {
		goal[i] = s.lower[i]
	}
	for _, side := range s.sides {
		if side.entry >= n {
			diagonal[side.entry], point[side.entry] = -rigid, 0
		}
	}
	for k, side := range s.sides {
		if i := side.entry; active[k] && i < n {
			diagonal[i], point[i] = rigid, side.bound/side.slope
		} else if active[k] {
			diagonal[i], point[i], goal[i] = 0, s.point[i], side.bound/side.slope
		}
	}
}

// reviseGuess takes in the sides that a point violates, and lets go of those
// whose multiplier has the wrong sign. It reports whether there were any.
func (s *Solver) reviseGuess(active []bool, point, force []float64) (revised bool) {
	const aboveRounding = 1e3
	rounding, product := s.roundingAccuracy(), s.rhs
	s.system.multiply(product, point)
	for k, side := range s.sides {
		value, multiplier := point[side.entry], force[side.entry]
		if side.entry >= s.n {
			value, multiplier = product[side.entry], point[side.entry]
		}
		if active[k] && math.Copysign(1, side.slope)*multiplier < -aboveRounding*rounding.dual ||
			!active[k] && side.slope*value > side.bound+aboveRounding*rounding.primal {
			active[k], revised = !active[k], true
		}
	}
	return revised
}
