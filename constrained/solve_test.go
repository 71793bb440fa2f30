package constrained_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

var sqpMethods = []constrained.Method{constrained.SQP, constrained.QuasiNewtonSQP}

func TestSolvesTheHockSchittkowskiProblems(t *testing.T) {
	// From these starts, descent leads to another local minimum.
	otherMinimum := map[string]float64{
		"hs002": 4.941229318, "hs055": 20. / 3, "hs097": 4.071246357, "hs098": 4.071246357,
	}
	for _, published := range publishedProblems(t) {
		p := typedProblem(t, published.Objective, published.Constraints...)
		s, err := constrained.Solve(t.Context(), p, published.Start, nil)
		want := published.Minimum
		if other, known := otherMinimum[published.Name]; known {
			want = other
		}
		if published.Name == "hs013" { // its minimum is a cusp, and has no multipliers
			if !errors.Is(err, optmath.ErrStalled) || s.LICQ || !closeTo(s.F, want) {
				t.Errorf("hs013: f = %.10g; error %v", s.F, err)
			}
		} else if err != nil || s.F > want && !closeTo(s.F, want) || s.KKT.PrimalFeasibility.Absolute > 1e-8 {
			t.Errorf("%s: f = %.10g, want %.10g; error %v", published.Name, s.F, want, err)
		}
	}
}

func TestHardStartsAndScalesReachTheMinimum(t *testing.T) {
	for name, test := range map[string]struct {
		problem     string // the objective and the constraints
		start, want []float64
	}{
		"infinite on both bounds":      {"-3*log(p)-log(1-p); 0<=p<=1", []float64{0.5}, []float64{0.75}},
		"infinite at the start":        {"-3*log(p)-log(1-p); 0<=p<=1", []float64{0}, []float64{0.75}},
		"entropy near its bound":       {"x*log(x)+y*log(y)+12*x; x+y=1; x>=0; y>=0", []float64{0, 0}, []float64{1 / (1 + math.Exp(12)), 1 / (1 + math.Exp(-12))}},
		"a narrow box":                 {"(1e6*x-3)^2; 0<=x<=5e-6", []float64{1e-6}, []float64{3e-6}},
		"redundant equalities":         {"x^4+y^4+z^4; x+y=2; y+z=2; x+2*y+z=4; x=z; x^2=y^2", []float64{3, 0, 0}, []float64{1, 1, 1}},
		"no gradient at the start":     {"x+y; x^2+y^2=2", []float64{0, 0}, []float64{-1, -1}},
		"starting at the maximum":      {"x+y; x^2+y^2=2", []float64{1, 1}, []float64{-1, -1}},
		"flat at the start":            {"-x*y*z; x+y+z<=3; x>=0; y>=0; z>=0", []float64{0, 0, 0}, []float64{1, 1, 1}},
		"flat and infeasible":          {"x+y+z; x*y*z>=8; x>=0; y>=0; z>=0", []float64{0, 0, 0}, []float64{2, 2, 2}},
		"an inflection on the way":     {"x^3; -2<=x<=2", []float64{1}, []float64{-2}},
		"a non-convex QP":              {"x^2/2-y^2/2000; 0<=y<=100; x>=-5", []float64{1, 0}, []float64{0, 100}},
		"a tiny objective":             {"1e-14*(x+y); x^2+y^2<=2", []float64{0.3, 0}, []float64{-1, -1}},
		"a huge constant":              {"1e12+x+y; x^2+y^2<=2", []float64{0.3, 0}, []float64{-1, -1}},
		"a tiny constraint":            {"x+y; 1e-12*(x^2+y^2)<=2e-12", []float64{5, 0}, []float64{-1, -1}},
		"a far origin":                 {"100*(y-(x-1e9)^2)^2+(1e9+1-x)^2; y>=-5", []float64{1e9 - 1.2, 1}, []float64{1e9 + 1, 1}},
		"a far answer":                 {"x+y; x*y>=1e16; x>=0; y>=0", []float64{1, 2}, []float64{1e8, 1e8}},
		"terms that cancel":            {"x^2-20000*x+1e8+exp(y)-y; y<=3", []float64{1, 2}, []float64{1e4, 0}},
		"a fixed variable":             {"(x-y)^4+y^2; 3*x=0.3; x=0.1; y>=0.5", []float64{1, 2}, []float64{0.1, 0.5}},
		"one force dwarfs the other":   {"1e10*x+exp(y)-2*y; x>=0; y<=9", []float64{1, 2}, []float64{0, math.Ln2}},
		"an infinite slope at the end": {"sqrt(x); x>=0", []float64{1}, []float64{0}},
	} {
		texts := strings.Split(test.problem, ";")
		for _, method := range sqpMethods {
			s, err := constrained.Solve(t.Context(), typedProblem(t, texts[0], texts[1:]...), test.start, &constrained.Options{Method: method})
			if err != nil {
				t.Errorf("%s by %s: %v", name, method, err)
			} else if !floats.EqualFunc(s.X, test.want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(b)+1e-12 }) {
				t.Errorf("%s by %s: x = %v, want %v", name, method, s.X, test.want)
			}
		}
	}
}

