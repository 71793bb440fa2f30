// Package sqp is sequential quadratic programming with dense matrices.
package sqp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

// sqp is sequential quadratic programming (Nocedal and Wright, Numerical
// Optimization, chapter 18). Each iteration solves
//
//	minimize ∇fᵀd + ½dᵀBd  subject to  gᵢ + ∇gᵢᵀd ≤ 0 or = 0,  bounds on x + d,
//
// where B is the Hessian of the Lagrangian, made positive definite, and then
// searches along d for a lower value of the merit function f + Σμᵢ|violationᵢ|.
type sqp struct {
	nlp.Job
	at, trial *nlp.Point
	// multipliers holds those of the constraints, then those of the bounds.
	multipliers []float64
	penalties   []float64 // the μᵢ
	hessian     kernel.Matrix
	bfgs        *dampedBFGS // nil if the Hessian is exact
	subproblem  *subproblem

	shortest float64 // the shortest step so far
	idle     int     // steps in a row that rounding hides

	examiner    *nlp.Examiner
	farOut      float64 // the size of x at which the judge is next asked,
	asked       int     // and the iteration at which it last was
	interrupted bool    // whether the steps have only paused for it
	// violationVerdict is the judge's on the violation, where restoration has failed.
	violationVerdict *judge.Verdict

	// parent is the run whose feasibility this one restores, until the objective
	// is down to goal.
	parent       *sqp
	goal         float64
	restorations int
	wasFeasible  bool
	// ceiling keeps a run from going back to where it had to be restored.
	ceiling *violation

	note    string
	scratch []float64
}

// Solve minimizes from a point where the functions are finite, with the exact Hessian.
func Solve(j nlp.Job, start *nlp.Point) nlp.Candidate { return newSQP(j).runOnce(start) }

// SolveQuasiNewton is Solve with a BFGS approximation of the Hessian.
func SolveQuasiNewton(j nlp.Job, start *nlp.Point) nlp.Candidate {
	s := newSQP(j)
	s.bfgs = newDampedBFGS(s.hessian)
	return s.runOnce(start)
}

// runOnce leaves the run's memory to a later one.
func (s *sqp) runOnce(start *nlp.Point) nlp.Candidate {
	c := s.run(start)
	if v := c.Verdict; v != nil {
		v.Better, v.Lambda = nil, slices.Clone(v.Lambda)
	}
	s.examiner.Release()
	s.subproblem.release()
	return c
}

func newSQP(j nlp.Job) *sqp {
	m := len(j.Constraints)
	return &sqp{
		Job: j, trial: j.NewPoint(), hessian: kernel.NewMatrix(j.N, j.N), subproblem: newSubproblem(j.Model),
		multipliers: make([]float64, m+j.N), penalties: make([]float64, m), scratch: make([]float64, j.N), goal: math.Inf(-1),
	}
}

// descend iterates until there is nothing more to gain, or the judge is due.
func (s *sqp) descend() nlp.Ending {
	for s.at.F > s.goal {
		if s.Exhausted() {
			return nlp.Exhausted
		}
		if s.wasFeasible = s.wasFeasible || s.feasible(s.at); s.verdictIsDue() {
			return nlp.Settled
		}
		if s.Iterations > quasiNewtonBudget*(s.N+quasiNewtonBudget) {
			s.useExactCurvature()
		}
		if s.bfgs == nil {
			s.LagrangianHessian(s.hessian, s.at, 1, s.lambda())
		}

		consistent := s.findStep()
		if s.Canceled() {
			return nlp.Exhausted
		}
		if consistent && s.negligible(s.subproblem.step) {
			s.takeLastStep()
			break
		}
		if consistent && s.search() {
			continue
		}
		if s.feasible(s.at) || s.goodEnough() {
			break
		}
		if restored, end := s.restore(); !restored {
			return end
		}
		if s.goodEnough() {
			break
		}
	}
	if s.bfgs != nil && s.Noise(&s.Objective) == 0 && !s.holdsWithin(stepShare) {
		s.useExactCurvature()
		return s.descend()
	}
	return nlp.Settled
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
	s.updatePenalties()
	if predicted := s.predictedDecrease(); predicted >= 0 || predicted >= -s.meritNoise()-s.hiddenNoise() {
		return true
	}
	// Holding the active constraints led uphill. A plainly shifted Hessian cannot.
	consistent := s.subproblem.solve(s.at, s.hessian, s.multipliers, false)
	s.updatePenalties()
	return consistent
}

// restartAt takes over a point, and forgets the past.
func (s *sqp) restartAt(at *nlp.Point) {
	s.at = at
	clear(s.multipliers)
	clear(s.penalties)
	s.subproblem.reset()
	if s.bfgs != nil {
		s.bfgs.reset(s.Model, s.at)
	}
	s.shortest, s.idle = math.Inf(1), 0
}

// accept moves to the trial point, which is rate times the step away.
func (s *sqp) accept(rate float64) {
	s.subproblem.updateMultipliers(s.multipliers, s.trial, rate)
	if s.bfgs != nil {
		s.bfgs.update(s.at, s.trial, s.lambda())
	}
	kernel.Sub(s.scratch, s.trial.X, s.at.X)
	length := kernel.Norm(s.scratch)
	s.at, s.trial = s.trial, s.at
	s.Iterations++
	s.observe(length, rate)
}

// takeLastStep takes a negligible step, which still doubles the correct digits.
func (s *sqp) takeLastStep() {
	s.subproblem.move(s.trial.X, s.at.X, 1)
	if !slices.Equal(s.trial.X, s.at.X) && s.Complete(s.trial) {
		s.accept(1)
	} else {
		s.subproblem.updateMultipliers(s.multipliers, s.at, 1)
	}
}

func (s *sqp) lambda() []float64      { return s.multipliers[:len(s.Constraints)] }
func (s *sqp) boundLambda() []float64 { return s.multipliers[len(s.Constraints):] }

func (s *sqp) observe(stepLength, rate float64) {
	note := s.note
	s.note = ""
	if !s.Watched() {
		return
	}
	shown, at := s, s.at
	if s.parent != nil {
		shown, at, note = s.parent, s.parent.trial, "restoring feasibility"
		copy(at.X, s.at.X)
		shown.Evaluate(at)
		shown.Differentiate(at)
	}
	at.LagrangianGradient(s.scratch, shown.lambda())
	kernel.AddScaled(s.scratch, 1, shown.boundLambda())
	s.Observe(optmath.Iteration{
		X: at.X, F: at.F, Gradient: at.Grad, GradNorm: kernel.Norm(s.scratch),
		StepLength: stepLength, Rate: rate, Infeasibility: shown.Infeasibility(at), Note: note,
	})
}
