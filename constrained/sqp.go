package constrained

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// sqp is sequential quadratic programming (Nocedal and Wright, Numerical
// Optimization, chapter 18). Each iteration solves
//
//	minimize ∇fᵀd + ½dᵀBd  subject to  gᵢ + ∇gᵢᵀd ≤ 0 or = 0,  bounds on x + d,
//
// where B is the Hessian of the Lagrangian, made positive definite, and then
// searches along d for a lower value of the merit function f + Σμᵢ|violationᵢ|.
type sqp struct {
	job
	at, trial *point
	// multipliers holds those of the constraints, then those of the bounds.
	multipliers []float64
	penalties   []float64 // the μᵢ
	hessian     kernel.Matrix
	bfgs        *dampedBFGS // nil if the Hessian is exact
	subproblem  *subproblem

	first        []float64 // the start
	farX, firstF float64
	drifted      bool    // see sqp_valley.go
	shortest     float64 // the shortest step so far
	idle, fading int     // steps in a row of those kinds

	// parent is the run whose feasibility this one restores, until the objective
	// is down to goal.
	parent       *sqp
	goal         float64
	restorations int
	// ceiling keeps a run from going back to where it had to be restored.
	ceiling *violation

	note    string
	scratch []float64
}

func solveBySQP(j job, x []float64) (candidate, error) { return newSQP(j).run(x), nil }

func solveByQuasiNewtonSQP(j job, x []float64) (candidate, error) {
	s := newSQP(j)
	s.bfgs = newDampedBFGS(s.hessian)
	return s.run(x), nil
}

func newSQP(j job) *sqp {
	m := len(j.Constraints)
	return &sqp{
		job: j, at: j.newPoint(), trial: j.newPoint(), hessian: kernel.NewMatrix(j.n, j.n), subproblem: newSubproblem(j.model),
		multipliers: make([]float64, m+j.n), penalties: make([]float64, m), scratch: make([]float64, j.n), goal: math.Inf(-1),
	}
}

// run descends from x. The candidate's second thoughts are about saddle points.
func (s *sqp) run(x []float64) candidate {
	s.restartAt(x)
	s.first = slices.Clone(x)
	s.farX, s.firstF = runawayX*max(kernel.MaxAbs(x), 1), s.at.f
	if s.parent == nil {
		s.observe(0, 0)
	}
	end := s.descend()
	// On a bound, what is left of ∇L is the multiplier, to the last digit.
	s.at.lagrangianGradient(s.scratch, s.lambda())
	for j, multiplier := range s.boundLambda() {
		if multiplier*s.scratch[j] < 0 {
			s.boundLambda()[j] = -s.scratch[j]
		}
	}
	return candidate{
		x: s.at.x, lambda: s.lambda(), boundLambda: s.boundLambda(), end: end,
		reconsider: func() candidate { return s.leaveSaddles(end) },
	}
}

// leaveSaddles descends again from beside each KKT point that is no minimum.
func (s *sqp) leaveSaddles(end ending) candidate {
	best := s.candidate(end)
	for best.end == settled && s.at.f > s.goal {
		better, found := s.leaveSaddle()
		if !found {
			break
		}
		best = better
	}
	return best
}

// descend iterates until there is nothing more to gain.
func (s *sqp) descend() ending {
	for s.at.f > s.goal {
		if s.Exhausted() {
			return exhausted
		}
		if end := s.runaway(); end != settled {
			return end
		}
		if s.Iterations > quasiNewtonBudget*(s.n+quasiNewtonBudget) {
			s.useExactCurvature()
		}
		if s.bfgs == nil {
			s.lagrangianHessian(s.hessian, s.at, 1, s.lambda())
		}

		consistent := s.findStep()
		if s.Canceled() {
			return exhausted
		}
		if consistent && s.negligible(s.subproblem.step) {
			s.takeLastStep()
			break
		}
		if consistent && s.search() {
			continue
		}
		if s.bottomless() {
			return unbounded
		}
		if s.feasible(s.at) || s.goodEnough() {
			break
		}
		if end := s.restore(); end != settled {
			return end
		}
		if s.goodEnough() {
			break
		}
	}
	if s.bfgs != nil && !s.holdsWithin(stepShare) {
		s.useExactCurvature()
		return s.descend()
	}
	if s.drifted && !s.stoppedByConstraints() {
		return adrift
	}
	return settled
}