func TestProblemsWithoutAMinimumAreNotCalledSolved(t *testing.T) {
	for problem, want := range map[string]error{
		"x+y; x^2+y^2<=1; x+y>=3":          optmath.ErrInfeasible,
		"x+y; x^2+y^2=-1":                  optmath.ErrInfeasible,
		"x^4+y; x+y<=1; x+y>=1.0005":       optmath.ErrInfeasible,
		"x+y; x^2+y^2=1; x^2+y^2=1.001":    optmath.ErrInfeasible,
		"x^4+y; x>=2; x<=1":                optmath.ErrInfeasible,
		"x^4+y^2; 1<=0":                    optmath.ErrInfeasible,
		"-x*y; x>=0; y>=0":                 optmath.ErrUnbounded,
		"x-y; y>=x^2":                      optmath.ErrUnbounded,
		"-x; y=x^2":                        optmath.ErrUnbounded,
		"log(x)+y^2; x>=0":                 optmath.ErrUnbounded,
		"-exp(x)+y^2; x>=0":                optmath.ErrUnbounded,
		"1/x+y^2; x>=1":                    optmath.ErrDiverged,
		"(x-y)^2-log(x); x>=1":             nil, // any failure will do
		"y; exp(x)<=y":                     optmath.ErrDiverged,
		"1/(1+exp(x))+y^2; x>=0":           optmath.ErrDiverged,
		"exp(x)+y; y>=0; x<=1":             nil,
		"exp(x)+0*y; x<=1":                 optmath.ErrDiverged,
		"exp(-x)+y^2; x>=0":                nil,
		"log(x)+y^2; x>=y^2; x>=-1; y<=10": nil,
	} {
		texts := strings.Split(problem, ";")
		s, err := constrained.Solve(t.Context(), typedProblem(t, texts[0], texts[1:]...), []float64{1, 0.5}, nil)
		if s == nil || err == nil || want != nil && !errors.Is(err, want) {
			t.Errorf("%s: error %v, want %v", problem, err, want)
		}
	}
}

// valuesOnly is HS71 without derivatives. It fails the test outside its bounds.
func valuesOnly(t *testing.T) constrained.Problem {
	t.Helper()
	within := func(f func(x []float64) float64) optmath.Function {
		return optmath.Function{Func: func(x []float64) float64 {
			if slices.Min(x) < 1 || slices.Max(x) > 5 {
				t.Fatalf("evaluated at %v", x)
			}
			return f(x)
		}}
	}
	return constrained.Problem{
		Objective: within(func(x []float64) float64 { return x[0]*x[3]*(x[0]+x[1]+x[2]) + x[2] }),
		Constraints: []constrained.Constraint{
			{Function: within(func(x []float64) float64 { return 25 - floats.Prod(x) })},
			{Function: within(func(x []float64) float64 { return floats.Dot(x, x) - 40 }), Equality: true},
		},
		Bounds: optmath.Bounds{Lower: []float64{1, 1, 1, 1}, Upper: []float64{5, 5, 5, 5}},
	}
}

