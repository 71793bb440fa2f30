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
	clear(s.point)
	for _, c := range s.cones {
		s.part(c, s.coneS)[0], s.point[c.first], s.part(c, s.coneTarget)[0] = 1, -1, -1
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
	s.shiftInside()
	s.matchRowMultipliers()
	s.measure()
	s.beforeJam = s.iterateSize()
	return true
}

// exactEnough is the relative residual at which a linear problem counts as solved.
const exactEnough = 1e-14

// shiftInside makes s and z positive, and their products alike.
func (s *Solver) shiftInside() {
	const leastShift, overshoot = 1e-2, 1.5
	lowestS, lowestZ := 0.0, 0.0
	for k := range s.s {
		lowestS, lowestZ = min(lowestS, s.s[k]), min(lowestZ, s.z[k])
	}
	for _, c := range s.cones {
		slack, y := s.part(c, s.coneS), s.point[c.first:c.end]
		lowestS, lowestZ = min(lowestS, slack[0]-kernel.Norm(slack[1:])), min(lowestZ, -y[0]-kernel.Norm(y[1:]))
	}
	s.shift(max(leastShift, -overshoot*lowestS), max(leastShift, -overshoot*lowestZ))

	half := (kernel.Dot(s.s, s.z) - kernel.Dot(s.coneS, s.coneRows(s.point))) / 2
	sumS, sumZ := kernel.Sum(s.s), kernel.Sum(s.z)
	for _, c := range s.cones {
		sumS, sumZ = sumS+s.part(c, s.coneS)[0], sumZ-s.point[c.first]
	}
	s.shift(half/sumZ, half/sumS)
}

// shift moves s and z away from every boundary.
func (s *Solver) shift(forS, forZ float64) {
	floats.AddConst(forS, s.s)
	floats.AddConst(forZ, s.z)
	for _, c := range s.cones {
		s.part(c, s.coneS)[0] += forS
		s.point[c.first] -= forZ
	}
}
