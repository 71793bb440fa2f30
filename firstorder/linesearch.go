package firstorder

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/linesearch"
)

// LineSearch is how plain descent, x ← x − t·∇f(x), chooses t.
type LineSearch = optmath.SearchRule

const (
	// FixedRate takes the rate of the rule or the schedule.
	FixedRate LineSearch = ""
	// Backtracking shrinks that rate until f falls enough (the Armijo condition).
	Backtracking = optmath.Backtracking
	// Exact minimizes f along the line: Cauchy's steepest descent.
	Exact = optmath.Exact
	// Wolfe meets the strong Wolfe conditions.
	Wolfe = optmath.Wolfe
)

func (d Descent) search() optmath.LineSearch {
	return optmath.LineSearch{Rule: d.LineSearch, C1: d.C1, C2: d.C2, Rho: d.Rho}
}

func (d Descent) checkLineSearch() error {
	sgd, isSGD := d.Rule.(*SGD)
	switch err := linesearch.Check(d.search()); {
	case err != nil || d.LineSearch == FixedRate:
		return err
	case !isSGD || sgd.Momentum != 0 || sgd.WeightDecay != 0:
		return check.BadInput("a line search needs plain descent: sgd, with no momentum or weight decay")
	case d.Schedule != nil || d.Clip != 0 || d.Resume != nil:
		return check.BadInput("a line search chooses each step afresh, so it takes no schedule, clipping or saved state")
	}
	return positive("for a line search, the learning rate (lr)", sgd.Rate)
}

// searchStep moves along −∇f, and ends the run if f falls nowhere on that line.
func (r *descent) searchStep(ctx context.Context) {
	downhill := r.spare
	kernel.Scale(downhill, -1, r.here.Grad)

	const curvature = 0.9
	search := r.lineSearch
	if search.First = r.stepper.ownRate; search.Rule == Exact {
		search.First = cmp.Or(r.stepper.rate, search.First)
	}
	rate, found := r.searcher.By(search, &r.next, &r.here, downhill, search.First, curvature)
	switch {
	case r.searcher.Bottomless:
		r.end(optmath.Unbounded, "the objective has no finite optimum along the gradient of step %d", r.Iterations+1)
	case found:
		r.stepper.rate = rate
		r.advance()
	default:
		r.endStuck(ctx)
	}
}

func (r *descent) endStuck(ctx context.Context) {
	r.Tolerance = cmp.Or(r.Tolerance, defaultTolerance)
	if verdict := r.test(ctx); verdict.Status == optmath.Converged {
		r.end(verdict.Status, "%s", verdict.Message)
	} else if !r.Canceled() {
		r.end(optmath.Stalled, "no step along the gradient, of norm %.3g, improves f, yet this is no proven minimum", r.gradientNorm())
	}
}
