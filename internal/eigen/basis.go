package eigen

import (
	"context"

	"github.com/optmath/optmath/internal/kernel"
)

// transposedQ returns Qᵀ, unfinished if the context ends. From the last reflection to the
// first, each meets only the rows and columns below it. A block of them is I + WᵀV.
func (t *tridiagonal) transposedQ(ctx context.Context) kernel.Matrix {
	n := len(t.diagonal)
	q, block := kernel.NewMatrix(n, n), min(mostPending, n)
	for k := range n {
		q.Row(k)[k] = 1
	}
	vRoom, wRoom, dots := kernel.NewMatrix(block, n), kernel.NewMatrix(block, n), make([]float64, block)
	columnsRoom, alongRoom := kernel.NewMatrix(n, block), kernel.NewMatrix(n, block)
	for end := n - 1; end > 0 && ctx.Err() == nil; end -= block {
		count := min(block, end)
		from := end - count + 1
		v, w := vRoom.Slice(0, count, from, n), wRoom.Slice(0, count, from, n)
		for j := range count {
			k := end - 1 - j
			clear(v.Row(j))
			copy(vRoom.Row(j)[k+1:], t.reflectors.Row(k)[k+1:])
			copy(w.Row(j), v.Row(j))
			kernel.JoinReflection(w, v, j, t.taus[k], dots)
		}
		rest, columns, along := q.Slice(from, n, from, n), columnsRoom.Slice(from, n, 0, count), alongRoom.Slice(from, n, 0, count)
		kernel.Transpose(columns, w)
		clear(along.Data)
		kernel.AddProduct(along, 1, rest, columns)
		kernel.AddProduct(rest, 1, along, v)
	}
	return q
}

// basis is the rows that become the eigenvectors. Their rotations wait until there are
// many, and then go through one strip of columns at a time, which stays in the cache.
type basis struct {
	strips   []kernel.Matrix
	sweeps   []struct{ first, last int }
	cos, sin []float64 // of those sweeps
}

const stripColumns, mostSweeps = 64, 64

func newBasis(q kernel.Matrix) *basis {
	var b basis
	for from := 0; from < q.Cols; from += stripColumns {
		strip := kernel.NewMatrix(q.Rows, min(stripColumns, q.Cols-from))
		kernel.Copy(strip, q.Slice(0, q.Rows, from, from+strip.Cols))
		b.strips = append(b.strips, strip)
	}
	return &b
}

// endSweep says that the latest rotations are of the rows first to last.
func (b *basis) endSweep(first, last int) {
	if b.sweeps = append(b.sweeps, struct{ first, last int }{first, last}); len(b.sweeps) == mostSweeps {
		b.catchUp()
	}
}

// catchUp makes the rotations that wait.
func (b *basis) catchUp() {
	kernel.Parallel(len(b.strips), func(piece int) {
		strip, cos, sin := b.strips[piece], b.cos, b.sin
		for _, sweep := range b.sweeps {
			count := sweep.last - sweep.first
			kernel.RotateRows(strip.Slice(sweep.first, sweep.last+1, 0, strip.Cols), cos[:count], sin[:count])
			cos, sin = cos[count:], sin[count:]
		}
	})
	b.sweeps, b.cos, b.sin = b.sweeps[:0], b.cos[:0], b.sin[:0]
}

func (b *basis) copyRow(dst []float64, i int) {
	for k := range b.strips {
		copy(dst[k*stripColumns:], b.strips[k].Row(i))
	}
}
