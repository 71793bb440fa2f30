package constrained

import (
	"cmp"
	"fmt"

	"github.com/optmath/optmath"
)

// Problem is
//
//	minimize f(x)  subject to  gᵢ(x) ≤ 0 or gᵢ(x) = 0,  Lower ≤ x ≤ Upper.
type Problem struct {
	Objective   optmath.Function
	Constraints []Constraint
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

// violation is how far the value g is from satisfying the constraint. It has
// the sign of g.
func (c *Constraint) violation(g float64) float64 {
	if c.Equality {
		return g
	}
	return max(g, 0)
}

func (p *Problem) variableName(j int) string {
	if j < len(p.Variables) {
		return p.Variables[j]
	}
	return fmt.Sprintf("x[%d]", j)
}

// constraintName numbers the bounds after the constraints.
func (p *Problem) constraintName(i int) string {
	if i >= len(p.Constraints) {
		return "the bound on " + p.variableName(i-len(p.Constraints))
	}
	return cmp.Or(p.Constraints[i].Name, fmt.Sprintf("constraint %d", i))
}
