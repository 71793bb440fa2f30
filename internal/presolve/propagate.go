package presolve

import (
	"math"

	"github.com/optmath/optmath/internal/arena"
)

// propagate lets each row tighten its variables' bounds, in search of a conflict.
// If it finds none, it drops the rows that those bounds make redundant, and puts the
// bounds back: they would only slow the solver.
func (r *reducer) propagate() {
	const passes, leastGain = 3, 1e-2
	type interval struct{ lower, upper, size float64 }
	steps, bounds := len(r.steps), arena.Make[interval](r.memory, len(r.columns))
	for j := range r.columns {
		bounds[j] = interval{r.columns[j].lower, r.columns[j].upper, r.columns[j].size}
	}
	for i := range r.rows {
		r.queueRow(int32(i))
	}
	budget := r.work + passes*len(r.entries)
	for k := 0; k < len(r.changedRows) && r.work < budget; k++ {
		i := r.changedRows[k]
		row := &r.rows[i]
		if row.queued = false; row.gone {
			continue
		}
		a := r.activity(i)
		if r.refute(i) {
			r.saveRows(r.steps[steps:])
			return
		}
		if (a.least.infinite > 1 || !finite(row.upper)) && (a.most.infinite > 1 || !finite(row.lower)) {
			continue
		}
		for _, id := range r.row(i) {
			e := &r.entries[id]
			column := &r.columns[e.column]
			lower, upper := r.implied(e)
			s := step{kind: tightened, i: i, j: e.column, pivot: e.value}
			width := min(upper, column.upper) - max(lower, column.lower)
			if finite(lower) && (!finite(column.lower) || lower-column.lower > leastGain*min(width, math.Abs(lower))) {
				column.lower, s.lower = min(lower, column.upper), 1
			}
			if finite(upper) && (!finite(column.upper) || column.upper-upper > leastGain*min(width, math.Abs(upper))) {
				column.upper, s.upper = max(upper, column.lower), 1
			}
			if s.lower+s.upper == 0 {
				continue
			}
			r.steps = append(r.steps, s)
			column.size = max(column.size, (row.size+a.least.size+a.most.size)/math.Abs(e.value))
			r.touchRowsOf(e.column)
		}
	}
	r.dropImplied(r.steps[steps:])
	for _, s := range r.steps[steps:] {
		column, b := &r.columns[s.j], bounds[s.j]
		column.lower, column.upper, column.size = b.lower, b.upper, b.size
	}
	r.steps = r.steps[:steps]
	for i := range r.rows {
		r.rows[i].queued, r.activities[i].known = false, false
	}
	r.changedRows = r.changedRows[:0]
}

// dropImplied drops each row that holds within the tightened bounds, unless it helped to tighten them.
func (r *reducer) dropImplied(tightenings []step) {
	needed := arena.Make[bool](r.memory, len(r.rows))
	for _, s := range tightenings {
		needed[s.i] = true
	}
	for i := range int32(len(r.rows)) {
		if row := &r.rows[i]; !row.gone && !needed[i] && row.lower != row.upper {
			a := r.activity(i)
			if (!finite(row.lower) || a.least.infinite == 0 && a.least.sum >= row.lower+rounding*a.least.size) &&
				(!finite(row.upper) || a.most.infinite == 0 && a.most.sum <= row.upper-rounding*a.most.size) {
				r.dropRow(i)
			}
		}
	}
}

// saveRows gives steps the terms of their rows, which propagation has not changed.
func (r *reducer) saveRows(steps []step) {
	terms := arena.Make[span](r.memory, len(r.rows))
	for k := range steps {
		i := steps[k].i
		if terms[i].end == 0 {
			terms[i] = r.save(r.row(i), true, nil)
		}
		steps[k].row = terms[i]
	}
}
