package dd

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// Vector is a view of the numbers Hi[i] + Lo[i]. The methods for one entry take a
// pointer, since a copy of the view would cost more than they do.
type Vector struct{ Hi, Lo []float64 }

// NewVector returns n zeros.
func NewVector(n int) Vector { return (*Arena)(nil).Vector(n) }

// Len returns the number of entries.
func (v Vector) Len() int { return len(v.Hi) }

// At returns entry i.
func (v *Vector) At(i int) Float { return Float{v.Hi[i], v.Lo[i]} }

// Set sets entry i.
func (v *Vector) Set(i int, x Float) { v.Hi[i], v.Lo[i] = x.Hi, x.Lo }

// AddAt adds x to entry i.
func (v *Vector) AddAt(i int, x Float) {
	v.Hi[i], v.Lo[i] = kernel.AddExtended(v.Hi[i], v.Lo[i], x.Hi, x.Lo)
}

// Slice returns the entries [from, to), without a copy.
func (v Vector) Slice(from, to int) Vector { return Vector{v.Hi[from:to], v.Lo[from:to]} }

// Dot returns v·w.
func (v Vector) Dot(w Vector) Float { return pair(kernel.DotExtended(v.Hi, v.Lo, w.Hi, w.Lo)) }

// AddScaled sets v += αx.
func (v Vector) AddScaled(alpha Float, x Vector) {
	if alpha.Hi != 0 {
		kernel.AddScaledExtended(v.Hi, v.Lo, alpha.Hi, alpha.Lo, x.Hi, x.Lo)
	}
}

// AddRows sets v += Aᵀx.
func (v Vector) AddRows(a *Matrix, x Vector) {
	kernel.AddRowsExtended(v.Hi, v.Lo, &a.Hi, &a.Lo, x.Hi, x.Lo)
}

// Scale sets v = αv.
func (v Vector) Scale(alpha Float) { kernel.ScaleExtended(v.Hi, v.Lo, alpha.Hi, alpha.Lo) }

// Matrix is a view of the numbers Hi[i, j] + Lo[i, j].
type Matrix struct{ Hi, Lo kernel.Matrix }

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return (*Arena)(nil).Matrix(rows, cols) }

// Size returns the number of rows.
func (m *Matrix) Size() int { return m.Hi.Rows }

// Row returns row i, without a copy.
func (m *Matrix) Row(i int) Vector { return Vector{m.Hi.Row(i), m.Lo.Row(i)} }

// At returns one entry.
func (m *Matrix) At(i, j int) Float {
	return Float{m.Hi.Data[i*m.Hi.Stride+j], m.Lo.Data[i*m.Lo.Stride+j]}
}

// Set sets one entry.
func (m *Matrix) Set(i, j int, x Float) {
	m.Hi.Data[i*m.Hi.Stride+j], m.Lo.Data[i*m.Lo.Stride+j] = x.Hi, x.Lo
}

// AddAt adds x to one entry.
func (m *Matrix) AddAt(i, j int, x Float) { m.Set(i, j, m.At(i, j).Add(x)) }

// Symmetric returns an entry of the symmetric matrix whose upper triangle is m.
func (m *Matrix) Symmetric(i, j int) Float { return m.At(min(i, j), max(i, j)) }

// Slice returns the rows [i, k) and the columns [j, l), without a copy.
func (m *Matrix) Slice(i, k, j, l int) Matrix {
	return Matrix{m.Hi.Slice(i, k, j, l), m.Lo.Slice(i, k, j, l)}
}

// Clone returns a copy.
func (m *Matrix) Clone() Matrix {
	clone := *m
	clone.Hi.Data, clone.Lo.Data = slices.Clone(m.Hi.Data), slices.Clone(m.Lo.Data)
	return clone
}

// Padded rounds a number of columns up to one that AddGram takes.
func Padded(cols int) int {
	return (cols + kernel.ExtendedTile - 1) / kernel.ExtendedTile * kernel.ExtendedTile
}

// AddGram adds AᵀA to the upper triangle of m. It takes the sum of squares of
// each column of A, and overwrites that. A is 0 from the column width on, and
// A.Lo is 0 if its stride is.
func (m *Matrix) AddGram(a Matrix, squares []float64, width int) {
	if a.Lo.Stride > 0 {
		kernel.AddUpperTransProduct(m.Lo, 1, a.Hi, a.Lo)
		kernel.AddUpperTransProduct(m.Lo, 1, a.Lo, a.Hi)
	}
	for j, square := range squares {
		squares[j] = math.Sqrt(square)
	}
	kernel.AddExtendedGram(m.Hi, m.Lo, a.Hi, squares, width)
}
