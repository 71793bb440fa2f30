package multistart_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/multistart"
	"github.com/optmath/optmath/newton/quasi"
)

var himmelblau = optmath.Function{Func: func(x []float64) float64 {
	return square(x[0]*x[0]+x[1]-11) + square(x[0]+x[1]*x[1]-7)
}}

func TestEachOfHimmelblausFourMinimaIsListedOnce(t *testing.T) {
	got, err := multistart.Minimize(t.Context(), quasi.BFGS{}, himmelblau, []float64{0, 0}, nil)
	if err != nil || len(got.Minima) != 4 {
		t.Fatalf("%+v, %v", got, err)
	}
	reached := 0
	for _, minimum := range got.Minima {
		reached += minimum.Starts
	}
	if reached+got.Failed != multistart.DefaultStarts {
		t.Errorf("%d starts reached a minimum, and %d failed", reached, got.Failed)
	}
}

func TestTheLowestMinimumWinsAndStartsOutsideTheDomainOnlyFail(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return square(math.Log(x[0])) * (0.1 + square(x[0]-4)) }}
	got, err := multistart.Minimize(t.Context(), quasi.BFGS{}, f, []float64{4}, &multistart.Options{Starts: 20})
	if err != nil || len(got.Minima) != 2 || got.Failed == 0 || math.Abs(got.X[0]-1) > 1e-6 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestStartsKeepToTheBounds(t *testing.T) {
	bounds := optmath.Bounds{Lower: []float64{2, 100, math.Inf(-1)}, Upper: []float64{3, math.Inf(1), -1}}
	_, err := multistart.Run(t.Context(), func(_ context.Context, x []float64, _ *optmath.Settings) (*optmath.Result, error) {
		if !(2 <= x[0] && x[0] <= 3 && x[1] >= 100 && x[2] <= -1) {
			t.Errorf("a start at %v", x)
		}
		return &optmath.Result{Outcome: optmath.Outcome{Status: optmath.Converged}, X: x}, nil
	}, []float64{2, 100, -1}, &multistart.Options{Bounds: bounds})
	if err != nil {
		t.Error(err)
	}
}

func TestAllRunsShareOneBudget(t *testing.T) {
	calls := 0
	f := optmath.Function{Func: func(x []float64) float64 {
		calls++
		return himmelblau.Func(x)
	}}
	got, err := multistart.Minimize(t.Context(), quasi.BFGS{}, f, []float64{0, 0}, &multistart.Options{Settings: optmath.Settings{MaxEvaluations: 1000}})
	if err != nil || calls > 1000 || got.Evaluations.Func != calls || got.Starts == multistart.DefaultStarts {
		t.Errorf("%d calls: %+v, %v", calls, got, err)
	}
}

func TestAnEndlessFallOutweighsALocalMinimum(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return x[0] * (x[0]*x[0] - 3) }, Grad: func(g, x []float64) { g[0] = 3*x[0]*x[0] - 3 }}
	if _, err := multistart.Minimize(t.Context(), quasi.BFGS{}, f, []float64{1.1}, nil); !errors.Is(err, optmath.ErrUnbounded) {
		t.Error(err)
	}
}

func square(v float64) float64 { return v * v }
