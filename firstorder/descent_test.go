package firstorder_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/allocs"
)

// bowl is ½·Σ curvatureᵢ·xᵢ².
func bowl(curvatures ...float64) optmath.Function {
	return optmath.Function{
		Func: func(x []float64) (f float64) {
			for i, v := range x {
				f += curvatures[i] * v * v / 2
			}
			return f
		},
		Grad: func(grad, x []float64) { floats.MulTo(grad, curvatures, x) },
	}
}

func shifted(f optmath.Function, by float64) optmath.Function {
	return optmath.Function{Func: func(x []float64) float64 { return f.Func(x) + by }, Grad: f.Grad}
}

func take(t *testing.T, steps int, rule fo.Rule, f optmath.Function, x0 ...float64) *optmath.Result {
	t.Helper()
	result, err := fo.Descent{Rule: rule}.Run(t.Context(), f, x0, steps, nil)
	must(t, err)
	return result
}

func wantNear(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestDescentTakesTheStepsOfAUsersOwnLoopEveryTime(t *testing.T) {
	own := allRules()
	for name, rule := range allRules() {
		want := ownLoop(own[name], wavy, wavyStart(), 25)
		for range 2 {
			if got := take(t, 25, rule, wavy, wavyStart()...); !slices.Equal(got.X, want) || got.F != wavy.Func(want) {
				t.Errorf("%s: got %+v, want %v", name, got, want)
			}
		}
	}
}

func TestDescentRunsAUsersOwnRule(t *testing.T) {
	signDescent := ruleFunc(func(x, grad []float64) { x[0] -= math.Copysign(0.25, grad[0]) })
	wantNear(t, "x", take(t, 5, signDescent, bowl(2), 2).X[0], 0.75, 0)
}

func TestZeroStepsReportTheStart(t *testing.T) {
	if got := take(t, 0, fo.NewSGD(1), bowl(2), 2); got.X[0] != 2 || got.Status != optmath.Stopped {
		t.Errorf("got %+v", got)
	}
}

func TestClippedDescentReportsTheTrueGradient(t *testing.T) {
	got, err := fo.Descent{Rule: fo.NewSGD(1), Clip: 1}.Run(t.Context(), bowl(2), []float64{8}, 3, nil)
	if err != nil || got.X[0] != 5 || got.Gradient[0] != 10 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestResumedDescentEqualsAnUnbrokenOne(t *testing.T) {
	fresh := allRules()
	for name, rule := range allRules() {
		d := fo.Descent{Rule: rule, Schedule: fo.Cosine{Rate: lr, Warmup: 3, Steps: 30}, Clip: 5}
		want, _ := d.Run(t.Context(), wavy, wavyStart(), 30, nil)
		half, _ := d.Run(t.Context(), wavy, wavyStart(), 11, nil)
		d.Rule, d.Resume = fresh[name], savedAndLoaded(t, fo.Capture(rule, half.X))
		if got, err := d.Run(t.Context(), wavy, wavyStart(), 30, nil); err != nil || !slices.Equal(got.X, want.X) || got.Outcome != want.Outcome {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, err, want)
		}
	}
}

func TestOverflowLeavesTheLastFiniteIterate(t *testing.T) {
	got, err := fo.Descent{Rule: fo.NewSGD(1e100)}.Run(t.Context(), bowl(1), []float64{1}, 10, nil)
	if !errors.Is(err, optmath.ErrDiverged) || got.Iterations != 1 || got.X[0] != -1e100 || got.Gradient[0] != -1e100 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDivergenceIsSeenWhateverIsAddedToTheFunction(t *testing.T) {
	for _, shift := range []float64{0, -4, 1e12, -1e12} {
		f := shifted(bowl(2), shift)
		if _, err := (fo.Descent{Rule: fo.NewSGD(1.1)}).Run(t.Context(), f, []float64{2}, 20, nil); !errors.Is(err, optmath.ErrDiverged) {
			t.Errorf("x² + %g: got %v", shift, err)
		}
		take(t, 1, fo.NewAdam(4.5), f, 2) // an overshoot to −2.5 is no divergence
	}
}

func TestMinimizeConvergesInAnyUnits(t *testing.T) {
	for _, scale := range []float64{1e-14, 1, 1e8} {
		for name, d := range map[string]fo.Descent{
			"fixed":        {Rule: fo.NewSGD(0.05 / scale)},
			"nesterov":     {Rule: fo.NewNAG(0.02 / scale)},
			"backtracking": {Rule: fo.NewSGD(1 / scale), LineSearch: fo.Backtracking},
			"exact":        {},
		} {
			got, err := d.Minimize(t.Context(), shifted(bowl(20*scale, scale), 1e12*scale), []float64{3, 2.5}, nil)
			if err != nil || got.Status != optmath.Converged || floats.Norm(got.X, 2) > 1e-7 {
				t.Errorf("%s at the scale %g: got %+v, %v", name, scale, got, err)
			}
		}
	}
}

func TestASmallGradientAloneIsNotConvergence(t *testing.T) {
	for name, c := range map[string]struct {
		f  optmath.Function
		x0 []float64
	}{
		"flat valley":        {bowl(1, 1e-12), []float64{1, 1}},
		"towards a saddle":   {bowl(1, -1), []float64{1, 0}},
		"start at a maximum": {bowl(-1), []float64{0}},
	} {
		if got, err := (fo.Descent{Rule: fo.NewSGD(0.5)}).Run(t.Context(), c.f, c.x0, 200, &optmath.Settings{Tolerance: 1e-6}); err == nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestExactLineSearchZigzagsAtRightAngles(t *testing.T) {
	var last []float64
	settings := optmath.Settings{Observer: func(it optmath.Iteration) {
		// From the worst start, f falls by ((κ − 1)/(κ + 1))² in each step.
		wantNear(t, "f", it.F, 45*math.Pow(0.8, 2*float64(it.Index)), 1e-8)
		if last != nil && math.Abs(floats.Dot(last, it.Gradient)) > 1e-8*it.F {
			t.Errorf("the gradients %v and %v are not orthogonal", last, it.Gradient)
		}
		last = slices.Clone(it.Gradient)
	}}
	_, err := fo.Descent{LineSearch: fo.Exact}.Run(t.Context(), bowl(1, 9), []float64{9, 1}, 10, &settings)
	must(t, err)
}

func TestBacktrackingHalvesARateThatWouldDiverge(t *testing.T) {
	// On x², the rates 6, 3 and 1.5 raise f, and 0.75 halves x.
	got, err := fo.Descent{Rule: fo.NewSGD(6), LineSearch: fo.Backtracking}.Run(t.Context(), bowl(2), []float64{16}, 4, nil)
	if err != nil || got.X[0] != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDescentHonoursItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	settings := optmath.Settings{Observer: func(it optmath.Iteration) {
		if it.Index == 3 {
			cancel()
		}
	}}
	got, err := fo.Descent{Rule: fo.NewSGD(0.25)}.Run(ctx, bowl(2), []float64{8}, 100, &settings)
	if !errors.Is(err, optmath.ErrCanceled) || got.X[0] != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMoreStepsAllocateNoMore(t *testing.T) {
	for _, d := range []fo.Descent{{Rule: fo.NewAdam(lr), Clip: 1}, {Rule: fo.NewNAG(lr)}, {Rule: fo.NewSGD(1e-3), LineSearch: fo.Backtracking}} {
		allocations := func(steps int) float64 {
			return allocs.Fewest(func() { _, _ = d.Run(t.Context(), wavy, wavyStart(), steps, nil) })
		}
		if few, many := allocations(2), allocations(200); many > few {
			t.Errorf("%T: 2 steps allocate %v times, and 200 steps %v times", d.Rule, few, many)
		}
	}
}

func TestDescentNamesBadInput(t *testing.T) {
	for cause, d := range map[string]fo.Descent{
		`did you mean "exact"`: {LineSearch: "exakt"},
		"plain descent":        {Rule: fo.NewAdam(lr), LineSearch: fo.Exact},
		"no schedule":          {LineSearch: fo.Exact, Clip: 1},
		"(lr)":                 {Rule: fo.NewSGD(-1)},
		"Stateful":             {Rule: ruleFunc(nil), Resume: &fo.State{}},
	} {
		_, err := d.Minimize(t.Context(), bowl(2), []float64{1}, nil)
		wantBadInput(t, err, cause)
	}
}

func TestTheStoppingTestWaitsUntilTheMinimumIsNear(t *testing.T) {
	curvatures := floats.Span(make([]float64, 500), 1, 100)
	result, err := fo.Descent{Rule: fo.NewMomentum(0.01)}.Minimize(t.Context(), bowl(curvatures...), slices.Repeat([]float64{1}, 500), nil)
	must(t, err)
	if result.Evaluations.Grad > 2*result.Iterations || floats.Norm(result.X, math.Inf(1)) > 1e-8 {
		t.Errorf("%d gradients for %d steps, which end at f = %g", result.Evaluations.Grad, result.Iterations, result.F)
	}
}
