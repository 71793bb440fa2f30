package neldermead_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/neldermead"
)

func rosenbrock(x []float64) float64 { return 100*square(x[1]-x[0]*x[0]) + square(1-x[0]) }

func TestKnownMinimaFromValuesAlone(t *testing.T) {
	for name, c := range map[string]struct {
		f           func([]float64) float64
		start, want []float64
		bounds      optmath.Bounds
	}{
		"Rosenbrock":   {rosenbrock, []float64{-1.2, 1}, []float64{1, 1}, optmath.Bounds{}},
		"on a bound":   {rosenbrock, []float64{0.5, 2}, []float64{0.5, 0.25}, optmath.Bounds{Upper: []float64{0.5, 9}}},
		"one variable": {func(x []float64) float64 { return x[0] - 3*math.Log(x[0]) }, []float64{50}, []float64{3}, optmath.Bounds{}},
		"from a saddle": {func(x []float64) float64 { return square(x[0]*x[0]-1) + x[1]*x[1] + x[2]*x[2] },
			[]float64{0, 0, 0}, []float64{1, 0, 0}, optmath.Bounds{}},
	} {
		got, err := neldermead.Method{Bounds: c.bounds}.Minimize(t.Context(), optmath.Function{Func: c.f}, c.start, nil)
		if err != nil || !floats.EqualApprox(got.X, c.want, 1e-6) || got.Evaluations.Func > 700*len(c.start) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

// By hand: the worst of (0, 0), (1, 0) and (0, 1) is reflected to (1, 1), and then further, to (1.5, 1.5).
func TestTheFirstMovesAreTheTextbooks(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return square(x[0]-3) + square(x[1]-2) }}
	var moves []string
	settings := &optmath.Settings{MaxIterations: 2, Observer: func(it optmath.Iteration) { moves = append(moves, it.StepKind) }}
	got, _ := neldermead.Method{Size: 1}.Minimize(t.Context(), f, []float64{0, 0}, settings)
	if !slices.Equal(moves, []string{"", "expand", "reflect"}) || !slices.Equal(got.X, []float64{1.5, 1.5}) {
		t.Errorf("moves %q to %v", moves, got.X)
	}
}

func TestNoMinimumIsClaimedWhereThereIsNone(t *testing.T) {
	for name, f := range map[string]func([]float64) float64{
		"a slope":      func(x []float64) float64 { return x[0] + x[1]*x[1] },
		"an asymptote": func(x []float64) float64 { return math.Exp(-x[0]) + x[1]*x[1] },
		"a ridge":      func(x []float64) float64 { return 100*math.Abs(x[0]-x[1]) - 0.01*x[0] },
	} {
		if got, err := (neldermead.Method{}).Minimize(t.Context(), optmath.Function{Func: f}, []float64{1, 2}, nil); err == nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestABudgetIsKeptAndTheBestPointReturned(t *testing.T) {
	calls, lowest := 0, math.Inf(1)
	f := optmath.Function{Func: func(x []float64) float64 {
		calls, lowest = calls+1, min(lowest, rosenbrock(x))
		return rosenbrock(x)
	}}
	got, err := neldermead.Method{}.Minimize(t.Context(), f, []float64{-1.2, 1}, &optmath.Settings{MaxEvaluations: 80})
	if !errors.Is(err, optmath.ErrIterationLimit) || calls != 80 || got.F != lowest || got.F != rosenbrock(got.X) {
		t.Errorf("%d calls down to %g: %+v, %v", calls, lowest, got, err)
	}
}

func square(v float64) float64 { return v * v }
