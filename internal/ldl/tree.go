package ldl

import "github.com/optmath/optmath/internal/arena"

// tree is the elimination tree of a factor. Its columns are numbered in their
// order of elimination.
type tree struct {
	order  []int32 // the matrix's row for each column
	parent []int32
	count  []int32 // the non-zeros of each column, with its diagonal
}

// newTree finds the tree and the counts together: row k of the factor is the
// union of the paths that climb to k from the row's entries in the matrix. It
// gives up once there are more than most non-zeros.
func newTree(g graph, order []int32, most int64) (t tree, fits bool) {
	n, memory := g.size(), g.memory
	position, visited := inverse(memory, order), arena.Make[int32](memory, n)
	parent, count := unset(memory, n), arena.Make[int32](memory, n)
	for k := int32(0); k < int32(n) && most >= 0; k++ {
		visited[k], count[k] = k, 1
		for _, i := range g.neighbours(order[k]) {
			for j := position[i]; j < k && visited[j] != k; j = parent[j] {
				if parent[j] == none {
					parent[j] = k
				}
				visited[j] = k
				count[j]++
				most--
			}
		}
	}
	return tree{order, parent, count}, most >= 0
}

// postordered renumbers the tree so that each subtree is contiguous, with each
// column's longest child just before it. The fill stays the same.
func (t tree) postordered(memory *arena.Arena) tree {
	n := len(t.order)
	size, longest := arena.Make[int32](memory, n), unset(memory, n)
	for j, p := range t.parent {
		size[j]++
		if p == none {
			continue
		}
		size[p] += size[j]
		if longest[p] == none || t.count[j] >= t.count[longest[p]] {
			longest[p] = int32(j)
		}
	}

	// From the roots down, each subtree takes the last numbers left to its parent.
	number, left := arena.Make[int32](memory, n), arena.Make[int32](memory, n)
	leftForRoots := int32(n - 1)
	result := tree{arena.Make[int32](memory, n), unset(memory, n), arena.Make[int32](memory, n)}
	for j := n - 1; j >= 0; j-- {
		p := t.parent[j]
		switch {
		case p == none:
			number[j], leftForRoots = leftForRoots, leftForRoots-size[j]
		case longest[p] == int32(j):
			number[j] = number[p] - 1
		default:
			number[j], left[p] = left[p], left[p]-size[j]
		}
		k := number[j]
		if longest[j] != none {
			left[j] = k - 1 - size[longest[j]]
		}
		result.order[k], result.count[k] = t.order[j], t.count[j]
		if p != none {
			result.parent[k] = number[p]
		}
	}
	return result
}

const (
	// Columns shorter than minBlockHeight are faster one at a time.
	minBlockHeight = 16
	// maxBlockWidth bounds the unused triangle that a block stores.
	maxBlockWidth = 128
)

// worthMerging says whether a block's dense kernels repay the zeros it stores.
func worthMerging(width, height, nonzeros int) bool {
	const narrow, medium = 8, 32
	filled := float64(nonzeros) / float64(width*height-width*(width-1)/2)
	switch {
	case height < minBlockHeight || width > maxBlockWidth:
		return false
	case width <= narrow:
		return filled >= 0.6
	case width <= medium:
		return filled >= 0.7
	}
	return filled >= 0.9
}

// chain returns the first of the columns up to last that have nested patterns,
// and their non-zeros.
func (t tree) chain(last int32) (first int32, nonzeros int) {
	first, nonzeros = last, int(t.count[last])
	for first > 0 && last-first+1 < maxBlockWidth && t.parent[first-1] == first && t.count[first-1] == t.count[first]+1 {
		first--
		nonzeros += int(t.count[first])
	}
	if t.count[first] < minBlockHeight {
		return last, int(t.count[last])
	}
	return first, nonzeros
}

// supernodeEndingAt extends a chain by the children and siblings before it,
// while that adds few zeros. It also bounds the supernode's height.
func (t tree) supernodeEndingAt(last int32) (first, height int32) {
	first, nonzeros := t.chain(last)
	below := t.count[last] - 1
	for first > 0 && t.count[first-1] >= minBlockHeight/2 {
		parent, mergedBelow := t.parent[first-1], below
		if parent == none || parent > last && parent != t.parent[last] {
			break
		}
		if parent > last {
			mergedBelow = t.count[parent]
		}
		mergedFirst, added := t.chain(first - 1)
		width := last - mergedFirst + 1
		if !worthMerging(int(width), int(width+mergedBelow), nonzeros+added) {
			break
		}
		first, below, nonzeros = mergedFirst, mergedBelow, nonzeros+added
	}
	return first, last - first + 1 + below
}
