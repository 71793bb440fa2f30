package firstorder_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
)

var square, valley, shallowBowl = bowl(2), bowl(20, 1), bowl(0.2, 4)

func TestHundredStepsOnTheSquareReach4e10(t *testing.T) {
	got := take(t, 100, fo.NewSGD(0.1), square, 2)
	wantNear(t, "x", got.X[0], 4.07e-10, 2e-3)
	wantNear(t, "f", got.F, 1.66e-19, 2e-3)
}

func TestRateZeroDoesNotMove(t *testing.T) {
	if got := take(t, 10, fo.NewSGD(0), square, 2); got.X[0] != 2 || got.Iterations != 10 {
		t.Errorf("got %+v", got)
	}
}

func TestAdamDoesNotAlwaysBeatPlainDescent(t *testing.T) {
	wantNear(t, "Adam's f", take(t, 50, fo.NewAdam(0.1), square, 2).F, 5.74e-3, 1e-3)
	wantNear(t, "plain descent's f", take(t, 50, fo.NewSGD(0.1), square, 2).F, 8.15e-10, 1e-3)
}

func TestLookingAheadBeatsMomentumInANarrowValley(t *testing.T) {
	ema := fo.Momentum{Rate: 0.02, Beta: 0.9, Form: fo.EMA}
	wantNear(t, "momentum's f", take(t, 10, new(ema), valley, 3, 2.5).F, 4.738, 2e-4)
	wantNear(t, "Nesterov's f", take(t, 10, &fo.NAG{Momentum: ema}, valley, 3, 2.5).F, 2.921, 2e-4)
}

func TestRMSPropGivesTheFlatDirectionTheHigherRate(t *testing.T) {
	rule, rates := with(fo.NewRMSProp(0.05), func(r *fo.RMSProp) { r.Alpha = 0.9 }), make([]float64, 2)
	take(t, 10, rule, valley, 3, 2.5)
	rule.EffectiveRates(rates)
	wantNear(t, "the steep rate", rates[0], 0.00124, 5e-3)
	wantNear(t, "the flat rate", rates[1], 0.0309, 2e-3)
}

func TestARateAboveTwoOverTheCurvatureDivergesUnlessMomentumWidensTheRange(t *testing.T) {
	stable, _ := diagnose(t, 20, fo.NewSGD(0.4), shallowBowl, -5, -2)
	unstable, found := diagnose(t, 20, fo.NewSGD(0.6), shallowBowl, -5, -2)
	damped := take(t, 20, &fo.Momentum{Rate: 0.6, Beta: 0.5}, shallowBowl, -5, -2)
	if stable.F > 0.1 || !errors.Is(unstable.Err(), optmath.ErrDiverged) || damped.F > 1e-4 {
		t.Errorf("got %+v, %+v and %+v", stable, unstable, damped)
	}
	wantNear(t, "the stable rate", found.StableRate, 0.5, 1e-6)
}

func TestOnlyAdaGradsEffectiveRateNeverGrows(t *testing.T) {
	for rule, wantGrowth := range map[builtIn]bool{fo.NewAdaGrad(0.4): false, fo.NewRMSProp(0.4): true, fo.NewAdaDelta(1): true} {
		x, rates, history := []float64{-5, -2}, make([]float64, 2), []float64{}
		for range 50 {
			ownLoop(rule, shallowBowl, x, 1)
			rule.EffectiveRates(rates)
			history = append(history, -rates[1])
		}
		if grew := !slices.IsSorted(history); grew != wantGrowth {
			t.Errorf("%T has the negated rates %v", rule, history)
		}
	}
}

func TestBiasCorrectionIsTenAtFirstAndAbout1Point5353AfterTenSteps(t *testing.T) {
	for steps, want := range map[int]float64{1: 10, 10: 1.5353} {
		// Under a gradient of 1, a step at the rate 1 is m̂.
		rule, x := fo.NewAdam(1), []float64{0}
		for range steps {
			x[0] = 0
			rule.Step(x, []float64{1})
		}
		wantNear(t, "m̂/m", -x[0]/rule.Velocity()[0], want, 5e-5)
	}
}

func TestAdamScalesAnL2TermButAdamWDecaysEvenlyAndCanExemptABias(t *testing.T) {
	adam := with(fo.NewAdam(0.1), func(r *fo.Adam) { r.WeightDecay = 0.01 })
	adamW := with(fo.NewAdamW(0.1), func(r *fo.AdamW) { r.Exempt = []fo.Span{{From: 1, To: 2}} })
	coupled, decoupled := take(t, 1, adam, bowl(0, 0), 5, 5).X, take(t, 1, adamW, bowl(0, 0), 5, 5).X
	wantNear(t, "Adam's weight", coupled[0], 5-0.1, 1e-7)
	wantNear(t, "AdamW's weight", decoupled[0], 5*(1-0.1*0.01), 1e-15)
	wantNear(t, "AdamW's bias", decoupled[1], 5, 0)
}

func TestRMSPropLeavesASaddleLongBeforePlainDescent(t *testing.T) {
	saddle := bowl(2, -2)
	plain, scaled := take(t, 30, fo.NewSGD(0.01), saddle, 1, 1e-4), take(t, 30, fo.NewRMSProp(0.01), saddle, 1, 1e-4)
	if plain.X[1] > 2e-4 || scaled.X[1] < 0.5 {
		t.Errorf("plain descent is at %v, and RMSProp at %v", plain.X, scaled.X)
	}
}
