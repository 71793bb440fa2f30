package curvefit

import (
	"gonum.org/v1/gonum/diff/fd"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
)

func typedConstraint(c formula.Constraint) constrained.Constraint {
	return constrained.Constraint{Function: c.G.Function(), Equality: c.Equality, Linear: c.G.Affine(), Name: c.Name()}
}

// allowed reports whether p meets the inequalities among the constraints.
func (f *fitter) allowed(p []float64) bool {
	for _, c := range f.Constraints {
		if !c.Equality && c.Func != nil && !(c.Func(p) <= 0) {
			return false
		}
	}
	return true
}

// descendWithin fits under constraints other than bounds. Package constrained does that, from
// the fit without them and from the start, since they may cut those off from each other.
func (f *fitter) descendWithin(p *nls.Problem, start []float64, free *nls.Solution) (*Model, error) {
	const tolerance = 1e-9
	if f.fallback != nil {
		start = f.fallback
	}
	starts := [][]float64{start}
	if free.Status == optmath.Converged {
		starts = [][]float64{free.X, start}
	}
	p.Spent = free.Evaluations
	options := &constrained.Options{Settings: f.Settings}
	if options.Tolerance == 0 && !p.NoJacobian {
		options.Tolerance = tolerance
	}
	var best *constrained.Solution
	var failure error
	for i, x0 := range starts {
		objective, counts, err := p.Objective(f.ctx, x0, &optmath.Settings{MaxMemory: f.MaxMemory})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			options.Observer = nil
		}
		problem := constrained.Problem{Objective: objective, Constraints: f.Constraints, Bounds: p.Bounds, Variables: f.names}
		solution, err := constrained.Solve(f.ctx, problem, x0, options)
		if p.Spent = *counts; best == nil || err == nil && (failure != nil || solution.F < (1-tolerance)*best.F) {
			best, failure = solution, err
		}
		if err == nil && solution.F <= (1+tolerance)*free.F || f.ctx.Err() != nil {
			break
		}
	}
	if best == nil {
		return nil, failure
	}
	end := optmath.Result{Outcome: best.Outcome, X: best.X, F: best.F, Evaluations: p.Spent}
	m := f.summarize(p, end, nls.Spread{}, f.activeNormals(best))
	for i, c := range f.Constraints {
		if i < len(best.Active) && best.Active[i] {
			m.Active = append(m.Active, c.Name)
		}
	}
	return m, failure
}

// activeNormals returns the gradients of the constraints that hold the solution. It is never nil.
func (f *fitter) activeNormals(s *constrained.Solution) [][]float64 {
	normals := [][]float64{}
	for i, c := range f.Constraints {
		if i >= len(s.Active) || !s.Active[i] {
			continue
		}
		normal := make([]float64, len(s.X))
		if c.Grad != nil {
			c.Grad(normal, s.X)
		} else {
			fd.Gradient(normal, c.Func, s.X, nil)
		}
		if kernel.AllFinite(normal) {
			normals = append(normals, normal)
		}
	}
	return normals
}
