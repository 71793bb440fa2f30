package sparse

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

// A product takes another thread for so many entries.
const entriesPerThread = 1 << 16

// MulVec sets dst = Mx. It panics if a length does not fit.
func (m *CSR) MulVec(dst, x []float64) {
	if len(dst) != m.Rows || len(x) != m.Cols {
		panic(mat.ErrShape)
	}
	if pieces := m.pieces(entriesPerThread); pieces > 1 {
		kernel.Parallel(pieces, func(piece int) { m.dotRows(dst, x, piece, pieces) })
	} else {
		m.dotRows(dst, x, 0, 1)
	}
}

// MulTransVec sets dst = Mᵀx. It panics if a length does not fit.
func (m *CSR) MulTransVec(dst, x []float64) {
	if len(dst) != m.Cols || len(x) != m.Rows {
		panic(mat.ErrShape)
	}
	// Each further thread needs a sum of its own, which must be small beside its work.
	pieces := m.pieces(max(entriesPerThread, 2*m.Cols))
	if pieces == 1 {
		m.sumRows(dst, x, 0, 1)
		return
	}
	storage := partialSums.Get().(*[]float64)
	defer partialSums.Put(storage)
	*storage = slices.Grow((*storage)[:0], (pieces-1)*m.Cols)[:(pieces-1)*m.Cols]
	sums := slices.AppendSeq([][]float64{dst}, slices.Chunk(*storage, m.Cols))
	kernel.Parallel(pieces, func(piece int) { m.sumRows(sums[piece], x, piece, pieces) })
	for _, sum := range sums[1:] {
		kernel.Add(dst, dst, sum)
	}
}

var partialSums = sync.Pool{New: func() any { return new([]float64) }}

// pieces returns how many threads can each have so many entries.
func (m *CSR) pieces(entries int) int {
	if len(m.Value) < 2*entries {
		return 1
	}
	return min(kernel.Workers(), len(m.Value)/entries)
}

// boundary returns the first row of one of several pieces, which have about as many entries each.
func (m *CSR) boundary(piece, pieces int) int {
	switch piece {
	case 0:
		return 0
	case pieces:
		return m.Rows
	}
	row, _ := slices.BinarySearch(m.Start, len(m.Value)/pieces*piece)
	return row
}

func (m *CSR) dotRows(dst, x []float64, piece, pieces int) {
	for i, end := m.boundary(piece, pieces), m.boundary(piece+1, pieces); i < end; i++ {
		index, value := m.Row(i)
		dst[i] = kernel.SparseDot(index, value, x)
	}
}

func (m *CSR) sumRows(dst, x []float64, piece, pieces int) {
	clear(dst)
	for i, end := m.boundary(piece, pieces), m.boundary(piece+1, pieces); i < end; i++ {
		index, value := m.Row(i)
		kernel.SparseAddScaled(dst, x[i], index, value)
	}
}
