package run_test

import (
	"math"
	"slices"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// Every method that shares the stopping logic must pass every test that calls forEachMethod.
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
