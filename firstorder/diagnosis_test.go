package firstorder_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
)

func diagnose(t *testing.T, steps int, rule fo.Rule, f optmath.Function, x0 ...float64) (*optmath.Result, fo.Diagnosis) {
	t.Helper()
	var watcher fo.Watcher
	d := fo.Descent{Rule: rule}
	result, _ := d.Run(t.Context(), f, x0, steps, &optmath.Settings{Observer: watcher.Observe})
	diagnosis, err := watcher.Diagnose(t.Context(), d, f)
	must(t, err)
	return result, diagnosis
}

func linearRules() []builtIn {
	return []builtIn{
		fo.NewSGD(lr), &fo.SGD{Rate: lr, WeightDecay: 3}, &fo.SGD{Rate: lr, Momentum: 0.5, Dampening: 0.2},
		&fo.SGD{Rate: lr, Momentum: 0.5, Nesterov: true}, &fo.Momentum{Rate: lr, Beta: 0.5}, &fo.Momentum{Rate: lr, Beta: 0.5, Form: fo.EMA},
		&fo.NAG{Momentum: fo.Momentum{Rate: lr, Beta: 0.5}}, &fo.NAG{Momentum: fo.Momentum{Rate: lr, Beta: 0.5, Form: fo.EMA}},
	}
}

func TestTheStableRateSeparatesRunsThatSettleFromRunsThatDiverge(t *testing.T) {
	for _, rule := range linearRules() {
		_, found := diagnose(t, 1, rule, bowl(20, 1), 3, 2.5)
		for factor, want := range map[float64]optmath.Status{0.98: optmath.Stopped, 1.02: optmath.Diverged} {
			rule.SetLearningRate(factor * found.StableRate)
			if result, again := diagnose(t, 300, rule, bowl(20, 1), 3, 2.5); result.Status != want || again.Unstable() != (factor > 1) {
				t.Errorf("%+v at %v times its stable rate: got %+v", rule, factor, result.Outcome)
			}
		}
	}
}

func TestTheMeasuredContractionIsThePredictedOne(t *testing.T) {
	for _, rule := range linearRules() {
		_, found := diagnose(t, 5000, rule, bowl(20, 1), 3, 2.5)
		wantNear(t, "the measured contraction", found.Measured, found.Predicted, 1e-6)
	}
}

func TestTheBestRateContractsAsTheConditionNumberSays(t *testing.T) {
	_, found := diagnose(t, 50, fo.NewSGD(2.0/21), bowl(20, 1), 3, 2.5)
	wantNear(t, "κ", found.Condition, 20, 1e-6)
	wantNear(t, "the best contraction", found.Best, 19.0/21, 1e-6)
	wantNear(t, "the measured contraction", found.Measured, 19.0/21, 1e-12)
}

func TestOscillationNamesTheSteepVariable(t *testing.T) {
	if _, found := diagnose(t, 20, fo.NewSGD(0.4), bowl(0.2, 4), -5, -2); !found.Oscillates() || found.Variable != 1 || found.Turns != 19 {
		t.Errorf("at the rate 0.4, got %+v", found)
	}
	if _, found := diagnose(t, 20, fo.NewSGD(0.2), bowl(0.2, 4), -5, -2); found.Oscillates() {
		t.Errorf("at the rate 0.2, got %+v", found)
	}
}

func TestNothingIsPredictedOfAdamOrOfASaddle(t *testing.T) {
	_, adam := diagnose(t, 20, fo.NewAdam(0.1), bowl(2), 2)
	_, saddle := diagnose(t, 20, fo.NewSGD(0.1), bowl(2, -2), 1, 1)
	if !math.IsNaN(adam.StableRate) || !math.IsNaN(adam.Predicted) || !math.IsNaN(saddle.Predicted) || !math.IsNaN(saddle.Condition) {
		t.Errorf("got %+v and %+v", adam, saddle)
	}
}

func TestTheStableRateOfALargeProblemNeedsNoHessian(t *testing.T) {
	const n = 2000
	_, found := diagnose(t, 3, fo.NewSGD(1), bowl(floats.Span(make([]float64, n), 1, 10)...), slices.Repeat([]float64{1}, n)...)
	wantNear(t, "the stable rate", found.StableRate, 0.2, 0.01)
}
