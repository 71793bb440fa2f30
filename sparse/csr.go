// Package sparse provides a compressed matrix that satisfies gonum's
// mat.Matrix. The solvers recognize it, and work on its non-zeros alone.
package sparse

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// CSR is a matrix in compressed sparse row form. Row i has its columns in
// Index[Start[i]:Start[i+1]], in rising order, and its entries at the same
// places of Value. The compressed columns of a matrix are the CSR of its
// transpose.
type CSR struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float64
}

// Dims returns the number of rows and columns.
func (m *CSR) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At returns one entry. Like gonum's matrices, it panics outside the matrix.
func (m *CSR) At(i, j int) float64 {
	if i < 0 || i >= m.Rows || j < 0 || j >= m.Cols {
		panic(mat.ErrIndexOutOfRange)
	}
	index, value := m.Row(i)
	if k, found := slices.BinarySearch(index, int32(j)); found {
		return value[k]
	}
	return 0
}

// T returns a view of the transpose. [CSR.Transpose] makes a copy.
func (m *CSR) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Row returns the columns and entries of row i, without a copy.
func (m *CSR) Row(i int) (index []int32, value []float64) {
	from, to := m.Start[i], m.Start[i+1]
	return m.Index[from:to], m.Value[from:to]
}

// DoNonZero calls visit for each stored entry, row by row.
func (m *CSR) DoNonZero(visit func(i, j int, v float64)) {
	for i := range m.Rows {
		index, value := m.Row(i)
		for k, j := range index {
			visit(i, int(j), value[k])
		}
	}
}

// Transpose returns Mᵀ as a new matrix.
func (m *CSR) Transpose() *CSR {
	t := &CSR{Rows: m.Cols, Cols: m.Rows, Index: make([]int32, len(m.Index)), Value: make([]float64, len(m.Value))}
	t.Start = starts(m.Index, m.Cols)
	next := slices.Clone(t.Start)
	for i := range m.Rows {
		index, value := m.Row(i)
		for k, j := range index {
			t.Index[next[j]], t.Value[next[j]] = int32(i), value[k]
			next[j]++
		}
	}
	return t
}

// starts returns where each of n groups begins, once entries are sorted by group.
func starts(groups []int32, n int) []int {
	start := make([]int, n+1)
	for _, group := range groups {
		start[group+1]++
	}
	for i := range n {
		start[i+1] += start[i]
	}
	return start
}

// Validate says what is wrong with a matrix whose fields were filled by hand.
// It checks the structure, not the values.
func (m *CSR) Validate() error {
	switch {
	case min(m.Rows, m.Cols) < 0 || max(m.Rows, m.Cols) > math.MaxInt32:
		return fmt.Errorf("a sparse matrix cannot be %d × %d", m.Rows, m.Cols)
	case len(m.Start) != m.Rows+1:
		return fmt.Errorf("a sparse matrix of %d rows needs %d entries in Start, got %d", m.Rows, m.Rows+1, len(m.Start))
	case len(m.Index) != len(m.Value):
		return fmt.Errorf("a sparse matrix has %d indices but %d values", len(m.Index), len(m.Value))
	case m.Start[0] != 0 || m.Start[m.Rows] != len(m.Index) || !slices.IsSorted(m.Start):
		return errors.New("a sparse matrix's Start must rise from 0 to the number of entries")
	}
	for i := range m.Rows {
		index, _ := m.Row(i)
		if k := firstMisplaced(index, int32(m.Cols)); k < len(index) {
			return fmt.Errorf("row %d of a sparse matrix has column %d out of order or outside [0, %d)", i, index[k], m.Cols)
		}
	}
	return nil
}

// firstMisplaced returns how far the columns rise within [0, cols).
func firstMisplaced(index []int32, cols int32) int {
	previous := int32(-1)
	for k, j := range index {
		if j <= previous || j >= cols {
			return k
		}
		previous = j
	}
	return len(index)
}
