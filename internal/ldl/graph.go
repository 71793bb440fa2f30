package ldl

import (
	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/sparse"
)

// none marks the absence of a node, a column or a supernode.
const none = -1

// graph is the pattern of a symmetric matrix, without its diagonal.
type graph struct {
	start    []int
	adjacent []int32
	memory   *arena.Arena // for what is derived from it
}

// newGraph mirrors the pattern of one triangle.
func newGraph(memory *arena.Arena, triangle *sparse.CSR) graph {
	n := triangle.Rows
	start := arena.Make[int](memory, n+2)
	for i := range n {
		for _, j := range triangle.Index[triangle.Start[i]:triangle.Start[i+1]] {
			if int(j) != i {
				start[i+2]++
				start[j+2]++
			}
		}
	}
	for i := range n {
		start[i+2] += start[i+1]
	}
	// Filling moves start[i+1] from the beginning of list i to its end.
	adjacent := arena.Make[int32](memory, start[n+1])
	for i := range n {
		for _, j := range triangle.Index[triangle.Start[i]:triangle.Start[i+1]] {
			if int(j) != i {
				adjacent[start[i+1]], adjacent[start[j+1]] = j, int32(i)
				start[i+1]++
				start[j+1]++
			}
		}
	}
	return graph{start[:n+1], adjacent, memory}
}

func (g graph) size() int { return len(g.start) - 1 }

func (g graph) neighbours(i int32) []int32 { return g.adjacent[g.start[i]:g.start[i+1]] }

// unset returns n entries that are all none.
func unset(memory *arena.Arena, n int) []int32 { return arena.Repeat[int32](memory, none, n) }

// inverse returns the inverse of a permutation.
func inverse(memory *arena.Arena, order []int32) []int32 {
	position := arena.Make[int32](memory, len(order))
	for k, i := range order {
		position[i] = int32(k)
	}
	return position
}
