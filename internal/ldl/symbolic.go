package ldl

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/sparse"
)

// supernode is a run of columns of L that share their rows. It is stored
// transposed, as a panel with one row for each column: first the square block
// on the diagonal, then the entries below it.
type supernode struct {
	first, width int32
	below, end   int32 // the rows under the diagonal block are pattern.rows[below:end]
	panel        int   // where its values begin
}

func (s *supernode) height() int { return int(s.width + s.end - s.below) }

// pattern is the symbolic factorization: all that does not depend on the values.
type pattern struct {
	memory *arena.Arena

	order  []int32 // the matrix's row for each column
	nodes  []supernode
	owner  []int32 // the supernode of each column
	column []int   // where each column's row of its panel begins
	rows   []int32
	size   int // of all the panels

	// Eliminating a supernode updates the column of each of its rows. For
	// rows[p], places[plan[p]:] are the positions in that column of rows[p] and
	// the supernode's later rows.
	plan   []int
	places []int32

	slot     []int // where each entry of the matrix goes among the values
	diagonal []int // and where each of its rows has its pivot
}

// analyse works out the pattern of the factor, if that fits in memory.
func (p *pattern) analyse(ctx context.Context, triangle *sparse.CSR, maxMemory int64) error {
	const bytesPerValue, bytesPerRow, bytesPerPlace = 8, 12, 4
	g := newGraph(p.memory, triangle)
	order, err := approximateMinimumDegree(ctx, g)
	if err != nil {
		return err
	}
	t, fits := newTree(g, order, maxMemory/bytesPerValue)
	if !fits {
		return ErrTooLarge
	}
	room, values := p.partition(t.postordered(p.memory), tree.supernodeEndingAt)
	spare := maxMemory - int64(values)*bytesPerValue - int64(room)*bytesPerRow
	if spare < 0 || room > math.MaxInt32 {
		return ErrTooLarge
	}
	position := inverse(p.memory, p.order)
	p.rows = arena.Make[int32](p.memory, room)
	p.listRows(g, position)
	places := p.reservePlaces()
	if int64(places)*bytesPerPlace > spare {
		return ErrTooLarge
	}
	p.places = arena.Make[int32](p.memory, places)
	p.planUpdates()
	p.layOut()
	p.findSlots(triangle, position)
	return nil
}

// partition groups the tree's columns into supernodes. Their row lists are
// given room for the most that they can hold, and are still empty.
func (p *pattern) partition(t tree, endingAt func(t tree, last int32) (first, height int32)) (room, values int) {
	n := len(t.order)
	p.order, p.owner, p.nodes = t.order, arena.Make[int32](p.memory, n), arena.Room[supernode](p.memory, n)
	for last := int32(n - 1); last >= 0; {
		first, height := endingAt(t, last)
		width := last - first + 1
		p.nodes = append(p.nodes, supernode{first: first, width: width, end: height - width})
		last = first - 1
	}
	slices.Reverse(p.nodes)
	for s := range p.nodes {
		node := &p.nodes[s]
		values += int(node.width) * node.height()
		node.below, node.end, room = int32(room), int32(room), room+int(node.end)
		for j := range node.width {
			p.owner[node.first+j] = int32(s)
		}
	}
	return room, values
}

// listRows fills the row lists in order, climbing the tree of supernodes from
// each entry of the matrix. A supernode's parent owns its first row.
func (p *pattern) listRows(g graph, position []int32) {
	for k, row := range p.order {
		k, top := int32(k), p.owner[k]
		for _, i := range g.neighbours(row) {
			for s := p.owner[position[i]]; s < top; {
				node := &p.nodes[s]
				if node.end > node.below && p.rows[node.end-1] == k {
					break
				}
				p.rows[node.end] = k
				node.end++
				s = p.owner[p.rows[node.below]]
			}
		}
	}
}

// layOut places the panels one after another.
func (p *pattern) layOut() {
	n := len(p.order)
	p.column, p.diagonal = arena.Make[int](p.memory, n), arena.Make[int](p.memory, n)
	for s := range p.nodes {
		node := &p.nodes[s]
		node.panel = p.size
		for k := range node.width {
			j := node.first + k
			p.column[j], p.diagonal[p.order[j]] = p.size, p.size+int(k)
			p.size += node.height()
		}
	}
}

// findSlots locates each entry of the matrix in the panels.
func (p *pattern) findSlots(triangle *sparse.CSR, position []int32) {
	p.slot = arena.Make[int](p.memory, len(triangle.Index))
	for i := range triangle.Rows {
		for e := triangle.Start[i]; e < triangle.Start[i+1]; e++ {
			a, b := position[i], position[triangle.Index[e]]
			column, row := min(a, b), max(a, b)
			p.slot[e] = p.column[column] + int(p.place(&p.nodes[p.owner[column]], row))
		}
	}
}

// place returns where a row stands among all those of a supernode.
func (p *pattern) place(node *supernode, row int32) int32 {
	if row-node.first < node.width {
		return row - node.first
	}
	below, _ := slices.BinarySearch(p.rows[node.below:node.end], row)
	return node.width + int32(below)
}

// planUpdates works out where every update lands, so that a factorization has
// nothing to search for. It visits each supernode with those that update it.
func (p *pattern) planUpdates() {
	place := arena.Make[int32](p.memory, len(p.order))
	waiting, next, cursor := unset(p.memory, len(p.nodes)), arena.Make[int32](p.memory, len(p.nodes)), arena.Make[int32](p.memory, len(p.nodes))
	enqueue := func(s, from int32) {
		if from < p.nodes[s].end {
			target := p.owner[p.rows[from]]
			cursor[s], next[s], waiting[target] = from, waiting[target], s
		}
	}
	for t := range p.nodes {
		target := &p.nodes[t]
		for k := range target.width {
			place[target.first+k] = k
		}
		for k, row := range p.rows[target.below:target.end] {
			place[row] = target.width + int32(k)
		}
		for s := waiting[t]; s != none; {
			from, end, following := cursor[s], p.nodes[s].end, next[s]
			places := p.places[p.plan[from]:]
			for k, row := range p.rows[from:end] {
				places[k] = place[row]
			}
			enqueue(s, p.runEnd(from, end))
			s = following
		}
		enqueue(int32(t), target.below)
	}
}

// reservePlaces sets plan, and counts the places. Rows of one owner share a list.
func (p *pattern) reservePlaces() (total int) {
	p.plan = arena.Make[int](p.memory, len(p.rows))
	for _, node := range p.nodes {
		for from := node.below; from < node.end; {
			to := p.runEnd(from, node.end)
			for k := from; k < to; k++ {
				p.plan[k] = total + int(k-from)
			}
			total += int(node.end - from)
			from = to
		}
	}
	return total
}

// runEnd returns the end of the run of rows that have the owner of rows[from].
func (p *pattern) runEnd(from, end int32) int32 {
	owner := p.owner[p.rows[from]]
	for from++; from < end && p.owner[p.rows[from]] == owner; {
		from++
	}
	return from
}
