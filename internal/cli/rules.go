package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/optmath/optmath/firstorder"
)

const defaultRate = 0.1

// updateRule is what the command needs of a first-order rule.
type updateRule interface {
	firstorder.Stateful
	firstorder.Rated
	firstorder.Validator
	firstorder.Inspector
}

// rules makes each rule with its defaults, and names its options as PyTorch does.
var rules = map[string]func(rate float64) (updateRule, keys){
	"sgd": func(rate float64) (updateRule, keys) {
		r := firstorder.NewSGD(rate)
		return r, keys{"lr": &r.Rate, "momentum": &r.Momentum, "dampening": &r.Dampening, "nesterov": &r.Nesterov, "weight_decay": &r.WeightDecay}
	},
	"momentum": func(rate float64) (updateRule, keys) {
		r := firstorder.NewMomentum(rate)
		return r, momentumKeys(r)
	},
	"nag": nagRule, "nesterov": nagRule,
	"adagrad": func(rate float64) (updateRule, keys) {
		r := firstorder.NewAdaGrad(rate)
		return r, keys{"lr": &r.Rate, "lr_decay": &r.RateDecay, "initial_accumulator_value": &r.InitialAccumulator, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"rmsprop": func(rate float64) (updateRule, keys) {
		r := firstorder.NewRMSProp(rate)
		return r, keys{"lr": &r.Rate, "alpha": &r.Alpha, "centered": &r.Centered, "momentum": &r.Momentum, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"adadelta": func(rate float64) (updateRule, keys) {
		r := firstorder.NewAdaDelta(rate)
		return r, keys{"lr": &r.Rate, "rho": &r.Rho, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"adam": func(rate float64) (updateRule, keys) {
		r := firstorder.NewAdam(rate)
		return r, adamKeys(r, keys{"amsgrad": &r.AMSGrad})
	},
	"amsgrad": func(rate float64) (updateRule, keys) {
		r := firstorder.NewAdam(rate)
		r.AMSGrad = true
		return r, adamKeys(r, keys{})
	},
	"adamw": func(rate float64) (updateRule, keys) {
		r := firstorder.NewAdamW(rate)
		return r, adamKeys(&r.Adam, keys{"amsgrad": &r.AMSGrad})
	},
	"nadam": func(rate float64) (updateRule, keys) {
		r := firstorder.NewNAdam(rate)
		return r, adamKeys(&r.Adam, keys{"momentum_decay": &r.MomentumDecay, "decoupled_weight_decay": &r.Decoupled})
	},
}

func nagRule(rate float64) (updateRule, keys) {
	r := firstorder.NewNAG(rate)
	return r, momentumKeys(&r.Momentum)
}

func momentumKeys(r *firstorder.Momentum) keys {
	return keys{"lr": &r.Rate, "beta": &r.Beta, "form": (*string)(&r.Form)}
}

func adamKeys(r *firstorder.Adam, own keys) keys {
	maps.Copy(own, keys{"lr": &r.Rate, "beta1": &r.Beta1, "beta2": &r.Beta2, "eps": &r.Eps, "weight_decay": &r.WeightDecay})
	return own
}

// schedules makes each schedule for a run of so many steps.
var schedules = map[string]func(rate float64, steps int) (firstorder.Schedule, keys){
	"cosine": func(rate float64, steps int) (firstorder.Schedule, keys) {
		s := &firstorder.Cosine{Rate: rate, Steps: steps}
		return s, keys{"lr": &s.Rate, "min": &s.Min, "warmup": &s.Warmup, "steps": &s.Steps}
	},
	"onecycle": func(rate float64, steps int) (firstorder.Schedule, keys) {
		s := &firstorder.OneCycle{Rate: rate, PctStart: 0.3, Steps: steps}
		return s, keys{"lr": &s.Rate, "pct_start": &s.PctStart, "steps": &s.Steps}
	},
	"step": func(rate float64, _ int) (firstorder.Schedule, keys) {
		s := &firstorder.StepDecay{Rate: rate, Size: 30, Gamma: 0.1}
		return s, keys{"lr": &s.Rate, "size": &s.Size, "gamma": &s.Gamma}
	},
	"exponential": func(rate float64, _ int) (firstorder.Schedule, keys) {
		s := &firstorder.ExponentialDecay{Rate: rate, Gamma: 0.95}
		return s, keys{"lr": &s.Rate, "gamma": &s.Gamma}
	},
	"inverse": func(rate float64, _ int) (firstorder.Schedule, keys) {
		s := &firstorder.InverseDecay{Rate: rate, Decay: 1}
		return s, keys{"lr": &s.Rate, "decay": &s.Decay}
	},
}

func ruleNames() []string { return slices.Sorted(maps.Keys(rules)) }

// newRule returns the rule of a spec, at the given rate unless the spec has its own.
func newRule(s spec, rate float64) (updateRule, error) {
	create, err := lookUp("method", s.name, rules)
	if err != nil {
		return nil, err
	}
	rule, options := create(rate)
	if err := s.bind(options); err != nil {
		return nil, err
	}
	if err := rule.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return rule, nil
}

// newSchedule returns the schedule of a spec, or nil if the spec is empty.
func newSchedule(s spec, rate float64, steps int) (firstorder.Schedule, error) {
	if s.text == "" {
		return nil, nil
	}
	create, err := lookUp("schedule", s.name, schedules)
	if err != nil {
		return nil, err
	}
	schedule, options := create(rate, max(steps, 1))
	return schedule, s.bind(options)
}

// describeUpdate writes out the convention that a rule follows, since courses differ.
func describeUpdate(rule updateRule) string {
	const moments = "m ← β₁m + (1 − β₁)g; v ← β₂v + (1 − β₂)g²; "
	switch r := rule.(type) {
	case *firstorder.SGD:
		return withL2(r.WeightDecay) + describeSGD(r)
	case *firstorder.Momentum:
		return wordIf(r.Form == firstorder.EMA, "m ← βm + (1 − β)g; x ← x − lr·m", "v ← βv + lr·g; x ← x − v")
	case *firstorder.NAG:
		return wordIf(r.Form == firstorder.EMA, "g at x − lr·β·m; ", "g at x − βv; ") + describeUpdate(&r.Momentum)
	case *firstorder.AdaGrad:
		return withL2(r.WeightDecay) + "s ← s + g²; x ← x − lr·g/(√s + ε)"
	case *firstorder.RMSProp:
		scaled := wordIf(r.Centered, "g/(√(s − ḡ²) + ε)", "g/(√s + ε)")
		return withL2(r.WeightDecay) + "s ← αs + (1 − α)g²; " + wordIf(r.Momentum != 0, "b ← μb + "+scaled+"; x ← x − lr·b", "x ← x − lr·"+scaled)
	case *firstorder.AdaDelta:
		return withL2(r.WeightDecay) + "s ← ρs + (1 − ρ)g²; Δ = g·√(u + ε)/√(s + ε); u ← ρu + (1 − ρ)Δ²; x ← x − lr·Δ"
	case *firstorder.Adam:
		return withL2(r.WeightDecay) + moments + "x ← x − lr·m̂/(√v̂ + ε)" + wordIf(r.AMSGrad, ", with the largest v so far", "")
	case *firstorder.AdamW:
		return moments + "x ← (1 − lr·decay)x − lr·m̂/(√v̂ + ε)" + wordIf(r.AMSGrad, ", with the largest v so far", "")
	}
	return moments + "x ← x − lr·m̂/(√v̂ + ε), with m̂ taken one step ahead"
}

func describeSGD(r *firstorder.SGD) string {
	if r.Momentum == 0 {
		return "x ← x − lr·g"
	}
	return wordIf(r.Dampening == 0, "b ← μb + g; ", "b ← μb + (1 − dampening)g; ") + wordIf(r.Nesterov, "x ← x − lr·(g + μb)", "x ← x − lr·b")
}

func withL2(decay float64) string { return wordIf(decay != 0, "g ← g + decay·x; ", "") }

func wordIf(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
