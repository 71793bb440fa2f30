package firstorder_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
	_ "github.com/optmath/optmath/internal/seeded"
)

// builtIn is what every rule of the package can do.
type builtIn interface {
	fo.Stateful
	fo.Rated
	fo.Validator
	fo.Inspector
}

func with[R any](rule R, set func(R)) R {
	set(rule)
	return rule
}

const lr = 0.02

// pytorchRules returns fresh rules, set up as in testdata/pytorch.py.
func pytorchRules() map[string]builtIn {
	return map[string]builtIn{
		"sgd":              fo.NewSGD(lr),
		"sgd decay":        &fo.SGD{Rate: lr, WeightDecay: 0.1},
		"sgd dampening":    &fo.SGD{Rate: lr, Momentum: 0.8, Dampening: 0.3, WeightDecay: 0.1},
		"sgd nesterov":     &fo.SGD{Rate: lr, Momentum: 0.8, Nesterov: true, WeightDecay: 0.1},
		"adagrad":          fo.NewAdaGrad(lr),
		"adagrad options":  &fo.AdaGrad{Rate: lr, RateDecay: 0.1, InitialAccumulator: 2, Eps: 1e-3, WeightDecay: 0.1},
		"rmsprop":          fo.NewRMSProp(lr),
		"rmsprop centered": with(fo.NewRMSProp(lr), func(r *fo.RMSProp) { r.Centered = true }),
		"rmsprop momentum": with(fo.NewRMSProp(lr), func(r *fo.RMSProp) { r.Alpha, r.Momentum, r.WeightDecay = 0.95, 0.5, 0.1 }),
		"rmsprop both":     with(fo.NewRMSProp(lr), func(r *fo.RMSProp) { r.Centered, r.Momentum, r.Eps = true, 0.5, 1e-3 }),
		"adadelta":         fo.NewAdaDelta(lr),
		"adadelta options": &fo.AdaDelta{Rate: lr, Rho: 0.5, Eps: 1e-2, WeightDecay: 0.1},
		"adam":             fo.NewAdam(lr),
		"adam options":     &fo.Adam{Rate: lr, Beta1: 0.5, Beta2: 0.9, Eps: 1e-2, WeightDecay: 0.1},
		"amsgrad":          with(fo.NewAdam(lr), func(r *fo.Adam) { r.Beta2, r.AMSGrad = 0.5, true }),
		"adamw":            fo.NewAdamW(lr),
		"adamw exempt":     with(fo.NewAdamW(lr), func(r *fo.AdamW) { r.WeightDecay, r.Exempt = 0.5, []fo.Span{{From: 2, To: 5}, {From: 10, To: 11}} }),
		"nadam":            fo.NewNAdam(lr),
		"nadam options":    with(fo.NewNAdam(lr), func(r *fo.NAdam) { r.MomentumDecay, r.WeightDecay = 0.1, 0.1 }),
		"nadam decoupled":  with(fo.NewNAdam(lr), func(r *fo.NAdam) { r.WeightDecay, r.Decoupled = 0.1, true }),
	}
}

func allRules() map[string]builtIn {
	rules := pytorchRules()
	rules["momentum"], rules["nag"] = fo.NewMomentum(lr), fo.NewNAG(lr)
	rules["momentum ema"] = &fo.Momentum{Rate: lr, Beta: 0.9, Form: fo.EMA}
	rules["nag ema"] = with(fo.NewNAG(lr), func(r *fo.NAG) { r.Form = fo.EMA })
	return rules
}

func pytorch(t *testing.T) map[string][]float64 {
	t.Helper()
	text, err := os.ReadFile("testdata/pytorch.json")
	must(t, err)
	var reference map[string][]float64
	must(t, json.Unmarshal(text, &reference))
	return reference
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantBadInput(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want bad input that names %q", err, cause)
	}
}

// wavy is the function of testdata/pytorch.py.
var wavy = optmath.Function{
	Func: func(x []float64) (f float64) {
		for i, v := range x {
			f += float64(i+1)/2*v*v + math.Sin(v)
		}
		return f
	},
	Grad: func(grad, x []float64) {
		for i, v := range x {
			grad[i] = float64(i+1)*v + math.Cos(v)
		}
	},
}

