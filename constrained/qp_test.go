package constrained_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

func byRows(cols int, entries ...float64) *mat.Dense {
	return mat.NewDense(len(entries)/cols, cols, entries)
}

func lowerBounds(b ...float64) optmath.Bounds { return optmath.Bounds{Lower: b} }

func fixedAt(b ...float64) optmath.Bounds { return optmath.Bounds{Lower: b, Upper: b} }

// eachQPRoute solves by the automatic choice and by the interior-point method.
func eachQPRoute(t *testing.T, name string, problem constrained.QP, good func(*constrained.QPSolution) bool) {
	t.Helper()
	for _, method := range []constrained.QPMethod{"", constrained.InteriorPoint} {
		if s, err := constrained.SolveQP(t.Context(), problem, &constrained.QPOptions{Method: method}); s == nil || !good(s) {
			t.Errorf("%s, method %q: %v, %+v", name, method, err, s)
		}
	}
}

func TestQPCornerCasesSolve(t *testing.T) {
	identity, free := byRows(2, 1, 0, 0, 1), math.Inf(-1)
	for name, c := range map[string]struct {
		constrained.QP
		x []float64
	}{
		"no constraints":     {constrained.QP{P: identity, Q: []float64{-1, 2}}, []float64{1, -2}},
		"only P":             {constrained.QP{P: mat.NewDiagDense(2, []float64{1, 2})}, []float64{0, 0}},
		"symmetric type":     {constrained.QP{P: mat.NewSymDense(2, []float64{2, 1, 1, 2}), Q: []float64{-3, -3}}, []float64{1, 1}},
		"no multiplier":      {constrained.QP{P: identity, Vars: lowerBounds(0, 0)}, []float64{0, 0}},
		"LP at the origin":   {constrained.QP{Q: []float64{1, 2}, Vars: lowerBounds(0, 0)}, []float64{0, 0}},
		"no objective":       {constrained.QP{A: byRows(2, 1, 1, 1, -1), Rows: fixedAt(3, 1), Vars: lowerBounds(0, 0)}, []float64{2, 1}},
		"all fixed":          {constrained.QP{P: identity, A: byRows(2, 1, 1), Rows: fixedAt(3), Vars: fixedAt(1, 2)}, []float64{1, 2}},
		"empty row":          {constrained.QP{P: identity, A: byRows(2, 0, 0, 1, 1), Rows: lowerBounds(-1, 2)}, []float64{1, 1}},
		"repeated equality":  {constrained.QP{P: identity, A: byRows(2, 1, 1, 2, 2), Rows: fixedAt(2, 4)}, []float64{1, 1}},
		"tiny row":           {constrained.QP{P: identity, A: byRows(2, 1e-8, 0), Rows: lowerBounds(1)}, []float64{1e8, 0}},
		"singular P":         {constrained.QP{P: byRows(2, 2, 0, 0, 0), Q: []float64{0, 1}, A: byRows(2, 1, 1), Rows: lowerBounds(2), Vars: lowerBounds(free, 0)}, []float64{0.5, 1.5}},
		"flat and far":       {constrained.QP{P: byRows(2, 1, -1, -1, 1), A: byRows(2, 1, 1), Rows: fixedAt(2e9)}, []float64{1e9, 1e9}},
		"huge bounds":        {constrained.QP{P: identity, Q: []float64{-1, 2}, Vars: optmath.Bounds{Lower: []float64{0, 0}, Upper: []float64{1e30, math.MaxFloat64}}}, []float64{1, 0}},
		"far bound binds":    {constrained.QP{Q: []float64{1, 1}, Vars: lowerBounds(-1e12, 1)}, []float64{-1e12, 1}},
		"concave but fixed":  {constrained.QP{P: byRows(2, 1, 0, 0, -1), Vars: optmath.Bounds{Lower: []float64{1, 2}, Upper: []float64{3, 2}}}, []float64{1, 2}},
		"large constant":     {constrained.QP{P: identity, Q: []float64{-1, 2}, Constant: 1e12, Vars: lowerBounds(0, 0)}, []float64{1, 0}},
		"costs of two sizes": {constrained.QP{P: byRows(2, 1e8, 0, 0, 1e-4), Q: []float64{-1e8, -3e-4}, Vars: lowerBounds(0, 0)}, []float64{1, 3}},
	} {
		eachQPRoute(t, name, c.QP, func(s *constrained.QPSolution) bool {
			return s.Status == optmath.Converged && floats.EqualApprox(s.X, c.x, 1e-7)
		})
	}
}

