package constrained

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// charge is what constraint i adds to the objective where its value is g, with
// the first two derivatives in g. At a minimum of the sum, the slope is the
// constraint's multiplier.
type charge func(i int, g float64) (cost, slope, curvature float64)

// charged is the unconstrained function weight·f(x) + Σ charge(gᵢ(x)).
type charged struct {
	*nlp.Model
	weight float64
	charge charge

	at                 *nlp.Point
	slopes, curvatures []float64
}

// minimizeCharged minimizes that function from x, within the bounds. It returns
// the minimizer's result, and the multipliers there. It stops at a value that is
// low enough, which saves proving a flat minimum.
func (j job) minimizeCharged(weight float64, cost charge, x []float64, enough float64) (*optmath.Result, []float64, error) {
	const mostIterations = 2000
	m := len(j.Constraints)
	c := &charged{Model: j.Model, weight: weight, charge: cost, at: j.NewPoint(), slopes: make([]float64, m), curvatures: make([]float64, m)}
	var method optmath.Method = newton.Guarded{}
	if slices.ContainsFunc(j.Lower, check.Finite) || slices.ContainsFunc(j.Upper, check.Finite) {
		method = quasi.LBFGS{Bounds: j.Bounds}
	}
	f := optmath.Function{Func: c.value, FuncGrad: c.valueAndGradient, Hess: c.hessian}
	ctx, stop := context.WithCancel(j.Context())
	defer stop()
	result, err := method.Minimize(ctx, f, x, &optmath.Settings{MaxIterations: mostIterations, MaxMemory: j.MaxMemory,
		Observer: func(it optmath.Iteration) {
			if it.F < enough {
				stop()
			}
		}})
	if result == nil {
		return nil, nil, err
	}
	c.value(result.X)
	return result, c.slopes, nil
}

func (c *charged) value(x []float64) float64 {
	copy(c.at.X, x)
	if !c.Evaluate(c.at) {
		return math.Inf(1)
	}
	sum := c.weight * c.at.F
	for i, g := range c.at.Values {
		var cost float64
		cost, c.slopes[i], c.curvatures[i] = c.charge(i, g)
		sum += cost
	}
	return sum
}

func (c *charged) valueAndGradient(grad, x []float64) float64 {
	sum := c.value(x)
	if !check.Finite(sum) || !c.Differentiate(c.at) {
		return math.Inf(1)
	}
	kernel.Scale(c.at.Grad, c.weight, c.at.Grad)
	c.at.LagrangianGradient(grad, c.slopes)
	return sum
}

// hessian is that of the Lagrangian, plus Σ curvatureᵢ·∇gᵢ∇gᵢᵀ.
func (c *charged) hessian(hess *mat.SymDense, x []float64) {
	c.value(x)
	c.Differentiate(c.at)
	raw := hess.RawSymmetric()
	sum := kernel.Matrix{Rows: c.N, Cols: c.N, Stride: raw.Stride, Data: raw.Data}
	c.LagrangianHessian(sum, c.at, c.weight, c.slopes)
	for i, curvature := range c.curvatures {
		c.Outer.Add(sum, curvature, c.at.Jacobian.Row(i))
	}
	c.Outer.Flush(sum)
}
