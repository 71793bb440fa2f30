// Package presolve makes a linear or quadratic program smaller, by the
// reductions of Andersen and Andersen (Math. Prog. 71, 1995), and carries a
// solution or a certificate back. What it carries back is still to be checked.
//
// It leaves the variables that P curves in place.
package presolve

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
)

// Reduction is a smaller problem, and the way back from it.
type Reduction struct {
	// Problem is nil if Conflict is not.
	Problem *qp.Problem
	// Conflict holds rough weights of the original rows that prove them infeasible, if such were met.
	Conflict []float64

	rows, columns []int32 // the original of each one that is left
	history
}

// A result of this share of the numbers that went into it is 0.
const rounding = 4 * judge.Roundoff

// A reduction must take one part in so many to pay for its copies of the problem.
const leastShare = 20

// reducer is a problem that is being reduced.
type reducer struct {
	matrix
	history
	cost     []float64
	constant float64
	curved   []bool
	conflict *multipliers
}

// Reduce returns nil if it finds too little to be worth the way back. The problem must have no cones.
// The reduction lives in the arena.
func Reduce(p *qp.Problem, memory *arena.Arena) *Reduction {
	r := &reducer{matrix: matrix{memory: memory}, constant: p.Constant, curved: arena.Make[bool](memory, p.N)}
	a, hessian, straight := qp.Compressed(&p.A), qp.Compressed(&p.P), 0
	for j := range r.curved {
		_, entries := hessian.Row(j)
		if r.curved[j] = len(entries) > 0 && kernel.MaxAbs(entries) != 0; !r.curved[j] {
			straight++
		}
	}
	for i := range p.M {
		if a.Start[i+1]-a.Start[i] <= 1 {
			straight++
		}
	}
	if leastShare*straight < p.M+p.N || outOfReach(p, a, memory) {
		return nil
	}
	r.cost = append(arena.Room[float64](memory, p.N), p.Q...)
	r.load(a, p.Lower, p.Upper)
	r.steps, r.saved = arena.Room[step](memory, p.M+p.N), arena.Room[term](memory, len(a.Value))
	r.reduce()
	if r.conflict == nil {
		r.propagate()
	}
	if r.conflict == nil {
		r.reduce()
	}
	if r.conflict != nil {
		r.undoMultipliers(r.conflict, 0)
		return &Reduction{Conflict: r.conflict.y}
	}
	if leastShare*r.removed < p.M+p.N {
		return nil
	}
	return r.extract(p, hessian)
}

// outOfReach reports whether free variables with long columns, such as the coefficients of a fit, have
// nearly all the entries of A and three in each row. No rule then bounds or removes them, or refutes a row.
func outOfReach(p *qp.Problem, a *sparse.CSR, memory *arena.Arena) bool {
	uses, others := arena.Make[int32](memory, p.N), 0
	for _, j := range a.Index {
		uses[j]++
	}
	for i := range a.Rows {
		index, _ := a.Row(i)
		free := 0
		for _, j := range index {
			if uses[j] > longestAggregated && !finite(p.Lower[p.M+int(j)]) && !finite(p.Upper[p.M+int(j)]) {
				free++
			}
		}
		if free < 3 {
			return false
		}
		others += len(index) - free
	}
	return leastShare*others < len(a.Index)
}

// reduce applies the rules to each row and column that has changed, until none
// has. It stops sooner if that would take more than a few passes over the matrix.
func (r *reducer) reduce() {
	const passes = 30
	budget := passes * (len(r.entries) + len(r.rows) + len(r.columns))
	batch := arena.Room[int32](r.memory, len(r.rows)+len(r.columns))
	for len(r.changedRows)+len(r.changedColumns) > 0 && r.work < budget {
		batch, r.changedRows = r.changedRows, batch[:0]
		for _, i := range batch {
			if r.rows[i].queued = false; !r.rows[i].gone && r.conflict == nil && r.work < budget {
				r.reduceRow(i)
			}
		}
		if r.conflict != nil {
			return
		}
		batch, r.changedColumns = r.changedColumns, batch[:0]
		for _, j := range batch {
			if r.columns[j].queued = false; !r.columns[j].gone && !r.curved[j] && r.work < budget {
				r.reduceColumn(j)
			}
		}
	}
}

// extract writes out what is left.
func (r *reducer) extract(p *qp.Problem, hessian *sparse.CSR) *Reduction {
	reduction := &Reduction{history: r.history, rows: arena.Room[int32](r.memory, p.M), columns: arena.Room[int32](r.memory, p.N)}
	for j := range r.columns {
		if !r.columns[j].gone {
			reduction.columns = append(reduction.columns, int32(j))
		}
	}
	place, entries := arena.Make[int32](r.memory, p.M), 0
	starts := arena.Make[int](r.memory, p.M+2)[:2]
	for i := range r.rows {
		if row := &r.rows[i]; !row.gone {
			place[i], reduction.rows = int32(len(reduction.rows)), append(reduction.rows, int32(i))
			entries += int(row.count)
			starts = append(starts, entries)
		}
	}
	m, n := len(reduction.rows), len(reduction.columns)
	a := &sparse.CSR{Rows: m, Cols: n, Start: starts[:m+1], Index: arena.Make[int32](r.memory, entries), Value: arena.Make[float64](r.memory, entries)}
	q, lower, upper := arena.Make[float64](r.memory, n), arena.Make[float64](r.memory, m+n), arena.Make[float64](r.memory, m+n)
	for k, i := range reduction.rows {
		lower[k], upper[k] = r.rows[i].lower, r.rows[i].upper
	}
	for k, j := range reduction.columns {
		q[k], lower[m+k], upper[m+k] = r.cost[j], r.columns[j].lower, r.columns[j].upper
		for _, id := range r.column(j) {
			e := &r.entries[id]
			next := &starts[place[e.row]+1]
			a.Index[*next], a.Value[*next] = int32(k), e.value
			*next++
		}
	}
	rows, vars := optmath.Bounds{Lower: lower[:m], Upper: upper[:m]}, optmath.Bounds{Lower: lower[m:], Upper: upper[m:]}
	reduction.Problem = qp.New(r.memory, r.principal(hessian, reduction.columns), q, a, rows, vars, nil)
	reduction.Problem.Constant = r.constant
	return reduction
}

// principal keeps some rows of P and the same columns, which hold all its non-zeros.
func (r *reducer) principal(p *sparse.CSR, kept []int32) *sparse.CSR {
	place := arena.Make[int32](r.memory, p.Rows)
	for k, j := range kept {
		place[j] = int32(k)
	}
	part := &sparse.CSR{Rows: len(kept), Cols: len(kept), Start: arena.Make[int](r.memory, len(kept)+1)[:1]}
	part.Index, part.Value = arena.Room[int32](r.memory, len(p.Index)), arena.Room[float64](r.memory, len(p.Index))
	for _, j := range kept {
		index, value := p.Row(int(j))
		for k, other := range index {
			if value[k] != 0 {
				part.Index, part.Value = append(part.Index, place[other]), append(part.Value, value[k])
			}
		}
		part.Start = append(part.Start, len(part.Index))
	}
	return part
}

func finite(v float64) bool { return v*0 == 0 }

// difference returns a − b, or 0 if that is only rounding.
func difference(a, b float64) float64 {
	if d := a - b; !(math.Abs(d) <= judge.Roundoff*math.Abs(b)) {
		return d
	}
	return 0
}
