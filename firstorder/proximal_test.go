package firstorder_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
)

// separable is Σ curvature·(x − centre)²/2, whose lasso has a closed form.
func separable(curvature, centre []float64) optmath.Function {
	return optmath.Function{FuncGrad: func(grad, x []float64) (f float64) {
		for j, v := range x {
			grad[j] = curvature[j] * (v - centre[j])
			f += grad[j] * (v - centre[j]) / 2
		}
		return f
	}}
}

func TestProximalDescentFindsTheSoftThresholdInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-12, 1, 1e12} {
		for _, accelerate := range []bool{false, true} {
			f := separable([]float64{unit, 4 * unit, 20 * unit}, []float64{3, -0.1, -2})
			method := firstorder.Proximal{Penalty: firstorder.L1{unit}, Accelerate: accelerate}
			result, err := method.Minimize(t.Context(), f, []float64{1, 1, 1}, nil)
			if err != nil || math.Abs(result.X[0]-2) > 1e-6 || result.X[1] != 0 || math.Abs(result.X[2]+1.95) > 1e-6 {
				t.Errorf("unit %g, accelerated %v: got %v, %v", unit, accelerate, result, err)
			}
		}
	}
}

func TestFISTAKeepsToBeckAndTeboullesBound(t *testing.T) {
	const steps, least = 100, 0.0
	f, x0 := separable([]float64{1, 0.01}, []float64{0, 0}), []float64{1, 10}
	bound := 2 * 101.0 / (steps + 1) / (steps + 1) // 2L‖x₀ − x*‖²/(k + 1)²
	for _, accelerate := range []bool{false, true} {
		result, err := firstorder.Proximal{Penalty: firstorder.L1{1e-9}, Accelerate: accelerate, Rate: 1}.Run(t.Context(), f, x0, steps, nil)
		if err != nil || result.Status != optmath.Stopped || (result.F-least <= bound) != accelerate {
			t.Errorf("accelerated %v: F = %g against a bound of %g, %v", accelerate, result.F, bound, err)
		}
	}
}

func TestProximalDescentDoesNotMistakeShortStepsForAMinimum(t *testing.T) {
	f := separable([]float64{1e20, 1}, []float64{1, 5})
	result, err := firstorder.Proximal{Penalty: firstorder.L1{0.1}}.Minimize(t.Context(), f, []float64{0, 1}, &optmath.Settings{MaxIterations: 500})
	if err == nil {
		t.Errorf("converged at %v, but the minimum is at (1, 4.9)", result.X)
	}
}

func TestProximalDescentNamesItsFailures(t *testing.T) {
	f := separable([]float64{1, 1}, []float64{1, 1})
	for want, methods := range map[error][]firstorder.Proximal{
		optmath.ErrBadInput: {{}, {Penalty: firstorder.L1{}}, {Penalty: firstorder.L1{1, 1, 1}}, {Penalty: firstorder.L1{-1}}, {Penalty: firstorder.L1{1}, Rate: -1}},
		optmath.ErrDiverged: {{Penalty: firstorder.L1{0.1}, Rate: 10}},
	} {
		for _, method := range methods {
			if _, err := method.Minimize(t.Context(), f, []float64{0, 0}, nil); !errors.Is(err, want) {
				t.Errorf("%+v: got %v, want %v", method, err, want)
			}
		}
	}
}

func ExampleProximal() {
	f := separable([]float64{1, 1}, []float64{3, 0.5}) // ½(x − 3)² + ½(y − 0.5)²
	method := firstorder.Proximal{Penalty: firstorder.L1{1}, Accelerate: true}
	result, err := method.Minimize(context.Background(), f, []float64{1, 1}, nil)
	fmt.Printf("%.3f %v\n", result.X, err)
	// Output: [2.000 0.000] <nil>
}
