package simplex

import (
	"math/big"
	"slices"

	"github.com/optmath/optmath/internal/fraction"
)

// Range is an interval, from its low end to its high end.
type Range = [2]fraction.Number

// Everything is the range without ends.
func Everything() Range { return Range{{Infinity: -1}, {Infinity: 1}} }

// Sensitivity says how an optimum answers to changes in the problem.
type Sensitivity struct {
	// Costs and Constants are the ranges of each cost and of each constraint's
	// constant over which the last basis stays optimal.
	Costs, Constants []Range
	// Up and Down are the slopes of the minimum as a constant rises and as it
	// falls. One is infinite if any move that way leaves no feasible point.
	Up, Down []fraction.Number
	// Other is another optimum, or nil if there is none.
	Other []*big.Rat
}

// Analyze finds the sensitivity of an optimal result. That takes further pivots,
// and it returns nil if proceed, which is told their work, says no. It can be
// called once.
func (r *Result) Analyze(proceed func(work int) bool) *Sensitivity {
	t, s := r.last, new(Sensitivity)
	t.work = 0
	goOn := func() bool { return proceed(t.work) }
	nonbasic := t.nonbasic()
	for j := range t.columnOf {
		if s.Costs = append(s.Costs, t.costRange(j, nonbasic)); !goOn() {
			return nil
		}
	}
	for k := range t.shifts {
		s.Constants = append(s.Constants, t.constantRange(k))
	}
	for k := range t.shifts {
		s.Up = append(s.Up, t.slope(k, 1, goOn))
	}
	for k := range t.shifts {
		s.Down = append(s.Down, t.slope(k, -1, goOn))
	}
	if s.Other = t.otherOptimum(goOn); !goOn() {
		return nil
	}
	return s
}

// costRange finds how far a cost can move before a reduced cost turns negative.
func (t *tableau) costRange(variable int, nonbasic []int) Range {
	rates := t.priced(t.spread([]Term{{variable, big.NewRat(1, 1)}}, 1))
	var limits limits
	for _, j := range nonbasic {
		if rates.sign(j) != 0 {
			limits.keepPositive(t.objective.at(j), rates.at(j))
		}
	}
	return limits.around(t.problem.Cost[variable])
}

// constantRange finds how far a constant can move before a basic variable turns negative.
func (t *tableau) constantRange(k int) Range {
	var limits limits
	shift := t.shifts[k]
	for i, r := range t.rows {
		if r.sign(shift.column) == 0 || !t.restricts(i) {
			continue
		}
		limits.keepPositive(r.at(t.rhs), times(shift.sign, r.at(shift.column)))
		if t.columns[t.basis[i]].kind == artificial { // which has to stay at 0
			limits.keepPositive(r.at(t.rhs), times(-shift.sign, r.at(shift.column)))
		}
	}
	return limits.around(t.problem.Constraints[k].Constant)
}

// limits holds how far a number can fall and rise; nil is no limit.
type limits [2]*big.Rat

// keepPositive narrows the limits on δ so that value + δ·rate ≥ 0.
func (l *limits) keepPositive(value, rate *big.Rat) {
	side := 0
	if rate.Sign() < 0 {
		side = 1
	}
	if room := value.Abs(value.Quo(value, rate)); l[side] == nil || room.Cmp(l[side]) < 0 {
		l[side] = room
	}
}

func (l *limits) around(centre *big.Rat) Range {
	ends := Everything()
	if l[0] != nil {
		ends[0] = fraction.Of(new(big.Rat).Sub(centre, l[0]))
	}
	if l[1] != nil {
		ends[1] = fraction.Of(new(big.Rat).Add(centre, l[1]))
	}
	return ends
}

// slope is the price of constraint k in a basis that stays feasible as its constant
// moves a little in a direction, +1 or −1. At a degenerate vertex, the dual simplex
// method finds one among the bases of that same vertex, by Bland's rule.
func (t *tableau) slope(k, direction int, proceed func() bool) fraction.Number {
	shift := t.shifts[k]
	for proceed() {
		leaving := none
		for i, r := range t.rows {
			rate := direction * shift.sign * r.sign(shift.column)
			switch {
			case rate != 0 && t.columns[t.basis[i]].kind == artificial:
				return fraction.Number{Infinity: direction}
			case rate < 0 && r.sign(t.rhs) == 0 && t.restricts(i) && (leaving == none || t.basis[i] < t.basis[leaving]):
				leaving = i
			}
		}
		if leaving == none {
			break
		}
		entering := t.dualEntering(t.rows[leaving])
		if entering == none {
			return fraction.Number{Infinity: direction}
		}
		t.pivot(leaving, entering)
	}
	return fraction.Of(t.price(k))
}

// dualEntering is the dual ratio test: the first column that can raise a row's
// variable and leave every reduced cost non-negative.
func (t *tableau) dualEntering(r *row) int {
	best, costs := none, t.objective.entries
	for j, c := range t.columns {
		if r.sign(j) < 0 && c.kind != artificial &&
			(best == none || t.compareRatios(&costs[j], &r.entries[j], &costs[best], &r.entries[best]) < 0) {
			best = j
		}
	}
	return best
}

// otherOptimum looks for an edge along which the objective is level. Only columns
// of reduced cost 0 can rise, so it maximizes their sum by Bland's rule, until the
// point moves or the sum is shown to stay 0.
func (t *tableau) otherOptimum(proceed func() bool) []*big.Rat {
	optimal, sum := t.objective, map[int]*big.Rat{}
	for _, j := range t.nonbasic() {
		if optimal.sign(j) == 0 && t.columns[j].free() { // no constraint limits it
			return along(t.point(), t.edge(j))
		} else if optimal.sign(j) == 0 {
			sum[j] = big.NewRat(-1, 1)
		}
	}
	t.objective = t.priced(sum)
	for proceed() {
		nonbasic := t.nonbasic()
		first := slices.IndexFunc(nonbasic, func(j int) bool { return optimal.sign(j) == 0 && t.objective.sign(j) < 0 })
		if first < 0 {
			break
		}
		j := nonbasic[first]
		i := t.leaving(j, true, t.restricts)
		if i == none {
			return along(t.point(), t.edge(j))
		}
		if t.pivot(i, j); t.rows[i].sign(t.rhs) != 0 {
			return t.point()
		}
	}
	return nil
}

func along(x, direction []*big.Rat) []*big.Rat {
	for j := range x {
		x[j].Add(x[j], direction[j])
	}
	return x
}
