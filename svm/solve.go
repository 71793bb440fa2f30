package svm

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/run"
)

// solver is what the methods share while they work on one problem.
type solver struct {
	*problem
	point
	space   feature.Space
	best    *proof
	monitor *run.Monitor
	polish  bool    // see worthPolishing
	spent   float64 // by the coordinate method, in the units of feature.Space
}

// With more classes than this, the pairs are too many to polish.
const polishedClasses = 20

func (t *trainer) newSolver(p *problem, space feature.Space, monitor *run.Monitor) *solver {
	return &solver{
		problem: p, point: newPoint(len(p.y), space.Size()), space: space, best: newProof(p, space),
		monitor: monitor, polish: len(t.Labels) <= polishedClasses,
	}
}

// A method improves the solver's point, one round at a time.
type method interface{ round() }

// solve closes the duality gap. It starts with a method that moves one or two
// multipliers at a time, which is enough on well-scaled data. Once that has
// spent what Newton's method is expected to cost, Newton's takes over. So a run
// is never much slower than the better of the two.
func (s *solver) solve(first method) (optmath.Outcome, error) {
	s.observe("")
	for !s.converged() && !s.monitor.Exhausted() && s.spent <= s.newtonCost() {
		s.iterate(first, "")
	}
	if !s.converged() || s.worthPolishing() {
		s.finish(newProximalNewton(s))
	}
	if s.intercept {
		s.best.considerIntercept(s.best.point)
		if !s.converged() {
			s.best.considerIntercept(s.point) // a method's b lags behind its w
		}
	}
	return s.verdict()
}

func (s *solver) finish(newton *proximalNewton) {
	const polishingRounds = 4
	note := "changed to Newton's method"
	for !s.converged() && !s.monitor.Exhausted() && !newton.stalled() {
		s.iterate(newton, note)
		note = ""
	}
	for round := 0; round < polishingRounds && s.worthPolishing() && !s.monitor.Exhausted(); round++ {
		s.iterate(newton, note)
		note = ""
	}
}

func (s *solver) iterate(m method, note string) {
	m.round()
	s.best.consider(&s.point)
	s.monitor.Iterations++
	s.observe(note)
}

func (s *solver) converged() bool { return s.best.relativeGap() <= s.monitor.Tolerance }

// worthPolishing asks for a few more rounds where they cost next to nothing. A
// gap of 1e-6 proves only three digits of w, and a worked example should show six.
func (s *solver) worthPolishing() bool {
	const fewSamples, negligibleCost, polished = 100, 1e6, 1e-13
	return s.polish && len(s.y) <= fewSamples && s.space.NewtonCost(len(s.y), len(s.y)) <= negligibleCost &&
		s.best.relativeGap() > polished
}

func (s *solver) verdict() (optmath.Outcome, error) {
	const above = "the relative duality gap %.2g is above the tolerance %.2g"
	gap, tolerance := s.best.relativeGap(), s.monitor.Tolerance
	switch {
	case s.converged():
		return s.monitor.Finish(optmath.Converged, "the relative duality gap %.2g is within the tolerance %.2g", gap, tolerance)
	case s.monitor.Exhausted():
		return s.monitor.GiveUp(above, gap, tolerance)
	}
	return s.monitor.Finish(optmath.Stalled, above+", and rounding errors keep it there; Options.Standardize may help", gap, tolerance)
}

func (s *solver) newtonCost() float64 {
	free, bound := s.countSupport(s.a)
	return s.space.NewtonCost(free, free+bound)
}

// seemsSolved judges a method's running estimate of the gap, which only ends a round.
func (s *solver) seemsSolved(gap, objective float64) bool {
	const safety = 0.5
	return gap <= safety*s.monitor.Tolerance*objective
}

func (s *solver) observe(note string) {
	s.monitor.Observe(optmath.Iteration{F: s.best.primal, Gap: s.best.relativeGap(), Note: note})
}

func (s *solver) residual(i int) float64 { return s.y[i] - s.scores[i] - s.b }

// violation returns how far sample i is from meeting the KKT conditions, in
// units of the margin.
func (s *solver) violation(i int, residual float64) float64 {
	if s.settled(i, s.a[i], residual, 0) {
		return 0
	}
	return math.Abs(residual)
}

func (s *solver) worstViolation(samples []int) (worst float64) {
	for _, i := range samples {
		worst = max(worst, s.violation(i, s.residual(i)))
	}
	return worst
}

// unsettled returns the samples, less those that are settled by more than slack.
func (s *solver) unsettled(samples []int, slack float64) []int {
	kept := make([]int, 0, len(samples))
	for _, i := range samples {
		if !s.settled(i, s.a[i], s.residual(i), slack) {
			kept = append(kept, i)
		}
	}
	return kept
}
