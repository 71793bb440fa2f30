package ipm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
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
	farOut                // x has grown by the factor farther, so the judge should look
	undefined             // a derivative is not finite at the iterate
	tooLarge              // the factor passed the memory limit
	exhausted             // the iterations or the time ran out
	restored              // the restoration phase may hand back
)

const farther = 1e6

// phase is the method at work on the problem, or on restoring its feasibility.
type phase struct {
	barrierProblem
	iterate
	lineSearch
	shifts
	outer     *phase // the one that called for restoration
	tolerance float64
	horizon   float64 // the size of x at which the run next pauses
	residuals residuals

	step, corrected direction
	alpha           float64
	trial           point
	idle            int     // how many iterations have not lowered
	leastError      float64 // the error at this μ
	lastPhi         float64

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
	for {
		stuck := s.stuck()
		if s.saved == nil && s.updateBarrier(stuck) {
			s.idle, s.leastError, stuck = 0, 0, false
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
		s.idle += patience / 2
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
	feasible := kernel.MaxAbs(s.residual) <= 1e-10
	switch {
	case s.monitor.Canceled():
		return exhausted
	case feasible || s.residuals.errorAt(s.mu) <= nearlySolved:
		s.idle = patience
	case s.restoring():
		s.absorbViolation()
		s.monitor.Iterations++
	default:
		end = s.restore()
	}
	s.residuals = s.measureResiduals(&s.iterate)
	return end
}

const patience, nearlySolved = 10, 1e-7

// stuck reports whether rounding keeps the barrier problem from being solved any better.
func (s *phase) stuck() bool {
	now, here := s.residuals.errorAt(s.mu), origin{merit: s.meritOf(&s.point)}
	defer func() { s.lastPhi = here.phi }()
	switch {
	case s.idle >= patience:
	case s.leastError == 0 || now < 0.9*s.leastError:
		s.idle, s.leastError = 0, now
	case s.shiftedFor > 0 && here.phi < s.lastPhi-here.rounding(): // on its way down from a saddle point
		s.idle, s.leastError = 0, now
	case now <= nearlySolved || s.settled():
		s.idle += 3
	}
	return s.idle >= patience
}

// settled reports whether the last step was a whole one that hardly moved the point.
func (s *phase) settled() bool {
	return s.alpha > 0.5 && kernel.MaxAbs(s.step.v) <= 1e-12*kernel.MaxAbs(s.v)
}

func (s *phase) unlessCanceled(end ending) ending {
	if s.monitor.Canceled() {
		return exhausted
	}
	return end
}

// note tells the observer what a guard did in this iteration.
func (s *phase) note(format string, values ...float64) {
	if !s.monitor.Watched() {
		return
	}
	if len(values) > 0 {
		format = fmt.Sprintf(format, values[0])
	}
	if !slices.Contains(s.notes, format) {
		s.notes = append(s.notes, format)
	}
}

func (s *phase) observe() {
	if !s.monitor.Watched() {
		return
	}
	main := s
	if s.restoring() {
		main, s.notes = s.outer, slices.Insert(s.notes, 0, "restoration")
	}
	kernel.Scale(s.work[:s.n], 1/s.objectiveScale, s.gradient)
	kernel.Div(s.weights, s.c, s.rowScale)
	it := optmath.Iteration{
		X: s.v[:s.n], F: s.f / s.objectiveScale, Gradient: s.work[:s.n], GradNorm: s.residuals.dual / s.objectiveScale,
		Infeasibility: s.problem.Infeasibility(s.weights), Rate: s.alpha, Mu: s.mu / s.objectiveScale, Note: strings.Join(s.notes, "; "),
	}
	if main.shown != nil {
		it.StepLength = floats.Distance(it.X, main.shown, 2)
	}
	main.shown, main.notes, s.notes = append(main.shown[:0], it.X...), nil, nil
	s.monitor.Observe(it)
}
