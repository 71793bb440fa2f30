package ipm

// watchdog lets a search that keeps cutting its steps take a few whole ones on
// trust (§3.2). If none of them is acceptable from where it began, it goes back.
type watchdog struct {
	saved      *iterate // or nil, if no step is on trust
	from       origin
	firstAlpha float64
	trusted    int
}

// search takes a step along the Newton direction, and reports whether it could.
func (s *phase) search() bool {
	const patience, mostTrusted = 10, 3
	if s.saved == nil && s.shortened < patience {
		return s.backtrack()
	}
	alpha := s.longestStep(s.step.v)
	if s.saved == nil {
		if s.crawling() {
			s.shortened, s.from.theta = 0, 0
			return false
		}
		s.watchdog, s.shortened = watchdog{saved: s.clone(), from: s.origin(), firstAlpha: alpha}, 0
	}
	defined := s.try(s.step, alpha)
	switch {
	case defined && s.accept(s.from, s.firstAlpha):
		s.saved = nil
	case defined && s.trusted < mostTrusted:
		s.trusted++
		s.note("step taken on trust")
	default:
		s.note("went back")
		return s.goBack() && s.backtrack()
	}
	s.advance(s.step, alpha)
	return true
}

// crawling reports whether the violation has hardly fallen since the watchdog last woke.
// Such steps can pass the filter for ever, so restoration had better take over.
func (s *phase) crawling() bool {
	const gain = 0.9
	return !s.restoring() && s.theta > s.filter.smallTheta && s.theta > gain*s.from.theta && s.theta <= s.from.theta
}

// goBack returns to where the watchdog began, with the direction there.
func (s *phase) goBack() bool {
	s.returnTo(s.saved)
	s.saved = nil
	return s.findDirection() == nil
}

func (s *phase) returnTo(it *iterate) {
	s.iterate = *it
	s.differentiate(s.v)
	s.residuals = s.measureResiduals(&s.iterate)
}
