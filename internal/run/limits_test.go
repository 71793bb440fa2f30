package run_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/allocs"
	"github.com/optmath/optmath/newton/quasi"
)

func TestLimitsReturnTheBestPointSoFar(t *testing.T) {
	f, start := parse(t, "100(y-x^2)^2 + (1-x)^2"), []float64{-1.2, 1}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		r, err := m.Minimize(t.Context(), f, start, &optmath.Settings{MaxIterations: 3})
		if !errors.Is(err, optmath.ErrIterationLimit) || r.Iterations != 3 || r.F >= f.Func(start) {
			t.Errorf("at the limit: %+v, %v", r, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen []int
		r, err = m.Minimize(ctx, f, start, &optmath.Settings{Observer: func(it optmath.Iteration) {
			if seen = append(seen, it.Index); it.Index == 2 {
				cancel()
			}
		}})
		if !errors.Is(err, optmath.ErrCanceled) || !errors.Is(err, context.Canceled) || !slices.Equal(seen, []int{0, 1, 2}) || r.F >= f.Func(start) {
			t.Errorf("canceled: %+v, %v, after %v", r, err, seen)
		}
	})
}

func TestALooseToleranceEndsSooner(t *testing.T) {
	f, minimum := chain(100, 1e-2, 0)
	tight := solve(t, quasi.LBFGS{}, f, make([]float64, 100)...)
	loose, err := quasi.LBFGS{}.Minimize(t.Context(), f, make([]float64, 100), &optmath.Settings{Tolerance: 1e-3})
	if err != nil || loose.Iterations >= tight.Iterations || floats.Distance(loose.X, minimum, math.Inf(1)) > 1e-3 {
		t.Errorf("%+v, beside %+v", loose.Outcome, tight.Outcome)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	f := parse(t, "log(x)")
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for name, c := range map[string]struct {
			f     optmath.Function
			start []float64
			s     optmath.Settings
		}{
			"no function":          {start: []float64{1}},
			"no start":             {f: f},
			"a NaN start":          {f: f, start: []float64{math.NaN()}},
			"outside the domain":   {f: f, start: []float64{-1}},
			"a negative tolerance": {f, []float64{1}, optmath.Settings{Tolerance: -1}},
		} {
			if r, err := m.Minimize(t.Context(), c.f, c.start, &c.s); r != nil || !errors.Is(err, optmath.ErrBadInput) {
				t.Errorf("%s: %v, %v", name, r, err)
			}
		}
	})
}

func TestAMatrixBeyondTheMemoryLimitIsRefused(t *testing.T) {
	f, minimum := chain(1000, 1, 0)
	for _, name := range []string{"guarded", "trust-region", "bfgs"} {
		_, err := methods[name].Minimize(t.Context(), f, minimum, &optmath.Settings{MaxMemory: 1e6})
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "lbfgs") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		defer func() {
			if got := recover(); got != "mine" {
				t.Errorf("recovered %v", got)
			}
		}()
		solve(t, m, optmath.Function{Func: func(x []float64) float64 {
			if x[0] < 1 {
				panic("mine")
			}
			return x[0] * x[0]
		}}, 2)
	})
}

func TestAnIterationAllocatesNothing(t *testing.T) {
	p := functions.Wood{}
	f := optmath.Function{Func: p.Func, Grad: p.Grad, Hess: p.Hess}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		allocations := func(iterations int) float64 {
			return allocs.Fewest(func() {
				if r, _ := m.Minimize(t.Context(), f, []float64{-3, -1, -3, -1}, &optmath.Settings{MaxIterations: iterations}); r.Iterations != iterations {
					t.Fatalf("%+v", r.Outcome)
				}
			})
		}
		if few, many := allocations(2), allocations(14); many > few {
			t.Errorf("%v allocations in 2 iterations, and %v in 14", few, many)
		}
	})
}

func TestADeadlineBeforeTheFirstGradientReportsNoNaN(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		ctx, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		r, err := m.Minimize(ctx, optmath.Function{Func: functions.ExtendedRosenbrock{}.Func}, []float64{-1, 2}, nil)
		if !errors.Is(err, context.DeadlineExceeded) || !strings.HasSuffix(r.Message, "the gradient is not yet known") {
			t.Error(err)
		}
	})
}
