package interior

import (
	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/kernel"
)

// Start finds the first iterate, after Mehrotra: it takes a full Newton step
// from the origin with every s and z at 1, and shifts them back inside. Without
// inequalities, that step is the solution. It fails as Step does.
func (s *Solver) Start() bool {
	for k := range s.sides {
		s.s[k], s.z[k], s.target[k] = 1, 1, -1
	}
	s.matchRowMultipliers()
	s.measure()
	s.linearize()
	if !s.system.prepare() {
		return false
	}
	s.want = accuracy{exactEnough * (1 + s.dual), exactEnough * (1 + s.primal)}
	s.direction(&s.step, !s.HasInequalities())
	if !kernel.AllFinite(s.step.point) {
		return false
	}
	s.advance(lengths{1, 1})
	shiftInside(s.s, s.z)
	s.matchRowMultipliers()
	s.measure()
	s.beforeJam = s.iterateSize()
	return true
}

// exactEnough is the relative residual at which a linear problem counts as solved.
const exactEnough = 1e-14

// shiftInside makes s and z positive, and their products alike.
func shiftInside(s, z []float64) {
	const leastShift, overshoot = 1e-2, 1.5
	for _, v := range [...][]float64{s, z} {
		shift := leastShift
		for _, entry := range v {
			shift = max(shift, -overshoot*entry)
		}
		floats.AddConst(shift, v)
	}
	half := kernel.Dot(s, z) / 2
	forS, forZ := half/kernel.Sum(z), half/kernel.Sum(s)
	floats.AddConst(forS, s)
	floats.AddConst(forZ, z)
}
