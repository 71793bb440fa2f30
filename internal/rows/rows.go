// Package rows gives the models one way to read their samples, which are the
// rows of a dense or a sparse matrix.
package rows

import (
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Matrix holds one sample in each row. It may share its entries with the
// user's matrix, so they are never written.
type Matrix struct {
	Rows, Cols int
	Sparse     *sparse.CSR   // nil if the rows are dense
	Dense      kernel.Matrix // empty if they are sparse
}

// Of reads x by rows. A *mat.Dense and a *sparse.CSR are used in place. Any
// other matrix is copied: the transpose of a *sparse.CSR as a sparse one, and the
// rest as dense ones, if they fit in maxMemory bytes (0: the default limit).
func Of(x mat.Matrix, maxMemory int64) (*Matrix, error) {
	if isNil(x) {
		return nil, check.BadInput("X is nil")
	}
	n, d := x.Dims()
	if n == 0 {
		return nil, check.BadInput("X has no rows")
	}
	switch x := x.(type) {
	case *sparse.CSR:
		if err := x.Validate(); err != nil {
			return nil, check.BadInput("X: %w", err)
		}
		return ofSparse(x), nil
	case *mat.Dense:
		return ofDense(x), nil
	case mat.Transpose:
		if _, isSparse := x.Matrix.(*sparse.CSR); isSparse && d > 0 {
			columns, err := Of(x.Matrix, maxMemory)
			if err != nil {
				return nil, err
			}
			return columns.Transposed(), nil
		}
	}
	if d == 0 {
		return newDense(n, 0), nil
	}
	if err := check.Fits(maxMemory, n, d, "a *mat.Dense or a *sparse.CSR is used without a copy"); err != nil {
		return nil, err
	}
	return ofDense(mat.DenseCopyOf(x)), nil
}

// isNil reports whether x is nil, a nil pointer, or the transpose of either.
func isNil(x mat.Matrix) bool {
	if v := reflect.ValueOf(x); x == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return true
	}
	transpose, ok := x.(mat.Untransposer)
	return ok && isNil(transpose.Untranspose())
}

func ofSparse(x *sparse.CSR) *Matrix { return &Matrix{Rows: x.Rows, Cols: x.Cols, Sparse: x} }

func ofDense(x *mat.Dense) *Matrix {
	view := kernel.Matrix(x.RawMatrix())
	return &Matrix{Rows: view.Rows, Cols: view.Cols, Dense: view}
}

func newDense(n, d int) *Matrix {
	return &Matrix{Rows: n, Cols: d, Dense: kernel.NewMatrix(n, d)}
}

// CheckFinite names the first entry that is NaN or infinite.
func (m *Matrix) CheckFinite() error {
	stored := m.Dense.Data // with the gaps between its rows, where a NaN is a false alarm
	if m.Sparse != nil {
		stored = m.Sparse.Value
	}
	if len(stored) <= 2*m.Entries() && kernel.AllFinite(stored) {
		return nil
	}
	for i := range m.Rows {
		index, value := m.Row(i)
		if kernel.AllFinite(value) {
			continue
		}
		for k, v := range value {
			if !check.Finite(v) {
				return check.BadInput("X[%d, %d] is %g, but must be finite", i, Column(index, k), v)
			}
		}
	}
	return nil
}

// Entries returns the number of stored entries.
func (m *Matrix) Entries() int {
	if m.Sparse != nil {
		return m.Sparse.Start[m.Rows] - m.Sparse.Start[0]
	}
	return m.Rows * m.Cols
}

// Row returns the stored entries of row i. The index is nil if they are dense.
func (m *Matrix) Row(i int) (index []int32, value []float64) {
	if m.Sparse != nil {
		return m.Sparse.Row(i)
	}
	return nil, m.Dense.Row(i)
}

// Column returns the column of the kth stored entry of a row.
func Column(index []int32, k int) int {
	if index == nil {
		return k
	}
	return int(index[k])
}

// Equal reports whether two rows store the same entries.
func (m *Matrix) Equal(i, j int) bool {
	index, value := m.Row(i)
	otherIndex, otherValue := m.Row(j)
	return slices.Equal(index, otherIndex) && slices.Equal(value, otherValue)
}

// Dot returns xᵢ·w.
func (m *Matrix) Dot(i int, w []float64) float64 {
	if m.Sparse != nil {
		index, value := m.Sparse.Row(i)
		return kernel.SparseDot(index, value, w)
	}
	return kernel.Dot(m.Dense.Row(i), w)
}

// SquaredNorms returns ‖xᵢ‖² for each row.
func (m *Matrix) SquaredNorms() []float64 {
	norms := make([]float64, m.Rows)
	for i := range norms {
		_, value := m.Row(i)
		norms[i] = kernel.Dot(value, value)
	}
	return norms
}

// AddScaled adds alpha·xᵢ to w.
func (m *Matrix) AddScaled(w []float64, alpha float64, i int) {
	if m.Sparse != nil {
		index, value := m.Sparse.Row(i)
		kernel.SparseAddScaled(w, alpha, index, value)
		return
	}
	kernel.AddScaled(w, alpha, m.Dense.Row(i))
}

// CopyRow writes row i, zeros included, to dst.
func (m *Matrix) CopyRow(dst []float64, i int) {
	index, value := m.Row(i)
	if m.Sparse == nil {
		copy(dst, value)
		return
	}
	clear(dst)
	for k, j := range index {
		dst[j] = value[k]
	}
}

// MulVec sets dst to Xw.
func (m *Matrix) MulVec(dst, w []float64) {
	if m.Sparse != nil {
		m.Sparse.MulVec(dst, w)
		return
	}
	kernel.MulVec(dst, m.Dense, w)
}

// MulTransVec sets dst to Xᵀv.
func (m *Matrix) MulTransVec(dst, v []float64) {
	if m.Sparse != nil {
		m.Sparse.MulTransVec(dst, v)
		return
	}
	kernel.MulTransVec(dst, m.Dense, v)
}

// AddGram adds the upper half of αXᵀX to dst. What is below its diagonal may be overwritten.
func (m *Matrix) AddGram(dst kernel.Matrix, alpha float64) {
	if m.Sparse == nil {
		kernel.AddUpperTransProduct(dst, alpha, m.Dense, m.Dense)
		return
	}
	for i := range m.Rows {
		index, value := m.Sparse.Row(i)
		for k, j := range index {
			kernel.SparseAddScaled(dst.Row(int(j)), alpha*value[k], index[k:], value[k:])
		}
	}
}
