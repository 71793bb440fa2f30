package constrained

import (
	"math/big"

	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/simplex"
)

// Simplex is the two-phase simplex method, in exact fractions. It takes linear
// programs, ends at a vertex, and counts its pivots as iterations. It is the
// default for one that is small.
const Simplex QPMethod = "simplex"

// Fraction is an exact number or an infinity. Its methods are Float64, Neg and
// String, which gives text such as "17/5" or "-inf". Its field Rat is the
// *big.Rat, or nil for an infinity.
type Fraction = fraction.Number

// Vertex is an optimum of a linear program, in exact fractions.
type Vertex struct {
	X []Fraction
	F Fraction
	// Rounded says that the problem has a number that is known only to rounding,
	// such as sqrt(2) or a float64 of over 15 digits. The fractions are then exact
	// for the rounded problem, and of no more use than the decimals.
	Rounded bool
	// Sensitivity is nil if it would take too long, or the context ended first.
	Sensitivity *Sensitivity
}

// Sensitivity says how the minimum of a linear program answers to changes in it.
// The constraints of a typed problem are in the order typed, and a constant is
// what remains on the constant side once the variables are gathered on the other.
// Those of a [QP] are its rows, then each variable's bounds, and a constant is the
// bound that is nearest.
type Sensitivity struct {
	// CostRanges and ConstantRanges give the lowest and highest value of each cost
	// and each constant at which the last basis is optimal, if all else stays.
	CostRanges, ConstantRanges [][2]Fraction
	// PricesUp and PricesDown are the slopes of the minimum as a constant rises, and
	// as it falls. They can differ at a degenerate vertex. One is infinite if any
	// move that way leaves no feasible point.
	PricesUp, PricesDown []Fraction
	// Other is another optimum, or nil if there is only one.
	Other []Fraction
}

// Tableau is one table of the simplex method, with the pivot that follows it.
type Tableau struct {
	Phase  int // 1 while a feasible basis is sought, then 2
	Pivots int // those before this tableau
	// Columns names the variables, the slacks s1, s2, … and, in phase 1, the
	// artificial variables a1, a2, …. A free variable x has two, x⁺ and x⁻.
	Columns []string
	// Basis has the basic column of each row.
	Basis []int
	// Rows has an entry for each column, and then the right-hand side. Phase 2
	// leaves out the rows that repeat others.
	Rows [][]*big.Rat
	// Objective is the row of z − c·x = 0, where z is minimized: a positive entry
	// promises a gain, and the right-hand side is the value of z.
	Objective []*big.Rat
	// Entering is a column and Leaving a row. Both are −1 where a phase ends. If
	// only Leaving is, the problem is unbounded.
	Entering, Leaving int
	// Reason says why, if the pivot is not that of the largest coefficient.
	Reason string
}

func newTableau(step simplex.Step) *Tableau {
	t := &Tableau{Phase: step.Phase, Pivots: step.Pivots, Columns: step.Names(), Entering: step.Entering, Leaving: -1}
	t.Objective = step.Objective(len(t.Columns))
	if step.Rule != simplex.LargestCoefficient {
		t.Reason = string(step.Rule)
	}
	for i, basic := range step.Basis() {
		if i == step.Leaving {
			t.Leaving = len(t.Rows)
		}
		if basic < len(t.Columns) {
			t.Basis, t.Rows = append(t.Basis, basic), append(t.Rows, step.Row(i, len(t.Columns)))
		}
	}
	return t
}

func fractions(exact []*big.Rat) (wrapped []Fraction) {
	for _, r := range exact {
		wrapped = append(wrapped, fraction.Of(r))
	}
	return wrapped
}
