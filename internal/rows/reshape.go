package rows

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Subset returns a copy of the chosen rows, in the order given.
func (m *Matrix) Subset(chosen []int) *Matrix { return new(Matrix).SetSubset(m, chosen) }

// SetSubset is Subset of another matrix, in the memory of an earlier subset.
func (m *Matrix) SetSubset(of *Matrix, chosen []int) *Matrix {
	if of.Sparse != nil {
		*m = *of.sparseSubset(chosen)
		return m
	}
	data := slices.Grow(m.Dense.Data[:0], len(chosen)*of.Cols)
	for _, i := range chosen {
		data = append(data, of.Dense.Row(i)...)
	}
	*m = Matrix{Rows: len(chosen), Cols: of.Cols, Dense: kernel.Matrix{Rows: len(chosen), Cols: of.Cols, Stride: of.Cols, Data: data}}
	return m
}

func (m *Matrix) sparseSubset(chosen []int) *Matrix {
	entries := 0
	for _, i := range chosen {
		entries += m.Sparse.Start[i+1] - m.Sparse.Start[i]
	}
	subset := newSparse(len(chosen), m.Cols, entries)
	for k, i := range chosen {
		index, value := m.Sparse.Row(i)
		subset.Index = append(subset.Index, index...)
		subset.Value = append(subset.Value, value...)
		subset.Start[k+1] = len(subset.Index)
	}
	return ofSparse(subset)
}

func newSparse(n, d, entries int) *sparse.CSR {
	return &sparse.CSR{
		Rows: n, Cols: d, Start: make([]int, n+1),
		Index: make([]int32, 0, entries), Value: make([]float64, 0, entries),
	}
}

// Transposed returns a copy with the columns as its rows.
func (m *Matrix) Transposed() *Matrix {
	if m.Sparse != nil {
		return ofSparse(m.Sparse.Transpose())
	}
	t := newDense(m.Cols, m.Rows)
	kernel.Transpose(t.Dense, m.Dense)
	return t
}

// ColumnCounts returns the number of entries stored in each column.
func (m *Matrix) ColumnCounts() []int {
	counts := make([]int, m.Cols)
	if m.Sparse == nil {
		for j := range counts {
			counts[j] = m.Rows
		}
		return counts
	}
	for _, j := range m.Sparse.Index {
		counts[j]++
	}
	return counts
}

// Compact leaves out the columns that store nothing, and returns the places
// that the others had. A matrix that is half full becomes dense, which is
// faster and hardly larger.
func (m *Matrix) Compact() (compact *Matrix, kept []int32) {
	kept = make([]int32, 0, min(m.Cols, m.Entries()))
	if m.Sparse == nil {
		for j := range int32(m.Cols) {
			kept = append(kept, j)
		}
		return m, kept
	}
	place := make([]int32, m.Cols)
	for _, j := range m.Sparse.Index {
		place[j] = 1
	}
	for j, used := range place {
		if used == 1 {
			place[j], kept = int32(len(kept)), append(kept, int32(j))
		}
	}
	if compact = m; len(kept) < m.Cols {
		narrow := *m.Sparse
		narrow.Cols, narrow.Index = len(kept), make([]int32, len(m.Sparse.Index))
		for k, j := range m.Sparse.Index {
			narrow.Index[k] = place[j]
		}
		compact, kept = ofSparse(&narrow), slices.Clone(kept)
	}
	if 2*compact.Entries() < compact.Rows*compact.Cols {
		return compact, kept
	}
	dense := newDense(compact.Rows, compact.Cols)
	for i := range dense.Rows {
		compact.CopyRow(dense.Dense.Row(i), i)
	}
	return dense, kept
}
