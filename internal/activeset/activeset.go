// Package activeset solves a dense quadratic program by the dual active-set method.
package activeset

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/run"
)

// Name is what an observer is told that the method is.
const Name = "active-set"

// Method drives a [goldfarb.Solver] until the evidence on a problem is good enough. The
// zero value is ready, and allocates only for a larger problem than the last.
//
// If P is singular, it adds ½(x − c)ᵀD(x − c) for a small diagonal D, and moves
// c to each answer in turn. That is Rockafellar's proximal point method.
type Method struct {
	solver  goldfarb.Solver
	problem *qp.Problem
	monitor *run.Monitor
	point   qp.Point
	ready   bool
	// resumable says that the solver still holds the working set of the last answer.
	resumable bool

	posed   goldfarb.Problem
	units   []float64
	memory  []float64
	proceed func() bool // mayIterate, bound once
	earlier int         // the iterations before the solver's present run
}

// Prepare factorizes a problem without cones. It reports whether P is clearly
// positive definite, or semidefinite if that will do.
func (m *Method) Prepare(p *qp.Problem, monitor *run.Monitor, singularToo bool) bool {
	if m.proceed == nil {
		m.proceed, m.solver.MayPrepare = m.mayIterate, func() bool { return !m.monitor.Canceled() }
	}
	m.problem, m.monitor, m.resumable = p, monitor, false
	m.posed = goldfarb.Problem{P: qp.Dense(&p.P), A: qp.Dense(&p.A), Q: p.Q, Rows: p.Rows, Vars: p.Vars}
	p.Definite = m.solver.Prepare(&m.posed) && m.solver.ClearlyDefinite(p.Curvature, qp.CurvatureRounding(p.N))
	if p.Definite {
		m.units = slices.Grow(m.units[:0], p.N)[:p.N]
		for j, curvature := range p.Curvature {
			m.units[j] = 1 / math.Sqrt(curvature)
		}
		p.SetUnits(m.units)
	}
	m.ready = p.Definite || singularToo && m.regularize() && m.solver.Prepare(&m.posed)
	return m.ready
}

// Reserve takes now the memory that later solves of the prepared problem might want.
func (m *Method) Reserve() { m.solver.Reserve() }

// regularize adds D to P, if P is semidefinite but for rounding.
func (m *Method) regularize() bool {
	const share = 1e-6
	p, n, given := m.problem, m.problem.N, m.posed.P
	m.memory = slices.Grow(m.memory[:0], n*n+2*n)[:n*n+2*n]
	free := kernel.Block(m.memory)
	m.posed.P, m.posed.Centre, m.posed.Proximal = free.Matrix(n, n), free.Vector(n), free.Vector(n)
	kernel.Copy(m.posed.P, given)
	for j, curvature := range p.Curvature {
		if curvature == 0 && kernel.MaxAbs(given.Row(j)) != 0 {
			return false
		}
		m.posed.P.Row(j)[j] += cmp.Or(qp.CurvatureRounding(n)*curvature, 1)
	}
	var cholesky ldl.Cholesky
	if cholesky.Proceed = m.solver.MayPrepare; !cholesky.Factorize(m.posed.P, 0) {
		return false
	}
	typical := cmp.Or(kernel.Sum(p.Curvature)/float64(n), kernel.MaxAbs(p.Q), 1)
	for j, curvature := range p.Curvature {
		m.posed.Proximal[j] = share * cmp.Or(curvature, typical)
		m.posed.P.Row(j)[j] = curvature + m.posed.Proximal[j]
	}
	return true
}

// Solve solves the prepared problem, whose Q and bounds may have changed in
// place, into the vectors of point. It starts where its last answer ended, or else
// from warm unless that is nil. Warm may share those vectors.
func (m *Method) Solve(ctx context.Context, point qp.Point, warm *qp.Point) qp.Result {
	const mostProximalSteps, renewEvery = 50, 4
	p, solver := m.problem, &m.solver
	m.point, solver.Thorough = point, false
	var guess []float64
	if warm != nil {
		guess = warm.Multipliers
		copy(point.X, warm.X)
	} else {
		clear(point.X)
	}
	if !m.ready {
		return qp.Result{Point: p.Origin()}
	}
	status := goldfarb.Solved
	for step := range mostProximalSteps {
		copy(m.posed.Centre, point.X)
		m.earlier = m.monitor.Iterations
		// A factorization that has been updated many times is made afresh when it falls short.
		if m.resumable && (!solver.Thorough || m.posed.Proximal != nil && step%renewEvery != 0) {
			status = solver.Resume(m.proceed)
		} else {
			status = solver.SolveAgain(guess, m.proceed)
		}
		m.resumable = status == goldfarb.Solved
		m.monitor.Iterations = m.earlier + solver.Iterations
		copy(point.X, solver.X)
		copy(point.Multipliers, solver.Multipliers)
		p.Examine(&point)
		good := point.Error() <= qp.Margin*m.monitor.Tolerance && point.Settled()
		if status != goldfarb.Solved || good || m.posed.Proximal == nil && solver.Thorough {
			break
		}
		guess, solver.Thorough = solver.Multipliers, true
	}
	m.resumable = m.resumable && point.Error() <= m.monitor.Tolerance
	if m.monitor.Watched() {
		m.monitor.Observe(p.Iteration(&point, Name))
	}
	if status == goldfarb.Infeasible {
		if r := p.Refute(ctx, point.X, solver.Multipliers[:p.M]); r.Status != "" {
			return r
		}
	}
	if status == goldfarb.Solved && point.Error() <= m.monitor.Tolerance && (point.Settled() || point.Bounded && p.Origin().Feasible) {
		return qp.Result{Point: point, Status: optmath.Converged}
	}
	return qp.Result{Point: point}
}

// Final reports whether a result stands, or the interior-point method should take over.
func Final(r *qp.Result, monitor *run.Monitor, preferred bool) bool {
	return r.Proof == judge.Proved || r.Status == optmath.Converged && (preferred || r.Error() <= qp.Margin*monitor.Tolerance) || monitor.Exhausted()
}

func (m *Method) mayIterate() bool {
	m.monitor.Iterations = m.earlier + m.solver.Iterations
	if m.monitor.Watched() {
		m.solver.Current(m.point.X, m.point.Multipliers)
		m.problem.Examine(&m.point)
		m.monitor.Observe(m.problem.Iteration(&m.point, Name))
	}
	return !m.monitor.Exhausted()
}
