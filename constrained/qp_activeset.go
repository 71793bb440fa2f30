package constrained

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/interior"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// qpWorkspace is a problem with what the active-set method needs for it.
type qpWorkspace struct {
	qpData
	solver  activeset.Solver
	monitor run.Monitor
	point   *qpPoint
	proceed func() bool // mayIterate, bound once
}

// Allocating a workspace would take longer than a small problem does.
var qpWorkspaces = sync.Pool{New: func() any {
	w := new(qpWorkspace)
	w.proceed, w.solver.MayPrepare = w.mayIterate, func() bool { return !w.monitor.Canceled() }
	return w
}}

// suitsActiveSet reports whether the active-set method is likely to be the
// faster: if P may be definite, and the problem is small, dense or warm.
func (d *qpData) suitsActiveSet(options *QPOptions) bool {
	const (
		smallEntries, denseShare = 4000, 0.25
		largestCold, largestWarm = 600, 2000
	)
	entries := float64(d.n) * float64(d.m+d.n)
	switch {
	case entries <= smallEntries:
	case options.WarmStart != nil && entries <= largestWarm*largestWarm:
	case d.n <= largestCold && float64(d.p.Entries()+d.a.Entries()) >= denseShare*entries:
	default:
		return false
	}
	return slices.Min(d.curvature) > 0 && d.activeSetFits(options.MaxMemory) == nil
}

func (d *qpData) activeSetFits(maxMemory int64) error {
	return check.Fits(maxMemory, d.m+d.n, d.n, "the interior-point method needs no such matrix")
}

// solveByActiveSet returns neither a solution nor an error if the method was
// not asked for and has no proved answer, so that the other can take over.
func (w *qpWorkspace) solveByActiveSet(ctx context.Context, options *QPOptions) (_ *QPSolution, err error) {
	d, solver, monitor := &w.qpData, &w.solver, &w.monitor
	*monitor, err = run.NewMonitor(ctx, &options.Settings, optmath.Settings{Tolerance: DefaultTolerance, MaxIterations: math.MaxInt})
	if err = cmp.Or(err, d.activeSetFits(options.MaxMemory)); err != nil {
		return nil, err
	}
	var warm []float64
	if options.WarmStart != nil {
		warm = slices.Concat(options.WarmStart.Y, options.WarmStart.Z)
	}
	point := d.newPoint(ActiveSet)
	w.point = point
	var problem activeset.Problem
	problem.P, problem.Q, problem.A, problem.Rows, problem.Vars = dense(&d.p), d.Q, dense(&d.a), d.Rows, d.Vars
	status := solver.Solve(&problem, warm, w.proceed)
	asked := options.Method == ActiveSet
	if status == activeset.NotPositiveDefinite {
		if asked {
			return d.refuseActiveSet(ctx, options)
		}
		return nil, nil
	}

	monitor.Iterations = solver.Iterations
	copy(point.X, solver.X)
	copy(point.multipliers, solver.Multipliers)
	d.examine(point)
	if monitor.Watched() {
		monitor.Observe(d.iteration(point))
	}
	switch solved := status == activeset.Solved; {
	case solved && (point.err() <= qpMargin*monitor.Tolerance || asked && point.err() <= monitor.Tolerance):
		return point.converged(monitor, "")
	case status == activeset.Infeasible && d.proveInfeasible(point, solver.Multipliers[:d.m]):
		return point.finish(monitor, optmath.Infeasible, d.describeConflict(point.Conflict))
	case asked || monitor.Exhausted():
		return point.giveUp(monitor)
	}
	return nil, nil
}

func (w *qpWorkspace) mayIterate() bool {
	w.monitor.Iterations = w.solver.Iterations
	if w.monitor.Watched() {
		w.solver.Current(w.point.X, w.point.multipliers)
		w.examine(w.point)
		w.monitor.Observe(w.iteration(w.point))
	}
	return !w.monitor.Exhausted()
}

// refuseActiveSet says why P does not suit the method.
func (d *qpData) refuseActiveSet(ctx context.Context, options *QPOptions) (*QPSolution, error) {
	r, err := d.newRun(ctx, &options.Settings)
	if err != nil {
		return nil, err
	}
	switch notConvex := r.solver != nil && r.solver.Convexity() == interior.NotConvex; {
	case r.monitor.Canceled():
		return d.origin(ActiveSet).giveUp(&r.monitor)
	case notConvex:
		return r.notConvex()
	}
	return nil, check.BadInput("the active-set method needs a positive definite P, and this one is singular; use interior-point")
}

func dense(m *rows.Matrix) kernel.Matrix {
	if m.Sparse == nil {
		return m.Dense
	}
	full := kernel.NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		m.CopyRow(full.Row(i), i)
	}
	return full
}
