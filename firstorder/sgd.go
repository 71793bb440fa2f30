package firstorder

import (
	"cmp"

	"github.com/optmath/optmath/internal/kernel"
)

// SGD is gradient descent, x ← x − lr·g, with the options of PyTorch's SGD:
//
//	g ← g + WeightDecay·x
//	b ← Momentum·b + (1 − Dampening)·g     the first b is g itself
//	x ← x − lr·b                           with Nesterov, x − lr·(g + Momentum·b)
//
// See Sutskever et al., "On the importance of initialization and momentum in
// deep learning" (2013).
type SGD struct {
	Rate        float64
	Momentum    float64
	Dampening   float64
	Nesterov    bool
	WeightDecay float64

	steps  int
	buffer []float64
}

// NewSGD returns plain gradient descent.
func NewSGD(rate float64) *SGD { return &SGD{Rate: rate} }

// Step implements [Rule].
func (r *SGD) Step(x, grad []float64) {
	mustMatch(x, grad)
	if r.Momentum == 0 {
		kernel.PlainStep{L2: r.WeightDecay, Rate: r.Rate}.Apply(x, grad)
	} else {
		r.momentumStep().Apply(x, grad, sized(&r.buffer, x))
	}
	r.steps++
}

func (r *SGD) momentumStep() kernel.MomentumStep {
	step := kernel.MomentumStep{L2: r.WeightDecay, Keep: r.Momentum, Gain: 1 - r.Dampening, Rate: r.Rate}
	if r.steps == 0 {
		step.Gain = 1
	}
	if r.Nesterov {
		step.GradRate, step.Rate = r.Rate, r.Rate*r.Momentum
	}
	return step
}

// Validate implements [Validator].
func (r *SGD) Validate() error {
	return cmp.Or(checkRate(r.Rate), belowOne("momentum", r.Momentum), upToOne("dampening", r.Dampening),
		notNegative("weight_decay", r.WeightDecay),
		require(!r.Nesterov || r.Momentum > 0, "with nesterov, momentum", r.Momentum, "be positive"),
		require(!r.Nesterov || r.Dampening == 0, "with nesterov, dampening", r.Dampening, "be 0"))
}

// Velocity returns b, or nil without momentum.
func (r *SGD) Velocity() []float64 { return r.buffer }

// EffectiveRates gives every coordinate the same rate.
func (r *SGD) EffectiveRates(dst []float64) { fill(dst, r.Rate) }

// Memory implements [Stateful].
func (r *SGD) Memory() Memory {
	memory := Memory{Rule: "sgd", Steps: &r.steps, Vectors: map[string]*[]float64{}}
	if r.Momentum != 0 {
		memory.Vectors["momentum_buffer"] = &r.buffer
	}
	return memory
}

// LearningRate implements [Rated].
func (r *SGD) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *SGD) SetLearningRate(rate float64) { r.Rate = rate }