func TestDifferencesStayWithinTheBounds(t *testing.T) {
	for _, method := range sqpMethods {
		s, err := constrained.Solve(t.Context(), valuesOnly(t), []float64{1, 5, 5, 1}, &constrained.Options{Method: method})
		if err != nil || !closeTo(s.F, 17.0140173) || s.BoundLambda[0] >= 0 {
			t.Errorf("%s: %+v, %v", method, s, err)
		}
	}
}

func TestDifferencesOfAnActiveConstraintProveTheMinimum(t *testing.T) {
	p := typedProblem(t, "-x*y", "x^2+4*y^2<=8")
	p.Constraints[0].Function = optmath.Function{Func: p.Constraints[0].Func}
	for k := range 20 {
		x := []float64{2 + float64(k)*0x1p-51, 1} // g is zero but for rounding
		if s, err := constrained.CheckKKT(t.Context(), p, x, nil, nil); err != nil || s.Kind != "minimum" {
			t.Errorf("at %v: %q, %v", x, s.Kind, err)
		}
	}
}

// The least x with 0.01·log x ≥ 0.01·level has λ = 100x.
func TestDifferencesResolveALogarithmNearItsPole(t *testing.T) {
	for _, level := range []float64{-8, -11, -40} {
		p := constrained.Problem{
			Objective:   linear(1),
			Constraints: []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return 0.01 * (level - math.Log(x[0])) }}}},
		}
		x := math.Exp(level)
		s, _ := constrained.CheckKKT(t.Context(), p, []float64{x}, nil, nil)
		if s == nil || math.Abs(s.Lambda[0]/(100*x)-1) > 1e-6 {
			t.Errorf("at %g: %+v", x, s)
		}
	}
}

func TestUnresolvedDifferencesDoNotConverge(t *testing.T) {
	p := constrained.Problem{
		Objective: optmath.Function{Func: func(x []float64) float64 { return 1e20 + (x[0]-3)*(x[0]-3) }},
		Bounds:    optmath.Bounds{Lower: []float64{0}, Upper: []float64{5}},
	}
	if _, err := constrained.Solve(t.Context(), p, []float64{1}, nil); !errors.Is(err, optmath.ErrStalled) {
		t.Errorf("error %v", err)
	}
}

func TestMultipliersPredictTheEffectOfLooseningAConstraint(t *testing.T) {
	rapid.Check(t, func(t2 *rapid.T) {
		a, b := rapid.Float64Range(1, 4).Draw(t2, "a"), rapid.Float64Range(-3, 3).Draw(t2, "b")
		solve := func(slack [3]float64) *constrained.Solution {
			p := typedProblem(t, fmt.Sprintf("exp(x)+(y-%g)^4+(z-(%g))^2+2*x", a+2, b),
				fmt.Sprintf("x^2+y^2 <= 4+(%g)", slack[0]), fmt.Sprintf("z-x = 1+(%g)", slack[1]), fmt.Sprintf("x >= 1-(%g)", slack[2]))
			s, err := constrained.Solve(t.Context(), p, []float64{0, 0, 0}, nil)
			if err != nil {
				t2.Fatal(err)
			}
			return s
		}
		const move = 1e-5
		for i, lambda := range solve([3]float64{}).Lambda {
			var looser, tighter [3]float64
			looser[i], tighter[i] = move, -move
			if slope := (solve(looser).F - solve(tighter).F) / (2 * move); !closeTo(-slope, lambda) {
				t2.Fatalf("constraint %d: λ = %g, but the minimum moves at %g", i, lambda, slope)
			}
		}
	})
}

