package constrained

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// solveByProjectedGradient minimizes within bounds by
//
//	x ← P(x − t·∇f(x))
//
// where P clamps each variable to its bounds, and t is halved until f falls
// enough. See Bertsekas, Nonlinear Programming, section 2.3.
func solveByProjectedGradient(j job, x []float64) (candidate, error) {
	if len(j.Constraints) > 0 {
		return candidate{}, check.BadInput("%s takes only bounds on single variables, and %s is not one; try %s",
			ProjectedGradient, j.constraintName(0), AugmentedLagrangian)
	}
	settings := j.Settings
	settings.Tolerance *= sequenceMargin
	d, err := run.NewDescent(j.ctx, j.Objective, x, &settings, run.Plan{Bounds: j.Bounds})
	if err != nil {
		return candidate{}, err
	}
	for t := 0.0; d.Continue(); {
		kernel.Scale(d.Direction, -1, d.Grad)
		if t == 0 {
			t = run.FirstStep(d.X, d.Direction)
		}
		t = d.Backtrack(2 * t) // the search projects each trial point
	}

	result, _ := d.Result()
	j.Iterations = result.Iterations
	endings := map[optmath.Status]ending{optmath.IterationLimit: exhausted, optmath.Canceled: exhausted, optmath.Unbounded: unbounded}
	return candidate{x: result.X, end: endings[result.Status]}, nil
}
