package ipm

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
)

// Start is where a run begins. With multipliers, it is a warm start.
type Start struct {
	X, Lambda, BoundLambda []float64
	gain                   float64 // if not 0, the fall of f that led here, which the barrier must not undo
	cautious               bool    // whether the violation must hardly grow
}

// Result is where a run ended.
type Result struct {
	At *judge.Point
	// Verdict is the judge's. There is none if the run was canceled, or Undefined.
	Verdict judge.Verdict
	End     nlp.Ending
	// Undefined says that the problem has no finite value or slope at the start.
	Undefined bool
}

// solver runs the method until the judge has a verdict.
type solver struct {
	*model
	judge *judge.Judge
	Result
	// elastic says that the problem is one of least violation, and examined that it has had its own.
	elastic, examined bool
}

// Solve finds a local minimum. It fails only if the context ends before the work
// begins, or if the factor would pass the memory limit.
func Solve(monitor *run.Monitor, p *nlp.Sparse, start Start) (Result, error) {
	s := &solver{}
	err := s.solve(monitor, p, start)
	return s.Result, err
}

func (s *solver) solve(monitor *run.Monitor, p *nlp.Sparse, start Start) (err error) {
	const mostRestarts = 10
	s.At = p.NewPoint()
	copy(s.At.X, start.X)
	s.At.F = math.NaN() // in case the run is canceled before it begins
	fill(s.At.Values, math.NaN())
	if s.model, err = newModel(p, monitor); err != nil {
		return err
	}
	note := ""
	for restarts, next := 0, &start; next != nil && restarts <= mostRestarts && err == nil; restarts++ {
		main := newPhase(newBarrierProblem(s.model))
		if !main.start(*next) {
			if s.Undefined = restarts == 0 && !monitor.Canceled(); s.Undefined {
				copy(s.At.X, main.v)
				p.Evaluate(s.At)
			}
			break
		}
		if restarts == 0 {
			s.appointJudge(start.X, main.f/s.objectiveScale)
		} else {
			monitor.Iterations++
			main.note(note)
		}
		main.observe()
		next, note, err = s.settle(main, next)
	}
	return err
}

func (s *solver) appointJudge(x0 []float64, startF float64) {
	if s.judge = s.problem.NewJudge(x0, startF, &s.monitor.Settings); s.learner == nil {
		s.judge.Sparse.Matrix = s.matrix
	}
}

// settle runs at ever tighter tolerances until the judge is satisfied, or the steps end.
// It returns a better start if it knows one, and how that was found.
func (s *solver) settle(main *phase, from *Start) (next *Start, note string, err error) {
	const firstShare, tightening, mostTightenings = 1e-2, 1e-3, 4
	main.tolerance = firstShare * s.monitor.Tolerance
	for tightenings := 0; ; {
		end := main.run()
		if end == tooLarge {
			return nil, "", ldl.ErrTooLarge
		}
		if end == strayed {
			from.cautious = true
			return from, "started afresh, keeping nearer to the constraints", nil
		}
		if s.End = nlp.Settled; end == exhausted {
			s.End = nlp.Exhausted
		}
		again := end == accurate && tightenings < mostTightenings
		var purified []float64
		if (end == accurate || end == stalled) && len(main.bounds) > 0 {
			purified = main.purify()
		}
		if again && purified != nil && main.farFromTheEnd() {
			main.tolerance, tightenings = tightening*main.tolerance, tightenings+1
			continue
		}
		if purified == nil || !s.present(main, main.trial.v, purified) || !s.holds() {
			s.present(main, main.v, main.y)
		}
		if end == exhausted || s.monitor.Canceled() {
			return nil, "", nil
		}
		if s.feasible() && (s.holds() || !again && end != paused) {
			s.assess()
		}
		switch better := s.Verdict.Better; {
		case s.Verdict.Status != optmath.Stalled:
			return nil, "", nil
		case end == paused || end == farOut && judge.InRange(s.At.X):
		case better != nil && (s.Verdict.Stationary && s.fallsClearly(better) || !again):
			v := &s.Verdict
			return &Start{X: slices.Clone(better.X), Lambda: slices.Clone(v.Lambda), BoundLambda: slices.Clone(v.BoundLambda), gain: math.Abs(s.At.F - better.F)}, v.Note, nil
		case again:
			main.tolerance, tightenings = tightening*main.tolerance, tightenings+1
		case !s.feasible() && !s.elastic && !s.examined:
			s.examined = true
			next, err = s.examineViolation()
			return next, "started afresh from a feasible point", err
		default:
			return nil, "", nil
		}
		main.differentiate(main.v) // the judge has used the matrix
	}
}

