package firstorder

import (
	"cmp"
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/run"
)

// Subgradient takes the steps x ← x − tₖ·g, where g is the gradient, or at a kink of a
// convex function any subgradient (Shor, Minimization Methods for Non-Differentiable
// Functions, 1985). A step need not lower f, so the result is the best point seen.
// Nothing tells when that is good enough: the run stops after its steps.
type Subgradient struct {
	// Rate is t₁, 1 by default.
	Rate float64
	// Decay is how the rate falls: "sqrt" for t₁/√k, the default, "harmonic" for t₁/k, or "constant".
	Decay string
	// Normalize divides g by its norm, so that tₖ is the length of the step.
	Normalize bool
	// Steps is 1,000 by default.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Subgradient) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const defaultSteps = 1000
	power, known := map[string]float64{"constant": 0, "sqrt": 0.5, "harmonic": 1}[cmp.Or(m.Decay, "sqrt")]
	if !known {
		return nil, check.BadInput("%w", names.Unknown("decay", m.Decay, []string{"constant", "harmonic", "sqrt"}))
	}
	m.Rate = cmp.Or(m.Rate, 1)
	if err := positive("the rate (lr)", m.Rate); err != nil {
		return nil, err
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: cmp.Or(m.Steps, defaultSteps), Unguarded: true})
	if err != nil {
		return nil, err
	}
	best := optmath.Result{F: math.Inf(1)}
	keepBest := func() {
		if d.F < best.F {
			best.X, best.F, best.Gradient = append(best.X[:0], d.X...), d.F, append(best.Gradient[:0], d.Grad...)
			best.Iterations = d.Iterations
		}
	}
	for keepBest(); d.Continue(); keepBest() {
		norm := kernel.Norm(d.Grad)
		if norm == 0 {
			continue // to the stopping test
		}
		if kernel.Scale(d.Direction, -1, d.Grad); m.Normalize {
			kernel.Scale(d.Direction, 1/norm, d.Direction)
		}
		if rate := m.Rate / math.Pow(float64(d.Iterations+1), power); check.Finite(d.TryAt(rate)) {
			d.Accept(rate)
		} else if !d.Canceled() {
			d.End(optmath.Diverged, "step %d lands where f is not finite; try a lower rate", d.Iterations+1)
		}
	}
	result, err := d.Result()
	if best.F < result.F && result.Status != optmath.Converged {
		if result.Status == optmath.Stopped {
			result.Outcome, _ = d.Finish(optmath.Stopped, "took %d steps, of which step %d was the best", d.Iterations, best.Iterations)
		}
		result.X, result.F, result.Gradient = best.X, best.F, best.Gradient
	}
	return result, err
}
