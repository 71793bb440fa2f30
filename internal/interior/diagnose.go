package interior

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
)

// diagnose looks for a certificate that there is no solution. The result has no status if it finds none.
func (s *search) diagnose(first *attempt) (r qp.Result) {
	units := first.units(s.problem)
	origin := s.problem.Origin()
	x, feasible := origin.X, origin.Feasible
	if !feasible && !s.feasible {
		if r, x, feasible = s.seekFeasible(units); r.Status != "" {
			return r
		}
	}
	s.feasible = s.feasible || feasible
	if s.bounded = s.bounded || first.Coercive(); s.bounded {
		return r
	}
	if r = s.seekRay(x, units); r.Status == "" {
		s.rayless = !s.monitor.Canceled()
		return r
	} else if feasible {
		return r
	}
	ray := r.Ray
	if r, x, feasible = s.seekFeasible(units); feasible {
		return s.problem.Escape(s.ctx, x, ray)
	}
	return r
}

// seekFeasible returns a certificate of infeasibility, or else the least violated
// point that it finds. Each round starts from the last one's point, where it sees
// violations that were too small to tell before.
func (s *search) seekFeasible(units []float64) (r qp.Result, x []float64, feasible bool) {
	const rounds, near = 4, 0x1p6
	p, point := s.problem, s.problem.NewPoint()
	for round := range rounds {
		if round == rounds-2 && s.acceptable() { // the feasible points may all be far out
			copy(point.X, s.best.X)
		}
		centred := p
		if round > 0 {
			centred = p.Centred(point.X, nil, round == rounds-1)
		}
		closest, solved := s.solveAuxiliary(leastViolation(centred, units))
		if closest == nil {
			break
		}
		for j := range point.X {
			point.X[j] += closest.X[j]
		}
		p.Examine(&point)
		if point.Feasible && !p.Swamped(&point) && reach(point.X, units[p.M:]) <= near {
			return r, point.X, true
		}
		r = s.refute(point.X, closest.Y, units)
		if r.Status != "" {
			break
		}
		// Far out, rounding can hide a violation, but not from a round that starts there.
		if point.Feasible && round > 0 && solved {
			return r, point.X, true
		}
	}
	return r, point.X, false
}

// reach returns the largest entry of x in some units.
func reach(x, units []float64) (largest float64) {
	for j, v := range x {
		largest = max(largest, math.Abs(v)/units[j])
	}
	return largest
}

// seekRay returns a ray from x, if it finds one. A slope that is slight beside
// the costs can only be along the face where large multipliers balance those.
func (s *search) seekRay(x, units []float64) (r qp.Result) {
	p := s.problem
	try := func(balanced *qp.Point) *qp.Point {
		steepest, _ := s.solveAuxiliary(steepestRay(p, units, balanced))
		if steepest != nil {
			r = withoutNoise(steepest.X, func(j int) float64 { return 1 / units[p.M+j] }, func(d []float64) qp.Result { return p.Escape(s.ctx, x, d) })
		}
		return steepest
	}
	balanced := p.NewPoint()
	if s.acceptable() {
		if try(&s.best); r.Status != "" || !p.Small() {
			return r
		}
	}
	if steepest := try(&balanced); steepest != nil && r.Status == "" {
		// The multipliers of Pd = 0 stand where x does.
		copy(balanced.Y, steepest.Y)
		copy(balanced.Z, steepest.Z)
		for j, y := range steepest.Y[p.LinearRows():][:p.N] {
			balanced.X[j] = y
		}
		copy(balanced.Y[p.LinearRows():], steepest.Y[p.LinearRows()+p.N:])
		try(&balanced)
	}
	return r
}

// withoutNoise clears the small entries of a rough certificate, as many as leave it a proof.
func withoutNoise(rough []float64, unit func(int) float64, certify func([]float64) qp.Result) (best qp.Result) {
	largest, cleaned := 0.0, make([]float64, len(rough))
	for i, v := range rough {
		largest = max(largest, math.Abs(v)*unit(i))
	}
	for _, noise := range [...]float64{1e-3, 1e-6, 1e-9, 1e-12, 0} {
		changed := false
		for i, v := range rough {
			if cleaned[i] == 0 && math.Abs(v)*unit(i) > noise*largest {
				cleaned[i], changed = v, true
			}
		}
		if !changed {
			continue
		}
		if r := certify(cleaned); r.Proof == judge.Proved {
			return r
		} else if r.Proof > best.Proof {
			best = r
		}
	}
	return best
}

