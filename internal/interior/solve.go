package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/presolve"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/run"
)

// Name is what an observer is told that the method is.
const Name = "interior-point"

// After this many iterations without progress, an answer within the tolerance
// is taken, a certificate is looked for, and the attempt is given up.
const idleToAccept, idleToDiagnose, idleToGiveUp = 3, 10, 25

// A problem up to this size is presolved only as a last resort, so that its table shows the method at work.
const tiny = 40

// search is one or more attempts at a problem, and the best point that they found.
type search struct {
	ctx     context.Context
	memory  *arena.Arena // for all but the result
	problem *qp.Problem
	monitor *run.Monitor
	// If the problem stands in for that of an outer search, lift turns its points into that one's.
	outer *search
	lift  func(outer, inner *qp.Point)

	best, current qp.Point
	found         bool // whether best holds a point
	carriedBack   bool // whether current holds the answer of the presolved problem
	// Any point can show that there is a feasible one, or that there is no ray.
	feasible, bounded bool
	rayless           bool // a search for a ray has found none
}

// Solve solves a problem, or finds a certificate that it has no solution. It
// first tries the constraints that were active at warm, unless that is nil. It
// fails only if the factor does not fit in memory.
func Solve(ctx context.Context, p *qp.Problem, warm *qp.Point, monitor *run.Monitor) (qp.Result, error) {
	memory := arena.Get()
	defer memory.Release()
	r, err := newSearch(ctx, memory, p, monitor).solveReduced(warm)
	if r.Status == optmath.Infeasible {
		r, _ = purify(ctx, memory, p, r)
	}
	return r, err
}

// solveReduced solves the problem, with a presolve where that helps.
func (s *search) solveReduced(warm *qp.Point) (qp.Result, error) {
	p, monitor := s.problem, s.monitor
	reducible := warm == nil && len(p.Cones) == 0
	if reducible && p.M+p.N > tiny {
		r, done, err := s.solvePresolved()
		if done || err != nil {
			return r, err
		}
		s.carriedBack = r.Status == optmath.Converged
		return s.solveWhole(nil)
	}
	r, err := s.solveWhole(warm)
	if reducible && err == nil && r.Status == "" && !monitor.Canceled() {
		if reduced, done, err := newSearch(s.ctx, s.memory, p, monitor).solvePresolved(); done && err == nil && reduced.Status != "" {
			return reduced, nil
		}
	}
	return r, err
}

// solvePresolved solves a smaller problem, and is done if the result holds on this one.
func (s *search) solvePresolved() (r qp.Result, done bool, err error) {
	p := s.problem
	reduction := presolve.Reduce(p, s.memory)
	if reduction == nil {
		return r, false, nil
	} else if reduction.Conflict != nil {
		r = s.refute(nil, reduction.Conflict, nil)
		return r, r.Proof == judge.Proved, nil
	}
	inner := s.nested(reduction.Problem, reduction.Lift)
	if r, err = inner.solveWhole(nil); err != nil {
		return r, false, err
	}
	point := s.lifted(inner, &r.Point)
	switch r.Status {
	case optmath.Infeasible:
		reduction.LiftConflict(point, &r.Point)
		r = p.Refute(s.ctx, point.X, point.Y)
		return r, r.Proof == judge.Proved, nil
	case optmath.Unbounded:
		ray := make([]float64, p.N)
		reduction.LiftRay(ray, r.Ray)
		r = p.Escape(s.ctx, point.X, ray)
		return r, r.Proof == judge.Proved && r.Feasible, nil
	case optmath.Converged:
		done = point.Error() <= s.monitor.Tolerance
	default:
		done = r.Status == optmath.NotConvex || s.monitor.Exhausted()
	}
	r.Point = *point
	return r, done, nil
}

func (s *search) solveWhole(warm *qp.Point) (qp.Result, error) {
	p, monitor := s.problem, s.monitor
	first, err := s.newAttempt(Bold)
	if monitor.Canceled() {
		return qp.Result{Point: p.Origin()}, nil
	} else if err != nil {
		return qp.Result{}, err
	}
	convexity := first.Convexity()
	if convexity == NotConvex && !monitor.Canceled() {
		return qp.Result{Point: p.Origin(), Status: optmath.NotConvex}, nil
	}
	var r qp.Result
	if s.carriedBack && s.holdsInUnits() || warm != nil && first.resume(warm) {
		r = qp.Result{Point: s.best, Status: optmath.Converged}
	} else {
		r = s.solve(first)
		r.Cold = warm != nil
	}
	switch {
	case convexity == Convex || r.Status == optmath.Infeasible || r.Status == optmath.Unbounded:
	case r.Status == optmath.Converged && first.ConvexOnFace(&r.Point):
		r.Local = true
	case monitor.Exhausted():
		r.Status = ""
	default:
		r.Status = optmath.NotConvex
	}
	return r, nil
}

// holdsInUnits examines the current point again, now that an attempt has found the problem's
// units. Without them, rounding in a badly scaled problem can look like a residual.
func (s *search) holdsInUnits() bool {
	s.problem.Examine(&s.current)
	if s.current.Error() > s.monitor.Tolerance || !s.current.Settled() {
		return false
	}
	s.keep()
	return true
}

func newSearch(ctx context.Context, memory *arena.Arena, p *qp.Problem, monitor *run.Monitor) *search {
	return &search{ctx: ctx, memory: memory, problem: p, monitor: monitor, best: p.NewPoint(), current: p.NewPoint()}
}

