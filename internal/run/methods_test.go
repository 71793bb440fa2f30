package run_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/allocs"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// Every method that shares the stopping logic must pass every test of this file.
var methods = map[string]optmath.Method{
	"guarded": newton.Guarded{}, "trust-region": newton.TrustRegion{}, "newton-cg": newton.CG{},
	"bfgs": quasi.BFGS{}, "lbfgs": quasi.LBFGS{}, "cg": firstorder.CG{},
	"dfp": quasi.DFP{}, "sr1": quasi.SR1{}, "dogleg": newton.Dogleg{},
}

func forEachMethod(t *testing.T, test func(t *testing.T, m optmath.Method)) {
	t.Helper()
	for name, m := range methods {
		t.Run(name, func(t *testing.T) { test(t, m) })
	}
}

func parse(t *testing.T, text string) optmath.Function {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e.Function()
}

// solve also checks that the point, the value and the gradient belong together.
func solve(t *testing.T, m optmath.Method, f optmath.Function, x0 ...float64) *optmath.Result {
	t.Helper()
	start := slices.Clone(x0)
	r, err := m.Minimize(t.Context(), f, x0, nil)
	if r == nil {
		t.Fatal(err)
	}
	if (err == nil) != (r.Status == optmath.Converged) || r.F != f.Func(r.X) || !slices.Equal(start, x0) {
		t.Errorf("inconsistent result %+v, with error %v", r.Outcome, err)
	}
	if grad := make([]float64, len(x0)); f.Grad != nil {
		if f.Grad(grad, r.X); !slices.Equal(grad, r.Gradient) {
			t.Errorf("the gradient is %v, but the result has %v", grad, r.Gradient)
		}
	}
	return r
}

func wantMinimum(t *testing.T, what string, r *optmath.Result, want []float64, tolerance float64) {
	t.Helper()
	for i, x := range r.X {
		if r.Status != optmath.Converged || !(math.Abs(x-want[i]) <= tolerance*max(math.Abs(want[i]), 1e-6)) && !(want[i] == 0 && math.Abs(x) <= tolerance) {
			t.Errorf("%s: x[%d] = %.12g, want %.12g: %+v", what, i, x, want[i], r.Outcome)
			return
		}
	}
}

type knownProblem interface {
	Func(x []float64) float64
	Grad(grad, x []float64)
	Minima() []functions.Minimum
}

// Problems of Moré, Garbow and Hillstrom, with their published starts and gonum's minima.
var knownProblems = []struct {
	knownProblem
	start []float64
}{
	{functions.ExtendedRosenbrock{}, []float64{-1.2, 1}},
	{functions.PowellBadlyScaled{}, []float64{0, 1}},
	{functions.BrownBadlyScaled{}, []float64{1, 1}},
	{functions.Beale{}, []float64{1, 1}},
	{functions.HelicalValley{}, []float64{-1, 0, 0}},
	{functions.Gaussian{}, []float64{0.4, 1, 0}},
	{functions.ExtendedPowellSingular{}, []float64{3, -1, 0, 1}},
	{functions.Wood{}, []float64{-3, -1, -3, -1}},
	{functions.BrownAndDennis{}, []float64{25, 5, -5, -1}},
	{functions.Watson{}, make([]float64, 6)},
	{functions.Watson{}, make([]float64, 9)},
	{functions.PenaltyI{}, []float64{1, 2, 3, 4}},
	{functions.PenaltyII{}, []float64{0.5, 0.5, 0.5, 0.5}},
}

func lowestValue(p knownProblem, n int) float64 {
	lowest := math.Inf(1)
	for _, m := range p.Minima() {
		if len(m.X) == n {
			lowest = min(lowest, m.F)
		}
	}
	return lowest
}

// inUnits returns scale·f(x/unit) + shift.
func inUnits(p knownProblem, n int, scale, shift, unit float64) optmath.Function {
	u := make([]float64, n)
	return optmath.Function{
		Func: func(x []float64) float64 { return scale*p.Func(floats.ScaleTo(u, 1/unit, x)) + shift },
		Grad: func(grad, x []float64) {
			p.Grad(grad, floats.ScaleTo(u, 1/unit, x))
			floats.Scale(scale/unit, grad)
		},
	}
}

