package duality

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// OfQP returns the dual of a convex QP as another QP (Dorn, 1960). With the
// primal's rows and bounds written as Gx ≤ h or Gx = h, the dual is
//
//	minimize ½xᵀPx + hᵀλ − constant  subject to  Px + Gᵀλ = −q,
//
// with λ ≥ 0 on inequalities. Its minimum is −d*.
//
// Its variables are x, then the multipliers of the rows, then those of the
// bounds: one for an equality, and otherwise one for each finite side, the lower
// side first.
func OfQP(primal constrained.QP) (constrained.QP, error) {
	if rows.Absent(primal.P) {
		primal.P = nil
	}
	if rows.Absent(primal.A) {
		primal.A = nil
	}
	if primal.Q == nil {
		primal.Q = zeroCost(primal)
	}
	n := len(primal.Q)
	p, a, err := sparseParts(primal)
	if err != nil {
		return constrained.QP{}, err
	}
	var sides []side
	for i := range a.Rows {
		columns, row := a.Row(i)
		sides = appendSides(sides, side{columns: columns, row: row}, primal.Rows, i)
	}
	for j := range n {
		sides = appendSides(sides, side{columns: []int32{int32(j)}, row: []float64{1}}, primal.Vars, j)
	}

	size := n + len(sides)
	var curvature, balance sparse.Builder
	cost, lower, target := make([]float64, size), make([]float64, size), make([]float64, n)
	for i := range n {
		columns, row := p.Row(i)
		for k, j := range columns {
			curvature.Add(i, int(j), row[k])
			balance.Add(i, int(j), row[k])
		}
		lower[i], target[i] = math.Inf(-1), -primal.Q[i]
	}
	for i, s := range sides {
		for k, j := range s.columns {
			balance.Add(int(j), n+i, s.sign*s.row[k])
		}
		cost[n+i], lower[n+i] = s.sign*s.limit, s.leastMultiplier
	}
	return constrained.QP{
		P: curvature.Build(size, size), Q: cost, Constant: -primal.Constant,
		A: balance.Build(n, size), Rows: optmath.Bounds{Lower: target, Upper: target},
		Vars: optmath.Bounds{Lower: lower},
	}, nil
}

// side is the constraint sign·(rowᵀx − limit) ≤ 0, or = 0.
type side struct {
	columns                      []int32
	row                          []float64
	sign, limit, leastMultiplier float64
}

func appendSides(sides []side, s side, bounds optmath.Bounds, i int) []side {
	lower, upper := bounds.At(i)
	if lower == upper {
		s.leastMultiplier = math.Inf(-1)
	} else if !math.IsInf(lower, -1) {
		s.sign, s.limit = -1, lower
		sides = append(sides, s)
	}
	if !math.IsInf(upper, 1) {
		s.sign, s.limit = 1, upper
		sides = append(sides, s)
	}
	return sides
}

// zeroCost is the Q that nil stands for.
func zeroCost(qp constrained.QP) []float64 {
	m := cmp.Or(qp.P, qp.A)
	if m == nil {
		return nil
	}
	_, n := m.Dims()
	return make([]float64, max(n, 0))
}

// sparseParts returns P and A, empty where absent, if the shapes agree.
func sparseParts(qp constrained.QP) (p, a *sparse.CSR, err error) {
	n := len(qp.Q)
	orEmpty := func(m mat.Matrix, rows int) *sparse.CSR {
		if m == nil {
			return new(sparse.Builder).Build(rows, n)
		}
		return sparse.From(m)
	}
	p, a = orEmpty(qp.P, n), orEmpty(qp.A, 0)
	if n == 0 || p.Rows != n || p.Cols != n || a.Cols != n {
		return nil, nil, check.BadInput("the shapes disagree: Q has %d entries, P is %d × %d, and A has %d columns", n, p.Rows, p.Cols, a.Cols)
	}
	if err := cmp.Or(p.Validate(), a.Validate()); err != nil {
		return nil, nil, check.BadInput("%w", err)
	}
	if err := check.Bounds("the rows", qp.Rows, a.Rows); err != nil {
		return nil, nil, err
	}
	return p, a, check.Bounds("x", qp.Vars, n)
}
