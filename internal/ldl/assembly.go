package ldl

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/sparse"
)

// assembly is the tree of fronts. Each sums its own entries of the matrix and
// the contributions of its children, which wait on a stack.
type assembly struct {
	fronts   []frontPlan
	rows     []int32 // of the matrix, for each front in turn: its own, then those below
	inParent []int32 // where each of those below stands in the parent's rows
	entries  []entry
	scale    []float64 // of each row and column

	delayed     []int32 // how many pivots each front has been handed
	waiting     []contribution
	stack       []float64 // their upper triangles, row after row
	delayedRows []int32
	places      []int32 // scratch
}

// frontPlan is a front as it would be if no pivot were delayed.
type frontPlan struct {
	width, height int32
	parent        int32
	rows          int32 // where its rows begin
	from, to      int32 // its entries
}

// entry places a value of the matrix in a front.
type entry struct{ source, row, column int32 }

// contribution is what is left of a front: the delayed rows, then those below.
type contribution struct{ front, delayed int32 }

// plan orders the matrix and lays out the fronts. It predicts the size of L.
func (a *assembly) plan(ctx context.Context, triangle *sparse.CSR, maxMemory int64) (nonzeros int, err error) {
	g := newGraph(nil, triangle)
	order, err := approximateMinimumDegree(ctx, g)
	if err != nil {
		return 0, err
	}
	t, fits := newTree(g, order, maxMemory/bytesFor(1, 0))
	if !fits {
		return 0, ErrTooLarge
	}
	tallest := 0
	for _, count := range t.count {
		nonzeros, tallest = nonzeros+int(count), max(tallest, int(count))
	}
	var p pattern
	room, _ := p.partition(t.postordered(nil), tree.frontEndingAt)
	if bytesFor(nonzeros, tallest) > maxMemory || max(room+len(order), len(triangle.Index)) > math.MaxInt32 {
		return 0, ErrTooLarge
	}
	position := inverse(nil, p.order)
	p.rows = make([]int32, room)
	p.listRows(g, position)
	a.listFronts(&p)
	a.placeEntries(&p, triangle, position)
	return nonzeros, nil
}

// frontEndingAt gathers the descendants just before a column into its front,
// while that adds few zeros or the front is tiny. It also returns the height.
func (t tree) frontEndingAt(last int32) (first, height int32) {
	const tiny, filled = 8, 0.8
	below, nonzeros := int(t.count[last]-1), int(t.count[last])
	for first = last; first > 0 && t.parent[first-1] != none && t.parent[first-1] <= last; first-- {
		width := int(last-first) + 2
		nonzeros += int(t.count[first-1])
		if width+below > tiny && float64(nonzeros) < filled*float64(width*below+width*(width+1)/2) {
			break
		}
	}
	return first, last - first + 1 + int32(below)
}

func (a *assembly) listFronts(p *pattern) {
	total := len(p.order) + len(p.rows)
	a.fronts, a.delayed = make([]frontPlan, len(p.nodes)), make([]int32, len(p.nodes))
	a.rows, a.inParent = make([]int32, 0, total), make([]int32, total)
	for s, node := range p.nodes {
		plan := frontPlan{width: node.width, height: int32(node.height()), parent: none, rows: int32(len(a.rows))}
		a.rows = append(a.rows, p.order[node.first:][:node.width]...)
		for _, row := range p.rows[node.below:node.end] {
			plan.parent = p.owner[p.rows[node.below]]
			a.inParent[len(a.rows)] = p.place(&p.nodes[plan.parent], row)
			a.rows = append(a.rows, p.order[row])
		}
		a.fronts[s] = plan
	}
}

// placeEntries sorts the entries by the front that eliminates their first row.
func (a *assembly) placeEntries(p *pattern, triangle *sparse.CSR, position []int32) {
	for i, own := range position {
		for _, j := range triangle.Index[triangle.Start[i]:triangle.Start[i+1]] {
			a.fronts[p.owner[min(own, position[j])]].to++
		}
	}
	total := int32(0)
	for s := range a.fronts {
		plan := &a.fronts[s]
		plan.from, plan.to, total = total, total, total+plan.to
	}
	a.entries = make([]entry, total)
	for i, own := range position {
		for e := triangle.Start[i]; e < triangle.Start[i+1]; e++ {
			other := position[triangle.Index[e]]
			s := p.owner[min(own, other)]
			node, plan := &p.nodes[s], &a.fronts[s]
			a.entries[plan.to] = entry{int32(e), min(own, other) - node.first, p.place(node, max(own, other))}
			plan.to++
		}
	}
}

