package sqp

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

const (
	sufficientDecrease = 1e-4 // Armijo's share of the predicted decrease
	penaltyMargin      = 1.5  // a penalty must exceed its multiplier
	shrinking          = 0.95 // a step below this share of the shortest so far is progress
	// A full step that leaves the domain has often just hit a bound, so most of
	// it is tried next.
	nearlyFull = 0.9
	// An infeasible point that needs a smaller share of the step is better
	// served by restoring feasibility.
	leastInfeasibleRate = 1e-4
)

// search backtracks along the step until the merit function falls, and moves
// there. It reports whether it found such a point.
func (s *sqp) search() bool {
	merit := s.merit(s.at)
	predicted := s.predictedDecrease()
	length := s.subproblem.stepLength()
	noise := s.meritNoise()
	// Rounding inside f can hide the gain of the last Newton steps. They are
	// known by how fast they shrink.
	trusted := length <= s.shortest/2 && predicted <= noise+s.hiddenNoise()
	switch {
	case predicted > noise || length < shrinking*s.shortest:
		s.idle = 0
	case s.idle == mostIdleSteps || s.holdsWithin(stepShare):
		return false // more steps would only wander among equally good points
	case length < firstRadius:
		s.idle++
	}
	s.shortest = min(s.shortest, length)

	good := func(rate float64) bool {
		return s.Evaluate(s.trial) && (trusted || s.merit(s.trial) <= merit-sufficientDecrease*rate*predicted+noise) &&
			s.belowCeiling(s.trial) && s.Differentiate(s.trial)
	}
	s.note = cmp.Or(s.note, s.subproblem.note)
	for rate := 1.0; ; {
		s.subproblem.move(s.trial.X, s.at.X, rate)
		found := good(rate)
		rise := s.merit(s.trial) - merit
		if s.Canceled() {
			return false
		}
		// The constraints' curvature can spoil a good step (the Maratos effect).
		if !found && rate == 1 && s.penalty(s.trial) > 0 && s.subproblem.correct(s.trial, s.at) {
			found = good(rate)
		}
		if found {
			s.subproblem.adaptRadius(rate, length)
			s.accept(rate)
			return true
		}
		rate, trusted = shorten(rate, rise, predicted), false
		kernel.Scale(s.scratch, rate, s.subproblem.step)
		if s.negligible(s.scratch) || rate < leastInfeasibleRate && !s.feasible(s.at) {
			return false
		}
	}
}

// shorten returns the next share of the step to try: the minimum of the
// parabola through what is known, kept between a tenth and a half of the last.
func shorten(rate, rise, predicted float64) float64 {
	if !(rise > 0 && rise < math.Inf(1)) {
		if rate == 1 {
			return nearlyFull
		}
		return rate / 2
	}
	return rate * max(0.1, min(0.5, rate*predicted/(2*(rise+rate*max(predicted, 0)))))
}

// updatePenalties keeps each penalty above its multiplier, so that the step
// lowers the merit function, and lets it fall by halves (Powell's rule).
func (s *sqp) updatePenalties() {
	for i := range s.penalties {
		needed := penaltyMargin * math.Abs(s.subproblem.multipliers[i])
		s.penalties[i] = max(needed, (needed+s.penalties[i])/2)
	}
	// Negative curvature across the constraints can ask for more.
	if slope, penalty := kernel.Dot(s.at.Grad, s.subproblem.step), s.penalty(s.at); penalty < slope && penalty > s.meritNoise() {
		kernel.Scale(s.penalties, penaltyMargin*slope/penalty, s.penalties)
	}
}

func (s *sqp) merit(at *nlp.Point) float64 { return at.F + s.penalty(at) }

func (s *sqp) penalty(at *nlp.Point) (sum float64) {
	for i, g := range at.Values {
		sum += s.penalties[i] * math.Abs(s.Constraints[i].Violation(g))
	}
	return sum
}

// predictedDecrease is how far the full step lowers the linearized merit function.
func (s *sqp) predictedDecrease() float64 {
	return s.penalty(s.at) - kernel.Dot(s.at.Grad, s.subproblem.step)
}

// meritNoise is the rounding error of the merit function at the current point.
func (s *sqp) meritNoise() float64 {
	noise := judge.Roundoff*math.Abs(s.at.F) + s.Noise(&s.Objective)
	for i, penalty := range s.penalties {
		if penalty > 0 {
			noise += penalty * (judge.Roundoff*nlp.AbsDot(s.at.Jacobian.Row(i), s.at.X) + s.Noise(&s.Constraints[i].Function))
		}
	}
	return noise
}

// hiddenNoise is what the rounding error would be if f were a polynomial
// multiplied out, with large terms that cancel.
func (s *sqp) hiddenNoise() float64 {
	size := nlp.AbsDot(s.at.Grad, s.at.X)
	for j, x := range s.at.X {
		size += math.Abs(s.hessian.Row(j)[j]) * x * x
	}
	return judge.Roundoff * size
}
