package constrained

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

const (
	// A step is negligible below this share of the tolerance. Going so far past
	// the KKT check costs Newton's method about one iteration.
	stepShare = 1e-3
	// The same for a run that has to be content with less.
	doubtfulShare = 0.25
	// A run has settled after this many steps in a row that rounding hides.
	mostIdleSteps = 4
	// BFGS gets this many iterations for each variable, and for as many more.
	quasiNewtonBudget = 10
	// A run is unbounded once x or −f is this many times its size at the start.
	runawayX, runawayF = 1e20, 1e100
	// A slope this small is on its way to underflow, and would then pass for zero.
	// A run recedes if a variable with such a slope travels on for this many steps.
	vanishingSlope, mostFadingSteps = 1e-100, 10
)

// negligible reports whether a step changes no coordinate enough to matter.
func (s *sqp) negligible(step []float64) bool {
	for j, x := range s.at.x {
		size := math.Abs(x)
		if math.Abs(step[j]) > stepShare*s.Tolerance*min(max(size, smallestLength), 1)+2*run.Epsilon*size {
			return false
		}
	}
	return true
}

// feasible reports whether the constraints hold with room to spare for the KKT check.
func (s *sqp) feasible(at *point) bool {
	for i, g := range at.values {
		if math.Abs(s.Constraints[i].violation(g)) > max(stepShare*s.Tolerance, roundoff)*absDot(at.jacobian.Row(i), at.x) {
			return false
		}
	}
	return true
}

// bottomless reports whether the trial point is feasible and has f = −∞.
func (s *sqp) bottomless() bool {
	return math.IsInf(s.trial.f, -1) && s.feasible(s.at) && kernel.AllFinite(s.trial.values) && s.feasible(s.trial)
}

// runaway tells whether feasible points run off, and f with them or to a
// limit. Long steps trail their constraints, so a far point is first restored.
func (s *sqp) runaway() ending {
	far := kernel.MaxAbs(s.at.x) > s.farX || s.at.f < -runawayF*max(math.Abs(s.firstF), 1)
	switch {
	case s.fading >= mostFadingSteps:
		return receding
	case !far && s.driftsInValley():
		if s.drifted = true; s.valleyGoesOn() {
			return unbounded
		}
		return settled
	case !far:
		return settled
	case !s.feasible(s.at):
		if end := s.restore(); end != settled {
			return end
		}
		return s.runaway()
	case absDot(s.at.gradient, s.at.x) < s.Tolerance*math.Abs(s.firstF-s.at.f):
		return receding
	}
	return unbounded
}

// slopeFades reports whether the last step moved a variable far, to where it
// has a vanishing slope and no bound ahead.
func (s *sqp) slopeFades() bool {
	s.at.lagrangianGradient(s.scratch, s.lambda())
	for j, slope := range s.scratch {
		lower, upper := s.At(j)
		open := slope > 0 && math.IsInf(lower, -1) || slope < 0 && math.IsInf(upper, 1)
		if open && math.Abs(slope) < vanishingSlope && math.Abs(s.at.x[j]-s.trial.x[j]) > longStep*s.unit(s.at.x, j) {
			return true
		}
	}
	return false
}

// goodEnough lowers the aim once Newton steps have broken down repeatedly, as
// they do near a minimum without multipliers.
func (s *sqp) goodEnough() bool { return s.restorations > 1 && s.holdsWithin(doubtfulShare) }

// holdsWithin reports whether the KKT conditions hold to a share of the tolerance.
func (s *sqp) holdsWithin(share float64) bool { return s.examination().kkt.Holds(share * s.Tolerance) }

// seemsSettled is holdsWithin for the last short steps, over which the objective's
// curvature hardly changes. It only ends the search; the verdict is taken afresh.
func (s *sqp) seemsSettled() bool {
	const nearby = 1e-2
	return s.examinationWith(s.objectiveHessianNear(s.at, nearby)).kkt.Holds(stepShare * s.Tolerance)
}
