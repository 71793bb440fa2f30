package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/optmath/optmath/firstorder"
)

// DefaultRate is the learning rate of a rule that is given none.
const DefaultRate = 0.1

// UpdateRule is what the command needs of a first-order rule.
type UpdateRule interface {
	firstorder.Stateful
	firstorder.Rated
	firstorder.Validator
	firstorder.Inspector
}

// rules makes each rule with its defaults, and names its options as PyTorch does.
var rules = map[string]func(rate float64) (UpdateRule, Keys){
	"sgd": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewSGD(rate)
		return r, Keys{"lr": &r.Rate, "momentum": &r.Momentum, "dampening": &r.Dampening, "nesterov": &r.Nesterov, "weight_decay": &r.WeightDecay}
	},
	"momentum": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewMomentum(rate)
		return r, momentumKeys(r)
	},
	"nag": nagRule, "nesterov": nagRule,
	"adagrad": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewAdaGrad(rate)
		return r, Keys{"lr": &r.Rate, "lr_decay": &r.RateDecay, "initial_accumulator_value": &r.InitialAccumulator, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"rmsprop": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewRMSProp(rate)
		return r, Keys{"lr": &r.Rate, "alpha": &r.Alpha, "centered": &r.Centered, "momentum": &r.Momentum, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"adadelta": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewAdaDelta(rate)
		return r, Keys{"lr": &r.Rate, "rho": &r.Rho, "eps": &r.Eps, "weight_decay": &r.WeightDecay}
	},
	"adam": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewAdam(rate)
		return r, adamKeys(r, Keys{"amsgrad": &r.AMSGrad})
	},
	"amsgrad": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewAdam(rate)
		r.AMSGrad = true
		return r, adamKeys(r, Keys{})
	},
	"adamw": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewAdamW(rate)
		return r, adamKeys(&r.Adam, Keys{"amsgrad": &r.AMSGrad})
	},
	"nadam": func(rate float64) (UpdateRule, Keys) {
		r := firstorder.NewNAdam(rate)
		return r, adamKeys(&r.Adam, Keys{"momentum_decay": &r.MomentumDecay, "decoupled_weight_decay": &r.Decoupled})
	},
}

func nagRule(rate float64) (UpdateRule, Keys) {
	r := firstorder.NewNAG(rate)
	return r, momentumKeys(&r.Momentum)
}

func momentumKeys(r *firstorder.Momentum) Keys {
	return Keys{"lr": &r.Rate, "beta": &r.Beta, "form": (*string)(&r.Form)}
}

func adamKeys(r *firstorder.Adam, own Keys) Keys {
	maps.Copy(own, Keys{"lr": &r.Rate, "beta1": &r.Beta1, "beta2": &r.Beta2, "eps": &r.Eps, "weight_decay": &r.WeightDecay})
	return own
}

// schedules makes each schedule for a run of so many steps.
var schedules = map[string]func(rate float64, steps int) (firstorder.Schedule, Keys){
	"cosine": func(rate float64, steps int) (firstorder.Schedule, Keys) {
		s := &firstorder.Cosine{Rate: rate, Steps: steps}
		return s, Keys{"lr": &s.Rate, "min": &s.Min, "warmup": &s.Warmup, "steps": &s.Steps}
	},
	"onecycle": func(rate float64, steps int) (firstorder.Schedule, Keys) {
		s := &firstorder.OneCycle{Rate: rate, PctStart: 0.3, Steps: steps}
		return s, Keys{"lr": &s.Rate, "pct_start": &s.PctStart, "steps": &s.Steps}
	},
	"step": func(rate float64, _ int) (firstorder.Schedule, Keys) {
		s := &firstorder.StepDecay{Rate: rate, Size: 30, Gamma: 0.1}
		return s, Keys{"lr": &s.Rate, "size": &s.Size, "gamma": &s.Gamma}
	},
	"exponential": func(rate float64, _ int) (firstorder.Schedule, Keys) {
		s := &firstorder.ExponentialDecay{Rate: rate, Gamma: 0.95}
		return s, Keys{"lr": &s.Rate, "gamma": &s.Gamma}
	},
	"inverse": func(rate float64, _ int) (firstorder.Schedule, Keys) {
		s := &firstorder.InverseDecay{Rate: rate, Decay: 1}
		return s, Keys{"lr": &s.Rate, "decay": &s.Decay}
	},
}

// RuleNames lists the first-order rules.
func RuleNames() []string { return slices.Sorted(maps.Keys(rules)) }

// NewRule returns the rule of a spec, at the given rate unless the spec has its own.
func NewRule(s Spec, rate float64) (UpdateRule, error) {
	create, err := LookUp("method", s.Name, rules)
	if err != nil {
		return nil, err
	}
	rule, options := create(rate)
	if err := s.Bind(options); err != nil {
		return nil, err
	}
	if err := rule.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return rule, nil
}

// NewSchedule returns the schedule of a spec, or nil if the spec is empty.
func NewSchedule(s Spec, rate float64, steps int) (firstorder.Schedule, error) {
	if s.text == "" {
		return nil, nil
	}
	create, err := LookUp("schedule", s.Name, schedules)
	if err != nil {
		return nil, err
	}
	schedule, options := create(rate, max(steps, 1))
	return schedule, s.Bind(options)
}
