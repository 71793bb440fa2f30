package graph

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// maxHessianEntries keeps the pattern of a Hessian to a few hundred megabytes.
const maxHessianEntries = 1 << 25

type sparseVector struct {
	index []int32
	value []float64
}

// from returns the entries from a position on.
func (v sparseVector) from(position int32) sparseVector {
	first, _ := slices.BinarySearch(v.index, position)
	return sparseVector{v.index[first:], v.value[first:]}
}

func consecutive(count int) []int32 {
	numbers := make([]int32, count)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// patternBuilder unites sets of columns row by row (Gustavson, ACM TOMS 4, 1978), so
// that its memory follows the sets and the result, and not their product.
type patternBuilder struct {
	sets     [][]int32
	shares   []rowShare
	lastRows []int32
	overflow bool
}

// rowShare gives a row a set of columns, or if that is negative the column ^set.
type rowShare struct{ row, set int32 }

func sameSet(a, b []int32) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// addOuter gives each of the rows all of the columns.
func (b *patternBuilder) addOuter(rows, columns []int32) {
	if len(columns) == 0 {
		return
	}
	set := ^columns[0]
	if len(columns) > 1 {
		// The rows of a dense matrix bring the same columns over and over.
		if n := len(b.sets); n == 0 || !sameSet(b.sets[n-1], columns) {
			b.sets = append(b.sets, columns)
		} else if sameSet(b.lastRows, rows) {
			return
		}
		set, b.lastRows = int32(len(b.sets)-1), rows
	}
	if b.overflow = b.overflow || len(rows) > 1 && max(len(b.shares), len(rows)*len(columns)) > maxHessianEntries; b.overflow {
		return
	}
	for _, row := range rows {
		b.shares = append(b.shares, rowShare{row, set})
	}
}

// build returns the pattern. Of a triangle it keeps the upper part, or returns nil if
// that is too large.
func (b *patternBuilder) build(rows, cols int, triangle bool) *sparse.CSR {
	if b.overflow {
		return nil
	}
	starts := make([]int, rows+2)
	for _, share := range b.shares {
		starts[share.row+2]++
	}
	for i := range rows {
		starts[i+2] += starts[i+1]
	}
	sets := make([]int32, len(b.shares))
	for _, share := range b.shares {
		sets[starts[share.row+1]] = share.set
		starts[share.row+1]++
	}
	room := len(sets)
	for i := 0; i < rows && !triangle; i++ {
		room += b.largest(sets[starts[i]:starts[i+1]]) // a whole row holds each of its sets
	}
	pattern := &sparse.CSR{Rows: rows, Cols: cols, Start: make([]int, 1, rows+1), Index: make([]int32, 0, room)}
	lastMet := make([]int32, cols) // the row after the last that had the column
	for i := range int32(rows) {
		first := len(pattern.Index)
		for _, set := range sets[starts[i]:starts[i+1]] {
			columns := []int32{^set}
			if set >= 0 {
				columns = b.sets[set]
			}
			for _, j := range columns {
				if lastMet[j] <= i && (j >= i || !triangle) {
					lastMet[j], pattern.Index = i+1, append(pattern.Index, j)
				}
			}
		}
		slices.Sort(pattern.Index[first:])
		pattern.Start = append(pattern.Start, len(pattern.Index))
		if triangle && 2*len(pattern.Index) > maxHessianEntries {
			return nil
		}
	}
	return pattern
}

// largest returns the size of the largest of some sets, leaving out single columns.
func (b *patternBuilder) largest(sets []int32) (size int) {
	for _, set := range sets {
		if set >= 0 {
			size = max(size, len(b.sets[set]))
		}
	}
	return size
}

// place returns where an entry is stored, or −1 if the pattern does not have it.
func place(pattern *sparse.CSR, i, j int32) int {
	if k, found := slices.BinarySearch(pattern.Index[pattern.Start[i]:pattern.Start[i+1]], j); found {
		return pattern.Start[i] + k
	}
	return -1
}

// shortestRun of neighbouring entries that is worth a kernel's call.
const shortestRun = 8

// addToRow adds scale·v to a row of a pattern's entries.
func addToRow(pattern *sparse.CSR, entries []float64, i int32, scale float64, v sparseVector) {
	columns, row, n := pattern.Index[pattern.Start[i]:pattern.Start[i+1]], entries[pattern.Start[i]:], len(v.index)
	k := 0
	for l, j := range v.index {
		if columns[k] != j {
			skipped, _ := slices.BinarySearch(columns[k:], j)
			k += skipped
		}
		if l == 0 && n >= shortestRun && columns[k+n-1] == v.index[n-1] && scale != 0 && isFinite(scale) {
			kernel.AddScaled(row[k:][:n], scale, v.value)
			return
		}
		row[k] += times(scale, v.value[l])
		k++
	}
}

// upper is the upper triangle of a symmetric matrix. With no pattern it is dense.
type upper struct {
	pattern *sparse.CSR
	data    []float64
	stride  int
}

// at returns nil for an entry that the pattern does not have.
func (h upper) at(i, j int32) *float64 {
	if i, j = min(i, j), max(i, j); h.pattern == nil {
		return &h.data[int(i)*h.stride+int(j)]
	}
	if k := place(h.pattern, i, j); k >= 0 {
		return &h.data[k]
	}
	return nil
}

// addOuter adds the upper triangle of weight·abᵀ.
func (h upper) addOuter(weight float64, a, b *sparseVector) {
	columns, values := b.index, b.value
	for k, i := range a.index {
		for len(columns) > 0 && columns[0] < i {
			columns, values = columns[1:], values[1:]
		}
		scale, n := times(weight, a.value[k]), len(columns)
		if h.pattern != nil {
			addToRow(h.pattern, h.data, i, scale, sparseVector{columns, values})
			continue
		}
		row := h.data[int(i)*h.stride:]
		if n >= shortestRun && int(columns[n-1]-columns[0]) == n-1 && scale != 0 && isFinite(scale) {
			kernel.AddScaled(row[columns[0]:][:n], scale, values)
			continue
		}
		for l, j := range columns {
			row[j] += times(scale, values[l])
		}
	}
}
