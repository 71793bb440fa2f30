package newton

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/deriv"
)

// trace minimizes a formula, and returns the iterations too.
func trace(t *testing.T, m optmath.Method, text string, x0 ...float64) (*optmath.Result, []optmath.Iteration, error) {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var path []optmath.Iteration
	r, err := m.Minimize(t.Context(), e.Function(), x0, &optmath.Settings{Observer: func(it optmath.Iteration) {
		it.X = slices.Clone(it.X)
		path = append(path, it)
	}})
	if r == nil {
		t.Fatal(err)
	}
	return r, path, err
}

func TestEachNewtonStepOnTheQuarticMultipliesXByTwoThirds(t *testing.T) {
	for _, m := range []optmath.Method{Pure{Steps: 20}, Guarded{Steps: 20}} {
		r, path, err := trace(t, m, "x^4", 2)
		if err != nil || r.Status != optmath.Stopped || len(path) != 21 || math.Abs(r.X[0]-6.01e-4) > 1e-6 {
			t.Fatalf("%T: %+v, %v", m, r, err)
		}
		for k, it := range path {
			if want := 2 * math.Pow(2.0/3, float64(k)); math.Abs(it.X[0]/want-1) > 1e-13 || it.Note != "" {
				t.Errorf("%T: step %d gives %g, want %g; %s", m, k, it.X[0], want, it.Note)
			}
		}
	}
}

func TestRequestedStepsAreAllTaken(t *testing.T) {
	if r, _, _ := trace(t, Guarded{Steps: 200}, "x^4", 2); r.Iterations != 200 {
		t.Errorf("%+v", r.Outcome)
	}
}

func TestASingularHessianStaysAtZeroAndSaysThatTheGuardActed(t *testing.T) {
	r, _, err := trace(t, Guarded{Steps: 20}, "x^4", 0)
	if err != nil || r.X[0] != 0 || r.F != 0 || !strings.Contains(r.Message, "guard") {
		t.Errorf("%+v, %v", r, err)
	}
	if r, _, err := trace(t, Pure{Steps: 20}, "x^4", 0); !errors.Is(err, optmath.ErrStalled) || r.X[0] != 0 {
		t.Errorf("pure: %+v, %v", r, err)
	}
}

func TestNewtonSolvesAQuadraticInOneStep(t *testing.T) {
	for _, m := range []optmath.Method{Pure{}, Guarded{}, Guarded{Steps: 20}} {
		r, _, err := trace(t, m, "(x-3)^2 + 10(y+1)^2 + (x-3)(y+1)", 0, 0)
		if err != nil || r.Iterations != 1 || math.Hypot(r.X[0]-3, r.X[1]+1) > 1e-15 {
			t.Errorf("%T: %+v, %v", m, r, err)
		}
	}
}

func TestPureNewtonCyclesWhereTheGuardedConverges(t *testing.T) {
	const text = "x^4/4 - x^2 + 2x"
	_, path, _ := trace(t, Pure{Steps: 6}, text, 0)
	for k, it := range path {
		if it.X[0] != float64(k%2) {
			t.Errorf("step %d gives %g", k, it.X[0])
		}
	}
	r, path, err := trace(t, Guarded{}, text, 0)
	if x := r.X[0]; err != nil || math.Abs(x*x*x-2*x+2) > 1e-12 || !strings.Contains(path[1].Note, "guard") {
		t.Errorf("%+v, %v; first note %q", r, err, path[1].Note)
	}
}

func TestPureNewtonFindsASaddleAndDoesNotCallItAMinimum(t *testing.T) {
	r, _, err := trace(t, Pure{}, "x^2 + (y^2-1)^2", 1, 0.1)
	if !errors.Is(err, optmath.ErrStalled) || math.Hypot(r.X[0], r.X[1]) > 1e-12 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestPureNewtonLeavesTheDomainWhereTheGuardShortensTheStep(t *testing.T) {
	if r, _, err := trace(t, Pure{}, "10x - log(x)", 2); !errors.Is(err, optmath.ErrDiverged) || r.X[0] != 2 {
		t.Errorf("%+v, %v", r, err)
	}
	if _, path, err := trace(t, Guarded{}, "10x - log(x)", 2); err != nil || !strings.Contains(path[1].Note, "shortened") {
		t.Errorf("first note %q, %v", path[1].Note, err)
	}
}

func TestTrustRegionLeavesASaddleByTheHardCase(t *testing.T) {
	r, path, err := trace(t, TrustRegion{}, "x^2 + (y^2-1)^2", 1, 0)
	if err != nil || r.F > 1e-20 || path[1].X[1] == 0 || !strings.Contains(path[1].Note, "negative curvature") {
		t.Errorf("%+v, %v; first step %+v", r, err, path[1])
	}
}

// In two variables, the model's minimum over the boundary can be found by search.
func TestTheSubproblemNearlyMinimizesTheModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		a, b, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		grad, radius := []float64{rng.NormFloat64(), rng.NormFloat64()}, math.Exp(2*rng.NormFloat64())
		if trial%3 == 0 {
			b, c, grad[1] = 0, -math.Abs(c), 0 // the hard case
		}
		model := func(p []float64) float64 {
			return grad[0]*p[0] + grad[1]*p[1] + (a*p[0]*p[0]+2*b*p[0]*p[1]+c*p[1]*p[1])/2
		}
		objective, point, err := deriv.NewObjective(optmath.Function{Func: model, Hess: func(h *mat.SymDense, _ []float64) {
			h.CopySym(mat.NewSymDense(2, []float64{a, b, b, c}))
		}}, []float64{1, 1})
		if err != nil {
			t.Fatal(err)
		}
		var hessian deriv.Hessian
		hessian.Update(objective, &point)
		hessian.Weigh(grad, reach)
		s, p := newSubproblem(t.Context(), &hessian, 2), make([]float64, 2)
		step := s.solve(p, grad, radius)

		best := 0.0
		for angle := 0.0; angle < 2*math.Pi; angle += 0.01 {
			best = min(best, model([]float64{radius * math.Cos(angle) / math.Sqrt(hessian.Weights[0]), radius * math.Sin(angle) / math.Sqrt(hessian.Weights[1])}))
		}
		if got := model(p); got > 0.8*best || s.norm(p) > 1.11*radius || math.Abs(step.change/got-1) > 1e-6 {
			t.Errorf("trial %d: the model is %g, said to be %g, and can be %g; length %g of %g", trial, got, step.change, best, s.norm(p), radius)
		}
	}
}

func TestNewtonCGNeverFormsTheHessian(t *testing.T) {
	terms := make([]string, 0, 500)
	for i := range cap(terms) {
		terms = append(terms, strings.ReplaceAll("100(b#-a#^2)^2 + (1-a#)^2", "#", strconv.Itoa(i)))
	}
	r, _, err := trace(t, CG{}, strings.Join(terms, "+"), make([]float64, 1000)...)
	if err != nil || r.F > 1e-20 || r.Evaluations.Hess != 0 || r.Evaluations.HessVec > 500 {
		t.Errorf("f = %g after %+v: %v", r.F, r.Evaluations, err)
	}
}
