package firstorder

import "github.com/optmath/optmath/internal/check"

// AdamW is [Adam] with the weight decay kept out of the gradient, where Adam's
// scaling would distort it:
//
//	x ← (1 − lr·WeightDecay)·x − lr·m̂/(√v̂ + ε)
//
// See Loshchilov and Hutter, "Decoupled weight decay regularization" (2019).
type AdamW struct {
	Adam
	// Exempt lists the parameters that do not decay, such as biases, in
	// increasing order. Step panics if they overlap or reach beyond x.
	Exempt []Span
}

// Span is the parameters x[From:To].
type Span struct{ From, To int }

func (s Span) of(vector []float64) []float64 { return vector[s.From:s.To:len(vector)] }

// NewAdamW returns AdamW with Adam's defaults and a weight decay of 0.01.
func NewAdamW(rate float64) *AdamW {
	r := &AdamW{Adam: *NewAdam(rate)}
	r.WeightDecay = 0.01
	return r
}

// Step implements [Rule].
func (r *AdamW) Step(x, grad []float64) {
	plain := r.advance(x, grad)
	decaying := plain
	decaying.Shrink = 1 - r.Rate*r.WeightDecay

	done := 0
	for _, exempt := range r.Exempt {
		r.apply(decaying, x, grad, Span{done, exempt.From})
		r.apply(plain, x, grad, exempt)
		done = exempt.To
	}
	r.apply(decaying, x, grad, Span{done, len(x)})
}

// checkSize refuses exempt spans that do not fit n parameters.
func (r *AdamW) checkSize(n int) error {
	done := 0
	for _, exempt := range r.Exempt {
		if exempt.From < done || exempt.To < exempt.From || exempt.To > n {
			return check.BadInput("the exempt span [%d, %d) is out of order, or beyond the %d parameters", exempt.From, exempt.To, n)
		}
		done = exempt.To
	}
	return nil
}

// Memory implements [Stateful].
func (r *AdamW) Memory() Memory { return r.memory("adamw") }
