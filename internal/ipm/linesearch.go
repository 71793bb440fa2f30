package ipm

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

const epsilon = 0x1p-52

// lineSearch is what the search remembers from one iteration to the next.
type lineSearch struct {
	filter filter
	watchdog
	shortened int  // how many steps in a row were cut
	blocked   int  // how many were cut by the filter alone
	soft      int  // how many were taken for the KKT error alone
	barred    bool // whether it was the filter that refused the last trial
}

func (s *phase) meritOf(at *point) merit { return merit{at.theta, s.phi(at)} }

func (s *phase) origin() origin { return origin{s.meritOf(&s.point), kernel.Dot(s.slope, s.step.v)} }

// try evaluates the trial point α along d, and reports whether it is in the domain.
func (s *phase) try(d direction, alpha float64) bool {
	s.move(s.trial.v, s.v, alpha, d.v)
	return kernel.AllFinite(s.trial.v) && s.evaluate(&s.trial)
}

// accept reports whether the trial point will do as a step of α from o (step
// of Algorithm A). If so, and it was not taken for φ alone, the filter gains o.
func (s *phase) accept(o origin, alpha float64) bool {
	m := s.meritOf(&s.trial)
	switches, descends := o.switches(alpha), o.descends(m, alpha)
	sufficient := o.improves(m) && !o.soars(m)
	if switches && o.theta <= s.filter.smallTheta {
		sufficient = descends
	}
	if !sufficient || !s.filter.accepts(m) {
		s.barred = sufficient
		return false
	}
	if !switches || !descends {
		s.filter.add(o.merit)
	}
	return true
}

// backtrack is the filter line search (§2.3). It reports whether it took a step.
func (s *phase) backtrack() bool {
	o, longest := s.origin(), s.longestStep(s.step.v)
	shortest := max(o.shortest(s.filter.smallTheta), epsilon/s.relativeStep())
	s.barred = false
	for alpha := longest; (alpha == longest && alpha > 0 || alpha > shortest) && !s.monitor.Canceled(); alpha /= 2 {
		switch {
		case !s.try(s.step, alpha):
			s.note("left the domain")
			continue
		case s.accept(o, alpha):
			if alpha < longest && o.theta <= s.filter.smallTheta {
				if alpha = s.refine(alpha); !s.try(s.step, alpha) {
					return false
				}
			}
			s.advance(s.step, alpha)
		case alpha == longest && s.trial.theta >= s.theta && s.trial.theta > 0 && s.correct(o, alpha):
			s.note("second-order correction")
		default:
			continue
		}
		s.tally(alpha < longest)
		return true
	}
	return false
}

// refine goes on halving an accepted step while both φ and θ gain by it. The first step that
// Armijo's condition lets through can be twice too long, and then φ has hardly fallen.
func (s *phase) refine(alpha float64) float64 {
	for ; ; alpha /= 2 {
		best := s.meritOf(&s.trial)
		if !s.try(s.step, alpha/2) || !(s.phi(&s.trial) < best.phi && s.trial.theta <= best.theta) {
			return alpha
		}
	}
}

// tally counts the steps that were cut, and empties a filter that keeps cutting them (§3.2).
func (s *phase) tally(cut bool) {
	const patience = 5
	s.shortened, s.blocked, s.soft = s.shortened+1, s.blocked+1, 0
	if !cut {
		s.shortened = 0
	}
	if !cut || !s.barred {
		s.blocked = 0
	}
	if s.blocked >= patience && s.filter.mostTheta > 10*s.theta {
		s.note("filter reset")
		s.filter.reset()
		s.filter.mostTheta, s.blocked = s.filter.mostTheta/10, 0
	}
}

// relativeStep is the largest change that the step makes, beside its variable.
func (s *phase) relativeStep() (largest float64) {
	for j, v := range s.v {
		if change := math.Abs(s.step.v[j]); change > largest*math.Abs(v) {
			largest = change / (math.Abs(v) + epsilon)
		}
	}
	return largest
}

// takeTinyStep takes a step that is too small for a search to judge (§3.9), and
// reports whether it was one.
func (s *phase) takeTinyStep() bool {
	if s.relativeStep() > 10*epsilon || s.theta > s.filter.smallTheta {
		return false
	}
	alpha := s.longestStep(s.step.v)
	if !s.try(s.step, alpha) {
		return false
	}
	s.advance(s.step, alpha)
	return true
}

// reduceError takes the longest step if it lowers the error of the barrier
// problem, whatever the filter says (§3.3). Near a solution, that error still
// shows progress when rounding hides it in θ and φ.
func (s *phase) reduceError() bool {
	const most, gain = 10, 0.9999
	alpha := s.longestStep(s.step.v)
	if s.soft++; s.soft > most || !s.try(s.step, alpha) {
		return false
	}
	before, errorBefore := s.clone(), s.residuals.totalAt(s.mu)
	s.advance(s.step, alpha)
	if s.differentiate(s.v) && s.measureResiduals(&s.iterate).totalAt(s.mu) <= gain*errorBefore {
		s.note("step taken for the KKT error")
		return true
	}
	s.returnTo(before)
	return false
}

func (r residuals) totalAt(mu float64) float64 {
	return r.primal + r.dual + max(r.most-mu, mu-r.least, 0)
}
