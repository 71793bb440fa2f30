package nlp

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/optmath/optmath"
)

// Problem is that of package constrained, which describes its fields.
type Problem struct {
	Objective   optmath.Function
	Constraints []Constraint
	optmath.Bounds
	Variables []string
	Convex    bool
	Origin    *Origin // nil if each method makes a run of its own
}

// Constraint is g(x) ≤ 0, or g(x) = 0 if Equality is set.
type Constraint struct {
	optmath.Function
	Equality bool
	Linear   bool
	Name     string
}

// Violation is how far the value g is from satisfying the constraint. It has
// the sign of g.
func (c *Constraint) Violation(g float64) float64 {
	if c.Equality {
		return g
	}
	return max(g, 0)
}

// VariableName returns the name of x[j].
func (p *Problem) VariableName(j int) string {
	if j < len(p.Variables) {
		return p.Variables[j]
	}
	return fmt.Sprintf("x[%d]", j)
}

// ConstraintName numbers the bounds after the constraints.
func (p *Problem) ConstraintName(i int) string {
	if i >= len(p.Constraints) {
		return "the bound on " + p.VariableName(i-len(p.Constraints))
	}
	return cmp.Or(p.Constraints[i].Name, unnamed(i))
}

func unnamed(i int) string { return "constraint " + strconv.Itoa(i) }