func (s *solver) holds() bool { return s.Verdict.KKT.Holds(s.monitor.Tolerance) }

func (s *solver) feasible() bool { return s.Verdict.KKT.PrimalFeasibility.Within(s.monitor.Tolerance) }

// fallsClearly reports whether a point is lower by more than the barrier accounts for.
func (s *solver) fallsClearly(better *judge.Point) bool {
	return s.objectiveScale*(s.At.F-better.F) > s.monitor.Tolerance/100
}

// present makes a point of the scaled problem the result, and measures its residuals. It
// reports whether the problem is finite there.
func (s *solver) present(main *phase, v, y []float64) (finite bool) {
	if finite = s.moveTo(v); s.monitor.Canceled() {
		copy(s.At.X, main.v)
		s.At.F = main.f / s.objectiveScale
		kernel.Div(s.At.Values, main.c, s.rowScale)
		return false
	}
	lambda := make([]float64, s.m)
	if !s.flat || kernel.MaxAbs(s.At.Grad) > 0 {
		kernel.Mul(lambda, y, s.rowScale)
		kernel.Scale(lambda, 1/s.objectiveScale, lambda)
	}
	s.measure(lambda)
	inactive := false
	for _, slack := range main.slacks {
		if i := slack.row; lambda[i] < 0 || lambda[i] > 0 && !s.Verdict.Active[i] {
			lambda[i], inactive = 0, true
		}
	}
	if inactive {
		s.measure(lambda)
	}
	return finite
}

// measure finds the residuals alone.
func (s *solver) measure(lambda []float64) {
	s.judge.Given = true
	s.Verdict = s.judge.Conditions(s.monitor.Context(), s.At, lambda)
	s.Verdict.Status, s.Verdict.Message = optmath.Stalled, judge.Describe(s.Verdict.KKT, s.monitor.Tolerance, s.problem)
}

// assess asks for the verdict. It follows the judge for a few short steps, which the
// barrier would undo, and to where f is seen to fall without end.
func (s *solver) assess() {
	const mostSteps = 3
	s.At = s.problem.Sharpen(s.At)
	s.judge.Given = s.holds() && !judge.MatrixIsCheap(s.n, s.monitor.MaxMemory) // a sparse fit would be no better than these
	for steps, lambda := 0, slices.Clone(s.Verdict.Lambda); ; steps++ {
		s.Verdict = s.judge.Assess(s.monitor.Context(), s.At, lambda)
		v, before := s.Verdict, s.At
		if v.Better == nil || v.Status == optmath.Stalled && (steps == mostSteps || s.fallsClearly(v.Better)) {
			return
		}
		v.Lambda, lambda = slices.Clone(v.Lambda), s.judge.MultipliersAt(v.Better)
		if s.At = s.problem.NewPoint(); !s.moveTo(v.Better.X) {
			s.At = before
			return
		}
		if v.Status == optmath.Stalled {
			continue
		}
		// The verdict covers the better point too, which needs only its own residuals.
		if s.measure(lambda); v.Status != optmath.Converged || s.holds() {
			v.KKT, v.Lambda, v.BoundLambda, v.Active = s.Verdict.KKT, s.Verdict.Lambda, s.Verdict.BoundLambda, s.Verdict.Active
		} else {
			s.At = before
		}
		if v.Status == optmath.Converged && s.At != before {
			v.Message = s.Verdict.Message
		}
		s.Verdict = v
		return
	}
}

func (s *solver) moveTo(x []float64) (finite bool) {
	copy(s.At.X, x)
	return s.problem.Evaluate(s.At)
}