func TestStartingAtTheAnswerTakesNoIteration(t *testing.T) {
	s, err := constrained.Solve(t.Context(), typedProblem(t, "x^4", "x>=1"), []float64{1}, nil)
	if err != nil || s.Iterations != 0 || s.Lambda[0] != 4 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestObserverSeesEveryIterationUpToTheLimit(t *testing.T) {
	p := typedProblem(t, "100*(y-x^2)^2+(1-x)^2", "x^2+y^2=2")
	var seen []int
	s, err := constrained.Solve(t.Context(), p, []float64{0, 0}, &constrained.Options{Settings: optmath.Settings{
		MaxIterations: 3, Observer: func(it optmath.Iteration) { seen = append(seen, it.Index) },
	}})
	if !errors.Is(err, optmath.ErrIterationLimit) || s.Iterations != 3 || !slices.Equal(seen, []int{0, 1, 2, 3}) {
		t.Errorf("saw %v; error %v", seen, err)
	}
}

func TestCanceledSolveReturnsItsPoint(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s, err := constrained.Solve(ctx, typedProblem(t, "x^4", "x>=1"), []float64{3}, nil)
	if !errors.Is(err, context.Canceled) || s.Status != optmath.Canceled || s.F != 81 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestCancellationCutsAnIterationAndTheCheckShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, hessians := typedProblem(t, "x^4", "x^3>=1"), 0
	p.Objective.Hess = func(*mat.SymDense, []float64) { hessians++; cancel() }
	s, err := constrained.Solve(ctx, p, []float64{3}, nil)
	if !errors.Is(err, context.Canceled) || hessians != 1 || s.Iterations != 0 || !s.FirstOrderOnly {
		t.Errorf("%d Hessians: %+v, %v", hessians, s, err)
	}
}

func TestTypedQPGoesToTheQPSolver(t *testing.T) {
	// The chain x₁ ≤ x₂ ≤ … pools targets that alternate 1, −1 at 0. The long one stays sparse.
	for _, n := range []int{2, 600} {
		terms, chain := make([]string, n), make([]string, n-1)
		for i := range terms {
			terms[i] = fmt.Sprintf("(x%d-(%d))^2", i+1, 1-2*(i%2))
		}
		for i := range chain {
			chain[i] = fmt.Sprintf("x%d<=x%d", i+1, i+2)
		}
		typed, err := formula.ParseProblem(strings.Join(terms, "+"), chain...)
		if err != nil {
			t.Fatal(err)
		}
		s, err := constrained.SolveFormula(t.Context(), typed, make([]float64, n), nil)
		if err != nil {
			t.Fatal(err)
		}
		if s.Method == constrained.SQP || !closeTo(s.F, float64(n)) || !s.Active[0] || s.FirstOrderOnly != (n > 2) {
			t.Errorf("n = %d by %s: f = %g, active %t, first order only %t", n, s.Method, s.F, s.Active[0], s.FirstOrderOnly)
		}
	}
}

func TestSolveRefusesBadInput(t *testing.T) {
	good := typedProblem(t, "x^4", "x>=1")
	for want, test := range map[string]struct {
		p       constrained.Problem
		start   []float64
		options constrained.Options
	}{
		"no coordinates":           {p: good},
		"must be finite":           {p: good, start: []float64{math.NaN()}},
		"1 are expected":           {p: good, start: []float64{1, 2}},
		"objective has no Func":    {start: []float64{1}},
		"constraint 0 has no Func": {p: constrained.Problem{Objective: good.Objective, Constraints: make([]constrained.Constraint, 1)}, start: []float64{1}},
		"bounds of x have 2":       {p: constrained.Problem{Objective: good.Objective, Bounds: optmath.Bounds{Lower: []float64{0, 0}}}, start: []float64{1}},
		"log(x) ≥ 1 is not finite": {p: typedProblem(t, "x", "log(x)>=1"), start: []float64{-1}},
		`did you mean "sqp"`:       {good, []float64{1}, constrained.Options{Method: "sqq"}},
		"the memory limit":         {good, []float64{1}, constrained.Options{Settings: optmath.Settings{MaxMemory: 8}}},
	} {
		s, err := constrained.Solve(t.Context(), test.p, test.start, &test.options)
		if s != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestAPoleOutsideTheFeasibleSetIsNotUnbounded(t *testing.T) {
	s, err := constrained.Solve(t.Context(), typedProblem(t, "log(x)", "x>=0", "(x-1)^2<=0.25"), []float64{1}, nil)
	if err != nil || !closeTo(s.X[0], 0.5) {
		t.Errorf("x = %v, want 0.5; error %v", s.X, err)
	}
}

func TestRoundingIsClearedFromAZeroButNotFromASmallCoordinate(t *testing.T) {
	s, err := constrained.Solve(t.Context(), typedProblem(t, "(x-2)^2+(y-1)^2", "x+y<=1"), []float64{1, 3e-17}, nil)
	if err != nil || s.X[1] != 0 {
		t.Errorf("x = %v, want (1, 0); error %v", s.X, err)
	}
	s, err = constrained.Solve(t.Context(), typedProblem(t, "(x-2)^2+(1e17*y-3)^2", "x<=1"), []float64{1, 3e-17}, nil)
	if err != nil || !closeTo(1e17*s.X[1], 3) {
		t.Errorf("x = %v, want (1, 3e-17); error %v", s.X, err)
	}
}

func TestAFadingSlopeRunsOnToItsBound(t *testing.T) {
	s, err := constrained.Solve(t.Context(), typedProblem(t, "exp(x)", "x>=-300"), []float64{0}, nil)
	if err != nil || s.X[0] != -300 {
		t.Errorf("x = %v, want -300; error %v", s.X, err)
	}
}

func TestUnderflowIsNoMinimumWithoutAGradientEither(t *testing.T) {
	p := constrained.Problem{Objective: optmath.Function{Func: func(x []float64) float64 { return math.Exp(x[0]) }}}
	if s, _ := constrained.Solve(t.Context(), p, []float64{-800}, nil); s.Status != optmath.Stalled {
		t.Error(s.Message)
	}
}

func TestLICQFailsAtACusp(t *testing.T) {
	s, _ := constrained.Solve(t.Context(), typedProblem(t, "-x", "y<=(1-x)^3", "y>=0", "x>=0"), []float64{0, 0}, nil)
	if s.LICQ || math.Abs(s.X[0]-1) > 1e-5 {
		t.Errorf("x = %v, want (1, 0); LICQ %t", s.X, s.LICQ)
	}
}

func TestAPinchInTheFeasibleSetIsNoMinimum(t *testing.T) {
	for _, pinch := range []string{"y<=x^2", "y<=0.01x^2", "y<=100x^2", "y<=(x-0.5)^2", "y<=1-cos(x)", "y^2<=x^4"} {
		s, err := constrained.Solve(t.Context(), typedProblem(t, "x", pinch, "y>=0", "x>=-1"), []float64{1, 0}, nil)
		if err == nil && s.X[0] != -1 {
			t.Errorf("%s: converged at %v, but the minimum has x = -1", pinch, s.X)
		}
	}
}

// Σx·log x + cᵀx on the simplex is least at x ∝ exp(−c), where it is −log Σexp(−c).
func TestBFGSLearnsTheScaleOfTheCurvatureInOneStep(t *testing.T) {
	const n = 100
	var terms, variables, constraints []string
	sum := 0.0
	for j := range n {
		x, cost := fmt.Sprint("x", j), math.Sin(float64(j+1))
		terms, variables = append(terms, fmt.Sprintf("%s*(log(%[1]s)+(%g))", x, cost)), append(variables, x)
		constraints, sum = append(constraints, x+">=1e-9"), sum+math.Exp(-cost)
	}
	p := typedProblem(t, strings.Join(terms, "+"), append(constraints, strings.Join(variables, "+")+"=1")...)
	s, err := constrained.Solve(t.Context(), p, slices.Repeat([]float64{0.5}, n), &constrained.Options{Method: constrained.QuasiNewtonSQP})
	if err != nil || !closeTo(s.F, -math.Log(sum)) || s.Iterations > 150 {
		t.Errorf("%v: f = %g after %d iterations", err, s.F, s.Iterations)
	}
}