// useExactCurvature takes over from a BFGS approximation that is not getting there.
func (s *sqp) useExactCurvature() {
	if s.bfgs != nil {
		s.bfgs, s.idle, s.note = nil, 0, "switched to exact curvature"
		s.subproblem.reset()
	}
}

// findStep solves the subproblem, for a step along which the merit function
// falls. It reports false if the linearized constraints are inconsistent.
func (s *sqp) findStep() bool {
	if !s.subproblem.solve(s.at, s.hessian, s.multipliers, true) {
		return false
	}
	if s.updatePenalties(); s.predictedDecrease() >= -s.meritNoise()-s.hiddenNoise() {
		return true
	}
	// Holding the active constraints led uphill. A plainly shifted Hessian cannot.
	consistent := s.subproblem.solve(s.at, s.hessian, s.multipliers, false)
	s.updatePenalties()
	return consistent
}

// restartAt moves to x, where the functions are finite, and forgets the past.
func (s *sqp) restartAt(x []float64) {
	copy(s.at.x, x)
	s.evaluate(s.at)
	s.differentiate(s.at)
	clear(s.multipliers)
	clear(s.penalties)
	s.subproblem.reset()
	if s.bfgs != nil {
		s.bfgs.reset(s.model, s.at)
	}
	s.shortest, s.idle = math.Inf(1), 0
}

// accept moves to the trial point, which is rate times the step away.
func (s *sqp) accept(rate float64) {
	s.subproblem.updateMultipliers(s.multipliers, s.trial, rate)
	if s.bfgs != nil {
		s.bfgs.update(s.at, s.trial, s.lambda())
	}
	kernel.Sub(s.scratch, s.trial.x, s.at.x)
	length := kernel.Norm(s.scratch)
	s.at, s.trial = s.trial, s.at
	if s.fading++; !s.slopeFades() {
		s.fading = 0
	}
	s.Iterations++
	s.observe(length, rate)
}

// takeLastStep takes a negligible step, which still doubles the correct digits.
func (s *sqp) takeLastStep() {
	s.subproblem.move(s.trial.x, s.at.x, 1)
	if !slices.Equal(s.trial.x, s.at.x) && s.evaluate(s.trial) && s.differentiate(s.trial) {
		s.accept(1)
	} else {
		s.subproblem.updateMultipliers(s.multipliers, s.at, 1)
	}
}

func (s *sqp) lambda() []float64      { return s.multipliers[:len(s.Constraints)] }
func (s *sqp) boundLambda() []float64 { return s.multipliers[len(s.Constraints):] }

// examination checks the current point, with other multipliers if its own fail.
func (s *sqp) examination() *examination { return s.examinationWith(s.objectiveHessianNear(s.at, 0)) }

func (s *sqp) examinationWith(objectiveHessian kernel.Matrix) *examination {
	e := s.examineWith(objectiveHessian, s.at, s.lambda(), s.boundLambda(), s.Tolerance)
	if !e.kkt.Holds(s.Tolerance) {
		e.estimateMultipliers()
	}
	return e
}

func (s *sqp) candidate(end ending) candidate {
	lambda, _ := s.examination().multipliers()
	return candidate{x: slices.Clone(s.at.x), lambda: lambda, end: end}
}

func (s *sqp) observe(stepLength, rate float64) {
	note := s.note
	s.note = ""
	if !s.Watched() {
		return
	}
	shown, at := s, s.at
	if s.parent != nil {
		shown, at, note = s.parent, s.parent.trial, "restoring feasibility"
		copy(at.x, s.at.x)
		shown.evaluate(at)
		shown.differentiate(at)
	}
	at.lagrangianGradient(s.scratch, shown.lambda())
	kernel.AddScaled(s.scratch, 1, shown.boundLambda())
	s.Observe(optmath.Iteration{
		X: at.x, F: at.f, Gradient: at.gradient, GradNorm: kernel.Norm(s.scratch),
		StepLength: stepLength, Rate: rate, Infeasibility: shown.infeasibility(at), Note: note,
	})
}
