package simplex

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Rule is why a pivot was chosen.
type Rule string

// The rules.
const (
	LargestCoefficient Rule = "largest coefficient"
	Bland              Rule = "Bland's rule"
	DriveOut           Rule = "an artificial variable at 0 leaves"
	ToVertex           Rule = "a free variable enters, to reach a vertex"
)

// Step is a view of the method between pivots. It is valid until OnStep returns.
type Step struct {
	Phase, Pivots     int
	Leaving, Entering int // a row and a column, or −1
	Rule              Rule

	t *tableau
}

func (s *solver) show(i, j int, rule Rule) {
	if s.OnStep != nil {
		s.OnStep(Step{s.phase, s.pivots, i, j, rule, s.tableau})
	}
}

// X returns the basic solution, which in phase 1 need not be feasible.
func (s Step) X() []*big.Rat { return s.t.point() }

// Gain returns the most that a unit of any column would lower this phase's objective.
func (s Step) Gain() *big.Rat {
	if j := s.t.entering(false); j != none {
		return times(-1, s.t.objective.at(j))
	}
	return new(big.Rat)
}

// Names returns a name for each column that is shown: those of the variables,
// s1, s2, … for the slacks and a1, a2, … for the artificial variables, which
// phase 2 drops.
func (s Step) Names() []string {
	variables := s.t.problem.Variables
	slackName, artificialName := UnusedName(variables, "s", "u", "slack"), UnusedName(variables, "a", "r", "artificial")
	var names []string
	for _, c := range s.t.columns {
		switch {
		case c.kind == signed:
			names = append(names, variables[c.of])
		case c.kind == positivePart:
			names = append(names, variables[c.of]+"⁺")
		case c.kind == negativePart:
			names = append(names, variables[c.of]+"⁻")
		case c.kind == slack:
			names = append(names, fmt.Sprint(slackName, c.of+1))
		case s.Phase == 1:
			names = append(names, fmt.Sprint(artificialName, c.of+1))
		}
	}
	return names
}

// Basis returns the basic column of each row. In phase 2, a column that is not
// shown marks a row that repeats others.
func (s Step) Basis() []int { return s.t.basis }

// Row returns the first entries of row i, and then its right-hand side.
func (s Step) Row(i, columns int) []*big.Rat { return s.entries(s.t.rows[i], columns, 1) }

// Objective is Row for the equation z − c·x = 0. Its right-hand side is the value of z.
func (s Step) Objective(columns int) []*big.Rat { return s.entries(s.t.objective, columns, -1) }

func (s Step) entries(r *row, columns, sign int) (entries []*big.Rat) {
	for j := range columns {
		entries = append(entries, times(sign, r.at(j)))
	}
	return append(entries, times(sign, r.at(s.t.rhs)))
}

// UnusedName returns the first choice that, alone or with a number after it, is
// no variable's name. Failing that, it adds primes to the last.
func UnusedName(variables []string, choices ...string) string {
	name := choices[0]
	used := func(variable string) bool { return strings.TrimRight(variable, "0123456789[],") == name }
	for k := 1; slices.ContainsFunc(variables, used); k++ {
		if name += "′"; k < len(choices) {
			name = choices[k]
		}
	}
	return name
}
