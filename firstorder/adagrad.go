package firstorder

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// AdaGrad divides each coordinate's rate by the root of all its squared
// gradients so far, so that the rate only shrinks. At step t = 0, 1, …
//
//	g ← g + WeightDecay·x
//	s ← s + g²                             s starts at InitialAccumulator
//	x ← x − lr/(1 + t·RateDecay) · g/(√s + ε)
//
// See Duchi, Hazan and Singer, "Adaptive subgradient methods" (2011).
type AdaGrad struct {
	Rate               float64
	RateDecay          float64
	InitialAccumulator float64
	Eps                float64
	WeightDecay        float64

	steps int
	sum   []float64
}

// NewAdaGrad returns AdaGrad with ε = 1e-10.
func NewAdaGrad(rate float64) *AdaGrad { return &AdaGrad{Rate: rate, Eps: 1e-10} }

// Step implements [Rule].
func (r *AdaGrad) Step(x, grad []float64) {
	mustMatch(x, grad)
	sum := sized(&r.sum, x)
	if r.steps == 0 {
		fill(sum, r.InitialAccumulator)
	}
	kernel.RMSStep{L2: r.WeightDecay, Keep: 1, Gain: 1, Eps: r.Eps, Rate: r.rateAt(r.steps)}.Apply(x, grad, sum, nil, nil)
	r.steps++
}

func (r *AdaGrad) rateAt(step int) float64 { return r.Rate / (1 + float64(step)*r.RateDecay) }

// Validate implements [Validator].
func (r *AdaGrad) Validate() error {
	return cmp.Or(checkRate(r.Rate), notNegative("lr_decay", r.RateDecay), notNegative("eps", r.Eps),
		notNegative("initial_accumulator_value", r.InitialAccumulator), notNegative("weight_decay", r.WeightDecay))
}

// Velocity returns nil: AdaGrad has none.
func (*AdaGrad) Velocity() []float64 { return nil }

// EffectiveRates stores lr/(√s + ε), with lr as decayed in the last step.
func (r *AdaGrad) EffectiveRates(dst []float64) {
	for i := range dst {
		dst[i] = r.rateAt(max(r.steps-1, 0)) / (math.Sqrt(max(entry(r.sum, i), r.InitialAccumulator)) + r.Eps)
	}
}

// Memory implements [Stateful].
func (r *AdaGrad) Memory() Memory {
	return Memory{Rule: "adagrad", Steps: &r.steps, Vectors: map[string]*[]float64{"sum": &r.sum}}
}

// LearningRate implements [Rated].
func (r *AdaGrad) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *AdaGrad) SetLearningRate(rate float64) { r.Rate = rate }
