package firstorder

import (
	"math"

	"github.com/optmath/optmath/internal/check"
)

// Rule updates parameters from a gradient. The loops need no more than that,
// and make use of [LookAheader], [Rated], [Validator] and [Stateful] where a
// rule has them.
//
// The rules of this package allocate their memory in the first step, and serve
// one run at a time. Their Step checks only lengths: it panics if grad and x
// differ in length, or x differs from the x of earlier steps.
type Rule interface {
	// Step updates x in place, and leaves grad alone.
	Step(x, grad []float64)
}

// LookAheader is a rule that wants its gradient at another point than x.
type LookAheader interface {
	// LookAhead stores that point in dst.
	LookAhead(dst, x []float64)
}

// Rated is a rule whose learning rate a schedule can set.
type Rated interface {
	LearningRate() float64
	SetLearningRate(rate float64)
}

// Validator is a rule or schedule that can check its own options.
type Validator interface {
	// Validate returns an error that matches optmath.ErrBadInput, or nil.
	Validate() error
}

// Inspector is a rule that shows its workings, as all in this package do.
type Inspector interface {
	// Velocity returns the rule's running combination of past gradients, or
	// nil if it has none. The slice is the rule's own.
	Velocity() []float64
	// EffectiveRates stores in dst the learning rate of each coordinate, after
	// the scaling that the steps so far have given it.
	EffectiveRates(dst []float64)
}

const badLength = "firstorder: slice lengths do not match"

func mustMatch(a, b []float64) {
	if len(a) != len(b) {
		panic(badLength)
	}
}

// sized returns a rule's vector, which starts as zeros of the length of x.
func sized(vector *[]float64, x []float64) []float64 {
	if *vector == nil {
		*vector = make([]float64, len(x))
	}
	mustMatch(*vector, x)
	return *vector
}

// sizedIf is sized for a vector that only an option needs. It is nil without it.
func sizedIf(needed bool, vector *[]float64, x []float64) []float64 {
	if !needed {
		return nil
	}
	return sized(vector, x)
}

// entry reads a rule's vector, which counts as zeros before the first step.
func entry(vector []float64, i int) float64 {
	if vector == nil {
		return 0
	}
	return vector[i]
}

func fill(dst []float64, value float64) {
	for i := range dst {
		dst[i] = value
	}
}

func validate(ruleOrSchedule any) error {
	if v, ok := ruleOrSchedule.(Validator); ok {
		return v.Validate()
	}
	return nil
}

func require(holds bool, option string, value any, expected string) error {
	if holds {
		return nil
	}
	return check.BadInput("%s must %s, got %v", option, expected, value)
}

func notNegative(option string, value float64) error {
	return require(value >= 0 && value < math.Inf(1), option, value, "be finite and not negative")
}

func positive(option string, value float64) error {
	return require(value > 0 && value < math.Inf(1), option, value, "be finite and positive")
}

func belowOne(option string, value float64) error {
	return require(value >= 0 && value < 1, option, value, "lie in [0, 1)")
}

func upToOne(option string, value float64) error {
	return require(value >= 0 && value <= 1, option, value, "lie in [0, 1]")
}

func checkRate(rate float64) error { return notNegative("the learning rate (lr)", rate) }
