package ipm

import (
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
)

// Start is where a run begins. With multipliers, it is a warm start.
type Start struct{ X, Lambda, BoundLambda []float64 }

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
	if s.model, err = newModel(p, monitor); err != nil {
		return err
	}
	note := ""
	for restarts, next := 0, &start; next != nil && restarts <= mostRestarts && err == nil; restarts++ {
		main := newPhase(newBarrierProblem(s.model))
		if !main.start(*next) {
			if s.Undefined = restarts == 0; s.Undefined {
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
		next, note, err = s.settle(main)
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
func (s *solver) settle(main *phase) (next *Start, note string, err error) {
	const firstShare, tightening, mostTightenings = 1e-2, 1e-3, 4
	main.tolerance = firstShare * s.monitor.Tolerance
	for tightenings := 0; ; {
		end := main.run()
		if end == tooLarge {
			return nil, "", ldl.ErrTooLarge
		}
		lambda := s.present(main)
		if s.End = nlp.Settled; end == exhausted {
			s.End = nlp.Exhausted
		}
		if s.monitor.Canceled() {
			return nil, "", nil
		}
		again := end == accurate && tightenings < mostTightenings
		s.measure(lambda, again || end == exhausted)
		feasible := s.Verdict.KKT.PrimalFeasibility.Within(s.monitor.Tolerance)
		if end != exhausted && feasible && (!again || s.Verdict.KKT.Holds(s.monitor.Tolerance)) {
			s.assess(lambda)
		}
		switch better := s.Verdict.Better; {
		case end == exhausted || s.Verdict.Status != optmath.Stalled:
			return nil, "", nil
		case end == farOut && judge.InRange(s.At.X):
		case better != nil && (s.Verdict.Stationary || !again):
			return &Start{slices.Clone(better.X), slices.Clone(s.Verdict.Lambda), slices.Clone(s.Verdict.BoundLambda)}, s.Verdict.Note, nil
		case again:
			main.tolerance *= tightening
			tightenings++
		case !feasible && !s.elastic && !s.examined:
			s.examined = true
			next, err = s.examineViolation()
			return next, "started afresh from a feasible point", err
		default:
			return nil, "", nil
		}
		main.differentiate(main.v) // the judge has used the matrix
	}
}

// measure finds the residuals alone, for the given multipliers or else for those that fit best.
func (s *solver) measure(lambda []float64, given bool) {
	s.judge.Given = given
	s.Verdict = s.judge.Conditions(s.monitor.Context(), s.At, lambda)
	s.Verdict.Status, s.Verdict.Message = optmath.Stalled, judge.Describe(s.Verdict.KKT, s.monitor.Tolerance, s.problem)
}

// present evaluates the iterate in the problem's units, and returns its multipliers. One
// that is smaller than its slack stands for 0.
func (s *solver) present(main *phase) (lambda []float64) {
	copy(s.At.X, main.v)
	if !s.problem.Evaluate(s.At) && s.monitor.Canceled() {
		s.At.F = main.f / s.objectiveScale
		kernel.Div(s.At.Values, main.c, s.rowScale)
	}
	lambda = make([]float64, s.m)
	if s.flat && kernel.MaxAbs(s.At.Grad) == 0 {
		return lambda
	}
	for i, y := range main.y {
		lambda[i] = y * s.rowScale[i] / s.objectiveScale
	}
	for k, slack := range main.slacks {
		if main.y[slack.row] < 1e-3*main.v[s.n+k] {
			lambda[slack.row] = 0
		}
	}
	return lambda
}

// assess asks for the verdict. An interior point is only near its active bounds, so a
// small problem also takes the judge's last Newton step, which lands on them.
func (s *solver) assess(lambda []float64) {
	ctx := s.monitor.Context()
	s.Verdict = s.judge.Assess(ctx, s.At, lambda)
	better := s.Verdict.Better
	if better == nil || s.Verdict.Status == optmath.Stalled || s.Verdict.Status == optmath.Converged && s.n > 50 {
		return
	}
	moved := s.problem.NewPoint()
	if copy(moved.X, better.X); !s.problem.Evaluate(moved) {
		return
	}
	first := s.Verdict
	first.Lambda = slices.Clone(first.Lambda)
	s.judge.Given = false
	if first.Status != optmath.Converged {
		s.At, s.Verdict = moved, s.judge.Conditions(ctx, moved, first.Lambda)
		s.Verdict.Status, s.Verdict.Message = first.Status, first.Message
	} else if second := s.judge.Assess(ctx, moved, first.Lambda); second.Status == optmath.Converged {
		s.At, s.Verdict = moved, second
	} else {
		s.Verdict = first
	}
}
