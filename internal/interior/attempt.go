package interior

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
)

// attempt is one run of the solver from its start.
type attempt struct {
	*Solver
	search *search
	failed bool // to take the last step

	// A watchful attempt stops as soon as it is suspicious that there is no feasible point.
	watchful, suspicious bool
}

func (s *search) newAttempt(strategy Strategy) (*attempt, error) {
	solver, err := New(s.ctx, s.memory, s.problem, strategy, s.monitor.MaxMemory)
	if err == nil {
		s.problem.SetUnits(solver.units(s.problem)[s.problem.M:])
	}
	return &attempt{Solver: solver, search: s}, err
}

func (a *attempt) start(note string) {
	a.failed = !a.Start()
	a.review(note)
}

// resume reports whether the constraints that were active at a point give the answer.
func (a *attempt) resume(warm *qp.Point) bool {
	if len(a.cones) > 0 {
		return false
	}
	s := a.search
	a.examine(func(x, y, z []float64) { a.Resumed(warm, x, y, z) })
	if s.current.Error() > qp.Margin*s.monitor.Tolerance || !s.current.Settled() {
		return false
	}
	s.observe(&s.current, 0, "")
	s.keep()
	return true
}

// iterate steps until the answer is within a share of the tolerance, or has made no
// progress for some iterations. It leaves a best point.
func (a *attempt) iterate(share float64, patience int) {
	s := a.search
	for !a.failed && !s.monitor.Exhausted() && a.Idle() < patience {
		if s.within(share) || s.acceptable() && a.Idle() >= idleToAccept && a.Gap() <= s.monitor.Tolerance {
			return
		}
		a.exacting = a.exacting || a.Gap() < qp.Margin*qp.Margin*s.monitor.Tolerance
		if a.failed = !a.Step(); !a.failed {
			s.monitor.Iterations++
			a.review("")
		}
		if a.suspicious = a.watchful && a.NearlyRefutes(); a.suspicious {
			return
		}
	}
	a.examine(a.Point)
	s.keep()
}

// review shows the iterate to the observer, and keeps it if it may be the answer.
func (a *attempt) review(note string) {
	s := a.search
	near := a.Gap() <= s.monitor.Tolerance
	if !near && !s.monitor.Watched() {
		return
	}
	a.examine(a.Point)
	s.observe(&s.current, a.Length(), note)
	if near {
		s.keep()
	}
}

// examine makes the point that fill writes the search's current one.
func (a *attempt) examine(fill func(x, y, z []float64)) {
	p, point := a.search.problem, &a.search.current
	fill(point.X, point.Y, point.Z)
	p.Examine(point)
	point.Feasible = point.Feasible && (a.search.feasible || (!p.Small() || !a.ranOff()) && !p.Swamped(point))
}

// finish polishes the answer. It goes on with one that is still inexact, if that
// is cheap or needed: where a constraint is active with no multiplier, or
// curved, x has only half the gap's digits.
func (a *attempt) finish() {
	const sharp = 1e-7
	s := a.search
	a.polish()
	if !s.bounded {
		s.bounded = a.Coercive()
	}
	a.exacting = true
	if s.acceptable() && (s.problem.Small() || len(a.cones) > 0 || s.doubtful()) && !s.within(sharp) {
		a.iterate(sharp, idleToAccept)
		a.polish()
	}
}

// polish tries the point at which the constraints that look active hold exactly.
func (a *attempt) polish() {
	if s := a.search; len(a.sides) > 0 && len(a.cones) == 0 && (s.acceptable() || !s.monitor.Exhausted()) {
		a.examine(a.Polished)
		s.keep()
	}
}

// farFromOrigin reports whether the room that the constraints leave is so small
// beside x that a gap relative to the objective says little about x.
func (a *attempt) farFromOrigin() bool {
	const far = 0x1p10
	var room, sizes magnitudes
	for k, active := range a.activeSides() {
		if side := a.sides[k]; !active {
			room.add(a.s[k] / math.Abs(side.slope))
			value := a.point[side.entry]
			if side.entry >= a.n {
				value = a.product[side.entry]
			}
			sizes.add(value)
		}
	}
	return far*room.quantile(median) < sizes.quantile(median)
}

// ranOff reports whether x is so far beyond the data that its rounding may hide a violation.
func (a *attempt) ranOff() bool {
	const far, hidden = 0x1p7, 0x1p-42
	data := 1.0
	for _, i := range a.equalities {
		data = max(data, math.Abs(a.lower[i]))
	}
	for k, side := range a.sides {
		if a.s[k] < a.z[k] {
			data = max(data, math.Abs(side.bound/side.slope))
		}
	}
	return kernel.MaxAbs(a.point[:a.n]) > far*data && !(a.primal < hidden*data)
}