func TestQPWithoutASolutionSaysWhy(t *testing.T) {
	identity, inf := byRows(2, 1, 0, 0, 1), math.Inf(1)
	box := optmath.Bounds{Lower: []float64{-100, -100}, Upper: []float64{100, 100}}
	for name, c := range map[string]struct {
		constrained.QP
		status   optmath.Status
		conflict []int
	}{
		"barely apart": {constrained.QP{P: identity, A: byRows(2, 1, 0, 1, 1, 1, 1),
			Rows: optmath.Bounds{Lower: []float64{0, -inf, 1.000001}, Upper: []float64{inf, 1, inf}}}, optmath.Infeasible, []int{1, 2}},
		"two equalities": {constrained.QP{A: byRows(2, 1, 1, 2, 2), Rows: fixedAt(1, 3)}, optmath.Infeasible, []int{0, 1}},
		"empty row":      {constrained.QP{P: identity, A: byRows(2, 0, 0), Rows: lowerBounds(1)}, optmath.Infeasible, []int{0}},
		"fixed outside":  {constrained.QP{P: identity, A: byRows(2, 1, 0), Rows: lowerBounds(2), Vars: fixedAt(1, 1)}, optmath.Infeasible, []int{0, 1}},
		"beside a big M": {constrained.QP{P: identity, A: byRows(2, 1, 1e10), Rows: lowerBounds(2),
			Vars: optmath.Bounds{Lower: []float64{0, 0}, Upper: []float64{1, 0}}}, optmath.Infeasible, []int{0, 1, 2}},
		"crossed bounds":        {constrained.QP{P: identity, Vars: optmath.Bounds{Lower: []float64{0, 2}, Upper: []float64{1, 1}}}, optmath.Infeasible, []int{1}},
		"a ray but no point":    {constrained.QP{Q: []float64{-1, 0}, A: byRows(2, 0, -1), Rows: lowerBounds(1), Vars: lowerBounds(0, 0)}, optmath.Infeasible, []int{0, 2}},
		"a slope":               {constrained.QP{Q: []float64{1}}, optmath.Unbounded, nil},
		"a slight slope":        {constrained.QP{Q: []float64{1e4, -1e-4}, Vars: lowerBounds(1, 0)}, optmath.Unbounded, nil},
		"beside a huge cost":    {constrained.QP{Q: []float64{1e15, -1}, Vars: lowerBounds(0, 0)}, optmath.Unbounded, nil},
		"overflow":              {constrained.QP{P: identity, Vars: lowerBounds(1e200, 0)}, optmath.Stalled, nil},
		"singular but rounded":  {constrained.QP{P: byRows(2, 0.01, 0.07, 0.07, 0.49), Q: []float64{-1, 0}}, optmath.Unbounded, nil},
		"slightly concave":      {constrained.QP{P: byRows(2, 1, 0, 0, -1e-9), Vars: box}, optmath.NotConvex, nil},
		"a saddle":              {constrained.QP{P: byRows(2, 1, 2, 2, 1), Vars: box}, optmath.NotConvex, nil},
		"a very shallow saddle": {constrained.QP{P: byRows(2, 1, 1.00001, 1.00001, 1), Vars: box}, optmath.NotConvex, nil},
	} {
		eachQPRoute(t, name, c.QP, func(s *constrained.QPSolution) bool {
			return s.Status == c.status && slices.Equal(s.Conflict, c.conflict)
		})
	}
}

func TestQPIndefiniteOnlyByRoundedEntriesSolves(t *testing.T) {
	problem := constrained.QP{P: byRows(2, 1, 1.00001, 1.00001, 1), Q: []float64{-2, -1}, Vars: lowerBounds(0, 0)}
	eachQPRoute(t, "rounded", problem, func(s *constrained.QPSolution) bool {
		return s.Status == optmath.Converged && floats.EqualApprox(s.X, []float64{2, 0}, 1e-9) && strings.Contains(s.Message, "local")
	})
}

// convexFit is the nearest convex sequence to n points of a concave parabola.
// That is their mean, by symmetry. The multipliers grow as n², and a violation
// of 1e-7 in each row would halve the objective.
func convexFit(n int) (problem constrained.QP, minimum float64) {
	var a sparse.Builder
	for i := range n - 2 {
		a.Add(i, i, 1)
		a.Add(i, i+1, -2)
		a.Add(i, i+2, 1)
	}
	q := floats.Span(make([]float64, n), -1, 1)
	floats.Mul(q, q)
	return constrained.QP{
		P: mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), Q: q, Constant: floats.Dot(q, q) / 2,
		A: a.Build(n-2, n), Rows: lowerBounds(make([]float64, n-2)...),
	}, (floats.Dot(q, q) - floats.Sum(q)*floats.Sum(q)/float64(n)) / 2
}

