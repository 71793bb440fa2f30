package ldl

import (
	"context"
	"math"
	"math/bits"

	"github.com/optmath/optmath/internal/arena"
)

// A node with more than denseFactor·√n neighbours is ordered last and left out
// of the graph, where it would be rescanned at nearly every step.
const denseFactor = 5

// absorbed is the stamp of an element that is part of a later one.
const absorbed = 0

// amdNode is a variable until it is eliminated, and then an element: the
// clique of the variables that were its neighbours.
type amdNode struct {
	start    int   // where its list begins
	stamp    int   // of an element: minimumDegree.stamp plus its weight outside the pivot's clique
	length   int32 // of its list
	elements int32 // how many at the head of a variable's list are elements
	weight   int32 // the variables it stands for; 0 once gone, negated while in the pivot's clique
	degree   int32 // of a variable, an upper bound; of an element, the weight of its clique

	// A variable is linked among those of its degree. While it is in the
	// pivot's clique, it is linked among those of its hash, kept in previous.
	next, previous int32
	// The variables that it stands for form a ring.
	merged int32
}

// minimumDegree is the quotient graph of an elimination in progress.
type minimumDegree struct {
	nodes     []amdNode
	lists     []int32
	byDegree  []int32
	byHash    []int32
	least     int32 // no variable has a smaller degree
	remaining int32
	stamp     int
}

// approximateMinimumDegree returns an order of elimination that causes little
// fill, by the method of Amestoy, Davis and Duff (SIAM J. Matrix Anal. Appl.
// 17, 1996). It fails only if the context ends.
func approximateMinimumDegree(ctx context.Context, g graph) ([]int32, error) {
	m, dense := newMinimumDegree(g)
	order := arena.Room[int32](g.memory, g.size())
	for m.remaining > 0 && ctx.Err() == nil {
		pivot := m.leastConnected()
		clique := m.formClique(pivot)
		m.measureElements(clique)
		m.updateDegrees(pivot, clique)
		m.mergeTwins(clique)
		m.closeElement(pivot, clique)

		order = append(order, pivot)
		for v := m.nodes[pivot].merged; v != pivot; v = m.nodes[v].merged {
			order = append(order, v)
		}
	}
	return append(order, dense...), ctx.Err()
}

func newMinimumDegree(g graph) (m *minimumDegree, dense []int32) {
	n := g.size()
	m = &minimumDegree{
		nodes:    arena.Make[amdNode](g.memory, n),
		lists:    append(arena.Room[int32](g.memory, 2*len(g.adjacent)+n), g.adjacent...),
		byDegree: unset(g.memory, n+1),
		byHash:   unset(g.memory, 1<<bits.Len(uint(n))),
		stamp:    absorbed + 2,
	}
	limit := int32(denseFactor * math.Sqrt(float64(n)))
	for v := range int32(n) {
		degree := int32(len(g.neighbours(v)))
		m.nodes[v] = amdNode{start: g.start[v], stamp: absorbed + 1, length: degree, degree: degree, merged: v}
		if degree > limit {
			dense = append(dense, v)
			continue
		}
		m.nodes[v].weight = 1
		m.remaining++
		m.link(v)
	}
	return m, dense
}

func (m *minimumDegree) list(node *amdNode) []int32 {
	return m.lists[node.start : node.start+int(node.length)]
}

func (m *minimumDegree) link(v int32) {
	node := &m.nodes[v]
	node.previous, node.next = none, m.byDegree[node.degree]
	if node.next != none {
		m.nodes[node.next].previous = v
	}
	m.byDegree[node.degree] = v
	m.least = min(m.least, node.degree)
}

func (m *minimumDegree) unlink(node *amdNode) {
	if node.next != none {
		m.nodes[node.next].previous = node.previous
	}
	if node.previous != none {
		m.nodes[node.previous].next = node.next
	} else {
		m.byDegree[node.degree] = node.next
	}
}

// leastConnected removes a variable of least degree from the graph.
func (m *minimumDegree) leastConnected() int32 {
	for m.byDegree[m.least] == none {
		m.least++
	}
	pivot := m.byDegree[m.least]
	node := &m.nodes[pivot]
	m.unlink(node)
	m.remaining -= node.weight
	node.weight = 0
	return pivot
}

// formClique lists the pivot's neighbours, direct or through an element, and
// absorbs those elements.
func (m *minimumDegree) formClique(pivot int32) []int32 {
	node := &m.nodes[pivot]
	list, start := m.list(node), len(m.lists)
	for _, e := range list[:node.elements] {
		m.joinClique(m.list(&m.nodes[e]))
		m.nodes[e].stamp = absorbed
	}
	m.joinClique(list[node.elements:])
	node.start = start
	return m.lists[start:]
}

