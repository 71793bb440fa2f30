package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Builder collects the entries of a matrix in any order. Its zero value is ready to use.
type Builder struct {
	rows, cols []int32
	values     []float64
}

// Add adds v to entry (i, j).
func (b *Builder) Add(i, j int, v float64) {
	if min(i, j) < 0 || max(i, j) >= math.MaxInt32 {
		panic(mat.ErrIndexOutOfRange)
	}
	if n := len(b.values); n == cap(b.values) {
		// Growing by a quarter, as append does, would copy everything five times.
		more := max(n, 8)
		b.rows, b.cols, b.values = slices.Grow(b.rows, more), slices.Grow(b.cols, more), slices.Grow(b.values, more)
	}
	b.rows, b.cols, b.values = append(b.rows, int32(i)), append(b.cols, int32(j)), append(b.values, v)
}

// Build returns the matrix, without the entries that sum to zero. It panics if
// an entry lies outside the given size.
func (b *Builder) Build(rows, cols int) *CSR {
	m := &CSR{Rows: rows, Cols: cols, Start: starts(b.rows, rows),
		Index: make([]int32, len(b.values)), Value: make([]float64, len(b.values))}
	next := slices.Clone(m.Start)
	for k, i := range b.rows {
		if int(b.cols[k]) >= cols {
			panic(mat.ErrIndexOutOfRange)
		}
		m.Index[next[i]], m.Value[next[i]] = b.cols[k], b.values[k]
		next[i]++
	}
	m.sortRows()
	m.sumRepeats()
	return m
}

// sortRows keeps repeats in the order in which they were added.
func (m *CSR) sortRows() {
	var keys []uint64 // a column above its entry's place
	var unsorted []float64
	for i := range m.Rows {
		index, value := m.Row(i)
		if slices.IsSorted(index) {
			continue
		}
		keys, unsorted = keys[:0], append(unsorted[:0], value...)
		for k, j := range index {
			keys = append(keys, uint64(j)<<32|uint64(k))
		}
		slices.Sort(keys)
		for k, key := range keys {
			index[k], value[k] = int32(key>>32), unsorted[uint32(key)]
		}
	}
}

func (m *CSR) sumRepeats() {
	index, value, kept, k := m.Index, m.Value, 0, 0
	for i := range m.Rows {
		for end := m.Start[i+1]; k < end; {
			j, sum := index[k], value[k]
			for k++; k < end && index[k] == j; k++ {
				sum += value[k]
			}
			if sum != 0 {
				index[kept], value[kept] = j, sum
				kept++
			}
		}
		m.Start[i+1] = kept
	}
	m.Index, m.Value = index[:kept], value[:kept]
}

// From returns the non-zeros of any matrix. A *CSR is returned as it is.
func From(a mat.Matrix) *CSR {
	rows, cols := a.Dims()
	var b Builder
	switch a := a.(type) {
	case *CSR:
		return a
	case mat.Untransposer:
		return From(a.Untranspose()).Transpose()
	case mat.NonZeroDoer:
		a.DoNonZero(b.Add)
		return b.Build(rows, cols)
	case mat.Diagonal:
		for i := range a.Diag() {
			b.Add(i, i, a.At(i, i))
		}
		return b.Build(rows, cols)
	}
	// Counting first keeps the slices at their final size.
	row, count := make([]float64, cols), 0
	for i := range rows {
		count += floats.Count(func(v float64) bool { return v != 0 }, mat.Row(row, i, a))
	}
	m := &CSR{Rows: rows, Cols: cols, Start: make([]int, rows+1), Index: make([]int32, 0, count), Value: make([]float64, 0, count)}
	for i := range rows {
		for j, v := range mat.Row(row, i, a) {
			if v != 0 {
				m.Index, m.Value = append(m.Index, int32(j)), append(m.Value, v)
			}
		}
		m.Start[i+1] = len(m.Index)
	}
	return m
}
