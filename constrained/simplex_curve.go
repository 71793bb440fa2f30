package constrained

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/simplex"
)

// MinimumCurve solves a small typed linear program for values of the constant in
// constraint i, evenly spread around the one that was typed, which is in the middle.
// A minimum is +Inf where no point is feasible, −Inf where the problem is unbounded,
// and NaN where it would take too long.
func MinimumCurve(ctx context.Context, typed *formula.Problem, i int) (constants, minima []float64, err error) {
	const intervals, pastTheKink = 120, 1.5
	lp, err := formulaLP(typed)
	if err != nil {
		return nil, nil, err
	}
	if rows, columns := lp.Size(); rows*columns > smallTableau || i < 0 || i >= len(lp.Constraints) {
		return nil, nil, check.BadInput("expected a small linear program that has a constraint %d", i)
	}
	centre, reach := fraction.Float(lp.Constraints[i].Constant), 1.0
	if centre != 0 {
		reach = math.Abs(centre)
	}
	proceed := func(work int) bool { return work <= smallWork/8 && ctx.Err() == nil }
	solve := func() *simplex.Result {
		return simplex.Solve(&lp.Problem, simplex.Options{Proceed: func(_, work int) bool { return proceed(work) }})
	}
	if r := solve(); r.Status == simplex.Optimal {
		if s := r.Analyze(proceed); s != nil {
			for _, end := range s.Constants[i] {
				if end.Rat != nil {
					reach = max(reach, pastTheKink*math.Abs(end.Float64()-centre))
				}
			}
		}
	}
	constants = floats.Span(make([]float64, intervals+1), centre-reach, centre+reach)
	if err := check.Vector("the constants", constants, len(constants)); err != nil {
		return nil, nil, err
	}
	for _, constant := range constants {
		lp.Constraints[i].Constant = lp.exact(constant)
		r := solve()
		minima = append(minima, map[simplex.Status]float64{
			simplex.Optimal: fraction.Float(lp.Objective(r.X)), simplex.Infeasible: math.Inf(1), simplex.Unbounded: math.Inf(-1), simplex.Unfinished: math.NaN(),
		}[r.Status])
	}
	return constants, minima, ctx.Err()
}
