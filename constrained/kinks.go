package constrained

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/sparse"
)

// Kinks says how a typed problem with abs, max, min, huber or norms was solved.
type Kinks struct {
	// Steps tells how each kink was replaced, and Form what kind of problem that left.
	Steps []string
	Form  string
	// Kept names the kinks that were not replaced, because they are not convex where they stand.
	Kept []string
	// Dual is the dual objective, and Gap its distance from F relative to the objective's
	// terms. Both are NaN unless the problem is convex and was solved.
	Dual, Gap float64
}

// solveWithKinks solves the epigraph of a typed problem. It returns neither a solution nor
// an error if there are no kinks, or if the method is one to watch on the problem as it is.
func solveWithKinks(ctx context.Context, typed *formula.Problem, x0 []float64, options *Options) (*Solution, error) {
	if !typed.Kinked() || !slices.Contains([]QPMethod{"", InteriorPoint, ActiveSet, Simplex}, QPMethod(options.Method)) {
		return nil, nil
	}
	e, n, inner := typed.Epigraph(), len(x0), *options
	if options.Observer != nil {
		inner.Observer = func(it optmath.Iteration) {
			it.X, it.Gradient = it.X[:min(n, len(it.X))], it.Gradient[:min(n, len(it.Gradient))]
			options.Observer(it)
		}
	}
	s, err := solveEpigraph(ctx, e, x0, &inner)
	if s == nil {
		return nil, err
	}
	if err == nil || s.Status == optmath.Stalled {
		landOnZeros(typed, s.X[:n])
	}
	restrict(s, typed, cmp.Or(options.Tolerance, DefaultTolerance))
	if err != nil || !typed.ConvexWithinBounds() {
		s.Kinks.Dual, s.Kinks.Gap = math.NaN(), math.NaN()
	}
	if err == nil && !check.Finite(s.F) {
		s.Status, s.Message = optmath.Stalled, "the rewritten problem has its minimum outside the domain of the typed one"
	}
	switch conflict := support(s.Lambda); { // in the typed problem's own words
	case s.Status == optmath.Stalled, s.Status == optmath.IterationLimit:
		s.Message += describeKept(e.Kept)
	case s.Status == optmath.Unbounded && s.Proved && s.Ray != nil:
		s.Message = "the objective improves without limit along a feasible ray that moves " + listNames(support(s.Ray), func(j int) string { return typed.Variables[j] })
	case s.Status == optmath.Infeasible && s.Proved && len(conflict) > 0:
		s.Message = describeConflict(conflict, func(i int) string { return typed.Constraints[i].Name() })
	}
	if errors.Is(err, optmath.ErrCanceled) {
		return s, err
	}
	return s, s.Err()
}

// landOnZeros sets to 0 the entries that a solver has brought nearly there, as it does those of a
// lasso, if that costs no more than rounding in the objective and in the constraints.
func landOnZeros(typed *formula.Problem, x []float64) {
	f, g := typed.Objective.Function(), typed.ConstraintFunction()
	values, limits, slopeErrors := make([]float64, g.Outputs), make([]float64, g.Outputs), make([]float64, len(g.JacobianPattern.Index))
	g.Func(values, x)
	g.Rounding(limits, slopeErrors, x)
	for i, c := range typed.Constraints {
		limits[i] = 2*limits[i] + c.Violation(values[i])
	}
	limit, landed := f.Func(x)*(1+math.Copysign(judge.Roundoff, f.Func(x))), make([]float64, len(x))
	for _, nearly := range []float64{1e-8, 1e-12, 1e-16} {
		floor := nearly * max(1, kernel.MaxAbs(x))
		for j, entry := range x {
			if landed[j] = entry; math.Abs(entry) <= floor {
				landed[j] = 0
			}
		}
		if slices.Equal(landed, x) {
			return
		}
		g.Func(values, landed)
		kept := f.Func(landed) <= limit
		for i, c := range typed.Constraints {
			kept = kept && c.Violation(values[i]) <= limits[i]
		}
		if kept {
			copy(x, landed)
			return
		}
	}
}

