package constrained

import "github.com/optmath/optmath/formula"

// FromFormula converts a typed problem. It has exact derivatives, and is marked
// convex where the formulas prove it.
func FromFormula(typed *formula.Problem) Problem {
	p := Problem{Objective: typed.Objective.Function(), Variables: typed.Variables, Convex: typed.Convex()}
	for _, c := range typed.Constraints {
		p.Constraints = append(p.Constraints,
			Constraint{Function: c.G.Function(), Equality: c.Equality, Linear: c.G.Affine(), Name: c.Text})
	}
	return p
}
