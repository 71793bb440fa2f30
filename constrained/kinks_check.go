package constrained

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// CheckFormulaKKT is [CheckKKT] for a typed problem. On a convex kink it asks for a subgradient
// that makes the point stationary, as any slope from −1 to 1 may for |x| at 0.
func CheckFormulaKKT(ctx context.Context, typed *formula.Problem, x, lambda []float64, settings *optmath.Settings) (*Solution, error) {
	settings = cmp.Or(settings, &optmath.Settings{})
	plain, err := CheckKKT(ctx, FromFormula(typed), x, lambda, settings)
	if plain == nil || plain.Status != optmath.NotSatisfied || !typed.Kinked() {
		return plain, err
	}
	e, tolerance := typed.Epigraph(), cmp.Or(settings.Tolerance, DefaultTolerance)
	s, failure := checkEpigraph(ctx, e, e.Lift(x), lambda, settings)
	if s == nil || s.Status == optmath.NotSatisfied && !plain.KKT.PrimalFeasibility.Within(tolerance) {
		return plain, err
	}
	restrict(s, typed, tolerance)
	s.Kinks = &Kinks{Steps: e.Steps, Dual: math.NaN(), Gap: math.NaN()}
	switch condition, worst := s.KKT.Worst(); {
	case failure == nil:
		s.Message = "the KKT conditions hold with a subgradient at the kink"
	case s.Status != optmath.NotSatisfied:
		return s, failure
	case condition == Stationarity && !worst.Within(tolerance):
		s.Message = "stationarity fails in " + typed.Variables[worst.Index] + ", whichever subgradient is taken" + describeKept(e.Kept)
	}
	return s, s.Err()
}

// checkEpigraph is CheckKKT at a lifted point. The multipliers, if given, are those of the typed
// constraints, and the others are fitted.
func checkEpigraph(ctx context.Context, e *formula.Epigraph, z, lambda []float64, given *optmath.Settings) (*Solution, error) {
	settings := &optmath.Settings{Tolerance: given.Tolerance, MaxMemory: given.MaxMemory}
	if lambda != nil { // what is left to fit is the stationarity of their Lagrangian
		rest := *e
		rest.Problem = &formula.Problem{
			Variables: e.Variables, Constraints: e.Constraints[len(lambda):],
			Objective: e.Lagrangian(append(slices.Clip(lambda), make([]float64, len(e.Constraints)-len(lambda))...)),
		}
		slopes := coneSlopes(ctx, &rest, z, settings)
		fitted, err := CheckKKT(ctx, FromFormula(rest.Cut(slopes)), z, nil, settings)
		if fitted == nil {
			return nil, err
		}
		return checkCuts(ctx, e, slopes, z, append(slices.Clip(lambda), fitted.Lambda...), settings)
	}
	return checkCuts(ctx, e, coneSlopes(ctx, e, z, settings), z, nil, settings)
}

// checkCuts judges the problem with a supporting plane in place of each cone. Its feasible set
// is the larger, so a KKT point of it that lies in the cones is one of the epigraph.
func checkCuts(ctx context.Context, e *formula.Epigraph, slopes, z, lambda []float64, settings *optmath.Settings) (*Solution, error) {
	s, err := CheckKKT(ctx, FromFormula(e.Cut(slopes)), z, lambda, settings)
	if s != nil && s.Kind != "" && s.Kind != inspect.Minimum && len(e.ConeSizes) > 0 {
		s.Kind = inspect.Inconclusive // the planes lack the cones' curvature
	}
	return s, err
}