func describeKept(kept []string) string {
	if len(kept) == 0 {
		return ""
	}
	const most = 3
	return "; the kink of " + strings.Join(kept[:min(most, len(kept))], " and of ") +
		" is not convex where it stands, so it cannot be rewritten: solve for each side of it apart"
}

// solveEpigraph returns a solution of the epigraph's own problem.
func solveEpigraph(ctx context.Context, e *formula.Epigraph, x0 []float64, options *Options) (s *Solution, err error) {
	kinks := &Kinks{Steps: e.Steps, Kept: e.Kept, Form: "a smooth problem"}
	qp, isQP := asQP(e.Problem)
	if isQP {
		kinks.Form = map[bool]string{true: "a linear program", false: "a quadratic program"}[len(qp.P.(*sparse.CSR).Index) == 0]
	}
	switch n := len(e.Variables); {
	case len(e.ConeSizes) == 0 && (!isQP || n*(n+len(e.Constraints)) <= largestPolishedEpigraph || QPMethod(options.Method) == Simplex):
		s, err = SolveFormula(ctx, e.Problem, e.Lift(x0), options)
	case !isQP:
		kinks.Form = "a smooth problem over second-order cones"
		s, err = solveOverCones(ctx, e, x0, options)
	default:
		if qp.Cones = conesOf(e); len(e.ConeSizes) > 0 {
			kinks.Form = "a second-order cone program"
		}
		s, kinks.Dual, kinks.Gap, err = solveConic(ctx, e, qp, options)
	}
	if s == nil {
		return nil, err
	}
	if s.Kinks = kinks; kinks.Dual == 0 && kinks.Gap == 0 {
		kinks.Dual, kinks.Gap = lagrangianBound(s)
	}
	kinks.Form += " in " + report.Count(len(e.Variables), "variable")
	return s, err
}

// lagrangianBound returns the Lagrangian's value, which is the dual function's where it is
// stationary and convex, and the relative gap.
func lagrangianBound(s *Solution) (dual, gap float64) {
	terms, size := 0.0, math.Abs(s.F)
	for i, lambda := range s.Lambda {
		terms += math.Abs(lambda * s.Values[i])
	}
	for j, slope := range s.Gradient {
		size = max(size, math.Abs(slope*s.X[j]))
	}
	return s.F + kernel.Dot(s.Lambda, s.Values), terms / max(size, terms, math.SmallestNonzeroFloat64)
}

// largestPolishedEpigraph bounds variables times constraints and variables, for a QP that gets
// the exact vertex or the second-order test of any other typed one.
const largestPolishedEpigraph = 2000

func conesOf(e *formula.Epigraph) Cones {
	if len(e.ConeSizes) == 0 {
		return Cones{}
	}
	a, origin := *e.Cones.JacobianPattern, make([]float64, len(e.Variables))
	a.Value = make([]float64, len(a.Index))
	cones := Cones{A: &a, B: make([]float64, a.Rows), Sizes: e.ConeSizes}
	e.Cones.Jacobian(a.Value, origin)
	e.Cones.Func(cones.B, origin)
	return cones
}

