package constrained

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/interior"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/simplex"
)

// solveBySimplex returns neither a solution nor an error if the problem is for
// another method.
func (w *qpWorkspace) solveBySimplex(ctx context.Context, options *QPOptions) (*QPSolution, error) {
	asked := options.Method == Simplex
	if !asked && options.Method != "" {
		return nil, nil
	}
	for j := range w.n {
		if _, entries := w.p.Row(j); slices.ContainsFunc(entries, func(v float64) bool { return v != 0 }) {
			if asked {
				return nil, check.BadInput("%s takes only a linear program, and the objective is quadratic in %s", Simplex, w.VarName(j))
			}
			return nil, nil
		}
	}
	if !asked && !w.suitsSimplex() {
		return nil, nil
	}
	if !asked && options.OnTableau == nil && w.startMonitor(ctx, options, 1) == nil && !w.monitor.Canceled() {
		// Fractions would take ten to a hundred times as long to find the same.
		if r, found := interior.PlainConflict(ctx, &w.problem); found {
			return w.solution(new(QPSolution), &r, InteriorPoint, &w.monitor)
		}
	}
	lp := w.exactLP()
	r, err := lp.solve(ctx, &options.Settings, asked, options.OnTableau)
	if r == nil {
		return nil, err
	}
	multipliers := lp.multipliers(r, w.m+w.n)
	s := &QPSolution{
		Outcome: r.outcome, Method: Simplex, X: fraction.Floats(r.X), F: fraction.Float(lp.Objective(r.X)),
		Y: multipliers[:w.m:w.m], Z: multipliers[w.m:], RowValues: make([]float64, w.m), KKT: lp.kkt(r),
		Dual: math.Inf(-1), Gap: math.Inf(1), Vertex: r.vertex,
	}
	for i := range s.RowValues {
		s.RowValues[i] = fraction.Float(simplex.Constraint{Terms: w.exactTerms(new(exactLP), i)}.Value(r.X))
	}
	switch r.Status {
	case simplex.Optimal:
		s.Dual, s.Gap = s.F, 0
		lp.keepNearestSides(r, w.m+w.n)
	case simplex.Infeasible:
		s.Conflict = lp.conflict(r.Result)
	case simplex.Unbounded:
		s.Ray = fraction.Floats(r.Ray)
	}
	return s, r.err
}

// suitsSimplex reports whether fractions are likely to stay short: in a matrix of
// 0 and ±1, as that of an assignment or a network, in a textbook's matrix of typed
// numbers, or in a tiny one. Elsewhere they take a hundred times as long as floats.
func (d *qpData) suitsSimplex() bool {
	const textbookOrder, tinyOrder = 24, 3
	height := d.m + 1
	for j := 0; j < d.n && height*d.n <= smallTableau; j++ {
		if _, upper := d.interval(d.m + j); !math.IsInf(upper, 0) {
			height++
		}
	}
	if height*(height+d.n) > smallTableau {
		return false
	}
	order := min(d.m, d.n)
	for i := 0; i < d.m && order > tinyOrder; i++ {
		_, coefficients := d.a.Row(i)
		for _, v := range coefficients {
			if v == 0 || math.Abs(v) == 1 {
				continue
			}
			if _, typed := fraction.Decimal(v); !typed || order > textbookOrder {
				return false
			}
		}
	}
	return true
}

// exactLP makes a constraint of each finite side, or an equality of two that meet.
func (d *qpData) exactLP() *exactLP {
	lp := &exactLP{name: d.constraintName}
	lp.Offset = lp.exact(d.Constant)
	for j, cost := range d.Q {
		lp.Variables, lp.Cost = append(lp.Variables, d.VarName(j)), append(lp.Cost, lp.exact(cost))
	}
	for k := range d.m + d.n {
		terms := d.exactTerms(lp, k)
		add := func(relation simplex.Relation, side float64) {
			if !math.IsInf(side, 0) {
				lp.Constraints = append(lp.Constraints, simplex.Constraint{Terms: terms, Relation: relation, Constant: lp.exact(side)})
				lp.origin = append(lp.origin, k)
			}
		}
		if lower, upper := d.interval(k); lower == upper {
			add(simplex.Equal, lower)
		} else {
			add(simplex.AtLeast, lower)
			add(simplex.AtMost, upper)
		}
	}
	return lp
}

func (d *qpData) exactTerms(lp *exactLP, k int) (terms []simplex.Term) {
	if k >= d.m {
		return []simplex.Term{{Variable: k - d.m, Coefficient: big.NewRat(1, 1)}}
	}
	index, coefficients := d.a.Row(k)
	for i, coefficient := range coefficients {
		if coefficient != 0 {
			terms = append(terms, simplex.Term{Variable: rows.Column(index, i), Coefficient: lp.exact(coefficient)})
		}
	}
	return terms
}

// keepNearestSides renumbers a sensitivity by the count two-sided constraints that
// were given. One with no side can change without limit, and to no effect.
func (lp *exactLP) keepNearestSides(r *simplexRun, count int) {
	s := r.vertex.Sensitivity
	if s == nil {
		return
	}
	ranges := slices.Repeat([]simplex.Range{simplex.Everything()}, count)
	up, down := fractions(fraction.Zeros(count)), fractions(fraction.Zeros(count))
	distances := make([]*big.Rat, count)
	for i, k := range lp.origin {
		distance := lp.excess(i, r.X)
		if distance.Abs(distance); distances[k] == nil || distance.Cmp(distances[k]) < 0 {
			distances[k], ranges[k], up[k], down[k] = distance, s.ConstantRanges[i], s.PricesUp[i], s.PricesDown[i]
		}
	}
	s.ConstantRanges, s.PricesUp, s.PricesDown = ranges, up, down
}
