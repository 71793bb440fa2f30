package kernel

// Block is memory that has not been handed out yet.
type Block []float64

// Vector hands out the next entries.
func (b *Block) Vector(length int) (v []float64) {
	v, *b = (*b)[:length:length], (*b)[length:]
	return v
}

// Matrix hands out the next entries as a matrix.
func (b *Block) Matrix(m, n int) Matrix {
	return Matrix{Rows: m, Cols: n, Stride: n, Data: b.Vector(m * n)}
}
