package ipm

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// correct tries second-order corrections (§2.4). A step along curved constraints
// leaves them, and may be refused though it is a good one. So the step is solved
// for again, with the violation at the trial point added to the residual.
func (s *phase) correct(o origin, firstAlpha float64) bool {
	const most, gain = 4, 0.99
	if s.corrected.v == nil {
		s.corrected = s.newDirection()
	}
	residual, alpha := slices.Clone(s.residual), firstAlpha
	for range most {
		theta := s.trial.theta
		kernel.AddScaledTo(residual, s.trial.residual, alpha, residual)
		s.solve(s.corrected, s.pull, residual)
		if alpha = s.longestStep(s.corrected.v); !s.try(s.corrected, alpha) {
			return false
		}
		if s.accept(o, firstAlpha) {
			s.advance(s.corrected, alpha)
			return true
		}
		if s.trial.theta > gain*theta {
			break
		}
	}
	return false
}
