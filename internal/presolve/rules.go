package presolve

import "math"

// A variable is solved for only with a coefficient of this share of its row's largest.
const leastPivot = 1e-3

// A variable that more rows use is not substituted for, unless a row ties it to one other.
const longestAggregated = 12

// reduceRow removes a row that always holds, that holds only with every variable
// at a bound, that bounds one variable, or that ties two together.
func (r *reducer) reduceRow(i int32) {
	row, a := &r.rows[i], r.measure(i)
	if r.refute(i) {
		return
	}
	forcedDown := a.least.infinite == 0 && a.least.sum >= row.upper-rounding*(row.size+a.least.size)
	forcedUp := a.most.infinite == 0 && a.most.sum <= row.lower+rounding*(row.size+a.most.size)
	if row.lower != row.upper {
		if a.least.infinite == 0 && a.least.sum >= row.lower {
			row.lower = math.Inf(-1)
		}
		if a.most.infinite == 0 && a.most.sum <= row.upper {
			row.upper = math.Inf(1)
		}
	}
	switch {
	case row.count == 0 || !finite(row.lower) && !finite(row.upper):
		r.dropRow(i)
	case forcedDown:
		r.force(i, 1)
	case forcedUp:
		r.force(i, -1)
	case row.count == 1:
		e := &r.entries[row.ids[0]]
		lower, upper := row.lower/e.value, row.upper/e.value
		r.tighten(e, min(lower, upper), max(lower, upper), row.size/math.Abs(e.value))
		r.dropRow(i)
	case row.count == 2 && row.lower == row.upper && r.substituteOneOf(&r.entries[row.ids[0]], &r.entries[row.ids[1]], a.largest):
		r.reduceRow(i)
	case row.lower == row.upper || a.least.infinite <= 1 || a.most.infinite <= 1:
		for _, id := range row.ids {
			r.touchColumn(r.entries[id].column)
		}
	}
}

// refute notes a conflict if the variables' bounds keep a row, whose activity is known, from its own.
func (r *reducer) refute(i int32) bool {
	row, a, weight := &r.rows[i], &r.activities[i], 0.0
	switch {
	case a.least.infinite == 0 && a.least.sum > row.upper+rounding*(row.size+a.least.size):
		weight = 1
	case a.most.infinite == 0 && a.most.sum < row.lower-rounding*(row.size+a.most.size):
		weight = -1
	default:
		return false
	}
	r.conflict = &multipliers{y: make([]float64, len(r.rows)), z: make([]float64, len(r.columns))}
	r.conflict.y[i] = weight
	for _, id := range r.row(i) {
		r.conflict.z[r.entries[id].column] = -weight * r.entries[id].value
	}
	return true
}

func (r *reducer) touchRowsOf(j int32) {
	for _, id := range r.column(j) {
		r.touchRow(r.entries[id].row)
	}
}

func (r *reducer) dropRow(i int32) {
	for _, id := range r.row(i) {
		r.delete(&r.entries[id])
		r.touchColumn(r.entries[id].column)
	}
	r.rows[i].gone = true
	r.removed++
}

// save appends the terms of a row, or of a column, to the history.
func (r *reducer) save(ids []int32, ofRow bool, except *entry) span {
	first := len(r.saved)
	for _, id := range ids {
		if e := &r.entries[id]; e != except && ofRow {
			r.saved = append(r.saved, term{e.column, e.value})
		} else if e != except {
			r.saved = append(r.saved, term{e.row, e.value})
		}
	}
	return span{int32(first), int32(len(r.saved))}
}

// tighten gives the variable of an entry the bounds that its row implies, where they are tighter.
func (r *reducer) tighten(e *entry, lower, upper, size float64) {
	column := &r.columns[e.column]
	s := step{kind: tightened, i: e.row, j: e.column, pivot: e.value, row: r.save(r.row(e.row), true, e)}
	if lower > column.lower {
		column.lower, s.lower = min(lower, column.upper), 1
	}
	if upper < column.upper {
		column.upper, s.upper = max(upper, column.lower), 1
	}
	if s.lower != 0 || s.upper != 0 {
		column.size = max(column.size, size)
		r.steps = append(r.steps, s)
		r.touchRowsOf(e.column)
	}
}

// force holds each variable of a row at the bound that makes the row least, if sign is 1, or most.
func (r *reducer) force(i int32, sign float64) {
	r.steps = append(r.steps, step{kind: forced, i: i, pivot: sign, row: r.save(r.row(i), true, nil)})
	for _, id := range r.row(i) {
		e := &r.entries[id]
		if column := &r.columns[e.column]; sign*e.value > 0 {
			column.upper = column.lower
		} else {
			column.lower = column.upper
		}
		r.touchRowsOf(e.column)
	}
	r.dropRow(i)
}

// reduceColumn removes a variable that is fixed, that nothing keeps from its best
// bound, or that a row can be solved for at no cost in size.
func (r *reducer) reduceColumn(j int32) {
	column, cost := &r.columns[j], r.cost[j]
	if column.lower == column.upper {
		r.fix(j, column.lower)
		return
	}
	var blockedDown, blockedUp bool
	for _, id := range r.column(j) {
		e := &r.entries[id]
		down, up := finite(r.rows[e.row].lower), finite(r.rows[e.row].upper)
		if e.value < 0 {
			down, up = up, down
		}
		if blockedDown, blockedUp = blockedDown || down, blockedUp || up; blockedDown && blockedUp {
			break
		}
	}
	switch {
	case column.count == 0 && cost == 0:
		r.fix(j, min(max(0, column.lower), column.upper))
	case !blockedDown && cost >= 0 && r.suits(column.lower, cost):
		r.fix(j, column.lower)
	case !blockedUp && cost <= 0 && r.suits(column.upper, cost):
		r.fix(j, column.upper)
	case column.count == 1:
		r.reduceSingleton(&r.entries[column.ids[0]])
	default:
		r.aggregate(j)
	}
}