func TestKnownMinimaAreFoundInAnyUnits(t *testing.T) {
	units := []struct{ scale, shift, unit float64 }{{1, 0, 1}, {1e-14, 0, 1}, {1e8, 0, 1}, {1, 1e12, 1}, {1, 0, 1e-6}, {1, 0, 1e9}}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, p := range knownProblems {
			n := len(p.start)
			want := lowestValue(p.knownProblem, n)
			for _, u := range units {
				r := solve(t, m, inUnits(p.knownProblem, n, u.scale, u.shift, u.unit), floats.ScaleTo(make([]float64, n), u.unit, p.start)...)
				floats.Scale(1/u.unit, r.X)
				if got := p.Func(r.X); r.Status != optmath.Converged || got > want+max(1e-10, 1e-6*want) {
					t.Errorf("%T in units %v: f = %g, want %g: %+v", p.knownProblem, u, got, want, r.Outcome)
				}
			}
		}
	})
}

func TestAwkwardMinimaAreFound(t *testing.T) {
	cases := []struct {
		name, formula string
		start, want   []float64
		tolerance     float64
	}{
		{"a step out of the domain", "10x - log(x)", []float64{2}, []float64{0.1}, 1e-10},
		{"a start beside a barrier", "10x - log(x)", []float64{1e-15}, []float64{0.1}, 1e-10},
		{"terms that cancel", "x^2 - 6x + 9", []float64{0}, []float64{3}, 1e-10},
		{"noise around a zero", "exp(x) - 1 - x", []float64{1}, []float64{0}, 1e-10},
		{"a singular minimum", "(x-1)^4 + y^2", []float64{3, 1}, []float64{1, 0}, 1e-10},
		{"a gradient that underflows", "x^30", []float64{1}, []float64{0}, 1e-8},
		{"a very far start", "x^4 + (x-3)^2", []float64{1e20}, []float64{1}, 1e-6},
		{"mixed units", "(x-1e9)^2 + (1e6y-2)^2", []float64{0, 0}, []float64{1e9, 2e-6}, 1e-10},
		{"a weak variable", "x^2 + 1e-12(y-5)^2", []float64{1, 1}, []float64{0, 5}, 1e-10},
		{"a valley far from 0", "100((y-1e9)-(x-1e9)^2)^2 + (1e9+1-x)^2", []float64{1e9 - 1.2, 1e9 + 1}, []float64{1e9 + 1, 1e9 + 1}, 1e-13},
		{"a start on a plateau", "1 - exp(-x^2)", []float64{30}, []float64{0}, 1e-10},
		{"a huge objective", "1e200(x-3)^2", []float64{0}, []float64{3}, 1e-10},
		{"a tiny objective", "1e-200(x-3)^2", []float64{0}, []float64{3}, 1e-10},
	}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, c := range cases {
			wantMinimum(t, c.name, solve(t, m, parse(t, c.formula), c.start...), c.want, c.tolerance)
		}
	})
}

// Near the origin the values never run out of digits, so they can lead on for ever.
func TestASingularMinimumWithManyFlatDirectionsEndsTheRun(t *testing.T) {
	const blocks = 5 // of Powell's singular function
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, centre := range []float64{0, 1e-20, 1e-12} {
			var terms []string
			for k := range blocks {
				names := strings.NewReplacer("#", strconv.Itoa(k+1), "@", fmt.Sprint(centre))
				terms = append(terms, names.Replace("((x#1-@) + 10(x#2-@))^2 + 5((x#3-@) - (x#4-@))^2 + ((x#2-@) - 2(x#3-@))^4 + 10((x#1-@) - (x#4-@))^4"))
			}
			r := solve(t, m, parse(t, strings.Join(terms, " + ")), slices.Repeat([]float64{3, -1, 0, 1}, blocks)...)
			if r.Status != optmath.Converged || floats.Norm(r.X, math.Inf(1)) > 1e-6 {
				t.Errorf("minimum at %g: f = %g: %+v", centre, r.F, r.Outcome)
			}
		}
	})
}

func TestSaddlePointsAndMaximaAreLeft(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, text := range []string{"x^2 + (y^2-1)^2", "1e12 + x^2 + 1e-3(y^2-1)^2", "1e-14(x^2 + (y^2-1)^2)", "x^2 - y^4/2 + y^6/3"} {
			for _, start := range [][]float64{{1, 0}, {0, 0}} {
				r := solve(t, m, parse(t, text), start...)
				r.X[1] = math.Abs(r.X[1])
				wantMinimum(t, text, r, []float64{0, 1}, 1e-9)
			}
		}
	})
}

