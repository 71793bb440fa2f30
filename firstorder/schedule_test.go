package firstorder_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	fo "github.com/optmath/optmath/firstorder"
)

func wantRates(t *testing.T, schedule fo.Schedule, want []float64) {
	t.Helper()
	got := make([]float64, len(want))
	for step := range got {
		got[step] = schedule.At(step)
	}
	if len(want) == 0 || !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("%#v gives %v, want %v", schedule, got, want)
	}
}

func TestSchedulesGivePyTorchsRates(t *testing.T) {
	want := pytorch(t)
	wantRates(t, fo.StepDecay{Rate: 0.1, Size: 7, Gamma: 0.5}, want["step"])
	wantRates(t, fo.ExponentialDecay{Rate: 0.1, Gamma: 0.9}, want["exponential"])
	wantRates(t, fo.Cosine{Rate: 0.1, Min: 0.01, Steps: 40}, want["cosine"])
	wantRates(t, fo.OneCycle{Rate: 0.1, PctStart: 0.33, Steps: 40}, want["onecycle"])
}

func TestCosineWarmsUpFallsAndStaysDown(t *testing.T) {
	wantRates(t, fo.Cosine{Rate: 1, Min: 0.2, Warmup: 2, Steps: 5}, []float64{0, 0.5, 1, 0.8, 0.4, 0.2, 0.2})
}

func TestInverseDecayIsHarmonic(t *testing.T) {
	wantRates(t, fo.InverseDecay{Rate: 6, Decay: 1}, []float64{6, 3, 2, 1.5})
}

func TestOneCycleStaysInRangeHoweverShortItsPhases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := fo.OneCycle{Rate: 1, PctStart: float64(rapid.IntRange(0, 10).Draw(t, "tenths")) / 10, Steps: rapid.IntRange(1, 10).Draw(t, "steps")}
		for step := range s.Steps + 2 {
			if rate := s.At(step); !(rate > 0 && rate <= 1) {
				t.Fatalf("step %d has the rate %v", step, rate)
			}
		}
	})
}

func TestClipShortensOnlyLongGradients(t *testing.T) {
	for _, c := range []struct{ scale, want float64 }{{0, 0}, {0.1, 0.1}, {7, 0.2}, {1e300, 0.2}} {
		grad := []float64{3 * c.scale, -4 * c.scale}
		norm := fo.Clip(grad, 1)
		if !floats.EqualApprox(grad, []float64{3 * c.want, -4 * c.want}, 1e-15) || math.Abs(norm-5*c.scale) > 1e-14*c.scale {
			t.Errorf("(3, -4)·%g clips to %v, with the norm %g", c.scale, grad, norm)
		}
	}
}
