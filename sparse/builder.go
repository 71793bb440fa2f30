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
	b.rows, b.cols, b.values = append(b.rows, int32(i)), append(b.cols, int32(j)), append(b.values, v)
}

// Build returns the matrix, without the entries that sum to zero. It panics if
// an entry lies outside the given size.
func (b *Builder) Build(rows, cols int) *CSR {
	// Grouping by column and then transposing sorts each row in linear time.
	byColumn := CSR{Rows: cols, Cols: rows, Start: starts(b.cols, cols),
		Index: make([]int32, len(b.values)), Value: make([]float64, len(b.values))}
	next := slices.Clone(byColumn.Start)
	for k, j := range b.cols {
		byColumn.Index[next[j]], byColumn.Value[next[j]] = b.rows[k], b.values[k]
		next[j]++
	}
	m := byColumn.Transpose()
	m.sumRepeats()
	return m
}

func (m *CSR) sumRepeats() {
	kept, k := 0, 0
	for i := range m.Rows {
		for end := m.Start[i+1]; k < end; {
			j, sum := m.Index[k], 0.0
			for ; k < end && m.Index[k] == j; k++ {
				sum += m.Value[k]
			}
			if sum != 0 {
				m.Index[kept], m.Value[kept] = j, sum
				kept++
			}
		}
		m.Start[i+1] = kept
	}
	m.Index, m.Value = m.Index[:kept], m.Value[:kept]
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
