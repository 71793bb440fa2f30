package constrained

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/interior"
	"github.com/optmath/optmath/internal/run"
)

const (
	qpMaxIterations = 400
	// The interior-point method goes on to this share of the tolerance if it
	// can: the gap bounds the objective's error only as far as the multipliers
	// are right, and the last digits take an iteration or two.
	qpMargin = 1e-2
	// After this many iterations without progress, an answer within the
	// tolerance is taken, a certificate is looked for, and the run is given up.
	idleToAccept, idleToDiagnose, idleToGiveUp = 3, 10, 40
)

// qpRun is a run of the interior-point method.
type qpRun struct {
	*qpData
	monitor       run.Monitor
	problem       interior.Problem
	solver        *interior.Solver
	best, current *qpPoint // best is nil until a point has been examined
	failed        bool     // to take the last step
}

// newRun returns no run if the input is bad, and one without a solver if the
// context ends first.
func (d *qpData) newRun(ctx context.Context, settings *optmath.Settings) (*qpRun, error) {
	monitor, err := run.NewMonitor(ctx, settings, optmath.Settings{Tolerance: DefaultTolerance, MaxIterations: qpMaxIterations})
	if err != nil {
		return nil, err
	}
	r := &qpRun{qpData: d, monitor: monitor}
	r.problem = interior.Problem{P: compressed(&d.p), Q: d.Q, Constant: d.Constant, A: compressed(&d.a), Rows: d.Rows, Vars: d.Vars}
	if r.solver, err = interior.New(ctx, &r.problem, interior.Bold, monitor.MaxMemory); err != nil && !monitor.Canceled() {
		return nil, check.BadInput("%w", err)
	}
	return r, nil
}

func (d *qpData) solveByInteriorPoint(ctx context.Context, settings *optmath.Settings) (*QPSolution, error) {
	r, err := d.newRun(ctx, settings)
	if err != nil {
		return nil, err
	}
	if r.monitor.Canceled() {
		return d.origin(InteriorPoint).giveUp(&r.monitor)
	}
	convexity := r.solver.Convexity()
	if convexity == interior.NotConvex && !r.monitor.Canceled() {
		return r.notConvex()
	}

	r.start("")
	r.iterate(qpMargin, idleToDiagnose)
	if r.doubtful() && !r.monitor.Canceled() {
		if status, message := r.diagnose(ctx); status != "" {
			return r.best.finish(&r.monitor, status, message)
		}
		r.iterate(qpMargin, idleToGiveUp)
	}
	r.polish()
	r.sharpen()
	if !r.acceptable() && !r.monitor.Exhausted() {
		r.tryCautiously(ctx)
	}

	switch {
	case r.acceptable() && convexity == interior.Convex:
		return r.best.converged(&r.monitor, "")
	case r.acceptable() && r.solver.ConvexOnFace():
		return r.best.converged(&r.monitor, "; P is slightly indefinite, so the minimum is proved only to be local")
	case convexity != interior.Convex && !r.monitor.Exhausted():
		return r.notConvex()
	}
	return r.best.giveUp(&r.monitor)
}

func (r *qpRun) notConvex() (*QPSolution, error) {
	return cmp.Or(r.best, r.origin(InteriorPoint)).finish(&r.monitor, optmath.NotConvex,
		"the objective curves the wrong way along some direction, so a KKT point need not be the optimum")
}

func (r *qpRun) start(note string) {
	r.failed = !r.solver.Start()
	r.review(note)
}

// tryCautiously starts again with the other strategy, if that fits in memory.
func (r *qpRun) tryCautiously(ctx context.Context) {
	if solver, err := interior.New(ctx, &r.problem, interior.Cautious, r.monitor.MaxMemory); err == nil {
		r.solver = solver
		r.monitor.Iterations++
		r.start("started again, more cautiously")
		r.iterate(qpMargin, idleToGiveUp)
		r.polish()
	}
}

// iterate steps until the answer is within a share of the tolerance, or has made no
// progress for some iterations. It leaves a best point.
func (r *qpRun) iterate(share float64, patience int) {
	for !r.failed && !r.monitor.Exhausted() && r.solver.Idle() < patience {
		if r.within(share) || r.acceptable() && r.solver.Idle() >= idleToAccept {
			return
		}
		if r.failed = !r.solver.Step(); !r.failed {
			r.monitor.Iterations++
			r.review("")
		}
	}
	r.keep(r.candidate(r.solver.Point))
}

// review shows the iterate to the observer, and keeps it if it may be the answer.
func (r *qpRun) review(note string) {
	near := r.solver.Gap() <= r.monitor.Tolerance
	if !near && !r.monitor.Watched() {
		return
	}
	point := r.candidate(r.solver.Point)
	iteration := r.iteration(point)
	iteration.Rate, iteration.Note = r.solver.Length(), note
	r.monitor.Observe(iteration)
	if near {
		r.keep(point)
	}
}

// candidate examines the point that fill writes.
func (r *qpRun) candidate(fill func(x, y, z []float64)) *qpPoint {
	if r.current == nil {
		r.current = r.newPoint(InteriorPoint)
	}
	fill(r.current.X, r.current.Y, r.current.Z)
	r.examine(r.current)
	return r.current
}

// keep makes the candidate the best point, if it is.
func (r *qpRun) keep(candidate *qpPoint) {
	if r.best == nil || candidate.err() <= r.best.err() {
		r.best, r.current = candidate, r.best
	}
}

func (r *qpRun) acceptable() bool { return r.within(1) }

// doubtful reports whether the problem may have no solution. A violation that
// stays, even within the tolerance, may be one that no point avoids.
func (r *qpRun) doubtful() bool {
	return !r.acceptable() || !r.best.KKT.PrimalFeasibility.Within(qpMargin*r.monitor.Tolerance)
}

// within reports whether the best point meets a share of the tolerance.
func (r *qpRun) within(share float64) bool {
	return r.best != nil && r.best.err() <= share*r.monitor.Tolerance
}

// polish tries the point at which the constraints that look active hold exactly.
func (r *qpRun) polish() {
	if r.solver.HasInequalities() && (r.acceptable() || !r.monitor.Exhausted()) {
		r.keep(r.candidate(r.solver.Polished))
	}
}

// sharpen goes on with a small problem that polishing has left inexact. Where a
// constraint is active with no multiplier, x has only half the gap's digits.
func (r *qpRun) sharpen() {
	const small, sharp = 200, 1e-7
	if r.m+r.n <= small && r.acceptable() && !r.within(sharp) {
		r.iterate(sharp, idleToAccept)
		r.polish()
	}
}
