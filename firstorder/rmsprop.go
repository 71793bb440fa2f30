package firstorder

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// RMSProp divides each coordinate's rate by the root of a moving average of its
// squared gradients, so that old gradients are forgotten:
//
//	g ← g + WeightDecay·x
//	s ← α·s + (1 − α)·g²
//	x ← x − lr·g/(√s + ε)
//
// Centered keeps m ← α·m + (1 − α)·g too, and uses the variance s − m² for s.
// With Momentum, b ← Momentum·b + g/(√s + ε) and x ← x − lr·b. See Graves,
// "Generating sequences with recurrent neural networks" (2013).
type RMSProp struct {
	Rate        float64
	Alpha       float64
	Eps         float64
	Centered    bool
	Momentum    float64
	WeightDecay float64

	steps                int
	square, mean, buffer []float64
}

// NewRMSProp returns RMSProp with α = 0.99 and ε = 1e-8.
func NewRMSProp(rate float64) *RMSProp { return &RMSProp{Rate: rate, Alpha: 0.99, Eps: 1e-8} }

// Step implements [Rule].
func (r *RMSProp) Step(x, grad []float64) {
	mustMatch(x, grad)
	step := kernel.RMSStep{L2: r.WeightDecay, Keep: r.Alpha, Gain: 1 - r.Alpha, Eps: r.Eps, Momentum: r.Momentum, Rate: r.Rate}
	step.Apply(x, grad, sized(&r.square, x), sizedIf(r.Centered, &r.mean, x), sizedIf(r.Momentum != 0, &r.buffer, x))
	r.steps++
}

// Validate implements [Validator].
func (r *RMSProp) Validate() error {
	return cmp.Or(checkRate(r.Rate), belowOne("alpha", r.Alpha), notNegative("eps", r.Eps),
		belowOne("momentum", r.Momentum), notNegative("weight_decay", r.WeightDecay))
}

// Velocity returns b, or nil without momentum.
func (r *RMSProp) Velocity() []float64 { return r.buffer }

// EffectiveRates stores lr/(√s + ε).
func (r *RMSProp) EffectiveRates(dst []float64) {
	for i := range dst {
		mean := entry(r.mean, i)
		dst[i] = r.Rate / (math.Sqrt(max(entry(r.square, i)-mean*mean, 0)) + r.Eps)
	}
}

// Memory implements [Stateful].
func (r *RMSProp) Memory() Memory {
	memory := Memory{Rule: "rmsprop", Steps: &r.steps, Vectors: map[string]*[]float64{"square_avg": &r.square}}
	if r.Centered {
		memory.Vectors["grad_avg"] = &r.mean
	}
	if r.Momentum != 0 {
		memory.Vectors["momentum_buffer"] = &r.buffer
	}
	return memory
}

// LearningRate implements [Rated].
func (r *RMSProp) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *RMSProp) SetLearningRate(rate float64) { r.Rate = rate }
