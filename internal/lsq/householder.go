package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// triangle is the R of a QR factorization of the rows seen so far. Each chunk
// is folded into it by Householder reflections, and Q is not kept: y is the
// last column, so R ends with Qᵀy (J. Demmel, L. Grigori, M. Hoemmen and
// J. Langou, "Communication-optimal parallel and sequential QR and LU
// factorizations", 2012).
type triangle struct {
	r     kernel.Matrix
	frame *frame

	columns kernel.Matrix // the chunk transposed, so that a column is contiguous
	dots    []float64
}

// reflect replaces the Gram matrix of m by RᵀR, from another pass in the frame that m
// has found. R has the error of QR, and its product is exact.
func (m *Moments) reflect(ctx context.Context, scan Scan) error {
	n, size := m.terms.width(), chunkRows(m.terms.width())
	lanes, seen, err := sweep(ctx, scan, m.terms, func() *triangle {
		return &triangle{
			r: kernel.NewMatrix(n, m.terms.padded()), frame: &m.frame,
			columns: kernel.NewMatrix(n, size), dots: make([]float64, n),
		}
	})
	if err := m.checkRereading(seen, err); err != nil {
		return err
	}
	whole := lanes[0]
	for _, part := range lanes[1:] {
		for i := 0; i < n; i += size {
			whole.fold(part.r.Slice(i, min(i+size, n), 0, n))
		}
	}
	m.gram = dd.NewMatrix(m.terms.padded(), m.terms.padded())
	m.squareColumns(whole.r)
	m.gram.AddGram(dd.Matrix{Hi: whole.r}, m.squares, n)
	return nil
}

//nolint:unparam // a lane may fail, though this one cannot
func (t *triangle) add(c *chunk, b Block, from, to int) error {
	c.load(b, from, to)
	c.transform(t.frame, b, from)
	t.fold(c.hi.Slice(0, to-from, 0, t.r.Rows))
	return nil
}

// fold restores the triangle after rows have been put under it.
func (t *triangle) fold(rows kernel.Matrix) {
	n := t.r.Rows
	columns := t.columns.Slice(0, n, 0, rows.Rows)
	transpose(columns, rows)
	for j := range n {
		// The reflection I − τ·[1, v][1, v]ᵀ moves all of column j onto the diagonal.
		v, top := columns.Row(j), t.r.Row(j)[:n]
		below := kernel.Norm(v)
		if below < negligible {
			continue
		}
		diagonal := -math.Copysign(math.Hypot(top[j], below), top[j])
		tau := (diagonal - top[j]) / diagonal
		kernel.Scale(v, 1/(top[j]-diagonal), v)
		top[j] = diagonal

		kernel.MulVec(t.dots[j+1:], columns.Slice(j+1, n, 0, rows.Rows), v)
		for k := j + 1; k < n; k++ {
			move := -tau * (top[k] + t.dots[k])
			top[k] += move
			kernel.AddScaled(columns.Row(k), move, v)
		}
	}
}

// negligible is far below rounding for any column in a frame, and has a reciprocal.
const negligible = 1e-150
