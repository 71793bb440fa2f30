package constrained

import (
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
)

// solveByProjectedGradient minimizes within bounds by
//
//	x ← P(x − t·∇f(x))
//
// where P clamps each variable to its bounds, and t is halved until f falls
// enough. See Bertsekas, Nonlinear Programming, section 2.3.
func solveByProjectedGradient(j job, start *nlp.Point) (nlp.Candidate, error) {
	if len(j.Constraints) > 0 {
		return nlp.Candidate{}, check.BadInput("%s takes only bounds on single variables, and %s is not one; try %s",
			ProjectedGradient, j.ConstraintName(0), AugmentedLagrangian)
	}
	settings := j.Settings
	settings.Tolerance *= sequenceMargin
	d, err := run.NewDescent(j.Context(), j.Objective, start.X, &settings, run.Plan{Bounds: j.Bounds})
	if err != nil {
		return nlp.Candidate{}, err
	}
	for t := 0.0; d.Continue(); {
		kernel.Scale(d.Direction, -1, d.Grad)
		if t == 0 {
			t = linesearch.FirstStep(d.X, d.Direction)
		}
		t = d.Backtrack(2 * t) // the search projects each trial point
	}

	result, _ := d.Result()
	j.Iterations = result.Iterations
	return j.candidateOf(result, start), nil
}
