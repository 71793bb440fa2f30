package ipm

import "github.com/optmath/optmath/internal/kernel"

// progress notices when rounding keeps a barrier problem from being solved any better.
type progress struct {
	idle       int     // how many iterations have gained nothing
	leastError float64 // at this μ, or 0 before the first
	lastPhi    float64
}

// Below the error nearlySolved, Newton's method gains at every step unless rounding stops it.
const mostIdle, nearlySolved = 4, 1e-7

// stuck takes note of the latest iterate, and reports whether the steps have stopped gaining.
func (s *phase) stuck() bool {
	const gain = 0.9
	now, here := s.residuals.errorAt(s.mu), origin{merit: s.meritOf(&s.point)}
	leavesSaddle := s.shiftedFor > 0 && here.phi < s.lastPhi-here.rounding()
	switch {
	case s.idle >= mostIdle:
	case s.leastError == 0 || now < gain*s.leastError || leavesSaddle:
		s.idle, s.leastError = 0, now
	case now <= nearlySolved || s.settled():
		s.idle++
	}
	s.lastPhi = here.phi
	return s.idle >= mostIdle
}

// settled reports whether the last step was a whole one that hardly moved the point.
func (s *phase) settled() bool {
	const hardly = 1e-12
	return s.alpha > 0.5 && kernel.MaxAbs(s.step.v) <= hardly*kernel.MaxAbs(s.v)
}