func (a *assembly) restart() {
	clear(a.delayed)
	a.waiting, a.stack, a.delayedRows = a.waiting[:0], a.stack[:0], a.delayedRows[:0]
}

func (a *assembly) height(s int) int { return int(a.fronts[s].height + a.delayed[s]) }

// mayDelay reports whether the parent of a front has room for so many pivots.
// More delayed rows than the parent has rows of its own are nearly dependent,
// so waiting would not help them, and would make the factor dense.
func (a *assembly) mayDelay(s, count int) bool {
	const spare = 16
	parent := a.fronts[s].parent
	return count == 0 || parent != none && int(a.delayed[parent])+count <= spare+2*int(a.fronts[parent].height)
}

// assemble fills a front. The delayed rows come first.
func (a *assembly) assemble(f *front, s int, values, diagonal []float64) {
	plan, delayed := &a.fronts[s], int(a.delayed[s])
	height := a.height(s)
	f.reset(height, delayed+int(plan.width))
	rows, scale := a.rows[plan.rows:][:plan.height], a.scale
	copy(f.rows[delayed:], rows)
	own := f.a[delayed*(height+1):]
	for _, e := range a.entries[plan.from:plan.to] {
		own[int(e.row)*height+int(e.column)] += values[e.source] * scale[rows[e.row]] * scale[rows[e.column]]
	}
	for k, row := range rows[:plan.width] {
		f.terms[row] += math.Abs(own[k*(height+1)])
		if diagonal != nil {
			d := diagonal[row] * scale[row] * scale[row]
			own[k*(height+1)] += d
			f.terms[row] += math.Abs(d)
		}
	}
	for free := delayed; len(a.waiting) > 0; a.waiting = a.waiting[:len(a.waiting)-1] {
		child := a.waiting[len(a.waiting)-1]
		if int(a.fronts[child.front].parent) != s {
			break
		}
		free -= int(child.delayed)
		a.extendAdd(f, child, free, int32(delayed))
	}
}

// extendAdd takes a contribution off the stack. Its delayed rows go to the
// front's from the one at first, and the front's own begin at offset.
func (a *assembly) extendAdd(f *front, child contribution, first int, offset int32) {
	plan, places := &a.fronts[child.front], a.places[:0]
	kept := len(a.delayedRows) - int(child.delayed)
	for k, row := range a.delayedRows[kept:] {
		f.rows[first+k], places = row, append(places, int32(first+k))
	}
	for _, place := range a.inParent[plan.rows+plan.width : plan.rows+plan.height] {
		places = append(places, offset+place)
	}
	a.places, a.delayedRows = places, a.delayedRows[:kept]

	top := len(a.stack) - len(places)*(len(places)+1)/2
	source, height := a.stack[top:], len(f.rows)
	for k, row := range places {
		target, rest := f.a[int(row)*height:], places[k:]
		for r, v := range source[:len(rest)] {
			target[rest[r]] += v
		}
		source = source[len(rest):]
	}
	a.stack = a.stack[:top]
}

// contribute puts what is left of a front on the stack, for its parent.
func (a *assembly) contribute(f *front, s int) {
	parent := a.fronts[s].parent
	if parent == none {
		return
	}
	delayed, height := int32(f.summed-f.done), len(f.rows)
	a.delayed[parent] += delayed
	a.waiting = append(a.waiting, contribution{int32(s), delayed})
	a.delayedRows = append(a.delayedRows, f.rows[f.done:f.summed]...)
	left := height - f.done
	stack := slices.Grow(a.stack, left*(left+1)/2)
	for i := f.done; i < height; i++ {
		stack = append(stack, f.row(i)[i:]...)
	}
	a.stack = stack
}