// solveConic solves an epigraph that is a convex QP, perhaps with cones. The signs of the new
// variables become bounds, which cost the solver no rows. It works in the memory of qp, which
// shares the pattern of e.Cones, so neither may be used again.
func solveConic(ctx context.Context, e *formula.Epigraph, qp QP, options *Options) (s *Solution, dual, gap float64, err error) {
	all, n := qp.A.(*sparse.CSR), len(e.Variables)
	compact, rows := qp, &sparse.CSR{Cols: n, Start: make([]int, 1, all.Rows+1), Index: all.Index[:0], Value: all.Value[:0]}
	compact.Rows, compact.RowNames = optmath.Bounds{Lower: qp.Rows.Lower[:0], Upper: qp.Rows.Upper[:0]}, qp.RowNames[:0]
	compact.Vars.Lower = slices.Repeat([]float64{math.Inf(-1)}, n)
	for i := range all.Rows {
		columns, slopes := all.Row(i)
		if i >= e.OriginalConstraints && len(columns) == 1 && slopes[0] == -1 && !e.Constraints[i].Equality {
			compact.Vars.Lower[columns[0]] = max(compact.Vars.Lower[columns[0]], -qp.Rows.Upper[i])
			continue
		}
		rows.Index, rows.Value = append(rows.Index, columns...), append(rows.Value, slopes...)
		rows.Start, rows.Rows = append(rows.Start, len(rows.Index)), rows.Rows+1
		compact.Rows.Lower, compact.Rows.Upper = append(compact.Rows.Lower, qp.Rows.Lower[i]), append(compact.Rows.Upper, qp.Rows.Upper[i])
		compact.RowNames = append(compact.RowNames, qp.RowNames[i])
	}
	dropZeros(rows)
	if cones, ok := qp.Cones.A.(*sparse.CSR); ok {
		dropZeros(cones)
	}
	if compact.A = rows; rows.Rows == 0 {
		compact.A = nil
	}
	answer, err := SolveQP(ctx, compact, &QPOptions{Settings: options.Settings, Method: cmp.Or(QPMethod(options.Method), InteriorPoint)})
	if answer == nil {
		return nil, 0, 0, err
	}
	// The cones and the new rows only define the kinks, so the conflict is among the typed constraints.
	typed := slices.DeleteFunc(slices.Clone(answer.Conflict), func(k int) bool { return k >= e.OriginalConstraints })
	if answer.Status == optmath.Stalled && len(typed) > 0 {
		answer.Message = unproved(describeConflict(typed, compact.RowName))
		err = answer.Err()
	}
	compact.A = rows
	return fromQPSolution(e.Problem, compact, answer), answer.Dual, answer.Gap, err
}

// dropZeros closes up a Jacobian over the zeros in its data, which the solver would copy it to be rid of.
func dropZeros(m *sparse.CSR) {
	kept, k := 0, 0
	for i := range m.Rows {
		for ; k < m.Start[i+1]; k++ {
			if m.Value[k] != 0 {
				m.Index[kept], m.Value[kept] = m.Index[k], m.Value[k]
				kept++
			}
		}
		m.Start[i+1] = kept
	}
	m.Index, m.Value = m.Index[:kept], m.Value[:kept]
}

// restrict turns a solution of the epigraph into one of the typed problem.
func restrict(s *Solution, typed *formula.Problem, tolerance float64) {
	n, m := len(typed.Variables), len(typed.Constraints)
	s.X, s.Gradient, s.Lambda, s.Active = s.X[:n:n], s.Gradient[:n:n], s.Lambda[:m:m], s.Active[:m:m]
	s.BoundLambda, s.Ray, s.Vertex = s.BoundLambda[:min(n, len(s.BoundLambda))], s.Ray[:min(n, len(s.Ray))], nil
	s.F, s.FirstOrderOnly = typed.Objective.Function().FuncGrad(s.Gradient, s.X), s.FirstOrderOnly || !s.LICQ
	bounds := s.Values
	s.Values = make([]float64, m)
	typed.ConstraintFunction().Func(s.Values, s.X)
	for i, g := range s.Values { // a bound may bind where its kink is slack
		s.Active[i] = s.Active[i] && (s.Lambda[i] != 0 || bounds[i]-g <= tolerance*max(1, kernel.MaxAbs(s.X)))
	}
	// A fault in the new constraints or their multipliers is one in the subgradient.
	k := &s.KKT
	for _, r := range []*Residual{&k.PrimalFeasibility, &k.DualFeasibility, &k.Complementarity} {
		if r.Index >= m {
			if r.Relative > k.Stationarity.Relative {
				k.Stationarity = Residual{Absolute: r.Absolute, Relative: r.Relative, Index: n}
			}
			*r = Residual{}
		}
	}
	if k.Stationarity.Index >= n {
		slopes := make([]float64, n)
		typed.Lagrangian(s.Lambda).Function().Grad(slopes, s.X)
		k.Stationarity.Index = max(0, slices.IndexFunc(slopes, func(slope float64) bool { return math.Abs(slope) == kernel.MaxAbs(slopes) }))
	}
}
