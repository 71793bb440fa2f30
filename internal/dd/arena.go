package dd

import (
	"sync"

	"github.com/optmath/optmath/internal/kernel"
)

// Arena hands out zeros from one block that later solves reuse, since
// collecting its garbage would take a good part of a small solve's time. What
// the block has no room for is allocated as usual, and so is all that a nil
// Arena gives. It is for one goroutine.
type Arena struct {
	block [1 << 13]float64
	used  int
}

var spareArenas = sync.Pool{New: func() any { return new(Arena) }}

// NewArena returns an arena with all its room.
func NewArena() *Arena { return spareArenas.Get().(*Arena) }

// Release ends the life of a, and of all that came from it.
func (a *Arena) Release() {
	clear(a.block[:a.used])
	a.used = 0
	spareArenas.Put(a)
}

// Floats returns n zeros.
func (a *Arena) Floats(n int) []float64 {
	if a == nil || n > len(a.block)-a.used {
		return make([]float64, n)
	}
	a.used += n
	return a.block[a.used-n : a.used : a.used]
}

// Vector returns n zeros.
func (a *Arena) Vector(n int) Vector {
	both := a.Floats(2 * n)
	return Vector{both[:n:n], both[n:]}
}

// Matrix returns a matrix of zeros.
func (a *Arena) Matrix(rows, cols int) Matrix {
	return Matrix{a.rounded(rows, cols), a.rounded(rows, cols)}
}

func (a *Arena) rounded(rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: a.Floats(rows * cols)}
}
