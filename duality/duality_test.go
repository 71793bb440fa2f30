package duality_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/duality"
	"github.com/optmath/optmath/formula"
	_ "github.com/optmath/optmath/internal/seeded"
)

var inf = math.Inf(1)

// problem takes the objective, then the constraints.
func problem(t *testing.T, texts ...string) duality.Problem {
	t.Helper()
	parsed, err := formula.ParseProblem(texts[0], texts[1:]...)
	if err != nil {
		t.Fatal(err)
	}
	return duality.FromFormula(parsed)
}

func near(got, want, tolerance float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func TestTheChaptersDualIsAParabolaBelowThePrimalValue(t *testing.T) {
	lambdas := []float64{0, 0.5, 1, 2, 3, 10}
	values, err := duality.Sweep(t.Context(), problem(t, "x^2", "x>=1"), []float64{1}, lambdas, nil)
	if err != nil || len(values) != len(lambdas) {
		t.Fatal(values, err)
	}
	for i, lambda := range lambdas {
		if v := values[i]; !near(v.D, lambda-lambda*lambda/4, 1e-15) || v.D > 1 || v.Basis != duality.ClosedForm || !v.Certified() {
			t.Errorf("λ = %v: got %+v", lambda, v)
		}
	}
}

func TestTheChaptersGapIsZeroAtLambdaTwo(t *testing.T) {
	r, err := duality.Maximize(t.Context(), problem(t, "x^2", "x>=1"), nil)
	if err != nil || !near(r.Dual.Lambda[0], 2, 1e-12) || !near(r.Primal, 1, 1e-12) || !near(r.Gap, 0, 1e-12) || !r.Closed {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestSlatersConditionHoldsInTheChapter(t *testing.T) {
	if x, err := duality.Slater(t.Context(), problem(t, "x^2", "x>=1"), nil); err != nil || x == nil || x[0] <= 1 {
		t.Errorf("got %v, %v", x, err)
	}
}

func TestDualValuesMatchTheirClosedForms(t *testing.T) {
	for _, c := range []struct {
		texts     []string
		lambda    []float64
		want      float64
		certified bool
	}{
		{[]string{"x", "x>=1"}, []float64{1}, 1, true},
		{[]string{"x", "x>=1"}, []float64{2}, -inf, true},
		{[]string{"x", "x>=1"}, []float64{1 + 1e-10}, -inf, true},
		{[]string{"0.3x", "x>=1", "x>=2"}, []float64{0.1, 0.2}, 0.5, true},
		{[]string{"1e20x+1e-20y", "x>=1", "y>=0"}, []float64{1e20, 0}, -inf, true},
		{[]string{"(x+3y)^2", "x+3y>=1"}, []float64{2}, 1, true},
		{[]string{"(x+3y)^2", "x>=1"}, []float64{2}, -inf, true},
		{[]string{"x^2+1e-20y^2", "y>=1e10"}, []float64{2e-10}, 1, true},
		{[]string{"x^2-1e-20y^2", "x>=1"}, []float64{2}, -inf, true},
		{[]string{"(x-1e9)^2", "x>=1e9+1"}, []float64{2}, 1, true},
		{[]string{"-x^2", "x^2<=1"}, []float64{0.5}, -inf, true},
		{[]string{"-x^2", "x^2<=1"}, []float64{1}, -1, true},
		{[]string{"x^2", "x=1"}, []float64{-2}, 1, true},
		{[]string{"x^2", "x<=1"}, []float64{-2}, 1, false},
		{[]string{"exp(x)", "x>=1"}, []float64{2}, 4 - 2*math.Ln2, true},
		{[]string{"exp(x)", "x<=1"}, []float64{2}, -inf, true},
		{[]string{"exp(x)", "x>=1"}, []float64{0}, 0, true},
		{[]string{"-log(x)", "x<=2"}, []float64{1}, -1, true},
		{[]string{"-log(x)", "x<=2"}, []float64{0}, -inf, true},
		{[]string{"x^4+0.3y", "y>=x", "y>=x"}, []float64{0.1, 0.2}, -3 * math.Pow(0.075, 4.0/3), true},
		{[]string{"1/x+x", "x>=0.5"}, []float64{1}, -inf, true},
		{[]string{"x^3", "x^2<=1"}, []float64{1e12}, -inf, true},
		{[]string{"x^3", "x>=1"}, []float64{3}, -inf, true},
		{[]string{"(x^2-1)^2", "x^2<=0.25"}, []float64{1}, 0.5, false},
	} {
		v, err := duality.Evaluate(t.Context(), problem(t, c.texts...), c.lambda, nil)
		if err != nil || !near(v.D, c.want, 1e-9) || v.Certified() != c.certified {
			t.Errorf("%v at %v: got %+v, %v; want %v", c.texts, c.lambda, v, err, c.want)
		}
	}
}

func TestMaximizeFindsBothOptimalValues(t *testing.T) {
	for name, c := range map[string]struct {
		texts        []string
		primal, dual float64
	}{
		"quadratic constraint":   {[]string{"x^2+1", "(x-2)*(x-4)<=0"}, 5, 5},
		"linear program":         {[]string{"-3x-5y", "x<=4", "2y<=12", "3x+2y<=18", "x>=0", "y>=0"}, -36, -36},
		"entropy":                {[]string{"x*log(x)+y*log(y)", "x+y=1"}, -math.Ln2, -math.Ln2},
		"linear in one variable": {[]string{"x^4+y/3", "y>=12x"}, -3, -3},
		"trust region":           {[]string{"-x^2+y^2+2y", "x^2+y^2<=1"}, -1.5, -1.5},
		"circle":                 {[]string{"x+y", "x^2+y^2=2"}, -2, -2},
		"unconstrained":          {[]string{"(x-1)^2+3"}, 3, 3},
		"unbounded":              {[]string{"x", "x<=1"}, -inf, -inf},
		"concave on a box":       {[]string{"-x^2", "0<=x<=1"}, -1, -inf},
		"double well":            {[]string{"(x^2-1)^2", "x=0"}, 1, 0},
		"small double well":      {[]string{"1e-12(x^2-1)^2", "x=0"}, 1e-12, 0},
		"frustrated triangle":    {[]string{"x*y+y*z+z*x", "x^2=1", "y^2=1", "z^2=1"}, -1, -1.5},
		"knapsack":               {[]string{"-x", "x^2=x", "2x<=1"}, 0, -0.5},
		"gap and a linear part":  {[]string{"-y", "x^2=x", "y<=x", "2x<=1", "y>=-5"}, 0, -0.5},
	} {
		r, err := duality.Maximize(t.Context(), problem(t, c.texts...), nil)
		if err != nil || !near(r.Primal, c.primal, 1e-7) || !near(r.Dual.D, c.dual, 1e-7) || r.Closed != (c.primal == c.dual) {
			t.Errorf("%s: got %+v with %+v, %v", name, r, r.Dual, err)
		}
	}
}

func TestTheDualOfAnInfeasibleProblemRisesWithoutLimit(t *testing.T) {
	r, err := duality.Maximize(t.Context(), problem(t, "x^2", "x>=2", "x<=1"), nil)
	if err != nil || r.Primal != inf || r.Dual.D < 1e9 || r.Status != optmath.Stopped {
		t.Errorf("got %+v with %+v, %v", r, r.Dual, err)
	}
}

func TestTheBestMultipliersOfADegenerateLPCanBeTypedBackIn(t *testing.T) {
	p := problem(t, "-4x-2z", "300y+300z<=0", "0.04x+0.02z<=0.12", "0<=x<=7", "0<=y<=7", "0<=z<=7")
	r, err := duality.Maximize(t.Context(), p, nil)
	if err != nil {
		t.Fatal(err)
	}
	if v, err := duality.Evaluate(t.Context(), p, r.Dual.Lambda, nil); err != nil || !near(v.D, -12, 1e-12) {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestLargeValuesDoNotHideAGap(t *testing.T) {
	for _, texts := range [][]string{{"1e12+x^2", "x>=1"}, {"(x-1e9)^2", "x>=1e9+1"}, {"(1e6x)^2", "1e6x>=1"}} {
		if r, err := duality.Compare(t.Context(), problem(t, texts...), []float64{1}, nil); err != nil || r.Closed || !near(r.Gap, 0.25, 1e-6) {
			t.Errorf("%v: got %+v, %v", texts, r, err)
		}
	}
}

func TestANegativeMultiplierGivesNoGap(t *testing.T) {
	r, err := duality.Compare(t.Context(), problem(t, "x^2", "x<=1"), []float64{-2}, nil)
	if err != nil || r.Dual.Feasible || !math.IsNaN(r.Gap) || r.Closed {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestWeakDualityHoldsOnRandomConvexProblems(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		line := func() string { return fmt.Sprintf("(%.2f*x+%.2f*y)", random.NormFloat64(), random.NormFloat64()) }
		term := func() string { // at most 1 at the origin, which is so strictly feasible
			return fmt.Sprintf([]string{"%s", "%s^2", "exp(%s)", "%s^4"}[random.IntN(4)], line())
		}
		p := problem(t, "(x-3)^2+(y+2)^2+"+term(), term()+"<=1.5", term()+"<=2", line()+"=0")
		best, err := duality.Maximize(t.Context(), p, nil)
		if err != nil || !near(best.Dual.D, best.Primal, 1e-7) || !best.Dual.Certified() {
			rt.Fatalf("%v: got %+v with %+v, %v", p.Constraints, best, best.Dual, err)
		}
		lambda := []float64{random.ExpFloat64(), random.ExpFloat64(), random.NormFloat64()}
		if v, err := duality.Evaluate(t.Context(), p, lambda, nil); err != nil || !v.Certified() || v.D > best.Primal+1e-9 {
			rt.Fatalf("got %+v, %v; p* is %v", v, err, best.Primal)
		}
	})
}

func TestSlaterNeedsAStrictlyFeasiblePoint(t *testing.T) {
	for _, c := range []struct {
		texts []string
		want  bool
	}{
		{[]string{"x", "x^2<=0"}, false},
		{[]string{"x", "1<=x<=1"}, false},
		{[]string{"x", "2<=x<=1"}, false},
		{[]string{"x", "(x-1)^2+y^2<=1", "(x+1)^2+y^2<=1"}, false},
		{[]string{"x", "0.1x+0.7y=0.3", "x+7y<=3"}, false},
		{[]string{"x", "x^2+y^2=1"}, false},
		{[]string{"x", "x+y=1"}, true},
		{[]string{"x", "x+y=0", "x>=-1"}, true},
		{[]string{"x", "x=0", "x<=1", "x>=-1"}, true},
		{[]string{"x", "(x-5)^2+y^2<=1e-4", "y=0"}, true},
		{[]string{"x", "1e-9<=x<=2e-9"}, true},
		{[]string{"x", "x+y=1", "x>=0", "y>=0"}, true},
		{[]string{"x", "1e-5x>=1e5"}, true},
		{[]string{"x", "5<=x<=5.000001"}, true},
		{[]string{"-log(x)", "x+y=1", "y>=0"}, true},
	} {
		if x, err := duality.Slater(t.Context(), problem(t, c.texts...), nil); err != nil || (x != nil) != c.want {
			t.Errorf("%v: got %v, %v", c.texts, x, err)
		}
	}
}

func TestFunctionsAloneAreCertifiedOnlyIfPromisedConvex(t *testing.T) {
	p := duality.Problem{Start: []float64{0}}
	p.Objective.Func = func(x []float64) float64 { return x[0] * x[0] }
	p.Constraints = []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return 1 - x[0] }}}}
	for _, p.Convex = range []bool{false, true} {
		if v, err := duality.Evaluate(t.Context(), p, []float64{1}, nil); err != nil || !near(v.D, 0.75, 1e-9) || v.Certified() != p.Convex {
			t.Errorf("convex %v: got %+v, %v", p.Convex, v, err)
		}
	}
}

func TestBoundsConfineTheLagrangian(t *testing.T) {
	p := problem(t, "x", "x>=1")
	p.Upper = []float64{3}
	if v, err := duality.Evaluate(t.Context(), p, []float64{2}, nil); err != nil || !near(v.D, -1, 1e-9) {
		t.Errorf("got %+v, %v; want 2 − x at x = 3", v, err)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	p := problem(t, "x^2", "x>=1")
	_, count := duality.Evaluate(t.Context(), p, []float64{1, 2}, nil)
	_, notANumber := duality.Compare(t.Context(), p, []float64{math.NaN()}, nil)
	_, empty := duality.Maximize(t.Context(), duality.Problem{}, nil)
	_, nowhere := duality.Slater(t.Context(), problem(t, "log(-1-x^2)"), nil)
	_, overflow := duality.Evaluate(t.Context(), p, []float64{1e308}, nil)
	for i, err := range []error{overflow, count, notANumber, empty, nowhere} {
		if !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestCancelingKeepsTheBestBoundSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []float64
	opts := &duality.Options{Settings: optmath.Settings{Observer: func(it optmath.Iteration) {
		if seen = append(seen, it.F); it.Index == 10 {
			cancel()
		}
	}}}
	r, err := duality.Maximize(ctx, problem(t, "-x", "x^2=x", "2x<=1"), opts)
	if !errors.Is(err, context.Canceled) || r.Iterations != 10 || r.Dual.D != slices.Max(seen) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAPoleOutsideTheFeasibleSetLeavesNoFiniteDual(t *testing.T) {
	v, err := duality.Evaluate(t.Context(), problem(t, "1/x", "1<=x<=3"), []float64{3e8, 3e8}, nil)
	if err != nil || v.D != -inf {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestAnInfimumIsNotCalledAttained(t *testing.T) {
	r, err := duality.Maximize(t.Context(), problem(t, "exp(x)", "x<=1"), nil)
	if err != nil || r.Attained || !near(r.Primal, 0, 1e-12) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestFuncGradServesAsTheGradient(t *testing.T) {
	const n = 50
	values := 0
	// ‖x‖² + shift·Σx + constant
	quadratic := func(shift, constant float64) optmath.Function {
		value := func(x []float64) float64 { return floats.Dot(x, x) + shift*floats.Sum(x) + constant }
		return optmath.Function{
			Func: func(x []float64) float64 { values++; return value(x) },
			FuncGrad: func(grad, x []float64) float64 {
				floats.AddConst(shift, floats.ScaleTo(grad, 2, x))
				return value(x)
			},
		}
	}
	p := duality.Problem{Start: make([]float64, n)}
	p.Objective, p.Constraints, p.Convex = quadratic(0, 0), []constrained.Constraint{{Function: quadratic(-4, 3*n)}}, true
	// L = 2‖x‖² − 4Σx + 3n is least at x = 1.
	if v, err := duality.Evaluate(t.Context(), p, []float64{1}, nil); err != nil || !near(v.D, n, 1e-12) || values > 4*n {
		t.Errorf("got %+v, %v, after %d values", v, err, values)
	}
	values = 0
	if x, err := duality.Slater(t.Context(), p, nil); err != nil || x == nil || values > 4*n || p.Constraints[0].Grad != nil {
		t.Errorf("got %v, %v, after %d values", x, err, values)
	}
}

// By symmetry the optimum has xᵢ = 1/√n.
func TestAProblemOfManyVariablesWithACurvedConstraintHasNoGap(t *testing.T) {
	const n = 400
	typed, err := formula.Read(fmt.Sprintf("var x[%d]; min sum(cosh(x - 1)) s.t. sum(x^2) <= 1", n), nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := duality.Maximize(t.Context(), duality.FromFormula(typed), nil)
	if err != nil || !r.Closed || !r.Dual.Certified() || !near(r.Dual.D, n*math.Cosh(1/math.Sqrt(n)-1), 1e-9) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestSlatersPointIsFoundAmongManyCurvedConstraints(t *testing.T) {
	const n = 300
	text := "var x[N]; min sum(x) s.t. x[1] = 2.3; (x[i] - 2)^2 + (x[i+1] - 2)^2 <= r for i = 1..N-1"
	for radius, exists := range map[float64]bool{0.1: true, 0.08: false} { // the first row is at least 0.3²
		typed, err := formula.Read(text, &formula.Options{Let: map[string]any{"N": n, "r": radius}})
		if err != nil {
			t.Fatal(err)
		}
		x, err := duality.Slater(t.Context(), duality.FromFormula(typed), nil)
		if err != nil || (x != nil) != exists {
			t.Fatalf("r = %g: got %v, %v", radius, x, err)
		}
		for i := 1; i < len(x); i++ {
			if g := (x[i-1]-2)*(x[i-1]-2) + (x[i]-2)*(x[i]-2); g >= radius || !near(x[0], 2.3, 1e-9) {
				t.Fatalf("row %d is %g, with x[1] = %g", i, g, x[0])
			}
		}
	}
}
