package formula

import "slices"

// Problem is an objective to minimize and its constraints, all over the same
// variables.
type Problem struct {
	Variables   []string
	Objective   *Expr
	Constraints []Constraint
}

// Constraint requires G ≤ 0, or G = 0. Both a <= b and a = b give G = a − b,
// and a >= b gives G = b − a.
type Constraint struct {
	G        *Expr
	Equality bool
	Text     string // as it was understood, such as "x ≥ 1"
	// Loosens reports that raising the constant side lowers G, as in x ≤ 1 and
	// x = 1 but not x ≥ 1. It gives a shadow price its sign. The constant side is
	// the right one, unless only the left has no variables.
	Loosens bool
}

// ParseProblem compiles an objective and constraints with <=, >= or =. A chain
// such as 0 <= x <= 1 gives one constraint for each link.
func ParseProblem(objective string, constraints ...string) (*Problem, error) {
	texts := append([]string{objective}, constraints...)
	tokens := make([][]token, len(texts))
	for i, text := range texts {
		var err error
		if tokens[i], err = scan(text); err != nil {
			return nil, err
		}
	}
	names := newScope(tokens)
	parserOf := func(i int) *parser { return &parser{scope: names, text: texts[i], tokens: tokens[i]} }

	tree, err := parserOf(0).objective()
	if err != nil {
		return nil, err
	}
	problem := &Problem{Variables: slices.Clone(names.variables), Objective: newExpr(tree, names.variables)}
	for i := range constraints {
		chain, err := parserOf(i + 1).constraint()
		if err != nil {
			return nil, err
		}
		for _, link := range chain {
			problem.Constraints = append(problem.Constraints, newConstraint(link, names.variables))
		}
	}
	return problem, nil
}

func newConstraint(c comparison, variables []string) Constraint {
	smaller, larger := c.left, c.right
	if c.relation == "≥" {
		smaller, larger = larger, smaller
	}
	constantOnLeft := c.right.hasVariables() && !c.left.hasVariables()
	return Constraint{
		G:        newExpr(difference(smaller, larger), variables),
		Equality: c.relation == "=",
		Text:     c.left.String() + " " + c.relation + " " + c.right.String(),
		Loosens:  constantOnLeft == (c.relation == "≥"),
	}
}

// Lagrangian returns f + Σ λᵢgᵢ as a formula in x. It panics unless there is
// one multiplier for each constraint.
func (p *Problem) Lagrangian(lambda []float64) *Expr {
	if len(lambda) != len(p.Constraints) {
		panic("formula: the Lagrangian needs one multiplier for each constraint")
	}
	terms := []operand{{node: p.Objective.tree}}
	for i, c := range p.Constraints {
		if lambda[i] != 0 {
			terms = append(terms, operand{node: apply(kindProduct, number(lambda[i]), c.G.tree)})
		}
	}
	return newExpr(chained(kindSum, terms), p.Objective.variables)
}