func TestIllConditionedQPGetsItsObjectiveRightInFewIterations(t *testing.T) {
	problem, minimum := convexFit(10000)
	s, err := constrained.SolveQP(t.Context(), problem, nil)
	if err != nil || math.Abs(s.F-minimum) > 1e-6*minimum || s.Iterations > 50 {
		t.Errorf("%v: %.9g after %d iterations, want %.9g", err, s.F, s.Iterations, minimum)
	}
}

// The rows are powers of t up to t¹⁹, so most entries are negligible. Scaling
// must not take them for a sign of bad units.
func TestQPWithNegligibleEntriesSolves(t *testing.T) {
	const n, m = 20, 201
	a, lower := mat.NewDense(m, n, nil), floats.Span(make([]float64, m), 0, 1)
	a.Apply(func(i, j int, _ float64) float64 { return math.Pow(lower[i], float64(j)) }, a)
	// The constraint at t = 1 alone gives xⱼ = 1/n, and t²⁰ is below that polynomial.
	for i, t := range lower {
		lower[i] = math.Pow(t, n)
	}
	problem := constrained.QP{P: mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), A: a, Rows: lowerBounds(lower...)}
	eachQPRoute(t, "powers", problem, func(s *constrained.QPSolution) bool {
		return s.Status == optmath.Converged && math.Abs(s.F-0.5/n) < 1e-9
	})
}

func TestQPObserverSeesEveryIterationAndChangesNothing(t *testing.T) {
	problem, _ := convexFit(12)
	for _, method := range []constrained.QPMethod{constrained.ActiveSet, constrained.InteriorPoint} {
		options := &constrained.QPOptions{Method: method}
		plain, _ := constrained.SolveQP(t.Context(), problem, options)
		seen := 0
		options.Observer = func(it optmath.Iteration) {
			if it.Index == seen {
				seen++
			}
		}
		watched, err := constrained.SolveQP(t.Context(), problem, options)
		if err != nil || seen != plain.Iterations+1 || !slices.Equal(watched.X, plain.X) {
			t.Errorf("%s: %v, saw %d points in %d iterations", method, err, seen, plain.Iterations)
		}
	}
}

func TestQPStopsEarlyWithItsBestPoint(t *testing.T) {
	problem, _ := convexFit(30)
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range []constrained.QPMethod{constrained.ActiveSet, constrained.InteriorPoint} {
		s, err := constrained.SolveQP(t.Context(), problem, &constrained.QPOptions{Method: method, Settings: optmath.Settings{MaxIterations: 1}})
		if !errors.Is(err, optmath.ErrIterationLimit) || s.Iterations != 1 || len(s.X) != 30 {
			t.Errorf("%s: %v", method, err)
		}
		if s, err = constrained.SolveQP(canceled, problem, &constrained.QPOptions{Method: method}); !errors.Is(err, context.Canceled) || s.Status != optmath.Canceled {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestQPBadInputNamesItsCause(t *testing.T) {
	identity := byRows(2, 1, 0, 0, 1)
	for want, problem := range map[string]constrained.QP{
		"no variables":        {},
		"P has 2 columns":     {P: identity, Q: []float64{1}},
		"must be square":      {P: byRows(2, 1, 0)},
		"A has 1 columns":     {P: identity, A: byRows(1, 1)},
		"Q[1] is NaN":         {Q: []float64{0, math.NaN()}},
		"A[0, 1] is +Inf":     {A: sparse.From(byRows(2, 0, math.Inf(1)))},
		"constant is NaN":     {P: identity, Constant: math.NaN()},
		"bounds of Rows":      {P: identity, Rows: lowerBounds(1)},
		"Vars[0] is NaN":      {P: identity, Vars: lowerBounds(math.NaN(), 0)},
		"P is not symmetric":  {P: byRows(2, 2, 1, 0, 2)},
		"give both triangles": {P: sparse.From(byRows(2, 2, 1, 0, 2))},
		"entries in Start":    {P: &sparse.CSR{Rows: 2, Cols: 2}},
	} {
		if s, err := constrained.SolveQP(t.Context(), problem, nil); s != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
