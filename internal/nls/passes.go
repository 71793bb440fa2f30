package nls

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	blockRows = 1024 // a block of this many stays in the cache
	laneRows  = 4096 // the fewest that are worth a thread

	centralStep = 6e-6 // of a difference: ε^(1/3) balances rounding against truncation
)

// passes goes over the rows of a dense problem, a block at a time and on several threads.
type passes struct {
	*Problem
	ctx     context.Context
	counts  *optmath.Evaluations
	lanes   []lane
	skipped int       // the blocks to pass over after each one
	steps   []float64 // of the differences, if there is no Jacobian
	damped
}

// lane is one thread's share of a pass.
type lane struct {
	block, other, spare []float64
	x, dots             []float64
	r                   kernel.Matrix
	sums                []float64
}

func newPasses(ctx context.Context, p *Problem, counts *optmath.Evaluations, room *slab) *passes {
	n, lanes := p.Parameters, 1
	if p.Concurrent && !p.Whole {
		lanes = max(1, min(kernel.Workers(), p.Rows/laneRows))
	}
	ps := &passes{Problem: p, ctx: ctx, counts: counts, lanes: make([]lane, lanes)}
	ps.damped = damped{factor: room.matrix(n+1, n+1), columns: room.matrix(n+1, n), dots: room.take(n + 1), idle: make([]bool, n)}
	for i := range ps.lanes {
		if i > 0 {
			room = new(slab) // threads must not share a cache line
		}
		l := &ps.lanes[i]
		l.x, l.dots, l.sums, l.r = room.take(n), room.take(n+1), room.take(n+1), room.matrix(n+1, n+1)
		l.block = room.take((n + 1) * ps.blockSize())
		if p.NoJacobian {
			l.spare = room.take(ps.blockSize())
		}
	}
	if p.NoJacobian {
		ps.steps = room.take(n)
	}
	return ps
}

func (ps *passes) blockSize() int {
	if ps.Whole {
		return ps.Rows
	}
	return min(ps.Rows, blockRows)
}

// dependence is the share of its length below which a column's part outside the span of
// others is only the error of the derivatives.
func (p *Problem) dependence() float64 {
	if p.NoJacobian {
		return 1e-9
	}
	return 1e-13
}

// each visits every block, with the lanes' sums starting from 0, and returns their total.
// Its last entry is NaN if the context ended first.
func (ps *passes) each(visit func(l *lane, from, rows int)) []float64 {
	if len(ps.lanes) == 1 {
		ps.walk(0, visit)
	} else {
		kernel.Parallel(len(ps.lanes), func(i int) { ps.walk(i, visit) })
	}
	total := ps.lanes[0].sums
	for i := range ps.lanes[1:] {
		kernel.Add(total, total, ps.lanes[i+1].sums)
	}
	return total
}

func (ps *passes) walk(i int, visit func(l *lane, from, rows int)) {
	l := &ps.lanes[i]
	clear(l.sums)
	from, to := kernel.Span(i, len(ps.lanes), ps.Rows)
	for size := ps.blockSize(); from < to; from += size * (1 + ps.skipped) {
		if ps.ctx.Err() != nil {
			l.sums[ps.Parameters] = math.NaN()
			return
		}
		visit(l, from, min(size, to-from))
	}
}

// load returns the block [J r]ᵀ of some rows, in the given room.
func (ps *passes) load(l *lane, room, x []float64, from, rows int) kernel.Matrix {
	n := ps.Parameters
	block := kernel.Matrix{Rows: n + 1, Cols: rows, Stride: rows, Data: room[:(n+1)*rows]}
	if ps.NoJacobian {
		ps.Evaluate(block.Row(n), nil, x, from)
		ps.differentiate(l, block, x, from)
	} else {
		ps.Evaluate(block.Row(n), room[:n*rows], x, from)
	}
	return block
}

// count records passes that took the Jacobian.
func (ps *passes) count(passes int) {
	if ps.NoJacobian {
		ps.counts.Func += passes * (1 + 2*ps.Parameters)
	} else {
		ps.counts.Func, ps.counts.Grad = ps.counts.Func+passes, ps.counts.Grad+passes
	}
}

// cost returns the cost at x.
func (ps *passes) cost(x []float64) float64 {
	ps.counts.Func++
	return ps.each(func(l *lane, from, rows int) {
		ps.Evaluate(l.block[:rows], nil, x, from)
		l.sums[len(x)] += ps.loss(l.block[:rows])
	})[len(x)]
}

// factorize stores the triangle of [J r] in r, and returns the cost.
func (ps *passes) factorize(r kernel.Matrix, x []float64) float64 {
	n := len(x)
	for i := range ps.lanes {
		clear(ps.lanes[i].r.Data)
	}
	ps.count(1)
	cost := ps.each(func(l *lane, from, rows int) {
		block := ps.load(l, l.block, x, from, rows)
		l.sums[n] += ps.loss(block.Row(n))
		ps.reweigh(block)
		fold(l.r, block, l.dots)
	})[n]
	copy(r.Data, ps.lanes[0].r.Data)
	for i := range ps.lanes[1:] {
		columns := ps.lanes[0].r
		kernel.Transpose(columns, ps.lanes[i+1].r)
		fold(r, columns, ps.dots)
	}
	return cost
}

func (ps *passes) reweigh(block kernel.Matrix) {
	if ps.Huber == 0 {
		return
	}
	for i, r := range block.Row(ps.Parameters) {
		if weight := ps.rootWeight(r); weight != 1 {
			for j := range block.Rows {
				block.Row(j)[i] *= weight
			}
		}
	}
}

// differentiate fills in the Jacobian of a block by differences of second order: central,
// or to one side where a bound is near.
func (ps *passes) differentiate(l *lane, block kernel.Matrix, x []float64, from int) {
	r, other := block.Row(len(x)), l.spare[:block.Cols]
	copy(l.x, x)
	for j, center := range x {
		a, b := ps.stencil(j, center, ps.steps[j])
		column := block.Row(j)
		if a == 0 || a == b { // the bounds leave no room
			clear(column)
			continue
		}
		l.x[j] = center + a
		ps.Evaluate(column, nil, l.x, from)
		l.x[j] = center + b
		ps.Evaluate(other, nil, l.x, from)
		l.x[j] = center
		for i, wa, wb := 0, b/(a*(b-a)), a/(b*(a-b)); i < len(r); i++ {
			column[i] = wa*(column[i]-r[i]) + wb*(other[i]-r[i])
		}
	}
}

// stencil returns two moves of about the given length that keep a parameter within its bounds.
func (p *Problem) stencil(j int, center, length float64) (a, b float64) {
	lower, upper := p.Bounds.At(j)
	a, b = length, -length
	if below, above := center-lower, upper-center; min(below, above) < length {
		a = math.Copysign(min(length, max(below, above)/4), above-below)
		b = 2 * a
	}
	return (center + a) - center, (center + b) - center
}
