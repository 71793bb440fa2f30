package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
)

func parse(t *testing.T, text string) optmath.Function {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e.Function()
}

func TestAKindIsNamedOnlyWhereTheCurvatureProvesIt(t *testing.T) {
	for _, c := range []struct {
		formula string
		x       []float64
		want    inspect.PointKind
	}{
		{"x^2", []float64{0}, inspect.Minimum},
		{"1e-14(x-3)^2 + 1e8(y-1e9)^2", []float64{3, 1e9}, inspect.Minimum},
		{"-x^2 - y^2", []float64{0, 0}, inspect.Maximum},
		{"x*y", []float64{0, 0}, inspect.Saddle},
		{"x^2 - 1e-20y^2", []float64{0, 0}, inspect.Saddle},
		{"x^2", []float64{2}, inspect.Inconclusive},
		{"(1e6x-3)^2", []float64{2.5e-6}, inspect.Inconclusive},
		{"x^4", []float64{0}, inspect.Inconclusive},
		{"x^4 + (y-1)^2", []float64{1e-12, 1}, inspect.Inconclusive},
		{"x^3 + (y-1)^2", []float64{1e-12, 1}, inspect.Inconclusive},
		{"(x-1)^3", []float64{1 + 1e-15}, inspect.Inconclusive},
		{"x^3 - 3x^2 + 3x", []float64{1 + 5e-9}, inspect.Inconclusive},
		{"(x+y)^2", []float64{1, -1}, inspect.Inconclusive},
		{"log(x^2) + (y-1)^2", []float64{1e-30, 1}, inspect.Inconclusive},
	} {
		if got, err := inspect.Kind(t.Context(), parse(t, c.formula), c.x, nil); err != nil || got != c.want {
			t.Errorf("%s at %v is %s, want %s; %v", c.formula, c.x, got, c.want, err)
		}
	}
}

func TestTheReportHasEigenvaluesAndTheConditionNumber(t *testing.T) {
	r, err := inspect.Point(t.Context(), parse(t, "x^2 + x*y + y^2"), []float64{1, 0}, nil)
	if err != nil || r.Stationary || !floats.EqualApprox(r.Eigenvalues, []float64{1, 3}, 1e-14) || math.Abs(r.Condition-3) > 1e-14 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestARightGradientPassesInAnyUnits(t *testing.T) {
	for text, x := range map[string][]float64{
		"100(y-x^2)^2 + (1-x)^2":   {1, 1},
		"1e12 + exp(x) + sin(x*y)": {0.3, 2},
		"sin(1e6x) + (y/1e9)^3":    {0, 2e9},
		"1e-14 log(x) + 0y":        {1e-9, 1},
		"sin(x - 1e9) y":           {1e9 + 0.3, 2},
	} {
		if check, err := inspect.CheckGradient(parse(t, text), x); err != nil || !check.OK {
			t.Errorf("%s: %v, %v", text, check, err)
		}
	}
}

func TestThereMustBeAGradientToCheck(t *testing.T) {
	if _, err := inspect.CheckGradient(optmath.Function{Func: floats.Sum}, []float64{1}); !errors.Is(err, optmath.ErrBadInput) {
		t.Error(err)
	}
}

func TestTheOrderOfModelSequencesIsRecognized(t *testing.T) {
	for want, next := range map[inspect.Order]func(e float64) float64{
		inspect.Unmeasured:  func(e float64) float64 { return e },
		inspect.Sublinear:   func(e float64) float64 { return e / (1 + e) },
		inspect.Linear:      func(e float64) float64 { return e * 2 / 3 },
		inspect.Superlinear: func(e float64) float64 { return math.Pow(e, 1.4) },
		inspect.Quadratic:   func(e float64) float64 { return e * e },
	} {
		errs := []float64{0.7}
		for k := range 40 {
			errs = append(errs, next(errs[k]))
		}
		if got, ratio := inspect.ConvergenceOrder(errs); got != want || got == inspect.Linear && math.Abs(ratio-2.0/3) > 1e-12 {
			t.Errorf("got %q with ratio %g, want %q", got, ratio, want)
		}
	}
}

func ExampleCheckGradient() {
	f := optmath.Function{
		Func: func(x []float64) float64 { return x[0]*x[0] + 3*x[1]*x[1] },
		Grad: func(grad, x []float64) { grad[0], grad[1] = 2*x[0], 3*x[1] },
	}
	check, err := inspect.CheckGradient(f, []float64{1, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(check)
	// Output: grad[1] is 6, but finite differences give 12
}

func ExampleKind() {
	f := optmath.Function{Func: func(x []float64) float64 { return x[0]*x[0] - x[1]*x[1] }}
	fmt.Println(inspect.Kind(context.Background(), f, []float64{0, 0}, nil))
	// Output: saddle <nil>
}
