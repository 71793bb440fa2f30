package constrained

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/newton"
)

// CentralPath returns the minimum of f − μ·Σ log(−gᵢ) for each μ in turn, each found
// from the one before and the first from x0, where every inequality must hold strictly.
// It ends early at a μ that has no minimum, and is empty if there is an equality.
func CentralPath(ctx context.Context, typed *formula.Problem, x0, mus []float64) (path [][]float64) {
	if slices.ContainsFunc(typed.Constraints, func(c formula.Constraint) bool { return c.Equality }) {
		return nil
	}
	for _, mu := range mus {
		result, err := newton.Guarded{}.Minimize(ctx, barrierFunction(typed, mu), x0, nil)
		if err != nil {
			break
		}
		x0, path = result.X, append(path, result.X)
	}
	return path
}

func barrierFunction(typed *formula.Problem, mu float64) optmath.Function {
	f, n := typed.Objective.Function(), len(typed.Variables)
	normal, curvature := make([]float64, n), mat.NewSymDense(n, nil)
	return optmath.Function{
		Func: func(x []float64) float64 {
			value := f.Func(x)
			for _, c := range typed.Constraints {
				value -= mu * math.Log(-c.G.Function().Func(x))
			}
			return value
		},
		Grad: func(grad, x []float64) {
			f.Grad(grad, x)
			for _, c := range typed.Constraints {
				g := c.G.Function().FuncGrad(normal, x)
				floats.AddScaled(grad, mu/-g, normal)
			}
		},
		Hess: func(hess *mat.SymDense, x []float64) {
			f.Hess(hess, x)
			for _, c := range typed.Constraints {
				g := c.G.Function().FuncGrad(normal, x)
				c.G.Function().Hess(curvature, x)
				curvature.ScaleSym(mu/-g, curvature)
				hess.AddSym(hess, curvature)
				hess.SymRankOne(hess, mu/(g*g), mat.NewVecDense(n, normal))
			}
		},
	}
}
