package constrained

import (
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/simplex"
)

// solveFormulaBySimplex returns neither a solution nor an error if the problem is
// for another method.
func solveFormulaBySimplex(ctx context.Context, typed *formula.Problem, options *Options) (*Solution, error) {
	asked := QPMethod(options.Method) == Simplex
	// Each variable is a column, and each constraint is a row or the sign of one.
	if n, m := len(typed.Variables), len(typed.Constraints); !asked && (options.Method != "" || max(m-n, 1)*max(m, n) > smallTableau) {
		return nil, nil
	}
	lp, err := formulaLP(typed)
	if err != nil && asked {
		return nil, check.BadInput("%s takes only a linear program, and %w; try %s", Simplex, err, SQP)
	} else if err != nil {
		return nil, nil
	}
	r, err := lp.solve(ctx, &options.Settings, asked, options.OnTableau)
	if r == nil {
		return nil, err
	}
	s := &Solution{
		Outcome: r.outcome, Method: Method(Simplex), X: fraction.Floats(r.X), F: fraction.Float(lp.Objective(r.X)),
		Gradient: fraction.Floats(lp.Cost), Lambda: lp.multipliers(r, len(lp.Constraints)), BoundLambda: make([]float64, len(r.X)),
		KKT: lp.kkt(r), FirstOrderOnly: r.vertex == nil, Vertex: r.vertex,
	}
	for i, c := range typed.Constraints {
		g := lp.excess(i, r.X)
		if !c.Loosens {
			g.Neg(g)
			s.Lambda[i] = 0 - s.Lambda[i]
		}
		s.Values, s.Active = append(s.Values, fraction.Float(g)), append(s.Active, g.Sign() == 0)
	}
	if r.Ray != nil {
		s.Ray = fraction.Floats(r.Ray)
	}
	if r.vertex != nil {
		s.LICQ, s.Kind = !r.Degenerate, inspect.Inconclusive
		if r.vertex.Sensitivity != nil && r.vertex.Sensitivity.Other == nil {
			s.Kind = inspect.Minimum
		}
	}
	return s, r.err
}

// formulaLP writes each constraint with its variables on the left and its constant
// on the right. The error names a part that is not linear.
func formulaLP(typed *formula.Problem) (*exactLP, error) {
	notLinear := func(part string) error { return check.BadInput("%s is not linear with finite coefficients", part) }
	if !typed.Objective.Affine() {
		return nil, notLinear("the objective")
	}
	if i := slices.IndexFunc(typed.Constraints, func(c formula.Constraint) bool { return !c.G.Affine() }); i >= 0 {
		return nil, notLinear(typed.Constraints[i].Name())
	}
	lp := &exactLP{name: func(i int) string { return typed.Constraints[i].Name() }}
	lp.Variables, lp.Cost = typed.Variables, fraction.Zeros(len(typed.Variables))
	costs, offset := lp.affine(typed.Objective)
	if lp.Offset = offset; offset == nil {
		return nil, notLinear("the objective")
	}
	for _, term := range costs {
		lp.Cost[term.Variable] = term.Coefficient
	}
	for i, c := range typed.Constraints {
		row := simplex.Constraint{Relation: simplex.AtMost}
		if row.Terms, row.Constant = lp.affine(c.G); row.Constant == nil {
			return nil, notLinear(c.Name())
		}
		if c.Loosens {
			row.Constant.Neg(row.Constant)
		} else {
			row.Relation = simplex.AtLeast
			for _, term := range row.Terms {
				term.Coefficient.Neg(term.Coefficient)
			}
		}
		if c.Equality {
			row.Relation = simplex.Equal
		}
		lp.Constraints, lp.origin = append(lp.Constraints, row), append(lp.origin, i)
	}
	return lp, nil
}

// affine reads an affine formula, exactly if it can. The constant is nil if a
// number is not finite.
func (lp *exactLP) affine(e *formula.Expr) (terms []simplex.Term, constant *big.Rat) {
	coefficients, constant, ok := e.Rational()
	if !ok {
		slopes := make([]float64, len(lp.Variables))
		value := e.Function().FuncGrad(slopes, make([]float64, len(slopes)))
		if !check.Finite(value) || !kernel.AllFinite(slopes) {
			return nil, nil
		}
		coefficients, constant = map[int]*big.Rat{}, lp.exact(value)
		for j, slope := range slopes {
			if slope != 0 {
				coefficients[j] = lp.exact(slope)
			}
		}
	}
	for _, j := range slices.Sorted(maps.Keys(coefficients)) {
		if coefficients[j].Sign() != 0 {
			terms = append(terms, simplex.Term{Variable: j, Coefficient: coefficients[j]})
		}
	}
	return terms, constant
}
