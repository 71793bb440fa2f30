package firstorder

import (
	"cmp"
	"math"
)

// NAdam is [Adam] with Nesterov's momentum, which warms up as the steps go by.
// With Adam's m and v̂, at step t = 1, 2, …
//
//	μₜ = β₁·(1 − ½·0.96^(t·MomentumDecay))
//	m̂ = μₜ₊₁·m/(1 − μ₁⋯μₜ₊₁) + (1 − μₜ)·g/(1 − μ₁⋯μₜ)
//	x ← x − lr·m̂/(√v̂ + ε)
//
// See Dozat, "Incorporating Nesterov momentum into Adam" (2016).
type NAdam struct {
	Adam
	MomentumDecay float64
	// Decoupled applies the weight decay as [AdamW] does.
	Decoupled bool

	product float64 // μ₁⋯μₜ
}

// NewNAdam returns NAdam with Adam's defaults and a momentum decay of 0.004.
func NewNAdam(rate float64) *NAdam { return &NAdam{Adam: *NewAdam(rate), MomentumDecay: 4e-3} }

// Step implements [Rule].
func (r *NAdam) Step(x, grad []float64) {
	step := r.advance(x, grad)
	if r.steps == 1 {
		r.product = 1
	}
	mu, nextMu := r.mu(r.steps), r.mu(r.steps+1)
	r.product *= mu

	rate := r.Rate * math.Sqrt(r.bias(r.Beta2))
	step.Rate = rate * nextMu / (1 - r.product*nextMu)
	step.GradRate = rate * (1 - mu) / (1 - r.product)
	if r.Decoupled {
		step.Shrink = 1 - r.Rate*r.WeightDecay
	} else {
		step.L2 = r.WeightDecay
	}
	r.apply(step, x, grad, Span{0, len(x)})
}

func (r *NAdam) mu(step int) float64 {
	const warmUpBase = 0.96
	return r.Beta1 * (1 - math.Pow(warmUpBase, float64(step)*r.MomentumDecay)/2)
}

// Validate implements [Validator].
func (r *NAdam) Validate() error {
	return cmp.Or(r.Adam.Validate(), notNegative("momentum_decay", r.MomentumDecay))
}

// Memory implements [Stateful].
func (r *NAdam) Memory() Memory {
	memory := r.memory("nadam")
	memory.Scalars = map[string]*float64{"mu_product": &r.product}
	return memory
}
