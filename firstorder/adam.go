package firstorder

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Adam is momentum with RMSProp's scaling, both corrected for starting at zero.
// At step t = 1, 2, …
//
//	g ← g + WeightDecay·x                  an L2 term; compare AdamW
//	m ← β₁·m + (1 − β₁)·g                  m̂ = m/(1 − β₁ᵗ)
//	v ← β₂·v + (1 − β₂)·g²                 v̂ = v/(1 − β₂ᵗ)
//	x ← x − lr·m̂/(√v̂ + ε)
//
// AMSGrad takes v̂ from the largest v so far. See Kingma and Ba, "Adam" (2015),
// and Reddi, Kale and Kumar, "On the convergence of Adam and beyond" (2018).
type Adam struct {
	Rate         float64
	Beta1, Beta2 float64
	Eps          float64
	WeightDecay  float64
	AMSGrad      bool

	steps              int
	mean, square, peak []float64
}

// NewAdam returns Adam with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
func NewAdam(rate float64) *Adam { return &Adam{Rate: rate, Beta1: 0.9, Beta2: 0.999, Eps: 1e-8} }

// Step implements [Rule].
func (r *Adam) Step(x, grad []float64) {
	step := r.advance(x, grad)
	step.L2 = r.WeightDecay
	r.apply(step, x, grad, Span{0, len(x)})
}

// advance counts a step, and returns it without weight decay. The correction of
// v moves into lr and ε, which spares a division in each coordinate.
func (r *Adam) advance(x, grad []float64) kernel.AdamStep {
	mustMatch(x, grad)
	sized(&r.mean, x)
	sized(&r.square, x)
	sizedIf(r.AMSGrad, &r.peak, x)
	r.steps++
	root := math.Sqrt(r.bias(r.Beta2))
	eps := max(r.Eps*root, min(r.Eps, math.SmallestNonzeroFloat64)) // a positive ε must not underflow
	return kernel.AdamStep{Shrink: 1, Beta1: r.Beta1, Beta2: r.Beta2, Eps: eps, Rate: r.Rate * root / r.bias(r.Beta1)}
}

// bias is 1 − βᵗ, the weight that an average has gathered since it was zero.
func (r *Adam) bias(beta float64) float64 { return 1 - math.Pow(beta, float64(max(r.steps, 1))) }

func (r *Adam) apply(step kernel.AdamStep, x, grad []float64, part Span) {
	var peak []float64
	if r.AMSGrad {
		peak = part.of(r.peak)
	}
	step.Apply(part.of(x), part.of(grad), part.of(r.mean), part.of(r.square), peak)
}

// Validate implements [Validator].
func (r *Adam) Validate() error {
	return cmp.Or(checkRate(r.Rate), belowOne("beta1", r.Beta1), belowOne("beta2", r.Beta2),
		notNegative("eps", r.Eps), notNegative("weight_decay", r.WeightDecay))
}

// Velocity returns m, before its correction.
func (r *Adam) Velocity() []float64 { return r.mean }

// EffectiveRates stores lr/(√v̂ + ε).
func (r *Adam) EffectiveRates(dst []float64) {
	bias := r.bias(r.Beta2)
	for i := range dst {
		dst[i] = r.Rate / (math.Sqrt(max(entry(r.square, i), entry(r.peak, i))/bias) + r.Eps)
	}
}

// Memory implements [Stateful].
func (r *Adam) Memory() Memory { return r.memory("adam") }

func (r *Adam) memory(rule string) Memory {
	memory := Memory{Rule: rule, Steps: &r.steps, Vectors: map[string]*[]float64{"exp_avg": &r.mean, "exp_avg_sq": &r.square}}
	if r.AMSGrad {
		memory.Vectors["max_exp_avg_sq"] = &r.peak
	}
	return memory
}

// LearningRate implements [Rated].
func (r *Adam) LearningRate() float64 { return r.Rate }

// SetLearningRate implements [Rated].
func (r *Adam) SetLearningRate(rate float64) { r.Rate = rate }
