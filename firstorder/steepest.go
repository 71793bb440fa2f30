package firstorder

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

// Steepest is Cauchy's method of steepest descent: x ← x − t·∇f, with t from a line
// search. Exact searches make successive directions orthogonal, so that the path
// zigzags along a valley.
type Steepest struct {
	// LineSearch is exact by default.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Steepest) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const curvature = 0.9
	m.LineSearch.Rule = cmp.Or(m.LineSearch.Rule, optmath.Exact)
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, LineSearch: m.LineSearch})
	if err != nil {
		return nil, err
	}
	for taken := 0.0; d.Continue(); {
		first := d.SteepestDescent()
		taken = d.Wolfe(cmp.Or(taken, first), curvature)
	}
	return d.Result()
}