// coneSlopes returns a subgradient of each cone's norm, laid out as the cones' entries are. Away
// from the tip that is u/‖u‖. At the tip it is the one that comes nearest to stationarity.
func coneSlopes(ctx context.Context, e *formula.Epigraph, z []float64, settings *optmath.Settings) []float64 {
	if len(e.ConeSizes) == 0 {
		return nil
	}
	tolerance, cones := cmp.Or(settings.Tolerance, DefaultTolerance), conesOf(e)
	slopes := make([]float64, len(cones.B))
	e.Cones.Func(slopes, z)
	reach, first := reachOfRows(cones.A.(*sparse.CSR), z), 0
	tips, anyTip := make([]bool, len(e.ConeSizes)), false
	for c, cone := range eachCone(e.ConeSizes, slopes) {
		u := cone[1:]
		if tips[c] = kernel.Norm(u) <= tolerance*kernel.Norm(reach[first+1:][:len(u)]); tips[c] {
			clear(cone)
		} else {
			kernel.Scale(cone, 1/kernel.Norm(u), cone)
		}
		first, anyTip = first+len(cone), anyTip || tips[c]
	}
	if !anyTip {
		return slopes
	}
	multipliers := steepestDescent(ctx, e.Cut(slopes), cones, tips, z, tolerance, settings.MaxMemory)
	for c, cone := range eachCone(e.ConeSizes, slopes) {
		if tips[c] && multipliers != nil {
			y := multipliers[:len(cone)]
			if size := max(-y[0], kernel.Norm(y[1:])); size > 0 {
				kernel.Scale(cone, 1/size, y)
			}
			multipliers = multipliers[len(cone):]
		}
	}
	return slopes
}

// reachOfRows returns how far each row of a moves, if each variable moves by its own length.
func reachOfRows(a *sparse.CSR, z []float64) []float64 {
	reach := make([]float64, a.Rows)
	a.DoNonZero(func(i, j int, slope float64) { reach[i] += math.Abs(slope) * judge.Length(z[j]) })
	return reach
}

// steepestDescent minimizes the objective's slope over the directions in a box that keep the active
// constraints and the cones at their tips. It returns the multipliers of those cones, or nil.
func steepestDescent(ctx context.Context, p *formula.Problem, cones Cones, tips []bool, z []float64, tolerance float64, maxMemory int64) []float64 {
	const tighter = 1e-4
	n, g := len(z), p.ConstraintFunction()
	rows, values := *g.JacobianPattern, make([]float64, g.Outputs)
	rows.Value = make([]float64, len(rows.Index))
	g.Jacobian(rows.Value, z)
	g.Func(values, z)
	qp := QP{
		Q: make([]float64, n), A: &rows,
		Rows: optmath.Bounds{Lower: slices.Repeat([]float64{math.Inf(-1)}, g.Outputs), Upper: make([]float64, g.Outputs)},
		Vars: optmath.Bounds{Lower: slices.Repeat([]float64{-1}, n), Upper: slices.Repeat([]float64{1}, n)},
	}
	p.Objective.Function().Grad(qp.Q, z)
	firstCut := g.Outputs - len(tips)
	for i, reach := range reachOfRows(&rows, z) {
		if p.Constraints[i].Equality {
			qp.Rows.Lower[i] = 0
		} else if values[i] < -tolerance*reach || i >= firstCut && tips[i-firstCut] {
			qp.Rows.Upper[i] = math.Inf(1)
		}
	}
	var entries sparse.Builder
	from, to := 0, 0
	for c, size := range cones.Sizes {
		if tips[c] {
			for k := range size {
				columns, slopes := cones.A.(*sparse.CSR).Row(from + k)
				for l, j := range columns {
					entries.Add(to+k, int(j), slopes[l])
				}
			}
			qp.Cones.Sizes, to = append(qp.Cones.Sizes, size), to+size
		}
		from += size
	}
	qp.Cones.A = entries.Build(to, n)
	// Whatever its status, the multipliers are only a proposal for the judge.
	answer, _ := SolveQP(ctx, qp, &QPOptions{Settings: optmath.Settings{Tolerance: tighter * tolerance, MaxMemory: maxMemory}})
	if answer == nil || !kernel.AllFinite(answer.ConeY) {
		return nil
	}
	return answer.ConeY
}
