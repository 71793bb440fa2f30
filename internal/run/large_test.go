package run_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// padded adds squares of further variables, whose minimum is at 1.
func padded(t *testing.T, text string, more int) (f optmath.Function, start []float64) {
	t.Helper()
	terms := []string{text}
	for i := range more {
		terms = append(terms, fmt.Sprintf("%d(w%d-1)^2", 1+i, i))
	}
	return parse(t, strings.Join(terms, "+")), make([]float64, more+2+min(1, strings.Count(text, "z")))
}

func TestCurvedSaddlePointsInManyVariablesAreLeft(t *testing.T) {
	lowest := map[string]float64{"(y-x^2)(y-2x^2) + x^6": -1.0 / 432, "x^4 + y^4 - 3x^2y^2 + x^6 + y^6": -1.0 / 27, "x^4 + y^4 + z^4 - 4x*y*z": -1, "x^2*y^2": 0}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, want := range lowest {
			for _, more := range []int{30, 110} {
				f, start := padded(t, text, more)
				for k, given := range []optmath.Function{f, {Func: f.Func, Grad: f.Grad}} {
					if r := solve(t, m, given, start...); r.Status != optmath.Converged || math.Abs(r.F-want) > 1e-12 {
						t.Errorf("%s and %d more, derivatives %d: f = %g, want %g: %+v", text, more, 2-k, r.F, want, r.Outcome)
					}
				}
			}
		}
	})
}

// The floor of this valley falls through 0 as x⁵, which no straight line shows.
func TestACurvedInflectionInManyVariablesIsPassed(t *testing.T) {
	f, start := padded(t, "(y-x^2)^2 + x^5 + x^6", 40)
	for i := range start {
		start[i] = 0.3
	}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		want := -math.Pow(5.0/6, 5) / 6
		if r := solve(t, m, f, start...); r.Status != optmath.Converged || math.Abs(r.F-want) > 1e-12 {
			t.Errorf("f = %g, want %g: %+v", r.F, want, r.Outcome)
		}
	})
}

// weightedSquares is ½Σ weightᵢ(xᵢ − centreᵢ)².
func weightedSquares(weights, centre []float64) optmath.Function {
	return optmath.Function{FuncGrad: func(grad, x []float64) (sum float64) {
		for i, entry := range x {
			e := entry - centre[i]
			sum, grad[i] = sum+weights[i]*e*e/2, weights[i]*e
		}
		return sum
	}}
}

// The gradient of the stiff variables hides that of the soft ones from a rough solve.
func TestSoftDirectionsBehindStiffOnesAreSolvedToo(t *testing.T) {
	const n = 600
	for _, name := range []string{"lbfgs", "cg", "newton-cg"} {
		for _, stiffness := range []float64{1e7, 1e9, 1e10, 1e11, 1e12} {
			want := make([]float64, n)
			for i := range want {
				want[i] = 2 + math.Sin(float64(i))
			}
			f := weightedSquares(slices.Repeat([]float64{1, 2, 5, stiffness, stiffness / 3}, n/5), want)
			r, _ := methods[name].Minimize(t.Context(), f, make([]float64, n), nil)
			wantMinimum(t, fmt.Sprint(name, " ", stiffness), r, want, 1e-9)
		}
	}
}

func TestAKinkAmongManyVariablesIsNotTakenForACurvature(t *testing.T) {
	for _, name := range []string{"lbfgs", "cg"} {
		for _, more := range []int{30, 450} {
			f, start := padded(t, "abs(2.3x - y) + 0.01(x+y-3.3)^2", more)
			for _, x := range []float64{5, -3, 0.4, 1.7} {
				start[more], start[more+1] = x, 1
				r, _ := methods[name].Minimize(t.Context(), optmath.Function{Func: f.Func, Grad: f.Grad}, start, &optmath.Settings{MaxIterations: 500})
				if r.Status == optmath.Converged && r.F > 1e-10 {
					t.Errorf("%s, %d more, from %g: f = %g: %+v", name, more, x, r.F, r.Outcome)
				}
			}
		}
	}
}

// A few equations in some of the variables: the others have no effect on f.
func TestVariablesWithoutEffectDoNotRunAway(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 20 {
			n := 4 + rng.IntN(30)
			var terms []string
			for k := range 1 + n/8 {
				terms = append(terms, fmt.Sprintf("(x%d + %.3fx%d - %.3fx%d - 1)^2", k, rng.Float64(), k+1, rng.Float64(), k+1+rng.IntN(n-k-1)))
			}
			for i := range n {
				terms = append(terms, fmt.Sprintf("0x%d", i))
			}
			f := parse(t, strings.Join(terms, "+"))
			for _, given := range []optmath.Function{f, {Func: f.Func, Grad: f.Grad}} {
				if r := solve(t, m, given, make([]float64, n)...); r.Status != optmath.Converged || r.F > 1e-20 {
					t.Errorf("%v: f = %g: %+v", terms[:1+n/8], r.F, r.Outcome)
				}
			}
		}
	})
}

