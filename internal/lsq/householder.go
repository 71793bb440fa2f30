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

	columns    kernel.Matrix // a panel of the chunk transposed, so that a column is contiguous
	taus, dots [panelColumns]float64
	panel      panelReflection
}

// The reflections of this many columns reach the others together, by matrix products.
const panelColumns = 24

// reflect sets the Gram matrix of m to RᵀR, from another pass in the frame that m
// has found. R has the error of QR, and its product is exact.
func (m *Moments) reflect(ctx context.Context, scan Scan) error {
	n, size := m.terms.width(), chunkRows(m.terms.width())
	lanes, seen, err := sweep(ctx, scan, m.terms, triangleCost(n), func() *triangle {
		return &triangle{
			r: kernel.NewMatrix(n, m.terms.padded()), frame: &m.frame,
			columns: kernel.NewMatrix(min(n, panelColumns), size),
		}
	})
	if err := m.checkRereading(seen, err); err != nil {
		return err
	}
	whole := lanes[0]
	for _, part := range lanes[1:] {
		for i := 0; i < n; i += size {
			whole.fold(part.r.Slice(i, min(i+size, n), 0, n), i)
		}
	}
	m.r = whole.r
	for i, end := 0, m.terms.padded(); i < n; i += size { // by bands, each of which is 0 left of its diagonal
		band, sums := whole.r.Slice(i, min(i+size, n), i, end), m.gram.Slice(i, end, i, end)
		kernel.SurveyColumns(m.unused[i:], m.unused[i:], m.squares[i:], band)
		sums.AddGram(dd.Matrix{Hi: band}, m.squares[i:], n-i)
	}
	return nil
}

// triangleCost returns how many rows a lane's triangle of n counts as. Threads that share one
// wait for each other at every panel, and a few more take less room than the later matrices do.
func triangleCost(n int) int {
	const fewLanes, discount = 4, 25
	if kernel.Workers() <= fewLanes {
		return 1 + n/discount
	}
	return n
}

//nolint:unparam // a lane may fail, though this one cannot
func (t *triangle) add(c *chunk, b Block, from, to int) error {
	c.load(b, from, to)
	c.transform(t.frame, b, from)
	t.fold(c.hi.Slice(0, to-from, 0, t.r.Rows), 0)
	return nil
}

// fold restores the triangle after rows have been put under it, and overwrites them.
// They are 0 left of the column first.
func (t *triangle) fold(rows kernel.Matrix, first int) {
	n := t.r.Rows
	for from := first; from < n; from += panelColumns {
		to := min(from+panelColumns, n)
		columns := t.columns.Slice(0, to-from, 0, rows.Rows)
		kernel.Transpose(columns, rows.Slice(0, rows.Rows, from, to))
		t.foldPanel(t.r.Slice(from, to, from, to), columns)
		if to < n {
			t.panel.join(columns, t.taus[:])
			t.panel.apply(t.r.Slice(from, to, to, n), rows.Slice(0, rows.Rows, to, n))
		}
	}
}

// foldPanel moves each column onto r's diagonal by a reflection
// I − τ·[1, v][1, v]ᵀ, and leaves v in its place.
func (t *triangle) foldPanel(r, columns kernel.Matrix) {
	n := r.Rows
	for j := range n {
		v, top := columns.Row(j), r.Row(j)
		below := kernel.Norm(v)
		if t.taus[j] = 0; below < negligible {
			continue
		}
		diagonal := -math.Copysign(math.Hypot(top[j], below), top[j])
		t.taus[j] = (diagonal - top[j]) / diagonal
		kernel.Scale(v, 1/(top[j]-diagonal), v)
		top[j] = diagonal

		kernel.MulVec(t.dots[j+1:n], columns.Slice(j+1, n, 0, len(v)), v)
		for k := j + 1; k < n; k++ {
			move := -t.taus[j] * (top[k] + t.dots[k])
			top[k] += move
			kernel.AddScaled(columns.Row(k), move, v)
		}
	}
}

// negligible is far below rounding for any column in a frame, and has a reciprocal.
const negligible = 1e-150
