package firstorder

import "github.com/optmath/optmath/internal/kernel"

// NAG is Nesterov's accelerated gradient (1983) with a true look-ahead: the
// update of [Momentum], with g taken where the velocity alone would carry x.
//
//	Classical    g = ∇f(x − β·v)
//	EMA          g = ∇f(x − lr·β·m)
//
// In a loop of your own, call LookAhead, take the gradient there, then Step.
type NAG struct{ Momentum }

// NewNAG returns the classical form with β = 0.9.
func NewNAG(rate float64) *NAG { return &NAG{*NewMomentum(rate)} }

// LookAhead implements [LookAheader].
func (r *NAG) LookAhead(dst, x []float64) {
	mustMatch(dst, x)
	kernel.AddScaledTo(dst, x, -r.Beta*r.step().Rate, sized(&r.velocity, x))
}

// Memory implements [Stateful].
func (r *NAG) Memory() Memory { return r.memory("nag") }