func TestSaddlePointsThatNoAxisShowsAreLeft(t *testing.T) {
	lowest := map[string]float64{"(y-x^2)(y-2x^2) + x^6": -1.0 / 432, "x^4 + y^4 - 3x^2y^2 + x^6 + y^6": -1.0 / 27, "x^4 + y^4 + z^4 - 4x*y*z": -1, "x^2*y^2": 0}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, want := range lowest {
			f, start := parse(t, text), make([]float64, 2+min(1, strings.Count(text, "z")))
			for k, given := range []optmath.Function{f, {Func: f.Func, Grad: f.Grad}, {Func: f.Func}} {
				if r := solve(t, m, given, start...); r.Status != optmath.Converged || math.Abs(r.F-want) > 1e-12 {
					t.Errorf("%s, derivatives %d: f = %g, want %g: %+v", text, 2-k, r.F, want, r.Outcome)
				}
			}
		}
	})
}

func TestASaddlePointWhereAllCurvatureFadesIsLeft(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, y := range []float64{1, -1} {
			if r := solve(t, m, parse(t, "x^2*y + x^4 + y^4"), 0, y); math.Abs(r.F+1.0/64) > 1e-12 {
				t.Errorf("from y = %g: f = %g, want -1/64: %+v", y, r.F, r.Outcome)
			}
		}
	})
}

func TestNoMinimumIsClaimedWhereThereIsNone(t *testing.T) {
	cases := []struct {
		formula string
		start   []float64
		want    optmath.Status
	}{
		{"x", []float64{0}, optmath.Unbounded},
		{"x^3", []float64{0}, optmath.Unbounded},
		{"x^3", []float64{1}, optmath.Unbounded},
		{"x^2 + y^3", []float64{1, 1}, optmath.Unbounded},
		{"x*y", []float64{0, 0}, optmath.Unbounded},
		{"x^2 - log(1+y^2)", []float64{1, 1}, optmath.Unbounded},
		{"-exp(x)", []float64{0}, optmath.Unbounded},
		{"log(x)", []float64{1}, optmath.Unbounded},
		{"log((x-1.1)^2)", []float64{3}, optmath.Unbounded},
		{"-1/x^2", []float64{1}, optmath.Unbounded},
		{"1/x", []float64{1}, optmath.Diverged},
		{"exp(x)", []float64{0}, optmath.Diverged},
		{"exp(x)", []float64{-800}, optmath.Stalled},
		{"1 + 1/x^2", []float64{1}, optmath.Diverged},
		{"(3x-5y)^2 + exp(x)", []float64{0, 0}, optmath.Diverged},
		{"y^2 + exp(-x)", []float64{0, 1}, optmath.Diverged},
		{"0x", []float64{1}, optmath.Stalled},
	}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, c := range cases {
			if r := solve(t, m, parse(t, c.formula), c.start...); r.Status != c.want {
				t.Errorf("%s from %v: %+v at %v, want %s", c.formula, c.start, r.Outcome, r.X, c.want)
			}
		}
	})
}

// Far out the curvature in y underflows, so Newton steps mend x alone, which the method spoils again.
func TestASlowFallIsFollowedBesideAStiffVariable(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		f, random := parse(t, "(x-1)^2 - log(1+y^2)"), rand.New(rand.NewPCG(1, 2))
		for range 100 {
			x, y := 1+random.Float64(), 1+random.Float64()
			if r := solve(t, m, f, x, y); r.Status != optmath.Unbounded {
				t.Errorf("from %v, %v: %+v", x, y, r.Outcome)
			}
		}
	})
}

func TestALineOfMinimaConverges(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, want := range map[string]float64{"(x*y-1)^2": 0, "(x+2y-1)^2 + (3x+6y-1)^2": 0.4, "(abs(x)+x)^2 + y^2": 0} {
			if r := solve(t, m, parse(t, text), 2, 3); r.Status != optmath.Converged || math.Abs(r.F-want) > 1e-14 {
				t.Errorf("%s: f = %g, want %g: %+v", text, r.F, want, r.Outcome)
			}
		}
	})
}

func TestAStartAtTheSolutionTakesNoIterations(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, x := range map[string]float64{"(x-1)^2": 1, "x^4": 0, "exp(x) - 3x": math.Log(3)} {
			if r := solve(t, m, parse(t, text), x); r.Status != optmath.Converged || r.Iterations != 0 {
				t.Errorf("%s: %+v", text, r.Outcome)
			}
		}
	})
}

func TestValuesAloneSuffice(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, unit := range []float64{1, 1e-6, 1e9} {
			f := optmath.Function{Func: inUnits(functions.Beale{}, 2, 1, 5, unit).Func}
			wantMinimum(t, fmt.Sprint("unit ", unit), solve(t, m, f, unit, unit), []float64{3 * unit, 0.5 * unit}, 1e-6)
		}
		f := optmath.Function{Func: func(x []float64) float64 { return math.Cosh(x[0]) + math.Cosh(x[1]-2) }}
		wantMinimum(t, "a zero", solve(t, m, f, 0, 0), []float64{0, 2}, 1e-6)
	})
}

