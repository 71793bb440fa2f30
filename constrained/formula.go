package constrained

import (
	"slices"

	"github.com/optmath/optmath/formula"
)

// FromFormula converts a typed problem. It has exact derivatives, and is marked
// convex where the formulas prove it. The constraints of a large one are its Vector.
func FromFormula(typed *formula.Problem) Problem {
	p := Problem{Objective: typed.Objective.Function(), Variables: typed.Variables, Convex: typed.Convex()}
	const mostSingle = 2000
	if len(typed.Variables) > mostDenseWithHessians || len(typed.Constraints) > mostSingle {
		p.Vector = vectorOf(typed)
		return p
	}
	for _, c := range typed.Constraints {
		p.Constraints = append(p.Constraints,
			Constraint{Function: c.G.Function(), Equality: c.Equality, Linear: c.G.Affine(), Name: c.Name()})
	}
	return p
}

func vectorOf(typed *formula.Problem) VectorConstraints {
	m := len(typed.Constraints)
	if m == 0 {
		return VectorConstraints{}
	}
	v := VectorConstraints{typed.ConstraintFunction(), make([]bool, m), make([]bool, m), func(i int) string { return typed.Constraints[i].Name() }}
	for i, c := range typed.Constraints {
		v.Equality[i], v.Linear[i] = c.Equality, c.G.Affine()
	}
	return v
}

// ShadowPrices returns, for each constraint, the rate at which the minimum
// changes with its constant side: dp*/db for x ≥ b or b ≤ x.
func ShadowPrices(typed *formula.Problem, lambda []float64) []float64 {
	prices := slices.Clone(lambda)
	for i, c := range typed.Constraints {
		if c.Loosens {
			prices[i] = -lambda[i]
		}
	}
	return prices
}
