package constrained

import (
	"cmp"
	"context"
	"errors"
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
	s.Kinks = &Kinks{Steps: e.Steps, Kept: e.Kept, Dual: math.NaN(), Gap: math.NaN()}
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
	rest := *e
	if lambda != nil { // what is left to fit is the stationarity of their Lagrangian
		rest.Problem = &formula.Problem{
			Variables: e.Variables, Constraints: e.Constraints[len(lambda):],
			Objective: e.Lagrangian(append(slices.Clip(lambda), make([]float64, len(e.Constraints)-len(lambda))...)),
		}
	}
	// With planes in place of cones the feasible set is larger, so a KKT point that lies in the
	// cones is one of the epigraph.
	tips, planes := supportingPlanes(ctx, &rest, z, settings)
	check := func(planes []formula.Plane) (*Solution, error) {
		s, err := CheckKKT(ctx, FromFormula(rest.Relaxed(tips, planes)), z, nil, settings)
		if s == nil || lambda == nil {
			return s, err
		}
		return CheckKKT(ctx, FromFormula(e.Relaxed(tips, planes)), z, append(slices.Clip(lambda), s.Lambda...), settings)
	}
	s, err := check(planes)
	if errors.Is(err, optmath.ErrNotSatisfied) && planes != nil {
		s, err = check(surround(planes))
	}
	if s != nil && s.Kind != "" && s.Kind != inspect.Minimum && planes != nil {
		s.Kind = inspect.Inconclusive // the planes lack the cones' curvature
	}
	return s, err
}

// supportingPlanes finds the cones that are at their tips. For each it gives the plane of the
// subgradient of the norm that comes nearest to stationarity.
func supportingPlanes(ctx context.Context, e *formula.Epigraph, z []float64, settings *optmath.Settings) (tips []bool, planes []formula.Plane) {
	if len(e.ConeSizes) == 0 {
		return nil, nil
	}
	tolerance, cones, norms := cmp.Or(settings.Tolerance, DefaultTolerance), conesOf(e), coneNorms(e, z)
	for c, reach := range eachCone(e.ConeSizes, reachOfRows(cones.A.(*sparse.CSR), z)) {
		tips = append(tips, norms[c] <= tolerance*kernel.Norm(reach[1:]))
	}
	if !slices.Contains(tips, true) {
		return tips, nil
	}
	multipliers := steepestDescent(ctx, e.Relaxed(tips, nil), cones, tips, z, tolerance, settings.MaxMemory)
	for c, size := range e.ConeSizes {
		if !tips[c] {
			continue
		}
		center := make([]float64, size-1)
		if multipliers != nil {
			if length := max(-multipliers[0], kernel.Norm(multipliers[1:size])); length > 0 {
				kernel.Scale(center, 1/length, multipliers[1:size])
			}
			multipliers = multipliers[size:]
		}
		planes = append(planes, formula.Plane{Cone: c, Slopes: center})
	}
	return tips, planes
}

// surround adds planes on all sides of each, so that the judge can blend them into a subgradient
// that is more accurate than the one proposed.
func surround(planes []formula.Plane) []formula.Plane {
	const spread, longestSurrounded = 1e-3, 200
	all := slices.Clone(planes)
	for _, p := range planes {
		for k := 0; k < 2*len(p.Slopes) && len(p.Slopes) <= longestSurrounded; k++ {
			slopes := slices.Clone(p.Slopes)
			slopes[k/2] += spread * float64(1-2*(k%2))
			kernel.Scale(slopes, 1/max(1, kernel.Norm(slopes)), slopes)
			all = append(all, formula.Plane{Cone: p.Cone, Slopes: slopes})
		}
	}
	return all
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
	for i, reach := range reachOfRows(&rows, z) {
		if p.Constraints[i].Equality {
			qp.Rows.Lower[i] = 0
		} else if values[i] < -tolerance*reach {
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
