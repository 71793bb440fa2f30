// Package simplex solves linear programs by the two-phase simplex method, on a
// full tableau in exact fractions, and reads the sensitivity of the optimum from
// the last tableau.
package simplex

import (
	"math/big"

	"github.com/optmath/optmath/internal/fraction"
)

// Problem is to minimize Cost·x + Offset subject to the constraints. A variable
// is free, unless a constraint says x ≥ 0.
type Problem struct {
	Variables   []string
	Cost        []*big.Rat
	Offset      *big.Rat
	Constraints []Constraint
}

// Constraint relates a sum of terms to a constant.
type Constraint struct {
	Terms    []Term // at most one for each variable, and none that is 0
	Relation Relation
	Constant *big.Rat
}

// Term is Coefficient·x[Variable].
type Term struct {
	Variable    int
	Coefficient *big.Rat
}

// Relation is ≤, = or ≥. Its value is the coefficient of the slack variable.
type Relation int

// The relations.
const (
	AtLeast Relation = iota - 1
	Equal
	AtMost
)

func (r Relation) String() string { return [...]string{"≥", "=", "≤"}[r-AtLeast] }

// Value returns the sum of the terms at x.
func (c Constraint) Value(x []*big.Rat) *big.Rat {
	sum, product := new(big.Rat), new(big.Rat)
	for _, term := range c.Terms {
		if x[term.Variable].Sign() != 0 {
			sum.Add(sum, product.Mul(term.Coefficient, x[term.Variable]))
		}
	}
	return sum
}

// Objective returns Cost·x + Offset.
func (p *Problem) Objective(x []*big.Rat) *big.Rat {
	sum, product := new(big.Rat).Set(p.Offset), new(big.Rat)
	for j, cost := range p.Cost {
		if x[j].Sign() != 0 {
			sum.Add(sum, product.Mul(cost, x[j]))
		}
	}
	return sum
}

// none stands for a row, column or constraint that does not exist.
const none = -1

// signs returns, for each variable, the first constraint that says x ≥ 0, or
// none. All other constraints are rows.
func (p *Problem) signs() (signOf []int, rows []int) {
	signOf = make([]int, len(p.Cost))
	for j := range signOf {
		signOf[j] = none
	}
	for i, c := range p.Constraints {
		if c.isSign() && signOf[c.Terms[0].Variable] == none {
			signOf[c.Terms[0].Variable] = i
		} else {
			rows = append(rows, i)
		}
	}
	return signOf, rows
}

// isSign holds for x ≥ 0 and for −x ≤ 0.
func (c Constraint) isSign() bool {
	if len(c.Terms) != 1 || c.Constant.Sign() != 0 {
		return false
	}
	k := c.Terms[0].Coefficient
	return k.IsInt() && k.Num().BitLen() == 1 && k.Sign() == -int(c.Relation)
}

// Size returns the rows of the tableau, and a bound on its columns.
func (p *Problem) Size() (rows, columns int) {
	signOf, kept := p.signs()
	columns = len(signOf) + 1
	for _, sign := range signOf {
		if sign == none {
			columns++
		}
	}
	for _, i := range kept {
		if columns++; p.Constraints[i].Relation != Equal && p.Constraints[i].needsArtificial() {
			columns++
		}
	}
	return len(kept) + 1, columns
}

// orientation is −1 if a row is negated, so that its constant is not negative
// and, where that is 0, its slack can start in the basis.
func (c Constraint) orientation() int {
	if sign := c.Constant.Sign(); sign < 0 || sign == 0 && c.Relation == AtLeast {
		return -1
	}
	return 1
}

func (c Constraint) needsArtificial() bool { return c.orientation() != int(c.Relation) }

// only returns the problem of meeting some of the constraints.
func (p *Problem) only(kept []int) *Problem {
	part := &Problem{Variables: p.Variables, Cost: fraction.Zeros(len(p.Cost)), Offset: new(big.Rat)}
	for _, i := range kept {
		part.Constraints = append(part.Constraints, p.Constraints[i])
	}
	return part
}

// times returns sign·r as a new fraction.
func times(sign int, r *big.Rat) *big.Rat {
	if sign < 0 {
		return new(big.Rat).Neg(r)
	}
	return new(big.Rat).Set(r)
}