func (m *minimumDegree) joinClique(variables []int32) {
	for _, v := range variables {
		if node := &m.nodes[v]; node.weight > 0 {
			node.weight = -node.weight
			m.unlink(node)
			m.lists = append(m.lists, v)
		}
	}
}

// measureElements finds how much of each adjoining element lies outside the clique.
func (m *minimumDegree) measureElements(clique []int32) {
	nodes, stamp := m.nodes, m.stamp
	for _, v := range clique {
		node := &nodes[v]
		for _, e := range m.list(node)[:node.elements] {
			element := &nodes[e]
			if element.stamp == absorbed {
				continue
			}
			if element.stamp < stamp {
				element.stamp = stamp + int(element.degree)
			}
			element.stamp += int(node.weight)
		}
	}
}

// updateDegrees bounds each variable's degree outside the clique, and files it
// by the hash of its list. One with no such neighbour goes with the pivot.
func (m *minimumDegree) updateDegrees(pivot int32, clique []int32) {
	for _, v := range clique {
		node := &m.nodes[v]
		outside, hash := m.prune(node, pivot)
		if outside == 0 {
			m.remaining += node.weight
			m.merge(pivot, v)
			continue
		}
		node.degree = int32(min(int(node.degree), outside))
		node.previous = hash & int32(len(m.byHash)-1)
		node.next, m.byHash[node.previous] = m.byHash[node.previous], v
	}
	m.stamp += len(m.nodes) + 1
}

// prune replaces, in a variable's list, all that the clique covers by the pivot.
func (m *minimumDegree) prune(node *amdNode, pivot int32) (outside int, hash int32) {
	nodes, list, kept := m.nodes, m.list(node), 0
	for _, e := range list[:node.elements] {
		beyond := nodes[e].stamp - m.stamp
		if beyond <= 0 {
			nodes[e].stamp = absorbed
			continue
		}
		outside, hash = outside+beyond, hash+e
		list[kept] = e
		kept++
	}
	elements := kept
	for _, v := range list[node.elements:] {
		if weight := nodes[v].weight; weight > 0 {
			outside, hash = outside+int(weight), hash+v
			list[kept] = v
			kept++
		}
	}
	// There is room, since the list has lost the pivot or an element of it.
	list[kept] = list[elements]
	list[elements] = list[0]
	list[0] = pivot
	node.elements, node.length = int32(elements+1), int32(kept+1)
	return outside, hash
}

// merge has v eliminated together with another node.
func (m *minimumDegree) merge(into, v int32) {
	a, b := &m.nodes[into], &m.nodes[v]
	a.merged, b.merged = b.merged, a.merged
	b.weight = 0
}

// mergeTwins makes one variable of those in the clique that have the same list.
func (m *minimumDegree) mergeTwins(clique []int32) {
	for _, v := range clique {
		if m.nodes[v].weight == 0 {
			continue
		}
		bucket := &m.byHash[m.nodes[v].previous]
		for u := *bucket; u != none && m.nodes[u].next != none; u = m.nodes[u].next {
			m.mergeTwinsOf(u)
		}
		*bucket = none
	}
}

func (m *minimumDegree) mergeTwinsOf(v int32) {
	node := &m.nodes[v]
	for _, u := range m.list(node) {
		m.nodes[u].stamp = m.stamp
	}
	for last := node; last.next != none; {
		other := &m.nodes[last.next]
		if other.length != node.length || other.elements != node.elements || !m.allStamped(m.list(other)) {
			last = other
			continue
		}
		node.weight += other.weight
		m.merge(v, last.next)
		last.next = other.next
	}
	m.stamp++
}

func (m *minimumDegree) allStamped(list []int32) bool {
	for _, u := range list {
		if m.nodes[u].stamp != m.stamp {
			return false
		}
	}
	return true
}

// closeElement stores the clique as the pivot's list, and files its variables
// under their new degrees.
func (m *minimumDegree) closeElement(pivot int32, clique []int32) {
	element := &m.nodes[pivot]
	element.length, element.degree = 0, 0
	for _, v := range clique {
		if weight := -m.nodes[v].weight; weight > 0 {
			clique[element.length] = v
			element.length++
			element.degree += weight
		}
	}
	m.lists = m.lists[:element.start+int(element.length)]
	for _, v := range m.list(element) {
		node := &m.nodes[v]
		node.weight = -node.weight
		node.degree = min(node.degree+element.degree, m.remaining) - node.weight
		m.link(v)
	}
}
