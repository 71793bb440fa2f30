package constrained

import (
	"slices"

	"github.com/optmath/optmath/formula"
)

// FromFormula converts a typed problem. It has exact derivatives, and is marked
// convex where the formulas prove it.
func FromFormula(typed *formula.Problem) Problem {
	p := Problem{Objective: typed.Objective.Function(), Variables: typed.Variables, Convex: typed.Convex()}
	for _, c := range typed.Constraints {
		p.Constraints = append(p.Constraints,
			Constraint{Function: c.G.Function(), Equality: c.Equality, Linear: c.G.Affine(), Name: c.Name()})
	}
	return p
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