// solveAuxiliary solves as exactly as it can a problem that is known to have a
// solution. It returns nil if there is no memory or time for that.
func (s *search) solveAuxiliary(p *qp.Problem) (_ *qp.Point, solved bool) {
	const exact, good, patience = 1e-12, 1e-8, 5
	best, least := p.NewPoint(), math.Inf(1)
	for _, strategy := range [...]Strategy{Bold, Balanced} {
		solver, err := New(s.ctx, s.memory, p, strategy, s.monitor.MaxMemory)
		if err != nil || s.monitor.Canceled() {
			return nil, false
		}
		going := solver.Start()
		for k := 0; going && k < s.monitor.MaxIterations; k++ {
			left := max(solver.primal, solver.dual, min(solver.complementarity, solver.Gap()))
			if left < least {
				solver.Point(best.X, best.Y, best.Z)
				least = left
			}
			going = left > exact && solver.Idle() < idleToDiagnose && (left > good || solver.Idle() < patience) && solver.Step()
		}
		if least <= good {
			break
		}
	}
	return &best, least <= good
}

// leastViolation returns the program that minimizes the rows' total violation.
// It always has a solution: a feasible point of p, or else multipliers that
// prove that there is none.
func leastViolation(p *qp.Problem, units []float64) *qp.Problem {
	a, original := &sparse.CSR{Rows: p.M, Start: make([]int, 1, p.M+1)}, qp.Compressed(&p.A)
	q, vars := make([]float64, p.N), optmath.Bounds{Lower: slices.Clone(p.Lower[p.M:]), Upper: slices.Clone(p.Upper[p.M:])}
	cones := p.Cones
	for i := range p.M {
		index, value := original.Row(i)
		a.Index, a.Value = append(a.Index, index...), append(a.Value, value...)
		loosen := func(sign float64) {
			a.Index, a.Value = append(a.Index, int32(len(q))), append(a.Value, sign*units[i])
			q, vars.Lower, vars.Upper = append(q, 1), append(vars.Lower, 0), append(vars.Upper, math.Inf(1))
		}
		if len(cones) > 0 && cones[0].First == i {
			cones = cones[1:]
			loosen(1)
		}
		if !p.InCone(i) && !math.IsInf(p.Lower[i], 0) {
			loosen(1)
		}
		if !math.IsInf(p.Upper[i], 0) {
			loosen(-1)
		}
		a.Start = append(a.Start, len(a.Index))
	}
	a.Cols = len(q)
	return qp.New(nil, nil, q, a, p.Rows, vars, p.Cones)
}

// steepestRay returns the program that minimizes qᵀd over the directions in a
// unit box that have no curvature and meet no constraint. It keeps to the
// constraints that have a large multiplier at a point, and takes what those
// balance out of the costs.
func steepestRay(p *qp.Problem, units []float64, at *qp.Point) *qp.Problem {
	const large = 1e-6
	linear, largest := p.LinearRows(), 0.0
	for k, multiplier := range at.Multipliers {
		largest = max(largest, math.Abs(multiplier)*units[k])
	}
	lower, upper, held := make([]float64, p.M+p.N), make([]float64, p.M+p.N), make([]float64, p.M)
	for k, multiplier := range at.Multipliers {
		if !p.InCone(k) && (math.Abs(multiplier)*units[k] > large*largest || p.Lower[k] == p.Upper[k]) {
			if k < p.M {
				held[k] = multiplier
			}
			continue
		}
		if math.IsInf(p.Lower[k], 0) {
			lower[k] = math.Inf(-1)
		}
		if math.IsInf(p.Upper[k], 0) {
			upper[k] = math.Inf(1)
		}
		if k >= p.M {
			lower[k], upper[k] = max(lower[k], -units[k]), min(upper[k], units[k])
		}
	}
	// The rows of P go before those of the cones.
	a, flat := qp.Compressed(&p.A), make([]float64, p.N)
	stacked := judge.Stack(judge.Stack(rowsOf(a, 0, linear), qp.Compressed(&p.P)), rowsOf(a, linear, p.M))
	rows := optmath.Bounds{Lower: slices.Concat(lower[:linear], flat, lower[linear:p.M]), Upper: slices.Concat(upper[:linear], flat, upper[linear:p.M])}
	cones := slices.Clone(p.Cones)
	for c := range cones {
		cones[c].First, cones[c].End = cones[c].First+p.N, cones[c].End+p.N
	}
	return qp.New(nil, nil, p.Centred(at.X, held, false).Q, stacked, rows, optmath.Bounds{Lower: lower[p.M:], Upper: upper[p.M:]}, cones)
}

// rowsOf returns a run of rows.
func rowsOf(a *sparse.CSR, from, to int) *sparse.CSR {
	first, end := a.Start[from], a.Start[to]
	run := &sparse.CSR{Rows: to - from, Cols: a.Cols, Start: slices.Clone(a.Start[from : to+1]), Index: a.Index[first:end], Value: a.Value[first:end]}
	for i := range run.Start {
		run.Start[i] -= first
	}
	return run
}
