package newton

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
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
	// LineSearch, if set, replaces the halving. That is damped Newton.
	LineSearch optmath.LineSearch
}

// Minimize implements [optmath.Method].
func (m Guarded) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	var hessian deriv.Hessian
	plan := run.Plan{Steps: m.Steps, LineSearch: m.LineSearch, Hessian: &hessian, ShortenedNote: "guard: the full step was no better, so it was shortened"}
	d, err := run.NewDescent(ctx, f, x0, s, plan)
	if err != nil {
		return nil, err
	}
	shift := firstShift
	for d.Continue() {
		hessian.Update(d.Objective, &d.Point)
		if hessian.Factorize(0) {
			hessian.Solve(d.Direction, -1, d.Grad)
			d.Backtrack(1)
		} else {
			shift = takeShiftedStep(d, &hessian, shift)
		}
	}
	return d.Result()
}

const firstShift = 1e-3

// reach makes the weights restrain a variable on which the gradient pulls hard: a
// gradient step in them changes none by more than this share of its size.
const reach = 0.1

// takeShiftedStep steps with H + τW, for the first τ of a rising sequence that makes
// it positive definite, and returns where to start that sequence next. The weights
// W replace the textbook's identity, which would tie the method to its units.
func takeShiftedStep(d *run.Descent, hessian *deriv.Hessian, shift float64) float64 {
	const wolfeCurvature = 0.5
	hessian.Weigh(d.Grad, reach)
	shift = deriv.LeastShift(shift, func(shift float64) bool { return hessian.Factorize(shift) || d.Canceled() })
	hessian.Factorize(2 * shift) // the first to succeed may be all but singular
	hessian.Solve(d.Direction, -1, d.Grad)

	// A shifted step has no natural length, so its search may also lengthen it.
	d.Note = "guard: the Hessian is not positive definite, so it was shifted"
	if d.Wolfe(min(1, 1/d.Objective.RelativeSize(d.Direction, d.X)), wolfeCurvature) < 1 {
		return min(shift*deriv.ShiftGrowth, firstShift)
	}
	return max(min(shift, firstShift)/deriv.ShiftGrowth, deriv.Epsilon)
}