func TestDifferencesThatCannotResolveTheSlopeStall(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		f := optmath.Function{Func: inUnits(functions.ExtendedRosenbrock{}, 2, 1, 1e14, 1).Func}
		if r := solve(t, m, f, -1.2, 1); r.Status != optmath.Stalled {
			t.Errorf("%+v at %v", r.Outcome, r.X)
		}
	})
}

func TestNoisyValuesConvergeOnlyToTheAccuracyThatIsStated(t *testing.T) {
	rosenbrock := functions.ExtendedRosenbrock{}.Func
	stated := regexp.MustCompile(`locates x only to about ([0-9.e+-]+[0-9])`)
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for name, f := range map[string]func(x []float64) float64{
			"six decimals": func(x []float64) float64 { return math.Round(1e6*rosenbrock(x)) / 1e6 },
			"float32":      func(x []float64) float64 { return float64(float32(1 + rosenbrock(x))) },
		} {
			r := solve(t, m, optmath.Function{Func: f}, -1.2, 1)
			claim := stated.FindStringSubmatch(r.Message)
			if claim == nil || r.Status != optmath.Converged || r.Evaluations.Func > 20000 {
				t.Errorf("%s: %+v after %d calls", name, r.Outcome, r.Evaluations.Func)
			} else if accuracy, _ := strconv.ParseFloat(claim[1], 64); floats.Distance(r.X, []float64{1, 1}, math.Inf(1)) > accuracy {
				t.Errorf("%s: %+v at %v", name, r.Outcome, r.X)
			}
		}
	})
}

func TestAWrongGradientStallsAndSuggestsTheChecker(t *testing.T) {
	f := parse(t, "(x-1)^2 + (y-2)^2")
	wrong := optmath.Function{Func: f.Func, Grad: func(grad, x []float64) {
		f.Grad(grad, x)
		grad[1] = -grad[1]
	}}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		if r := solve(t, m, wrong, 5, 5); r.Status != optmath.Stalled || !strings.Contains(r.Message, "CheckGradient") {
			t.Errorf("%+v at %v", r.Outcome, r.X)
		}
	})
}

func TestAKinkIsNotTakenForACurvature(t *testing.T) {
	const kinked = "abs(2.3x - y) + 0.01(x+y-3.3)^2"
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, start := range map[string][]float64{kinked: {5, 1}, "(a-50)^2 + " + kinked: {50, 5, 1}, "(b-50)^2 + " + kinked: {40, -3, 2}} {
			f := parse(t, text)
			for _, given := range []optmath.Function{{Func: f.Func, Grad: f.Grad}, {Func: f.Func}} {
				if r, _ := m.Minimize(t.Context(), given, start, &optmath.Settings{MaxIterations: 300}); r.Status == optmath.Converged && r.F > 1e-10 {
					t.Errorf("%s: %+v at %v", text, r.Outcome, r.X)
				}
			}
		}
	})
}

// chain is a convex problem with the minimum x[i] = sin(i), and a condition number near 4/mass.
func chain(n int, mass, shift float64) (f optmath.Function, minimum []float64) {
	minimum = make([]float64, n)
	for i := range minimum {
		minimum[i] = math.Sin(float64(i))
	}
	f.FuncGrad = func(grad, x []float64) float64 {
		sum, previous := shift, 0.0
		for i := range x {
			e := x[i] - minimum[i]
			sum += mass*(e*e/2+e*e*e*e/4) + (e-previous)*(e-previous)/2
			grad[i] = mass*(e+e*e*e) + e - previous
			if i > 0 {
				grad[i-1] -= e - previous
			}
			previous = e
		}
		return sum
	}
	scratch := make([]float64, n)
	f.Func = func(x []float64) float64 { return f.FuncGrad(scratch, x) }
	return f, minimum
}

func TestLargeProblemsAreJudgedWithoutAMatrix(t *testing.T) {
	for _, name := range []string{"lbfgs", "cg", "newton-cg"} {
		for _, n := range []int{60, 601} {
			for _, shift := range []float64{0, 1, 1e12} {
				f, minimum := chain(n, 1e-2, shift)
				wantMinimum(t, fmt.Sprint(name, n, shift), solve(t, methods[name], f, make([]float64, n)...), minimum, 1e-8)
			}
		}
	}
}

