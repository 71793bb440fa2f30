package interior

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// progress is what the solver remembers of its earlier iterations.
type progress struct {
	length float64 // of the last step
	idle   int
	lows   [3]float64 // of the two residuals and the complementarity; 0 if not yet known

	shortSteps int  // in a row
	beforeJam  size // of the iterate before them
}

// size measures an iterate's primal and dual parts.
type size struct{ x, z float64 }

func (s *Solver) iterateSize() size { return size{kernel.Norm(s.point[:s.n]), kernel.Sum(s.z)} }

// Gap returns the complementarity relative to the objective.
func (s *Solver) Gap() float64 { return s.complementarity / s.objectiveSize }

// Length returns the share of the last Newton step that was taken.
func (s *Solver) Length() float64 { return s.length }

// Idle counts the iterations since one that made progress.
func (s *Solver) Idle() int { return s.idle }

// noteProgress counts as progress a real step to a new low in a residual or in
// the complementarity, unless that one is mere rounding or far ahead of the others.
func (s *Solver) noteProgress() {
	const gain, realStep, farAhead, aboveRounding, closedGap = 0.8, 0.1, 1e-4, 10, 1e-12
	rounding, ahead := s.roundingAccuracy(), farAhead*max(s.primal, s.dual, min(s.Gap(), 1))
	matters := [...]bool{
		s.primal > max(ahead, aboveRounding*rounding.primal),
		s.dual > max(ahead, aboveRounding*rounding.dual),
		s.Gap() > max(ahead, closedGap),
	}
	s.idle++
	for k, now := range [...]float64{s.primal, s.dual, s.complementarity} {
		lower := now < gain*s.lows[k]
		if lower || s.lows[k] == 0 {
			s.lows[k] = now
		}
		if lower && matters[k] && s.length > realStep {
			s.idle = 0
		}
	}
}

// loosenIfJammed moves the iterate well away from the boundary if its steps
// stay short while it grows. That means that the solution is far larger than
// the start, and short steps would take hundreds of iterations to get there.
func (s *Solver) loosenIfJammed() {
	const short, patience, leastGrowth, leap, leastProduct = 0.3, 3, 1.3, 100, 0.1
	now := s.iterateSize()
	if s.length > short || len(s.cones) > 0 {
		s.shortSteps, s.beforeJam = 0, now
		return
	}
	growth := size{now.x / s.beforeJam.x, now.z / s.beforeJam.z}
	if s.shortSteps++; s.shortSteps < patience || !(growth.x > leastGrowth || growth.z > leastGrowth) {
		return
	}
	if growth.x > growth.z {
		s.widenSlacks(leap)
	} else {
		kernel.Scale(s.z, leap, s.z)
	}
	least := leastProduct * kernel.Dot(s.s, s.z) / float64(len(s.s))
	for k := range s.z {
		s.z[k] = max(s.z[k], least/s.s[k])
	}
	s.matchRowMultipliers()
	s.lows, s.shortSteps, s.beforeJam = [3]float64{}, 0, s.iterateSize()
}

// widenSlacks moves every side out by one distance, which multiplies Σsz by about a factor.
func (s *Solver) widenSlacks(factor float64) {
	force := 0.0
	for k, side := range s.sides {
		force += s.z[k] * math.Abs(side.slope)
	}
	distance := factor * kernel.Dot(s.s, s.z) / force
	for k, side := range s.sides {
		s.s[k] += distance * math.Abs(side.slope)
	}
}

// NearlyRefutes reports whether the multipliers have grown into a rough Farkas
// certificate: one that rules out every point up to many times the size of x.
func (s *Solver) NearlyRefutes() bool {
	const many = 10
	sides := 0.0
	for k, side := range s.sides {
		sides += s.z[k] * side.bound
	}
	for _, i := range s.equalities {
		sides += s.point[i] * s.lower[i]
	}
	if sides += kernel.Dot(s.coneRows(s.point), s.coneRows(s.lower)); !(sides < 0) {
		return false
	}
	left, x := s.scratch[:s.n], s.point[:s.n] // Aᵀy + z
	s.system.curve(left, x)
	kernel.Add(left, left, s.q)
	kernel.Sub(left, s.equation[:s.n], left)
	return -sides > many*kernel.Norm(left)*(1+kernel.Norm(x))
}