// suits reports whether a bound is a fit value for a variable. One that the cost
// does not ask for may be just a large number for "none".
func (r *reducer) suits(bound, cost float64) bool { return finite(bound) && (cost != 0 || bound == 0) }

func (r *reducer) fix(j int32, value float64) {
	column := &r.columns[j]
	r.steps = append(r.steps, step{kind: fixed, j: j, lower: value, cost: r.cost[j], column: r.save(r.column(j), false, nil)})
	r.constant += r.cost[j] * value
	for _, id := range column.ids {
		e := &r.entries[id]
		r.rows[e.row].shift(e.value*value, math.Abs(e.value)*(math.Abs(value)+column.size))
		r.touchRow(e.row)
		r.delete(e)
	}
	column.gone = true
	r.removed++
}

// reduceSingleton treats a variable that only one row uses as that row's slack.
func (r *reducer) reduceSingleton(e *entry) {
	row, column, cost, a := &r.rows[e.row], &r.columns[e.column], r.cost[e.column], &r.activities[e.row]
	if !a.known || cost != 0 && math.Abs(e.value) < leastPivot*a.largest {
		return
	}
	lower, upper := r.implied(e)
	if row.lower != row.upper && cost != 0 {
		// If only the row stops the variable from going the way that it gains, the row is active.
		side := row.lower
		if cost*e.value < 0 {
			side = row.upper
		}
		if !finite(side) || cost > 0 && lower < column.lower || cost < 0 && upper > column.upper {
			return
		}
		if cost > 0 {
			column.lower = math.Inf(-1)
		} else {
			column.upper = math.Inf(1)
		}
		row.lower, row.upper = side, side
	}
	r.substitute(e)
}

// aggregate substitutes for a variable whose bounds its rows imply, if that adds few entries.
func (r *reducer) aggregate(j int32) {
	const mostFill = 2
	column := &r.columns[j]
	if column.count > longestAggregated {
		return
	}
	var pivot *entry
	for _, id := range column.ids {
		e := &r.entries[id]
		row, a := &r.rows[e.row], &r.activities[e.row]
		if fill := (row.count-1)*(column.count-1) - row.count - column.count + 1; row.lower == row.upper && fill <= mostFill && a.known &&
			math.Abs(e.value) >= 10*leastPivot*a.largest && (pivot == nil || row.count < r.rows[pivot.row].count) {
			pivot = e
		}
	}
	if pivot == nil {
		return
	}
	lower, upper := math.Inf(-1), math.Inf(1)
	for _, id := range column.ids {
		if e := &r.entries[id]; r.activities[e.row].known {
			low, high := r.implied(e)
			lower, upper = max(lower, low), min(upper, high)
		}
	}
	if lower >= column.lower && upper <= column.upper {
		column.lower, column.upper = math.Inf(-1), math.Inf(1)
		r.substitute(pivot)
	}
}

// substituteOneOf solves an equation in two variables for the one that fewer rows use, if it can.
func (r *reducer) substituteOneOf(a, b *entry, largest float64) bool {
	if r.columns[b.column].count < r.columns[a.column].count {
		a, b = b, a
	}
	for _, e := range [...]*entry{a, b} {
		if !r.curved[e.column] && math.Abs(e.value) >= leastPivot*largest {
			r.substitute(e)
			return true
		}
	}
	return false
}

// substitute solves an entry's row for its variable, and puts that in the
// objective and the other rows. The row stays, to stand for the variable's
// bounds. It must be an equality, unless nothing else uses the variable.
func (r *reducer) substitute(e *entry) {
	i, j, pivot := e.row, e.column, e.value
	row, column := &r.rows[i], &r.columns[j]
	s := step{
		kind: substituted, i: i, j: j, pivot: pivot, cost: r.cost[j], lower: row.lower, upper: row.upper,
		least: column.lower, most: column.upper, row: r.save(r.row(i), true, e), column: r.save(r.column(j), false, e),
	}
	r.steps = append(r.steps, s)
	for _, id := range column.ids {
		r.delete(&r.entries[id])
	}
	others := r.terms(s.row)
	for _, use := range r.terms(s.column) {
		factor := use.value / pivot
		for _, t := range others {
			r.subtract(use.index, t.index, factor*t.value)
		}
		r.rows[use.index].shift(factor*row.lower, math.Abs(factor)*(math.Abs(row.lower)+row.size))
		r.touchRow(use.index)
	}
	if factor := s.cost / pivot; factor != 0 {
		r.constant += factor * row.lower
		for _, t := range others {
			r.cost[t.index] = difference(r.cost[t.index], factor*t.value)
		}
	}
	for _, t := range others {
		r.touchColumn(t.index)
	}
	least, most := column.span(pivot)
	moved := extreme{}.plus(least, math.Abs(pivot)*column.size).plus(most, math.Abs(pivot)*column.size)
	row.lower, row.upper, row.size = loosened(row.lower, most), loosened(row.upper, least), row.size+moved.size
	r.touchRow(i)
	column.gone = true
	r.removed++
}

// loosened returns a row's bound less the extreme of a term that leaves it.
func loosened(bound, term float64) float64 {
	if !finite(term) {
		return -term
	}
	return difference(bound, term)
}
