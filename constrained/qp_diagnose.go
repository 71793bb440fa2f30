package constrained

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// diagnose looks for a proof that there is no solution. If it finds one, it
// puts it in the best point, and returns its status and what it says.
func (r *qpRun) diagnose(ctx context.Context) (status optmath.Status, message string) {
	closest := r.solveAuxiliary(ctx, r.leastViolation())
	if closest == nil {
		return "", ""
	}
	point := r.newPoint(InteriorPoint)
	copy(point.X, closest.X)
	r.examine(point)
	if r.proveInfeasible(point, closest.Y) {
		r.best = point
		return optmath.Infeasible, r.describeConflict(point.Conflict)
	}
	if !point.KKT.PrimalFeasibility.Within(qpMargin * DefaultTolerance) {
		return "", ""
	}
	steepest := r.solveAuxiliary(ctx, r.steepestRay())
	if steepest == nil {
		return "", ""
	}
	if point.Ray = withoutNoise(steepest.X, func(int) float64 { return 1 }, r.isRay); point.Ray == nil {
		return "", ""
	}
	point.Dual, r.best = math.Inf(-1), point
	return optmath.Unbounded, r.describeRay(point.Ray)
}

// solveAuxiliary solves as exactly as it can a problem that is known to have a
// solution. It returns nil if there is no memory or time for that.
func (r *qpRun) solveAuxiliary(ctx context.Context, lp *qpData) *qpPoint {
	const tolerance = 1e-10
	auxiliary, err := lp.newRun(ctx, &optmath.Settings{Tolerance: tolerance, MaxIterations: r.monitor.MaxIterations, MaxMemory: r.monitor.MaxMemory})
	if err != nil || auxiliary.monitor.Canceled() {
		return nil
	}
	auxiliary.start("")
	auxiliary.iterate(qpMargin, idleToDiagnose)
	auxiliary.polish()
	if auxiliary.best.err() > DefaultTolerance && !auxiliary.monitor.Exhausted() {
		auxiliary.tryCautiously(ctx)
	}
	return auxiliary.best
}

// leastViolation returns the linear program that minimizes the rows' total
// violation. It always has a solution: a feasible point of d, or else
// multipliers that prove that there is none.
func (d *qpData) leastViolation() *qpData {
	a := &sparse.CSR{Rows: d.m, Start: make([]int, 1, d.m+1)}
	lp := QP{Q: make([]float64, d.n), A: a, Rows: d.Rows}
	lp.Vars = optmath.Bounds{Lower: slices.Clone(d.lower[d.m:]), Upper: slices.Clone(d.upper[d.m:])}
	original := compressed(&d.a)
	for i := range d.m {
		index, value := original.Row(i)
		a.Index, a.Value = append(a.Index, index...), append(a.Value, value...)
		for _, sign := range [...]float64{-1, 1} {
			if !math.IsInf(d.side(i, sign), 0) {
				a.Index, a.Value = append(a.Index, int32(len(lp.Q))), append(a.Value, -sign*cmp.Or(d.normalSize(i), 1))
				lp.Q, lp.Vars.Lower, lp.Vars.Upper = append(lp.Q, 1), append(lp.Vars.Lower, 0), append(lp.Vars.Upper, math.Inf(1))
			}
		}
		a.Start = append(a.Start, len(a.Index))
	}
	a.Cols = len(lp.Q)
	return linearProgram(lp, a)
}

// steepestRay returns the linear program that minimizes qᵀd over the directions
// in a unit box that have no curvature and meet no constraint.
func (d *qpData) steepestRay() *qpData {
	a, p := compressed(&d.a), compressed(&d.p)
	stacked := &sparse.CSR{
		Rows: d.m + d.n, Cols: d.n,
		Start: slices.Clone(a.Start), Index: slices.Concat(a.Index, p.Index), Value: slices.Concat(a.Value, p.Value),
	}
	for _, end := range p.Start[1:] {
		stacked.Start = append(stacked.Start, len(a.Index)+end)
	}
	lp := QP{Q: d.Q, A: stacked}
	lp.Rows = optmath.Bounds{Lower: make([]float64, d.m+d.n), Upper: make([]float64, d.m+d.n)}
	lp.Vars = optmath.Bounds{Lower: make([]float64, d.n), Upper: make([]float64, d.n)}
	for i := range d.m {
		lp.Rows.Lower[i], lp.Rows.Upper[i] = d.recession(i)
	}
	for j := range d.n {
		lower, upper := d.recession(d.m + j)
		lp.Vars.Lower[j], lp.Vars.Upper[j] = max(lower, -1), min(upper, 1)
	}
	return linearProgram(lp, stacked)
}

func linearProgram(lp QP, a *sparse.CSR) *qpData {
	d := &qpData{QP: lp, m: a.Rows, n: a.Cols, a: rows.Matrix{Rows: a.Rows, Cols: a.Cols, Sparse: a}, p: zeroMatrix(a.Cols, a.Cols)}
	d.layOut()
	return d
}
