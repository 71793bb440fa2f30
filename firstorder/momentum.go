package firstorder

import (
	"cmp"

	"github.com/optmath/optmath/internal/kernel"
)

// Form is one of the two ways in which courses write momentum.
type Form string

const (
	// Classical keeps the rate inside the velocity. It is the default.
	Classical Form = "classical"
	// EMA keeps an exponential moving average of the gradients.
	EMA Form = "ema"
)

// Momentum is the heavy ball of Polyak, "Some methods of speeding up the
// convergence of iteration methods" (1964), in either form:
//
//	Classical    v ← β·v + lr·g         x ← x − v
//	EMA          m ← β·m + (1 − β)·g    x ← x − lr·m
type Momentum struct {
	Rate float64
	Beta float64
	Form Form

	steps    int
	velocity []float64
}

// NewMomentum returns classical momentum with β = 0.9.
func NewMomentum(rate float64) *Momentum { return &Momentum{Rate: rate, Beta: 0.9} }

// Step implements [Rule].
func (r *Momentum) Step(x, grad []float64) {
	mustMatch(x, grad)
	r.step().Apply(x, grad, sized(&r.velocity, x))
	r.steps++
}

func (r *Momentum) step() kernel.MomentumStep {
	if r.Form == EMA {
		return kernel.MomentumStep{Keep: r.Beta, Gain: 1 - r.Beta, Rate: r.Rate}
	}
	return kernel.MomentumStep{Keep: r.Beta, Gain: r.Rate, Rate: 1}
}

// Validate implements [Validator].
func (r *Momentum) Validate() error {
	return cmp.Or(checkRate(r.Rate), belowOne("beta", r.Beta),
		require(r.Form == "" || r.Form == Classical || r.Form == EMA, "form", r.Form, "be classical or ema"))
}

// Velocity returns v, or m in the EMA form.
func (r *Momentum) Velocity() []float64 { return r.velocity }

// EffectiveRates gives every coordinate the same rate.
func (r *Momentum) EffectiveRates(dst []float64) { fill(dst, r.Rate) }

// Memory implements [Stateful].
func (r *Momentum) Memory() Memory { return r.memory("momentum") }

func (r *Momentum) memory(rule string) Memory {
	if r.Form == EMA {
		rule += ":form=ema"
	}
	return Memory{Rule: rule, Steps: &r.steps, Vectors: map[string]*[]float64{"velocity": &r.velocity}}
}

// LearningRate implements [Rated].
func (r *Momentum) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *Momentum) SetLearningRate(rate float64) { r.Rate = rate }