func wavyStart() []float64 { return floats.Span(make([]float64, 11), 1, -1.5) }

// ownLoop is the loop that a user would write.
func ownLoop(rule fo.Rule, f optmath.Function, x []float64, steps int) []float64 {
	grad, at := make([]float64, len(x)), make([]float64, len(x))
	for range steps {
		copy(at, x)
		if nag, ok := rule.(fo.LookAheader); ok {
			nag.LookAhead(at, x)
		}
		f.Grad(grad, at)
		rule.Step(x, grad)
	}
	return x
}

func TestRulesReachPyTorchsPoints(t *testing.T) {
	want := pytorch(t)
	for name, rule := range pytorchRules() {
		must(t, rule.Validate())
		if got := ownLoop(rule, wavy, wavyStart(), 40); !floats.EqualApprox(got, want[name], 1e-13) {
			t.Errorf("%s: got %v, want %v", name, got, want[name])
		}
	}
}

func TestFormsOfMomentumAgreeOnceTheirRatesAreConverted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate, beta := rapid.Float64Range(0, 0.05).Draw(t, "rate"), rapid.Float64Range(0, 0.95).Draw(t, "beta")
		classical, ema := fo.Momentum{Rate: rate, Beta: beta}, fo.Momentum{Rate: rate / (1 - beta), Beta: beta, Form: fo.EMA}
		for _, pair := range [][2]fo.Rule{
			{new(classical), &fo.SGD{Rate: rate, Momentum: beta}},
			{new(classical), new(ema)},
			{&fo.NAG{Momentum: classical}, &fo.NAG{Momentum: ema}},
		} {
			if a, b := ownLoop(pair[0], wavy, wavyStart(), 20), ownLoop(pair[1], wavy, wavyStart(), 20); !floats.EqualApprox(a, b, 1e-12) {
				t.Fatalf("%T reaches %v, but %T reaches %v", pair[0], a, pair[1], b)
			}
		}
	})
}

func TestPyTorchsNesterovFollowsTheLookAheadPoints(t *testing.T) {
	nag := fo.NewNAG(lr)
	ahead := make([]float64, 11)
	nag.LookAhead(ahead, ownLoop(nag, wavy, wavyStart(), 30))
	if want := ownLoop(&fo.SGD{Rate: lr, Momentum: 0.9, Nesterov: true}, wavy, wavyStart(), 30); !floats.EqualApprox(ahead, want, 1e-13) {
		t.Errorf("got %v, want %v", ahead, want)
	}
}

func TestStepAllocatesNothingAndLeavesTheGradientAlone(t *testing.T) {
	for _, n := range []int{11, 100_003} {
		for name, rule := range allRules() {
			x, grad := make([]float64, n), slices.Repeat([]float64{0.5}, n)
			if allocations := testing.AllocsPerRun(3, func() { rule.Step(x, grad) }); allocations != 0 {
				t.Errorf("%s allocates %v times in a step of %d", name, allocations, n)
			}
			if floats.Min(grad) != 0.5 || floats.Max(grad) != 0.5 || floats.Max(x) >= 0 {
				t.Errorf("%s changed the gradient, or skipped one of %d parameters", name, n)
			}
		}
	}
}

func TestZeroGradientAtZeroDoesNotMove(t *testing.T) {
	for name, rule := range allRules() {
		x := make([]float64, 11)
		rule.Step(x, make([]float64, 11))
		if !slices.Equal(x, make([]float64, 11)) {
			t.Errorf("%s moved to %v", name, x)
		}
	}
}

func TestCenteredRMSPropSurvivesAConstantGradient(t *testing.T) {
	rule := with(fo.NewRMSProp(lr), func(r *fo.RMSProp) { r.Centered, r.Alpha = true, 0.5 })
	x, grad := make([]float64, 19), floats.Span(make([]float64, 19), 0.1, 7)
	for range 200 {
		rule.Step(x, grad)
	}
	if floats.HasNaN(x) {
		t.Errorf("a variance rounded below zero gave %v", x)
	}
}

