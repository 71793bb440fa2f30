// Package equations solves systems of nonlinear equations, f(x) = 0.
//
// For one equation whose root is known to lie in an interval, see also univariate.Root.
package equations

import (
	"cmp"
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/internal/run"
)

// Options controls a solve. The zero value, or nil, asks for every digit.
//
// Tolerance is the relative change in x that may explain what is left of each equation.
// An observer's F is the largest residual.
type Options struct {
	optmath.Settings
	// Bounds confines the root.
	Bounds optmath.Bounds
	// Names names the variables in messages, and may be nil.
	Names []string
}

// Solve finds a root of f from x0, by Newton's method with guards. There may be more or
// fewer equations than variables, and the Jacobian may be dense, sparse or absent. If x0
// leads to no root of a small system, other starts are tried. The result's F is the largest residual.
//
// Where no root is found, the result is the point at which the sum of the squared residuals
// is locally least. Its status is [optmath.Infeasible], which is not proved.
func Solve(ctx context.Context, f optmath.VectorFunction, x0 []float64, options *Options) (*optmath.Result, error) {
	o := cmp.Or(options, &Options{})
	if o.Names != nil && len(o.Names) != len(x0) {
		return nil, check.BadInput("there are %d names for %d variables", len(o.Names), len(x0))
	}
	return nls.Root(run.Punctual(ctx), f, x0, o.Bounds, o.Names, o.Settings)
}
