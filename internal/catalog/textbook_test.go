package catalog_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/catalog"
)

const rosenbrock = "100(y - x^2)^2 + (1 - x)^2"

func method(spec, search string, steps int) (optmath.Method, error) {
	lineSearch, err := catalog.NewLineSearch(catalog.ParseSpec(search))
	if err != nil {
		return nil, err
	}
	return catalog.Options{Steps: steps, LineSearch: lineSearch}.Method(catalog.ParseSpec(spec))
}

func parse(t *testing.T, text string) optmath.Function {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e.Function()
}

// watch returns a run with a copy of each of its iterations.
func watch(t *testing.T, spec, search string, steps int, f optmath.Function, x0 ...float64) (*optmath.Result, []optmath.Iteration) {
	t.Helper()
	m, err := method(spec, search, steps)
	if err != nil {
		t.Fatal(err)
	}
	var seen []optmath.Iteration
	result, err := m.Minimize(t.Context(), f, x0, &optmath.Settings{Observer: func(it optmath.Iteration) {
		it.X, it.Gradient, it.Direction = slices.Clone(it.X), slices.Clone(it.Gradient), slices.Clone(it.Direction)
		seen = append(seen, it)
	}})
	if err != nil {
		t.Fatalf("%s with %q: %v", spec, search, err)
	}
	return result, seen
}

var searching = []string{"newton", "newton-cg", "bfgs", "dfp", "sr1", "bfgs:h0=identity", "lbfgs", "cg", "cg:beta=fr", "cg:beta=pr", "steepest"}

func TestEveryStepIsTheMethodsOwnAndMeetsTheSearchsConditions(t *testing.T) {
	f := parse(t, rosenbrock)
	for _, spec := range searching {
		for search, c := range map[string]struct{ c1, c2 float64 }{
			"backtracking:c=0.3,rho=0.7": {0.3, math.Inf(1)}, "wolfe:c1=0.2,c2=0.3": {0.2, 0.3}, "exact": {0, 1e-6},
		} {
			result, seen := watch(t, spec, search, 6, f, -1.2, 1)
			if result.Status != optmath.Stopped || len(seen) != 7 {
				t.Fatalf("%s with %s: %+v", spec, search, result.Outcome)
			}
			for k, to := range seen[1:] {
				from := seen[k]
				slope := floats.Dot(from.Gradient, to.Direction)
				armijo := func(rate float64) bool {
					return f.Func(floats.AddScaledTo(make([]float64, 2), from.X, rate, to.Direction)) <= from.F+c.c1*rate*slope
				}
				ok := floats.EqualApprox(to.X, floats.AddScaledTo(make([]float64, 2), from.X, to.Rate, to.Direction), 1e-14) &&
					armijo(to.Rate) && math.Abs(floats.Dot(to.Gradient, to.Direction)) <= c.c2*-slope
				if shrinks := math.Log(to.Rate) / math.Log(0.7); math.IsInf(c.c2, 1) {
					ok = ok && math.Abs(shrinks-math.Round(shrinks)) < 1e-9 && (to.Rate == 1 || !armijo(to.Rate/0.7))
				}
				if !ok {
					t.Errorf("%s with %s: the step from %+v to %+v", spec, search, from, to)
				}
			}
		}
	}
}

func TestEveryMethodConvergesWithEverySearch(t *testing.T) {
	run := func(spec, search string) {
		if result, _ := watch(t, spec, search, 0, parse(t, rosenbrock), -1.2, 1); !floats.EqualApprox(result.X, []float64{1, 1}, 1e-7) {
			t.Errorf("%s with %q: %+v", spec, search, result)
		}
	}
	for _, spec := range searching {
		for _, search := range []string{"", "backtracking", "wolfe", "exact"} {
			run(spec, search)
		}
	}
	run("dogleg", "")
}

