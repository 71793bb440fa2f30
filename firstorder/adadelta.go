package firstorder

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// AdaDelta scales each coordinate by the size of its recent updates over the
// size of its recent gradients, which gives an update the units of x:
//
//	g ← g + WeightDecay·x
//	s ← ρ·s + (1 − ρ)·g²
//	Δ = √(u + ε)/√(s + ε) · g
//	u ← ρ·u + (1 − ρ)·Δ²
//	x ← x − lr·Δ
//
// See Zeiler, "ADADELTA: an adaptive learning rate method" (2012), where lr = 1.
type AdaDelta struct {
	Rate        float64
	Rho         float64
	Eps         float64
	WeightDecay float64

	steps         int
	square, moved []float64
}

// NewAdaDelta returns AdaDelta with ρ = 0.9 and ε = 1e-6.
func NewAdaDelta(rate float64) *AdaDelta { return &AdaDelta{Rate: rate, Rho: 0.9, Eps: 1e-6} }

// Step implements [Rule].
func (r *AdaDelta) Step(x, grad []float64) {
	mustMatch(x, grad)
	step := kernel.DeltaStep{L2: r.WeightDecay, Keep: r.Rho, Gain: 1 - r.Rho, Eps: r.Eps, Rate: r.Rate}
	step.Apply(x, grad, sized(&r.square, x), sized(&r.moved, x))
	r.steps++
}

// Validate implements [Validator]. With ε = 0, AdaDelta would never move.
func (r *AdaDelta) Validate() error {
	return cmp.Or(checkRate(r.Rate), belowOne("rho", r.Rho), positive("eps", r.Eps), notNegative("weight_decay", r.WeightDecay))
}

// Velocity returns nil: AdaDelta has none.
func (*AdaDelta) Velocity() []float64 { return nil }

// EffectiveRates stores lr·√(u + ε)/√(s + ε).
func (r *AdaDelta) EffectiveRates(dst []float64) {
	for i := range dst {
		dst[i] = r.Rate * math.Sqrt(entry(r.moved, i)+r.Eps) / math.Sqrt(entry(r.square, i)+r.Eps)
	}
}

// Memory implements [Stateful].
func (r *AdaDelta) Memory() Memory {
	return Memory{Rule: "adadelta", Steps: &r.steps, Vectors: map[string]*[]float64{"square_avg": &r.square, "acc_delta": &r.moved}}
}

// LearningRate implements [Rated].
func (r *AdaDelta) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *AdaDelta) SetLearningRate(rate float64) { r.Rate = rate }
