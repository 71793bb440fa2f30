package constrained

import (
	"math/big"
	"strings"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/simplex"
)

// LinearDual is the dual of a linear program, in formulas that parse again.
type LinearDual struct {
	Maximize  bool
	Objective string
	// Constraints has one for each primal variable, and then the signs.
	Constraints []string
	// Variables[k] is the shadow price of the primal constraint Prices[k]. The
	// constraints x ≥ 0 have none: they make the dual's constraints inequalities.
	Variables []string
	Prices    []int
}

// DualOf writes out the dual of a typed linear program, as a textbook would. Set
// maximize if the problem stands for the maximum of its objective's negative.
func DualOf(typed *formula.Problem, maximize bool) (*LinearDual, error) {
	lp, err := formulaLP(typed)
	if err != nil {
		return nil, err
	}
	dual, rows := lp.Dual(maximize)
	written := &LinearDual{Maximize: !maximize, Variables: dual.Variables, Prices: rows}
	var costs []simplex.Term
	for k, cost := range dual.Cost {
		if written.Maximize {
			cost.Neg(cost)
		}
		costs = append(costs, simplex.Term{Variable: k, Coefficient: cost})
	}
	if written.Maximize {
		dual.Offset.Neg(dual.Offset)
	}
	written.Objective = writeSum(costs, dual.Offset, dual.Variables)
	for _, c := range dual.Constraints {
		written.Constraints = append(written.Constraints,
			writeSum(c.Terms, new(big.Rat), dual.Variables)+" "+c.Relation.String()+" "+writeSum(nil, c.Constant, nil))
	}
	return written, nil
}

func writeSum(terms []simplex.Term, constant *big.Rat, variables []string) string {
	var sum strings.Builder
	write := func(coefficient *big.Rat, name string) {
		switch sign := coefficient.Sign(); {
		case sign == 0:
			return
		case sign < 0 && sum.Len() == 0:
			sum.WriteString("−")
		case sign < 0:
			sum.WriteString(" − ")
		case sum.Len() > 0:
			sum.WriteString(" + ")
		}
		size := fraction.Text(new(big.Rat).Abs(coefficient))
		if name != "" && size == "1" {
			size = ""
		} else if name != "" && strings.ContainsAny(size, "/e") {
			size = "(" + size + ")"
		}
		sum.WriteString(size + name)
	}
	for _, term := range terms {
		write(term.Coefficient, variables[term.Variable])
	}
	if write(constant, ""); sum.Len() == 0 {
		return "0"
	}
	return sum.String()
}
