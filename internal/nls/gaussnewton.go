package nls

import "github.com/optmath/optmath/internal/kernel"

// halveStep is the Gauss–Newton method: it takes the undamped step, halved until the cost
// falls (Nocedal and Wright, Numerical Optimization, §10.3). It reports whether it moved.
func (s *solver) halveStep() bool {
	const enough = 1e-4
	rounding, note := s.costRounding(), ""
	for rate := 1.0; !s.Canceled(); rate /= 2 {
		kernel.Scale(s.step, rate, s.full)
		promised := s.at.fall(s.step)
		if rate < 1 && !(promised > rounding) {
			break
		}
		s.try()
		if fell := s.at.cost - s.trial.cost; fell > enough*max(promised, 0) || promised <= rounding && fell >= -rounding {
			s.accept(rate, note)
			return true
		}
		note = "the full step was no better, so it was shortened"
	}
	return false
}
