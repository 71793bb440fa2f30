package newton

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
	"github.com/optmath/optmath/internal/run"
)

// CG is Newton's method without the matrix. Conjugate gradients solve Hp = −∇f
// through Hessian-vector products, roughly at first and more closely as the
// gradient shrinks (Nocedal and Wright, Numerical Optimization, Algorithm 7.1).
// Its memory is a few vectors.
type CG struct {
	// LineSearch, if set, replaces the method's own.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// The limits of the residual that CG may leave, relative to the gradient.
const loosestForcing, tightestForcing = 0.1, 1e-6

// Minimize implements [optmath.Method].
func (m CG) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const curvature = 0.9
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, LineSearch: m.LineSearch})
	if err != nil {
		return nil, err
	}
	var solver lincg.Solver
	startNorm := kernel.Norm(d.Grad)
	for d.Continue() {
		norm := kernel.Norm(d.Grad)
		forcing := max(tightestForcing, min(loosestForcing, math.Sqrt(norm/startNorm)))
		d.Wolfe(truncatedNewtonStep(d, &solver, norm, forcing), curvature)
	}
	return d.Result()
}

// truncatedNewtonStep runs CG until the residual is forcing times the gradient's
// norm, or the curvature is not positive. It sets d.Direction, and returns the
// multiple of it to try first.
func truncatedNewtonStep(d *run.Descent, solver *lincg.Solver, norm, forcing float64) float64 {
	const productsPerVariable = 5 // rounding spoils CG's promise to finish in n
	multiply := func(dst, v []float64) { d.Objective.HessVec(dst, &d.Point, v) }
	solver.Start(-1/norm, d.Grad)
	least := 1.0 // of the squared residuals
	for k := 0; least > forcing*forcing && k < productsPerVariable*len(d.X) && !d.Canceled(); k++ {
		if !solver.Step(multiply) {
			d.Note = "CG stopped at curvature that is not positive"
			if k == 0 {
				return d.SteepestDescent()
			}
			break
		}
		// Once the residual is small, keep the best iterate: where H is singular, CG
		// goes on to chase the gradient's rounding errors to infinity.
		if solver.ResidualSquared < least || least > loosestForcing*loosestForcing {
			kernel.Scale(d.Direction, norm, solver.X)
		}
		least = min(least, solver.ResidualSquared)
	}
	return 1
}
