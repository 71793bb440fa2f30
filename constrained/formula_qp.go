package constrained

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// A QP's answer is polished and examined with dense matrices up to this many
// variables times constraints and variables.
const largestPolished = 300 * 1000

// Beyond so many constraints, the rows of a vector constraint share its text as their name.
const mostNamedSingly = 2000

// SolveFormula is [Solve] for a typed problem. Unless a method is named, a
// convex quadratic or linear program goes to [SolveQP], which needs no start,
// keeps a large problem sparse, and proves infeasibility and unboundedness.
// The method may also be one of SolveQP's.
func SolveFormula(ctx context.Context, typed *formula.Problem, x0 []float64, options *Options) (*Solution, error) {
	options = cmp.Or(options, &Options{})
	if err := check.Vector("x0", x0, len(typed.Variables)); err != nil {
		return nil, err
	}
	if solution, err := solveWithKinks(ctx, typed, x0, options); solution != nil || err != nil {
		return solution, err
	}
	if solution, err := solveFormulaBySimplex(ctx, typed, options); solution != nil || err != nil {
		return solution, err
	}
	qp, isQP := asQP(typed)
	method := QPMethod(options.Method)
	if forQP := method == ActiveSet || method == InteriorPoint; method == ActiveSet && !isQP {
		return nil, check.BadInput("%s takes only a convex quadratic objective and linear constraints; try %s", method, SQP)
	} else if !isQP || method != "" && !forQP {
		return Solve(ctx, FromFormula(typed), x0, options)
	}
	answer, err := solveTypedQP(ctx, typed.Objective, qp, &QPOptions{Settings: options.Settings, Method: method})
	if answer == nil {
		return nil, err
	}
	n := len(x0)
	if small := n*(n+len(typed.Constraints)) <= largestPolished; small && (err == nil || answer.Status == optmath.Stalled && answer.Conflict == nil && answer.Ray == nil) {
		// An interior point is only near its active constraints; SQP lands on them.
		quiet := &Options{Settings: optmath.Settings{Tolerance: options.Tolerance, MaxMemory: options.MaxMemory}}
		if err == nil || len(qp.A.(*sparse.CSR).Index) > len(typed.Constraints) {
			quiet.Method = SQP // a second method would only settle where the rounding of the rows hides its error
		}
		if polished, failure := Solve(ctx, FromFormula(typed), answer.X, quiet); failure == nil {
			polished.Method, polished.Iterations = Method(answer.Method), answer.Iterations
			return polished, nil
		}
	}
	return fromQPSolution(typed, qp, answer), err
}

// asQP converts a problem that is a convex QP. Row i is constraint i.
func asQP(typed *formula.Problem) (qp QP, ok bool) {
	if slices.ContainsFunc(typed.Constraints, func(c formula.Constraint) bool { return !c.G.Affine() }) {
		return qp, false
	}
	if qp.P, qp.Q, qp.Constant, ok = typed.Objective.Quadratic(); !ok || !typed.Objective.Convex() {
		return qp, false
	}
	g, origin := typed.ConstraintFunction(), make([]float64, len(qp.Q))
	rows, m := *g.JacobianPattern, len(typed.Constraints)
	rows.Value, qp.Rows, qp.RowNames = make([]float64, len(rows.Index)), optmath.Bounds{Lower: make([]float64, m), Upper: make([]float64, m)}, make([]string, m)
	g.Func(qp.Rows.Upper, origin)
	if g.Jacobian(rows.Value, origin); !kernel.AllFinite(qp.Rows.Upper) || !kernel.AllFinite(rows.Value) {
		return qp, false
	}
	for i, c := range typed.Constraints {
		qp.Rows.Lower[i], qp.Rows.Upper[i], qp.RowNames[i] = math.Inf(-1), -qp.Rows.Upper[i], c.Text
		if c.Equality {
			qp.Rows.Lower[i] = qp.Rows.Upper[i]
		}
		if m <= mostNamedSingly {
			qp.RowNames[i] = c.Name()
		}
	}
	qp.A, qp.VarNames = &rows, typed.Variables
	return qp, true
}

func fromQPSolution(typed *formula.Problem, qp QP, answer *QPSolution) *Solution {
	s := &Solution{
		Outcome: answer.Outcome, Method: Method(answer.Method), X: answer.X, F: answer.F,
		Gradient: make([]float64, len(answer.X)), Lambda: answer.Y, BoundLambda: answer.Z, KKT: answer.KKT, FirstOrderOnly: true, Ray: answer.Ray,
	}
	s.F = typed.Objective.Function().FuncGrad(s.Gradient, s.X) // far from the origin, multiplying out loses digits
	if m := len(answer.RowValues); m > 0 {
		s.Values, s.Active = make([]float64, m), qp.Active(answer)[:m:m]
		kernel.Sub(s.Values, answer.RowValues, qp.Rows.Upper)
	}
	return s
}
