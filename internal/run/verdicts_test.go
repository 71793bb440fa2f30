package run_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/optmath/optmath"
)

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
