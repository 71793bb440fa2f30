package simplex

import (
	"math/big"
	"slices"

	"github.com/optmath/optmath/internal/fraction"
)

// tableau is the problem in standard form, Ax = b and x ≥ 0, solved for its basis.
type tableau struct {
	arithmetic
	problem *Problem
	columns []column
	rhs     int // the place of the right-hand side in a row

	rows      []*row
	objective *row  // the reduced costs, and minus the objective's value
	basis     []int // the basic column of each row

	columnOf []int   // of each variable; of its positive part if it is free
	shifts   []shift // of each constraint
}

type column struct {
	kind columnKind
	of   int // the variable, or for a slack or artificial column the row
}

type columnKind int

const (
	signed columnKind = iota // a variable with x ≥ 0
	// A free variable is x⁺ − x⁻, in neighbouring columns.
	positivePart
	negativePart
	slack
	artificial
)

func (c column) free() bool { return c.kind == positivePart || c.kind == negativePart }

// shift says how the right-hand side of any tableau moves as a constraint's
// constant rises by 1: by sign times one of its columns.
type shift struct{ column, sign int }

// newTableau starts from the basis of slack and artificial variables.
func newTableau(p *Problem) *tableau {
	t := &tableau{problem: p, shifts: make([]shift, len(p.Constraints))}
	add := func(kind columnKind, of int) int {
		t.columns = append(t.columns, column{kind, of})
		return len(t.columns) - 1
	}
	signOf, kept := p.signs()
	for j, i := range signOf {
		if i == none {
			t.columnOf = append(t.columnOf, add(positivePart, j))
			add(negativePart, j)
		} else {
			t.columnOf = append(t.columnOf, add(signed, j))
			t.shifts[i] = shift{t.columnOf[j], int(p.Constraints[i].Relation)}
		}
	}
	t.basis = make([]int, len(kept))
	for r, i := range kept {
		if c := p.Constraints[i]; c.Relation != Equal {
			t.basis[r] = add(slack, r)
			t.shifts[i] = shift{t.basis[r], int(c.Relation)}
		}
	}
	for r, i := range kept {
		if c := p.Constraints[i]; c.needsArtificial() {
			if t.basis[r] = add(artificial, r); c.Relation == Equal {
				t.shifts[i] = shift{t.basis[r], c.orientation()}
			}
		}
	}
	t.rhs = len(t.columns)
	for r, i := range kept {
		c := p.Constraints[i]
		entries := t.spread(c.Terms, c.orientation())
		entries[t.shifts[i].column] = big.NewRat(int64(c.orientation()*t.shifts[i].sign), 1)
		entries[t.basis[r]], entries[t.rhs] = big.NewRat(1, 1), times(c.orientation(), c.Constant)
		t.rows = append(t.rows, newRow(t.rhs+1, entries))
	}
	return t
}

// spread writes sign times a sum of variables as entries of their columns.
func (t *tableau) spread(terms []Term, sign int) map[int]*big.Rat {
	entries := make(map[int]*big.Rat, len(terms))
	for _, term := range terms {
		j := t.columnOf[term.Variable]
		if entries[j] = times(sign, term.Coefficient); t.columns[j].free() {
			entries[j+1] = times(-sign, term.Coefficient)
		}
	}
	return entries
}

// priced returns the row of an objective, cleared of the basic variables.
func (t *tableau) priced(costs map[int]*big.Rat) *row {
	objective := newRow(t.rhs+1, costs)
	for i, j := range t.basis {
		if objective.sign(j) != 0 {
			t.eliminate(objective, t.rows[i], j, t.rows[i].support())
		}
	}
	return objective
}

// pivot makes column j the basic one of row i.
func (t *tableau) pivot(i, j int) {
	t.normalize(t.rows[i], j)
	support := t.rows[i].support()
	for k, r := range t.rows {
		if k != i {
			t.eliminate(r, t.rows[i], j, support)
		}
	}
	t.eliminate(t.objective, t.rows[i], j, support)
	t.basis[i] = j
	t.work += t.rhs + len(t.rows) // the search for this pivot
}

// leaving is the ratio test: of the rows that count, the one whose variable falls
// to 0 first as column j rises. A tie goes to the first row, or under Bland's
// rule to the first variable.
func (t *tableau) leaving(j int, bland bool, counts func(i int) bool) int {
	best := none
	for i, r := range t.rows {
		if r.sign(j) <= 0 || !counts(i) {
			continue
		}
		order := -1
		if best != none {
			order = t.compareRatios(&r.entries[t.rhs], &r.entries[j], &t.rows[best].entries[t.rhs], &t.rows[best].entries[j])
		}
		if order < 0 || order == 0 && bland && t.basis[i] < t.basis[best] {
			best = i
		}
	}
	return best
}

func anyRow(int) bool { return true }

// restricts reports whether the basic variable of row i has to keep its sign.
// A part of a free variable need not, since the other part would take over.
func (t *tableau) restricts(i int) bool { return !t.columns[t.basis[i]].free() }

// twin returns the column of the other part of a free variable.
func (t *tableau) twin(j int) int {
	if t.columns[j].kind == positivePart {
		return j + 1
	}
	return j - 1
}

// nonbasic returns the columns whose rise moves the point within the problem.
func (t *tableau) nonbasic() (columns []int) {
	taken := make([]bool, t.rhs)
	for _, j := range t.basis {
		if taken[j] = true; t.columns[j].free() {
			taken[t.twin(j)] = true
		}
	}
	for j, c := range t.columns {
		if !taken[j] && c.kind != artificial {
			columns = append(columns, j)
		}
	}
	return columns
}

// degenerate reports whether more constraints are active than the point needs.
func (t *tableau) degenerate() bool {
	for i, r := range t.rows {
		if r.sign(t.rhs) == 0 && t.restricts(i) {
			return true
		}
	}
	return false
}

// point returns the problem's variables at the basic solution.
func (t *tableau) point() []*big.Rat {
	x := fraction.Zeros(len(t.columnOf))
	for i, j := range t.basis {
		t.move(x, j, t.rows[i].at(t.rhs))
	}
	return x
}

// edge returns the rate at which the problem's variables change as column j rises.
func (t *tableau) edge(j int) []*big.Rat {
	direction := fraction.Zeros(len(t.columnOf))
	t.move(direction, j, big.NewRat(1, 1))
	for i, basic := range t.basis {
		t.move(direction, basic, times(-1, t.rows[i].at(j)))
	}
	return direction
}

// move raises column j in a vector of the problem's variables.
func (t *tableau) move(x []*big.Rat, j int, amount *big.Rat) {
	switch c := t.columns[j]; c.kind {
	case signed, positivePart:
		x[c.of].Add(x[c.of], amount)
	case negativePart:
		x[c.of].Sub(x[c.of], amount)
	}
}

// price is the slope of the objective in the constant of constraint k, for as
// long as the basis stays.
func (t *tableau) price(k int) *big.Rat {
	return times(-t.shifts[k].sign, t.objective.at(t.shifts[k].column))
}

func (t *tableau) hasArtificials() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.kind == artificial })
}