func TestASaddlePointInManyVariablesIsLeft(t *testing.T) {
	const n = 500
	terms := []string{"(x0^2-1)^2"}
	for i := 1; i < n; i++ {
		terms = append(terms, fmt.Sprintf("%d(x%d-1)^2", 1+i%7, i))
	}
	for _, name := range []string{"lbfgs", "cg", "newton-cg"} {
		if r := solve(t, methods[name], parse(t, strings.Join(terms, "+")), make([]float64, n)...); r.Status != optmath.Converged || r.F > 1e-15 {
			t.Errorf("%s: f = %g: %+v", name, r.F, r.Outcome)
		}
	}
}

func TestLimitsReturnTheBestPointSoFar(t *testing.T) {
	f, start := parse(t, "100(y-x^2)^2 + (1-x)^2"), []float64{-1.2, 1}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		r, err := m.Minimize(t.Context(), f, start, &optmath.Settings{MaxIterations: 3})
		if !errors.Is(err, optmath.ErrIterationLimit) || r.Iterations != 3 || r.F >= f.Func(start) {
			t.Errorf("at the limit: %+v, %v", r, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen []int
		r, err = m.Minimize(ctx, f, start, &optmath.Settings{Observer: func(it optmath.Iteration) {
			if seen = append(seen, it.Index); it.Index == 2 {
				cancel()
			}
		}})
		if !errors.Is(err, optmath.ErrCanceled) || !errors.Is(err, context.Canceled) || !slices.Equal(seen, []int{0, 1, 2}) || r.F >= f.Func(start) {
			t.Errorf("canceled: %+v, %v, after %v", r, err, seen)
		}
	})
}

func TestALooseToleranceEndsSooner(t *testing.T) {
	f, minimum := chain(100, 1e-2, 0)
	tight := solve(t, quasi.LBFGS{}, f, make([]float64, 100)...)
	loose, err := quasi.LBFGS{}.Minimize(t.Context(), f, make([]float64, 100), &optmath.Settings{Tolerance: 1e-3})
	if err != nil || loose.Iterations >= tight.Iterations || floats.Distance(loose.X, minimum, math.Inf(1)) > 1e-3 {
		t.Errorf("%+v, beside %+v", loose.Outcome, tight.Outcome)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	f := parse(t, "log(x)")
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for name, c := range map[string]struct {
			f     optmath.Function
			start []float64
			s     optmath.Settings
		}{
			"no function":          {start: []float64{1}},
			"no start":             {f: f},
			"a NaN start":          {f: f, start: []float64{math.NaN()}},
			"outside the domain":   {f: f, start: []float64{-1}},
			"a negative tolerance": {f, []float64{1}, optmath.Settings{Tolerance: -1}},
		} {
			if r, err := m.Minimize(t.Context(), c.f, c.start, &c.s); r != nil || !errors.Is(err, optmath.ErrBadInput) {
				t.Errorf("%s: %v, %v", name, r, err)
			}
		}
	})
}

func TestAMatrixBeyondTheMemoryLimitIsRefused(t *testing.T) {
	f, minimum := chain(1000, 1, 0)
	for _, name := range []string{"guarded", "trust-region", "bfgs"} {
		_, err := methods[name].Minimize(t.Context(), f, minimum, &optmath.Settings{MaxMemory: 1e6})
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "lbfgs") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		defer func() {
			if got := recover(); got != "mine" {
				t.Errorf("recovered %v", got)
			}
		}()
		solve(t, m, optmath.Function{Func: func(x []float64) float64 {
			if x[0] < 1 {
				panic("mine")
			}
			return x[0] * x[0]
		}}, 2)
	})
}

func TestAnIterationAllocatesNothing(t *testing.T) {
	p := functions.Wood{}
	f := optmath.Function{Func: p.Func, Grad: p.Grad, Hess: p.Hess}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		allocations := func(iterations int) float64 {
			return allocs.Fewest(func() {
				if r, _ := m.Minimize(t.Context(), f, []float64{-3, -1, -3, -1}, &optmath.Settings{MaxIterations: iterations}); r.Iterations != iterations {
					t.Fatalf("%+v", r.Outcome)
				}
			})
		}
		if few, many := allocations(2), allocations(14); many > few {
			t.Errorf("%v allocations in 2 iterations, and %v in 14", few, many)
		}
	})
}

func TestADeadlineBeforeTheFirstGradientReportsNoNaN(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		ctx, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		r, err := m.Minimize(ctx, optmath.Function{Func: functions.ExtendedRosenbrock{}.Func}, []float64{-1, 2}, nil)
		if !errors.Is(err, context.DeadlineExceeded) || !strings.HasSuffix(r.Message, "the gradient is not yet known") {
			t.Error(err)
		}
	})
}