func TestManyLevelDirectionsAreProbedTogether(t *testing.T) {
	const n = 200
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprint("x", i)
	}
	plane := "(" + strings.Join(terms, "+") + "-1)^2"
	if r := solve(t, newton.Guarded{}, parse(t, plane), make([]float64, n)...); r.Status != optmath.Converged || r.Evaluations.Func > 15*n {
		t.Errorf("%+v, after %d values", r.Outcome, r.Evaluations.Func)
	}
	if r := solve(t, newton.Guarded{}, parse(t, plane+" - z^4 + z^6"), make([]float64, n+1)...); math.Abs(r.F+4.0/27) > 1e-12 {
		t.Errorf("f = %g, want -4/27: %+v", r.F, r.Outcome)
	}
}

func TestASingularMinimumNeedsFewStoppingTests(t *testing.T) {
	const n = 200
	terms, want := make([]string, n), make([]float64, n)
	for i := range terms {
		want[i] = math.Sin(float64(i + 1))
		terms[i] = fmt.Sprintf("(x%d-(%v))^4", i, want[i])
	}
	f := parse(t, strings.Join(terms, "+"))
	r := solve(t, quasi.LBFGS{}, optmath.Function{Func: f.Func, Grad: f.Grad}, make([]float64, n)...)
	wantMinimum(t, "quartics", r, want, 1e-10)
	if r.Evaluations.Grad > 4000 {
		t.Errorf("%d gradients", r.Evaluations.Grad)
	}
}

func TestAGradientAtItsRoundingNeedsNoFurtherHessians(t *testing.T) {
	terms := []string{"x0^2"}
	for i := 1; i < 40; i++ {
		terms = append(terms, fmt.Sprintf("(x%d-sin(%d))^2 + 6sqrt((x%d-x%d)^2 + 0.01)", i, i, i, i-1))
	}
	helped := 0
	r, err := newton.Guarded{}.Minimize(t.Context(), parse(t, strings.Join(terms, "+")), make([]float64, 40), &optmath.Settings{Observer: func(it optmath.Iteration) {
		helped += strings.Count(it.Note, "progress was slow")
	}})
	if err != nil || helped > 0 {
		t.Errorf("%+v, after %d steps of the stopping test", r.Outcome, helped)
	}
}

// Products see a small positive curvature there, and a gradient below the rounding of the rest.
func TestAnInflectionInManyVariablesIsPassed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, more := range []int{28, 448} {
		terms := []string{"(x-1)^3 + (x-1)^4 + (y-2)^2"}
		for i := range more {
			terms = append(terms, fmt.Sprintf("%d(w%d-1)^2", 1+i%7, i))
		}
		f, start := parse(t, strings.Join(terms, "+")), make([]float64, more+2)
		for range 20 {
			for i := range start {
				start[i] = 1 + 2*random.Float64()
			}
			if r := solve(t, quasi.LBFGS{}, f, start...); r.Status != optmath.Converged || math.Abs(r.F+27.0/256) > 1e-12 {
				t.Errorf("%d more variables: f = %g, want -27/256: %+v", more, r.F, r.Outcome)
			}
		}
	}
}

func TestAnAsymptoteThatDifferencesCannotSeeIsNoMinimum(t *testing.T) {
	f := optmath.Function{Func: parse(t, "1/(1+x^2) + y^2").Func}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		start := []float64{3 * random.Float64(), 3 * random.Float64()}
		if r, _ := (quasi.LBFGS{}).Minimize(t.Context(), f, start, nil); r.Status == optmath.Converged {
			t.Errorf("from %v, converged at %v: %s", start, r.X, r.Message)
		}
	}
}

// With y a rounding below 0, the exact Hessian is positive definite.
func TestASaddlePointOnALineOfSymmetryIsLeft(t *testing.T) {
	f, random := parse(t, "(y-x^2)(y-2x^2) + x^6"), rand.New(rand.NewPCG(1, 2))
	for range 40 {
		y := 3 * random.Float64()
		if r := solve(t, newton.Guarded{}, f, 0, y); r.Status != optmath.Converged || math.Abs(r.F+1.0/432) > 1e-12 {
			t.Errorf("from y = %g: f = %g, want -1/432: %+v", y, r.F, r.Outcome)
		}
	}
}

// The tolerance holds for each variable, however many others there are.
func TestOneSoftVariableAmongManyMeetsTheTolerance(t *testing.T) {
	const n = 20001
	for softness, memory := range map[float64]int{1e-8: 1, 1e-12: 10} {
		for seed := range uint64(10) {
			random := rand.New(rand.NewPCG(seed, 2))
			weights, want, start := make([]float64, n), make([]float64, n), make([]float64, n)
			for i := range n {
				weights[i], want[i], start[i] = 1+random.Float64(), 1+random.Float64(), random.NormFloat64()
			}
			weights[n/2] = softness
			r, _ := quasi.LBFGS{Memory: memory}.Minimize(t.Context(), weightedSquares(weights, want), start, nil)
			wantMinimum(t, fmt.Sprint("softness ", softness, ", seed ", seed), r, want, 1.5e-10)
		}
	}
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
