package newton

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

// Guarded is Newton's method with two guards. Where the Hessian is singular or
// indefinite, it is shifted until Cholesky succeeds, so that the step leads
// downhill; and the step is halved until f falls (Nocedal and Wright, Numerical
// Optimization, Algorithms 3.2 and 3.3). Iteration.Note says when a guard acted.
type Guarded struct {
	// Steps, if positive, stops the run after so many iterations. Unless a
	// tolerance is set too, only a fixed point ends it sooner.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Guarded) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	var hessian run.Hessian
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, Hessian: &hessian})
	if err != nil {
		return nil, err
	}
	shift := firstShift
	for d.Continue() {
		hessian.Update(d.Objective, &d.Point)
		if hessian.Factorize(0) {
			hessian.Solve(d.Direction, -1, d.Grad)
			d.Backtrack(1)
			continue
		}
		d.Note = "guard: the Hessian is not positive definite, so it was shifted"
		shift = shiftUntilDefinite(&hessian, d, shift)
		hessian.Solve(d.Direction, -1, d.Grad)
		// A shifted step has no natural length, so its search may also lengthen it.
		if d.Wolfe(min(1, 1/d.Objective.RelativeSize(d.Direction, d.X)), shiftedCurvature) >= 1 {
			shift = max(shift/shiftGrowth, run.Epsilon)
		} else {
			shift = min(shift*shiftGrowth, firstShift)
		}
	}
	return d.Result()
}

const shiftedCurvature = 0.5

const firstShift, shiftGrowth, lastShift = 1e-3, 4, 1e30

// reach makes the weights restrain a variable on which the gradient pulls hard: a
// gradient step in them changes none by more than this share of its size.
const reach = 0.1

// shiftUntilDefinite factors H + τW for the first τ of a rising sequence that
// makes it positive definite. The weights W take the place of the textbook's
// identity, which would tie the method to the units of x and f.
func shiftUntilDefinite(hessian *run.Hessian, d *run.Descent, shift float64) float64 {
	hessian.Weigh(d.Grad, reach)
	for !hessian.Factorize(shift) && shift < lastShift && !d.Canceled() {
		shift *= shiftGrowth
	}
	hessian.Factorize(2 * shift) // the first to succeed may be all but singular
	return min(shift, firstShift)
}
