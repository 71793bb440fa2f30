package ipm

import (
	"errors"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// ending says why a run of a phase ended.
type ending int

const (
	running        ending = iota
	accurate              // the scaled KKT error is within the tolerance
	stalled               // no step makes progress
	leastViolation        // restoration reached a stationary point of the violation
	strayed               // the steps have bought a lower f with a far greater violation, and then failed
	farOut                // x has grown by the factor farther, so the judge should look
	paused                // so many iterations have passed that the judge should look
	undefined             // a derivative is not finite at the iterate
	tooLarge              // the factor passed the memory limit
	exhausted             // the iterations or the time ran out
	restored              // the restoration phase may hand back
)

const farther, interval = 1e6, 100

// phase is the method at work on the problem, or on restoring its feasibility.
type phase struct {
	barrierProblem
	iterate
	lineSearch
	progress
	shifts
	outer     *phase // the one that called for restoration
	tolerance float64
	horizon   float64 // the size of x at which the run next pauses
	residuals residuals

	step, corrected direction
	alpha           float64
	trial           point

	slope   []float64 // ∇φ
	pull    []float64 // Aᵀy, and then ∇φ + Aᵀy
	sigma   []float64 // the diagonal that the bounds add to the Hessian
	shifted []float64 // with δw
	dz      []float64
	work    []float64

	notes []string
	shown []float64 // the last x that the observer saw
}

func newPhase(p barrierProblem) *phase {
	s := &phase{barrierProblem: p, step: p.newDirection(), trial: p.newPoint()}
	s.iterate = iterate{p.newPoint(), make([]float64, p.m), make([]float64, len(p.bounds))}
	s.dz = make([]float64, len(p.bounds))
	for _, v := range []*[]float64{&s.slope, &s.pull, &s.sigma, &s.shifted, &s.work} {
		*v = make([]float64, p.size())
	}
	return s
}

// run is Algorithm A. The model must have been differentiated at the iterate.
func (s *phase) run() ending {
	s.residuals = s.measureResiduals(&s.iterate)
	for pause := s.monitor.Iterations + interval; ; {
		stuck := s.stuck()
		if s.saved == nil && s.updateBarrier(stuck) {
			s.progress, stuck = progress{}, false
		}
		switch {
		case s.isAccurate():
			return accurate
		case s.monitor.Exhausted():
			return exhausted
		case stuck:
			return stalled
		case kernel.MaxAbs(s.v[:s.n]) > s.horizon:
			s.horizon = farther * kernel.MaxAbs(s.v[:s.n])
			return farOut
		case s.monitor.Iterations >= pause && !s.restoring() && s.saved == nil:
			return paused
		}
		if end := s.iterateOnce(); end != running {
			return end
		}
		if s.restoring() && s.outer.satisfiedWith(&s.point) {
			return restored
		}
	}
}

func (s *phase) iterateOnce() ending {
	s.reviewMultipliers()
	err := s.findDirection()
	switch {
	case errors.Is(err, ldl.ErrTooLarge):
		return tooLarge
	case err == nil && s.takeTinyStep():
		s.idle += mostIdle / 2
	case err == nil && (s.search() || s.reduceError()):
	default:
		return s.recover()
	}
	if !s.differentiateAfterStep() {
		return s.unlessCanceled(undefined)
	}
	s.monitor.Iterations++
	s.residuals = s.measureResiduals(&s.iterate)
	s.observe()
	return running
}

// recover goes on where no step was found.
func (s *phase) recover() (end ending) {
	if s.saved != nil {
		s.returnTo(s.saved)
		s.saved = nil
	}
	const feasible = 1e-10 // a violation that leaves restoration nothing to do
	switch {
	case s.monitor.Canceled():
		return exhausted
	case kernel.MaxAbs(s.residual) <= feasible || s.residuals.errorAt(s.mu) <= nearlySolved:
		s.idle = mostIdle
	case s.restoring():
		s.absorbViolation()
		s.monitor.Iterations++
	case s.theta > s.filter.farTheta:
		return strayed
	default:
		end = s.restore()
	}
	s.residuals = s.measureResiduals(&s.iterate)
	return end
}

func (s *phase) unlessCanceled(end ending) ending {
	if s.monitor.Canceled() {
		return exhausted
	}
	return end
}