// On a quadratic with exact searches, all of these take the steps of conjugate gradients,
// end in n of them, and have then learnt the inverse Hessian (Nocedal and Wright, Theorem 6.4).
func TestConjugateMethodsSolveAQuadraticInNSteps(t *testing.T) {
	const n = 4
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		root, a, text := mat.NewDense(n, n, nil), new(mat.Dense), "0"
		root.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, root)
		a.Mul(root.T(), root)
		for i := range n {
			a.Set(i, i, a.At(i, i)+1.5)
			text += fmt.Sprintf(" - x%d*(%g)", i, random.NormFloat64())
			for j := range n {
				text += fmt.Sprintf(" + x%d*x%d*(%g)/2", i, j, a.At(i, j))
			}
		}
		f := parse(t, text)
		_, want := watch(t, "linear-cg", "", n, f, make([]float64, n)...)
		if want[n].GradNorm > 1e-10 {
			t.Fatalf("linear CG leaves a gradient of %g", want[n].GradNorm)
		}
		for _, spec := range []string{"bfgs:h0=identity", "dfp:h0=identity", "sr1:h0=identity", "cg:beta=fr", "cg:beta=pr"} {
			result, seen := watch(t, spec, "exact", n, f, make([]float64, n)...)
			for k := range seen {
				if !floats.EqualApprox(seen[k].X, want[k].X, 1e-7) {
					t.Errorf("%s: point %d is %v, want %v", spec, k, seen[k].X, want[k].X)
				}
			}
			if strings.HasPrefix(spec, "cg") {
				continue
			}
			var product mat.Dense
			product.Mul(a, mat.NewDense(n, n, slices.Concat(result.InverseHessian...)))
			if !mat.EqualApprox(&product, mat.NewDiagDense(n, []float64{1, 1, 1, 1}), 1e-6) {
				t.Errorf("%s: A·H = %v", spec, product.RawMatrix().Data)
			}
		}
	}
}

// On x² + 4y² from (4, 1), the gradient is (8, 8), Cauchy's step is −(1.6, 1.6) and Newton's −(4, 1).
func TestTheDoglegFollowsItsTwoLegs(t *testing.T) {
	for radius, want := range map[float64][]float64{math.Sqrt2: {3, 0}, math.Hypot(2.8, 1.3): {1.2, -0.3}, 5: {0, 0}} {
		if result, _ := watch(t, fmt.Sprint("dogleg:radius=", radius), "", 1, parse(t, "x^2 + 4y^2"), 4, 1); !floats.EqualApprox(result.X, want, 1e-14) {
			t.Errorf("within %g: %v, want %v", radius, result.X, want)
		}
	}
}

func TestSubgradientStepsKeepTheBestPoint(t *testing.T) {
	result, seen := watch(t, "subgradient:lr=3,decay=harmonic", "", 3, parse(t, "abs(x)"), 2.875)
	if got := fmt.Sprint(seen[1].X, seen[2].X, seen[3].X, result.X); got != "[-0.125] [1.375] [0.375] [-0.125]" {
		t.Errorf("got %s", got)
	}
}

func TestGoldenSectionKeepsToItsInterval(t *testing.T) {
	for text, want := range map[string]float64{"sin(x)": 3.5 * math.Pi, "x": 9, "-x^2": 12, "abs(x - 10)": 10} {
		f := parse(t, text)
		value := f.Func
		f.Func = func(x []float64) float64 {
			if x[0] < 9 || x[0] > 12 {
				t.Errorf("%s is evaluated at %g", text, x[0])
			}
			return value(x)
		}
		result, seen := watch(t, "golden:from=9,to=12", "", 0, f, 0)
		if width := seen[5].Bracket[1] - seen[5].Bracket[0]; math.Abs(result.X[0]-want) > 1e-6 || math.Abs(width-3/math.Pow(math.Phi, 5)) > 1e-12 {
			t.Errorf("%s: x = %v, and five cuts leave %g", text, result.X, width)
		}
	}
}

func TestCountedStepsStayAtASaddlePoint(t *testing.T) {
	for _, spec := range append(searching, "subgradient") {
		if result, _ := watch(t, spec, "", 30, parse(t, "x^2 + (y^2 - 1)^2"), 1, 0); result.Status != optmath.Stopped || result.X[1] != 0 {
			t.Errorf("%s: %+v", spec, result)
		}
	}
}

func TestBadConstantsAreRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{"bfgs", "backtracking:rho=1", "rho"}, {"bfgs", "backtracking:c=0", "positive"}, {"bfgs", "wolfe:c1=0.5,c2=0.1", "c2"},
		{"bfgs", "exact:c=1", `"c"`}, {"bfgs", "wolf", "wolfe"}, {"dogleg", "exact", "no line search"}, {"bfgs:h0=1", "", "identity"},
		{"cg:beta=hs", "", "beta"}, {"dogleg:radius=0", "", "positive"}, {"golden:from=2,to=1", "", "interval"}, {"subgradient:decay=fast", "", "decay"},
	} {
		m, err := method(c[0], c[1], 0)
		if err == nil {
			if _, err = m.Minimize(t.Context(), parse(t, "x^2"), []float64{1}, nil); !errors.Is(err, optmath.ErrBadInput) {
				t.Errorf("%v: %v is no bad input", c, err)
			}
		}
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}
