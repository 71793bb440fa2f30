package constrained

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Far out along a sloping valley, as that of (x − y)² + x, the rounding of the walls
// hides the slope. The steps then crawl, and the KKT check would excuse the gradient.

// driftsInValley reports whether the run is about that far out, and the force that
// no constraint takes up accounts for its fall.
func (s *sqp) driftsInValley() bool {
	if kernel.MaxAbs(s.at.x) < run.FarOut*s.farX/runawayX || s.parent != nil {
		return false
	}
	walls := 0.0
	for j, x := range s.at.x {
		walls += math.Abs(s.hessian.At(j, j)) * (x - s.first[j]) * (x - s.first[j])
	}
	fall := s.firstF - s.at.f
	free, _ := s.work()
	return run.HiddenByWalls(fall, walls) && fall/2 < free && free < 2*fall && s.feasible(s.at)
}

// work returns the fall in f over the move from the start, to first order, in two
// parts: that which is left in ∇L, and that which the constraints and bounds resist.
func (s *sqp) work() (free, resisted float64) {
	s.at.lagrangianGradient(s.scratch, s.lambda())
	for j, x := range s.at.x {
		left := s.scratch[j] + s.boundLambda()[j]
		free -= left * (x - s.first[j])
		resisted += (left - s.at.gradient[j]) * (x - s.first[j])
	}
	return free, resisted
}

// stoppedByConstraints reports whether they, and not rounding, have ended a drift.
func (s *sqp) stoppedByConstraints() bool {
	_, resisted := s.work()
	return resisted > (s.firstF-s.at.f)/2
}

// valleyGoesOn reports whether f falls as steadily to a feasible point that is far
// enough to count as having no limit. The variables that have settled stay.
func (s *sqp) valleyGoesOn() bool {
	size := kernel.MaxAbs(s.at.x)
	factor := 2 * s.farX / size
	for j, x := range s.at.x {
		if s.trial.x[j] = x; math.Abs(x) > math.Sqrt(size*s.farX/runawayX) {
			s.trial.x[j] *= factor
		}
		if lower, upper := s.At(j); s.trial.x[j] < lower || s.trial.x[j] > upper {
			return false
		}
	}
	return s.evaluate(s.trial) && s.firstF-s.trial.f > factor/2*(s.firstF-s.at.f) && s.differentiate(s.trial) && s.feasible(s.trial)
}
