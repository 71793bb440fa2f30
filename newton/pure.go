package newton

import (
	"context"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Pure is Newton's method with no guard: x ← x − H⁻¹∇f. It seeks any point where
// the gradient vanishes, and so may climb, cycle, leave the domain or settle on
// a saddle point. Its result is the last finite iterate, not the best one.
type Pure struct {
	// Steps, if positive, stops the run after so many iterations. Unless a
	// tolerance is set too, only a fixed point ends it sooner.
	Steps int
}

// Minimize implements [optmath.Method].
func (m Pure) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	var hessian deriv.Hessian
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, Hessian: &hessian, Unguarded: true})
	if err != nil {
		return nil, err
	}
	system := linearSystem{mat.NewDense(len(x0), len(x0), nil), make([]int, len(x0))}
	for d.Continue() {
		hessian.Update(d.Objective, &d.Point)
		kernel.Scale(d.Direction, -1, d.Grad)
		switch {
		case d.Canceled():
		case !system.solve(d.Direction, hessian.SymDense):
			d.End(optmath.Stalled, "the Hessian is singular, so the Newton step is undefined; guarded Newton shifts it")
		case d.Negligible():
			continue // to the stopping test
		case !check.Finite(d.Try()):
			if d.Canceled() {
				continue
			}
			d.End(optmath.Diverged, "the Newton step lands where f is not finite; guarded Newton shortens it")
		default:
			if d.Previous.F > d.F {
				d.Note = "the step made f worse"
			}
			d.Accept(1)
		}
	}
	return d.Result()
}

// linearSystem solves by LU, since the Hessian may be indefinite.
type linearSystem struct {
	factors *mat.Dense
	pivots  []int
}

// solve replaces b by A⁻¹b, and reports whether that exists.
func (l linearSystem) solve(b []float64, a mat.Matrix) bool {
	l.factors.Copy(a)
	if !lapack64.Getrf(l.factors.RawMatrix(), l.pivots) {
		return false
	}
	lapack64.Getrs(blas.NoTrans, l.factors.RawMatrix(), blas64.General{Rows: len(b), Cols: 1, Stride: 1, Data: b}, l.pivots)
	return true
}
