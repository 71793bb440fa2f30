package constrained

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/nlp"
)

// Problem is
//
//	minimize f(x)  subject to  gᵢ(x) ≤ 0 or gᵢ(x) = 0,  Lower ≤ x ≤ Upper.
type Problem struct {
	Objective   optmath.Function
	Constraints []Constraint
	// Vector holds constraints too, as one function, which suits a large problem. Its
	// outputs come before Constraints in a solution.
	Vector VectorConstraints
	// Bounds hold at every point where a function is evaluated.
	optmath.Bounds
	// Variables names the entries of x in messages. It may be nil.
	Variables []string
	// Convex promises that f and the inequalities are convex and the equalities
	// linear. A KKT point is then a global minimum, and no better one is sought.
	Convex bool
}

// Constraint is g(x) ≤ 0, or g(x) = 0 if Equality is set.
type Constraint struct {
	optmath.Function
	Equality bool
	// Linear promises that g is affine, so that it needs no Hessian. A linear
	// constraint on one variable is honoured like a bound.
	Linear bool
	// Name stands for the constraint in messages. It may be empty.
	Name string
}

// count returns the number of constraints.
func (p *Problem) count() int { return p.Vector.Outputs + len(p.Constraints) }

func (p *Problem) internal() nlp.Problem {
	constraints := make([]nlp.Constraint, len(p.Constraints))
	for i, c := range p.Constraints {
		constraints[i] = nlp.Constraint(c)
	}
	return nlp.Problem{Objective: p.Objective, Constraints: constraints, Bounds: p.Bounds, Variables: p.Variables, Convex: p.Convex}
}
