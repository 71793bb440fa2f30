package univariate_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/univariate"
)

var methods = []optmath.Method{univariate.Golden{}, univariate.Secant{}}

func parse(t *testing.T, text string) optmath.Function {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e.Function()
}

func TestMinimaAreFoundInAnyUnits(t *testing.T) {
	for _, c := range []struct {
		formula     string
		start, want float64
	}{
		{"exp(x) - 3x", 0, math.Log(3)},
		{"1e12 + exp(x) - 3x", 5, math.Log(3)},
		{"1e-14(exp(x) - 3x)", -50, math.Log(3)},
		{"10x - log(x)", 2, 0.1},
		{"(x-1e9)^2", 0, 1e9},
		{"(1e6x-3)^2", 0, 3e-6},
		{"x^4 + (x-3)^2", 1e12, 1},
		{"(x-1)^4", 3, 1},
		{"(x-1)^2", 1, 1},
	} {
		for _, m := range methods {
			if r, err := m.Minimize(t.Context(), parse(t, c.formula), []float64{c.start}, nil); err != nil || math.Abs(r.X[0]/c.want-1) > 1e-7 {
				t.Errorf("%T on %s: %+v, %v", m, c.formula, r, err)
			}
		}
	}
}

func TestNoMinimumIsClaimedWhereThereIsNone(t *testing.T) {
	for _, text := range []string{"x", "x^3", "exp(x)", "log(x)", "-1/x^2", "log((x-0.3)^2)", "0x"} {
		for _, m := range methods {
			if r, err := m.Minimize(t.Context(), parse(t, text), []float64{1}, nil); r == nil || err == nil {
				t.Errorf("%T on %s: %+v, %v", m, text, r, err)
			}
		}
	}
}

func TestGoldenSectionCutsTheBracketByTheGoldenRatio(t *testing.T) {
	var widths []float64
	watch := &optmath.Settings{Observer: func(it optmath.Iteration) { widths = append(widths, it.StepLength) }}
	if _, err := (univariate.Golden{}).Minimize(t.Context(), parse(t, "exp(x) - 3x"), []float64{0}, watch); err != nil {
		t.Fatal(err)
	}
	for k := 5; k < 25; k++ {
		if ratio := widths[k] / widths[k+1]; math.Abs(ratio-math.Phi) > 1e-6 {
			t.Errorf("cut %d divides the width by %g", k, ratio)
		}
	}
}

func TestGoldenSectionStallsWhereValuesAloneCannotTell(t *testing.T) {
	f := optmath.Function{Func: parse(t, "1e12 + (x-3)^2").Func}
	if _, err := (univariate.Golden{}).Minimize(t.Context(), f, []float64{0}, nil); !errors.Is(err, optmath.ErrStalled) {
		t.Error(err)
	}
}

// noisy adds to f a noise of the given size, which is fixed for each x.
func noisy(f func(x float64) float64, size float64, seed uint64) optmath.Function {
	return optmath.Function{Func: func(x []float64) float64 {
		return f(x[0]) + size*rand.New(rand.NewPCG(math.Float64bits(x[0]), seed)).Float64()
	}}
}

func TestGoldenSectionCallsNoDipInNoiseAMinimum(t *testing.T) {
	bowl := func(x float64) float64 { return (x - 3) * (x - 3) }
	for seed := range uint64(100) {
		for _, size := range []float64{1, 1e-3, 1e-7, 1e-12} {
			r, err := univariate.Golden{}.Minimize(t.Context(), noisy(bowl, size, seed), []float64{1}, nil)
			if err == nil && math.Abs(r.X[0]-3) > 3e-4 || err != nil && size == 1e-12 {
				t.Fatalf("in noise of %g: %s at %v: %s", size, r.Status, r.X, r.Message)
			}
		}
	}
}

func TestGoldenSectionFindsAMinimumInSinglePrecision(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return float64(float32(1e-3 + (x[0]-3)*(x[0]-3))) }}
	if r, err := (univariate.Golden{}).Minimize(t.Context(), f, []float64{0}, nil); err != nil || math.Abs(r.X[0]-3) > 1e-4 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestTwoVariablesAreRefused(t *testing.T) {
	for _, m := range methods {
		if _, err := m.Minimize(t.Context(), parse(t, "x^2 + y^2"), []float64{1, 1}, nil); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%T: %v", m, err)
		}
	}
}

// Golden-section search needs no derivative, and so finds a kink.
func ExampleGolden() {
	f := optmath.Function{Func: func(x []float64) float64 { return math.Abs(x[0] - math.Pi) }}
	res, err := univariate.Golden{}.Minimize(context.Background(), f, []float64{0}, nil)
	fmt.Printf("%.6f %v\n", res.X[0], err)
	// Output: 3.141593 <nil>
}