func TestStepPanicsOnLengthsThatDiffer(t *testing.T) {
	panics := func(f func()) (panicked bool) {
		defer func() { panicked = recover() == "firstorder: slice lengths do not match" }()
		f()
		return false
	}
	for name, rule := range allRules() {
		if !panics(func() { rule.Step(make([]float64, 11), make([]float64, 12)) }) {
			t.Errorf("%s took a gradient of another length", name)
		}
		ownLoop(rule, wavy, wavyStart(), 1)
		if len(rule.Memory().Vectors) > 0 && !panics(func() { rule.Step(make([]float64, 12), make([]float64, 12)) }) {
			t.Errorf("%s took parameters of a new length", name)
		}
	}
}

func TestAStepIsTheEffectiveRateTimesTheGradient(t *testing.T) {
	for _, rule := range []builtIn{
		fo.NewSGD(lr), &fo.AdaGrad{Rate: lr, RateDecay: 0.5, InitialAccumulator: 1},
		&fo.RMSProp{Rate: lr, Alpha: 0.9, Centered: true}, &fo.Adam{Rate: lr, Beta2: 0.5, Eps: 0.1, AMSGrad: true},
	} {
		x := ownLoop(rule, wavy, wavyStart(), 5)
		want, grad, rates := slices.Clone(x), make([]float64, len(x)), make([]float64, len(x))
		wavy.Grad(grad, x)
		rule.Step(x, grad)
		rule.EffectiveRates(rates)
		if floats.Sub(want, floats.MulTo(rates, rates, grad)); !floats.EqualApprox(x, want, 1e-14) {
			t.Errorf("%T stepped to %v, but its rates give %v", rule, x, want)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for cause, bad := range map[string]fo.Validator{
		"(lr)":           fo.NewSGD(-0.1),
		"got NaN":        fo.NewAdaGrad(math.NaN()),
		"beta must":      &fo.Momentum{Beta: 1},
		"form":           &fo.Momentum{Form: "heavy"},
		"with nesterov":  &fo.SGD{Nesterov: true},
		"dampening":      &fo.SGD{Nesterov: true, Momentum: 0.9, Dampening: 0.1},
		"alpha":          &fo.RMSProp{Alpha: -0.1},
		"eps":            &fo.AdaDelta{},
		"beta2":          &fo.Adam{Beta2: 1},
		"momentum_decay": &fo.NAdam{MomentumDecay: -1},
		"size":           fo.StepDecay{Rate: 1, Gamma: 0.5},
		"gamma":          fo.ExponentialDecay{Rate: 1, Gamma: -1},
		"decay":          fo.InverseDecay{Decay: -1},
		"warmup":         fo.Cosine{Warmup: 11, Steps: 10},
		"pct_start":      fo.OneCycle{PctStart: 30, Steps: 10},
	} {
		wantBadInput(t, bad.Validate(), cause)
	}
}

// The first step is g·√ε/√((1 − ρ)g² + ε), whose quotient of squares underflows here.
func TestAdaDeltaMovesUnderAHugeGradientAndATinyEps(t *testing.T) {
	x := make([]float64, 19)
	(&fo.AdaDelta{Rate: 1, Rho: 0.9, Eps: 1e-30}).Step(x, slices.Repeat([]float64{1e150}, len(x)))
	for _, got := range x {
		if want := -math.Sqrt(1e-29); !(math.Abs(got/want-1) < 1e-14) {
			t.Fatalf("stepped to %g, want %g", got, want)
		}
	}
}

func TestTheSmallestEpsStillGuardsAZeroGradient(t *testing.T) {
	adam := fo.Adam{Rate: lr, Beta1: 0.9, Beta2: 0.999, Eps: math.SmallestNonzeroFloat64}
	for _, rule := range []fo.Rule{&fo.NAdam{Adam: adam}, &adam} {
		x := []float64{1, 2}
		if rule.Step(x, []float64{0, 0}); !slices.Equal(x, []float64{1, 2}) {
			t.Errorf("%T stepped to %v", rule, x)
		}
	}
}
