package constrained

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/sparse"
)

// solveTypedQP is SolveQP for a P that was multiplied out from an objective, and
// so is rounded. That can hide a slight curvature along a ray, or make one up.
func solveTypedQP(ctx context.Context, objective *formula.Expr, problem QP, options *QPOptions) (*QPSolution, error) {
	s, err := SolveQP(ctx, problem, options)
	if s == nil || s.Ray == nil {
		return s, err
	}
	if !s.Proved {
		problem.P = asDecimals(sparse.From(problem.P))
		again := *options
		again.Observer = nil
		if exact, failure := SolveQP(ctx, problem, &again); exact != nil && exact.Status == optmath.Unbounded {
			s, err = exact, failure
		}
	}
	if !objective.FlatAlong(s.Ray) {
		s.Status, s.Proved, s.Ray = optmath.Stalled, false, nil
		s.Message = "the objective curves so slightly along some direction that float64 cannot locate its minimum"
		err = s.Err()
	}
	return s, err
}

// asDecimals undoes the rounding in products of short decimals, such as 0.1·0.1 = 0.010000000000000002.
func asDecimals(p *sparse.CSR) *sparse.CSR {
	const digits, rounding = 12, 0x1p-50
	short := *p
	short.Value = slices.Clone(p.Value)
	for k, v := range p.Value {
		if decimal, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64); math.Abs(decimal-v) <= rounding*math.Abs(v) {
			short.Value[k] = decimal
		}
	}
	return &short
}
