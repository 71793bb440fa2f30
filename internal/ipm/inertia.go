package ipm

import (
	"errors"
	"math"
)

var errSingular = errors.New("no shift gives the Newton system its inertia")

// shifts is what the inertia correction remembers from one iteration to the next.
type shifts struct {
	lastW      float64 // the last δw that was not zero
	shiftedFor int     // how many iterations in a row needed δw
	dependent  int     // how many iterations in a row needed δc
}

// correctInertia factorizes the Newton system, with shifts that give it n
// positive and m negative eigenvalues (Algorithm IC of §3.1). Then the Hessian is
// positive definite along the constraints, and the step leads downhill.
func (s *phase) correctInertia() error {
	const habit = 3 // after so many iterations, dependent constraints are expected
	deltaW, deltaC, usualC := 0.0, 0.0, 1e-8*math.Pow(s.mu, 0.25)
	if s.dependent >= habit {
		deltaC = usualC
	}
	for deltaW < 1e40 && deltaC < 1e40 {
		inertia, err := s.factorize(deltaW, deltaC)
		switch {
		case err != nil:
			return err
		case inertia.Negative < s.m && deltaC == 0:
			deltaC = usualC
		case inertia.Positive > s.n:
			deltaC *= 100
		case inertia.Positive < s.n:
			deltaW = s.nextShift(deltaW)
		default:
			s.remember(deltaW, deltaC)
			return nil
		}
	}
	return errSingular
}

func (s *shifts) nextShift(deltaW float64) float64 {
	const first, least = 1e-4, 1e-20
	switch {
	case deltaW == 0 && s.lastW == 0:
		return first
	case deltaW == 0:
		return max(least, s.lastW/3)
	case s.lastW == 0 || deltaW > 1e5*s.lastW:
		return 100 * deltaW
	}
	return 8 * deltaW
}

func (s *phase) remember(deltaW, deltaC float64) {
	if s.shiftedFor++; deltaW == 0 {
		s.shiftedFor = 0
	} else {
		s.lastW = deltaW
	}
	if s.dependent++; deltaC == 0 {
		s.dependent = 0
	} else {
		s.note("dependent constraints")
	}
}
