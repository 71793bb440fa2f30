package firstorder

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
)

// LineSearch is how plain descent, x ← x − t·∇f(x), chooses t.
type LineSearch string

const (
	// FixedRate takes the rate of the rule or the schedule.
	FixedRate LineSearch = ""
	// Backtracking halves that rate until f falls enough (the Armijo condition).
	Backtracking LineSearch = "backtracking"
	// Exact minimizes f along the line: Cauchy's steepest descent.
	Exact LineSearch = "exact"
)

func (d Descent) checkLineSearch() error {
	sgd, isSGD := d.Rule.(*SGD)
	switch {
	case d.LineSearch == FixedRate:
		return nil
	case d.LineSearch != Backtracking && d.LineSearch != Exact:
		return check.BadInput("%w", names.Unknown("line search", string(d.LineSearch), []string{string(Backtracking), string(Exact)}))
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

	var rate float64
	var found bool
	if r.lineSearch == Exact {
		rate, found = r.searcher.Exact(&r.next, &r.here, downhill, cmp.Or(r.stepper.rate, r.stepper.ownRate))
	} else {
		rate, found = r.searcher.Backtrack(&r.next, &r.here, downhill, r.stepper.ownRate)
	}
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
