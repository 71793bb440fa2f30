package judge_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func TestNoFalseVerdictComesFrom(t *testing.T) {
	const cusp = "(U-2)^2 + V^2; V <= (1-U)^3; U >= 0; V >= 0"
	type pair = [2]float64
	for name, c := range map[string]struct {
		problem string
		disguise
	}{
		"an asymptote in small units": {"(U-V)^2 + exp(U)",
			disguise{unit: pair{1e-11, 1e-9}, scale: 1e-7, given: "formula"}},
		"a fall that is rounding far out": {"V; V >= exp(U)",
			disguise{origin: pair{30000, -0.01}, unit: pair{1000, 0.0001}, angle: 1.2669980852961684, scale: 1e-5, given: "formula"}},
		"a wall beside a far larger variable": {"(V-U^2)(V-2U^2) + U^6",
			disguise{origin: pair{-7e9, -0.002}, unit: pair{100000, 1e-6}, angle: 1.4279307156719732, scale: 0.0001, given: "formula"}},
		"a probe that spares the soft direction": {"(V-U^2)^2 + U^5 + U^6",
			disguise{origin: pair{72, 0}, unit: pair{1, 0.1}, scale: 1, given: "formula"}},
		"a wall that a walk slides down": {"1/(1+U^2) + V^2",
			disguise{unit: pair{1, 1}, angle: 4.503633704703027, scale: 1, given: "gradient"}},
		"a slide that rounding cuts short": {"1/(1+U^2) + V^2",
			disguise{unit: pair{1, 1}, angle: 0.3907567892961947, scale: 1, given: "gradient"}},
		"discs that touch": {"U^2 + V^2; (U-1)^2+(V-1)^2 <= 1; (U-1)^2+(V+1)^2 <= 1",
			disguise{unit: pair{1e8, 1e-8}, scale: 1e4, given: "gradient"}},
		"a long valley in small units": {"1/(1+U^2) + V^2",
			disguise{origin: pair{0.08, -0.00019999999999999998}, unit: pair{1e-5, 1e-6}, angle: 2.064751294264459, scale: 0.001, given: "gradient"}},
		"forces that turn within their rounding": {cusp,
			disguise{origin: pair{2e6, 5}, unit: pair{1, 1}, scale: 1, given: "gradient"}},
		"a slope that leads on over level values": {"V; V >= exp(U)",
			disguise{unit: pair{1e-6, 1e-13}, scale: 1e-11, given: "gradient"}},
		"a slope of a constraint that underflows": {"V; V >= exp(U)",
			disguise{origin: pair{62, 0}, unit: pair{1, 0.1}, scale: 1, given: "gradient", redundant: true}},
		"a curvature that central differences make up": {"U^4 + V^4 - 3U^2*V^2",
			disguise{origin: pair{300, 70}, unit: pair{1, 1}, scale: 1, given: "values"}},
		"multipliers that central differences make up": {cusp,
			disguise{origin: pair{-5000, -20000}, unit: pair{1, 1}, scale: 1, given: "values"}},
		"a hard force that may be 0": {cusp,
			disguise{unit: pair{1, 1}, angle: 2.683431299740101, scale: 1, given: "values"}},
		"a hard force of a slack constraint": {cusp,
			disguise{origin: pair{-8000, -800000}, unit: pair{0.1, 10000}, angle: 0.8428560699416834, scale: 1000, given: "values"}},
		"a difference that overshoots": {"V; V >= exp(U)",
			disguise{origin: pair{50000, -400}, unit: pair{1, 1}, scale: 1, given: "values"}},
		"a long probe that unsettles a multiplier": {"V; V >= exp(U)",
			disguise{origin: pair{41, 0}, unit: pair{1, 1}, scale: 1, given: "values"}},
		"a restoration that loses its way": {"U - V; V >= U^2",
			disguise{unit: pair{1, 1}, angle: 4.174388759588777, scale: 1, given: "values"}},
		"noise sampled far from a small variable": {"1/(1+U^2) + V^2",
			disguise{unit: pair{1e-13, 1e-9}, scale: 1e9, given: "values"}},
		"a Hessian far too stiff in a small variable": {"U^2*V + U^4 + V^4",
			disguise{unit: pair{1e-14, 1e11}, scale: 0.001, given: "values"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.check(t, knownProblems[slices.IndexFunc(knownProblems, func(k known) bool { return k.problem == c.problem })])
		})
	}
}

func TestMultipliersAreFoundWhateverTheUnits(t *testing.T) {
	typed, err := formula.ParseProblem("(x/1e-9-2)^2+(y/1e9-1)^2", "(x/1e-9)^2 <= y/1e9", "x/1e-9+y/1e9 <= 2")
	if err != nil {
		t.Fatal(err)
	}
	s, err := constrained.CheckKKT(t.Context(), constrained.FromFormula(typed), []float64{1e-9, 1e9}, nil, nil)
	if err != nil || !floats.EqualApprox(s.Lambda, []float64{2.0 / 3, 2.0 / 3}, 1e-9) {
		t.Errorf("λ = %v: %v", s.Lambda, err)
	}
}

func TestARoundThatLeavesTheRangeOfNumbersShowsNoInfeasibility(t *testing.T) {
	typed, err := formula.ParseProblem("2(x-1.7e9)^2 + 2(x-1.7e9)*(y-300)", "(x-1.7e9)^2*(y-300) - 2 = 0", "x >= 1700000000.01", "y >= 300.01")
	if err != nil {
		t.Fatal(err)
	}
	options := &constrained.Options{Method: constrained.AugmentedLagrangian}
	if s, _ := constrained.Solve(t.Context(), constrained.FromFormula(typed), []float64{1.7e9 + 1, 301}, options); s.Status == optmath.Infeasible {
		t.Errorf("at %v: %s", s.X, s.Message)
	}
}
