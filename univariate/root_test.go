package univariate_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/univariate"
)

func TestRootFindsKnownZerosInFewCalls(t *testing.T) {
	for name, c := range map[string]struct {
		f               func(float64) float64
		a, b, want, tol float64
		calls           int
	}{
		"square root":   {func(x float64) float64 { return x*x - 2 }, 0, 2, math.Sqrt2, 5e-16, 14},
		"reversed ends": {func(x float64) float64 { return math.Exp(x) - 2 }, 5, -3, math.Ln2, 5e-16, 18},
		"at an end":     {math.Log, 1, 3, 1, 0, 2},
		"infinite end":  {math.Log, 0, 3, 1, 5e-16, 20},
		"at zero":       {math.Cbrt, -1, 2, 0, 0, 20},
		"triple":        {func(x float64) float64 { return (x - 1) * (x - 1) * (x - 1) }, -4, 3, 1, 5e-16, 70},
		"tiny":          {func(x float64) float64 { return math.Log(x) + 200*math.Ln10 }, 1e-300, 1e300, 1e-200, 1e-212, 70},
		"widest":        {func(x float64) float64 { return math.Atan(x - 3) }, -math.MaxFloat64, math.MaxFloat64, 3, 2e-15, 70},
		"lost in noise": {func(x float64) float64 { return ((((x-5)*x+10)*x-10)*x+5)*x - 1 + 1e-17 }, 0.99, 1.02, 1, 2e-3, 120},
	} {
		got, err := univariate.Root(t.Context(), c.f, c.a, c.b, nil)
		if err != nil || math.Abs(got.X[0]-c.want) > c.tol || got.Evaluations.Func > c.calls {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestRootTakesNoPoleJumpOrHoleForAZero(t *testing.T) {
	for want, f := range map[string]func(float64) float64{
		"pole":        math.Tan,
		"jumps":       func(x float64) float64 { return x - 1.3 + math.Copysign(1e-3, x-1.3) },
		"not defined": func(x float64) float64 { return (x - 1.5) * math.Sqrt(math.Abs(x-1.5)-0.1) },
	} {
		if got, err := univariate.Root(t.Context(), f, 1, 2, nil); !errors.Is(err, optmath.ErrStalled) || !strings.Contains(got.Message, want) {
			t.Errorf("%s: %+v, %v", want, got, err)
		}
	}
}

func TestRootRefusesEndsOfOneSignAndReadsTheContext(t *testing.T) {
	if _, err := univariate.Root(t.Context(), math.Exp, 0, 1, nil); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("ends of one sign: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := univariate.Root(ctx, math.Cos, 0, 3, nil); !errors.Is(err, optmath.ErrCanceled) {
		t.Errorf("canceled: %v", err)
	}
}
