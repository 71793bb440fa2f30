package simplex

import (
	"fmt"
	"math/big"
)

// Dual returns the dual of a problem as a textbook writes it, with a variable for
// each row, and a row for each variable. With maximize, p stands for the maximum
// of −Cost·x − Offset and the dual is a minimum. Otherwise the dual is a maximum,
// and holds its objective negated in the same way. Either way its variables are
// the shadow prices of the constraints listed in rows. Their signs come last.
func (p *Problem) Dual(maximize bool) (dual *Problem, rows []int) {
	sense := 1
	if maximize {
		sense = -1
	}
	signOf, rows := p.signs()
	dual = &Problem{Offset: times(-1, p.Offset)}
	for j, cost := range p.Cost {
		c := Constraint{Relation: Relation(sense), Constant: times(sense, cost)}
		if signOf[j] == none {
			c.Relation = Equal
		}
		dual.Constraints = append(dual.Constraints, c)
	}
	name := UnusedName(p.Variables, "y", "u", "w", "price")
	for k, i := range rows {
		c := p.Constraints[i]
		dual.Variables = append(dual.Variables, fmt.Sprint(name, k+1))
		dual.Cost = append(dual.Cost, times(-sense, c.Constant))
		for _, term := range c.Terms {
			terms := &dual.Constraints[term.Variable].Terms
			*terms = append(*terms, Term{k, term.Coefficient})
		}
		if c.Relation != Equal {
			dual.Constraints = append(dual.Constraints, Constraint{[]Term{{k, big.NewRat(1, 1)}}, Relation(sense) * c.Relation, new(big.Rat)})
		}
	}
	return dual, rows
}