func (s *search) solve(first *attempt) qp.Result {
	first.start("")
	first.watchful = true
	first.iterate(qp.Margin, idleToDiagnose)
	if first.watchful = false; first.suspicious {
		if r := s.refuteFromIterate(first); r.Proof == judge.Proved {
			return r
		}
		first.iterate(qp.Margin, idleToDiagnose)
	}
	if s.acceptable() {
		first.finish()
	}
	if s.doubtful() {
		if r := s.diagnose(first); r.Status != "" {
			return r
		}
	}
	if !s.acceptable() {
		first.iterate(qp.Margin, idleToGiveUp)
		first.finish()
	}
	s.tryAgain(first)
	if kernel.MaxAbs(s.problem.Q) == 0 && s.problem.Small() { // then nothing but a bound gives x a size
		s.current = s.problem.Origin()
		s.keep()
	}
	if !s.doubtful() {
		return qp.Result{Point: s.best, Status: optmath.Converged}
	}
	return qp.Result{Point: s.best}
}

// tryAgain makes other attempts until there is an answer, and makes a rough answer exact where that is cheap or needed.
func (s *search) tryAgain(last *attempt) {
	for _, strategy := range [...]Strategy{Bold, Cautious, Balanced} {
		if strategy != Bold {
			if last = s.retry(strategy, "started again, more cautiously"); last == nil {
				return
			}
		}
		nearly := s.best.KKT.PrimalFeasibility.Within(s.monitor.Tolerance)
		if nearly && (s.doubtful() || s.rough(last)) {
			s.recentre(true)
		}
		if nearly && !s.acceptable() {
			s.recentre(false)
		}
		if !s.doubtful() {
			return
		}
	}
}

// rough reports whether the best point owes its small gap to a far origin, or could cheaply be made exact.
func (s *search) rough(last *attempt) bool {
	p, best := s.problem, &s.best
	inexact := !best.Complementary && len(p.Cones) == 0
	coarse := best.AbsoluteGap > qp.Margin*s.monitor.Tolerance*p.Variation(best.X)
	if p.Small() {
		return inexact || coarse
	}
	return coarse && last.farFromOrigin()
}

// recentre solves for the step from the best point, and takes it if that helps.
// With forgiving, the aim is digits of x that the objective's size has hidden.
// Otherwise it is the evidence that x and the step give together, with twice the digits of either.
func (s *search) recentre(forgiving bool) {
	p, from := s.problem, s.problem.NewPoint()
	copy(from.X, s.best.X)
	for i, y := range s.best.Y {
		if p.Lower[i] == p.Upper[i] {
			from.Y[i] = y
		}
	}
	centred := p.Centred(from.X, from.Y, forgiving)
	if forgiving {
		centred.Constant = min(math.Abs(centred.Constant), p.Variation(from.X))
	}
	inner := s.nested(centred, func(point, step *qp.Point) {
		kernel.Add(point.X, from.X, step.X)
		kernel.Add(point.Multipliers, from.Multipliers, step.Multipliers)
	})
	for _, strategy := range [...]Strategy{Bold, Balanced} {
		if !inner.acceptable() && inner.retry(strategy, "started again, with the origin at the best point") == nil {
			return
		}
	}
	point, step := s.lifted(inner, &inner.best), &inner.best
	if !forgiving && step.Error() < point.Gap && step.Settled() {
		point.F, point.Dual, point.Gap, point.KKT.Complementarity = step.F, step.Dual, step.Error(), step.KKT.Complementarity
	}
	point.Feasible = point.Feasible && inner.feasible && s.feasible
	// So far from the origin, the outer evidence cannot tell which of two good points is the better.
	s.found = s.found && !(inner.acceptable() && point.Error() <= qp.Margin*s.monitor.Tolerance)
	s.keep()
}

// nested returns a search for a problem that stands in for this one's.
func (s *search) nested(p *qp.Problem, lift func(outer, inner *qp.Point)) *search {
	inner := newSearch(s.ctx, s.memory, p, s.monitor)
	inner.outer, inner.lift = s, lift
	return inner
}

// lifted makes a point of a nested search the current one.
func (s *search) lifted(inner *search, point *qp.Point) *qp.Point {
	inner.lift(&s.current, point)
	s.problem.Examine(&s.current)
	return &s.current
}

// observe shows the point last examined to the observer, in the terms of the problem as given.
func (s *search) observe(point *qp.Point, length float64, note string) {
	switch {
	case !s.monitor.Watched():
	case s.outer != nil:
		s.outer.observe(s.outer.lifted(s, point), length, note)
	default:
		iteration := s.problem.Iteration(point, Name)
		iteration.Rate, iteration.Note = length, note
		s.monitor.Observe(iteration)
	}
}

// retry makes a whole attempt, if there are the iterations and the memory for it.
func (s *search) retry(strategy Strategy, note string) *attempt {
	if s.monitor.Exhausted() {
		return nil
	}
	a, err := s.newAttempt(strategy)
	if err != nil {
		return nil
	}
	s.monitor.Iterations++
	a.start(note)
	a.iterate(qp.Margin, idleToGiveUp)
	a.finish()
	return a
}

// keep makes the current point the best, if it is.
func (s *search) keep() {
	s.feasible = s.feasible || s.current.Feasible
	s.bounded = s.bounded || s.current.Bounded
	if !s.found || s.current.Error() <= s.best.Error() {
		s.best, s.current, s.found = s.current, s.best, true
	}
}

func (s *search) acceptable() bool { return s.within(1) }

// doubtful reports whether the problem may have no solution.
func (s *search) doubtful() bool {
	bounded := s.bounded || s.rayless && s.best.KKT.Stationarity.Within(s.monitor.Tolerance/10)
	return !s.acceptable() || !s.feasible || !bounded
}

// within reports whether the best point meets a share of the tolerance.
func (s *search) within(share float64) bool {
	return s.found && s.best.Error() <= share*s.monitor.Tolerance
}
