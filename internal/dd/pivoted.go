package dd

import (
	"context"

	"github.com/optmath/optmath/internal/kernel"
)

// After this many rows of R, their products are summed in one matrix product.
// Row by row, a large R would be read from memory once for each of its rows.
const panelRows = 64

// pivoting is a factorization in progress.
type pivoting struct {
	*Cholesky
	g      Matrix
	noise  []float64
	left   Vector // each column's squared distance from the span so far
	column Vector // workspace

	// The rows of R that are still to come hold the sums of products of the
	// first ones, which are settled.
	settled int
	padded  Matrix // R, in whole tiles
}

// Pivoted factorizes the upper triangle of g, and reveals its rank. Column j is
// dependent if its distance from the span of the others is at most noise[j].
// The only error is the context's.
func Pivoted(ctx context.Context, arena *Arena, g Matrix, noise []float64) (*Cholesky, error) {
	n, room := g.Size(), g.Size()
	if n > panelRows {
		room = Padded(n)
	}
	padded := arena.Matrix(room, room)
	c := &Cholesky{Order: naturalOrder(n), R: padded.Slice(0, n, 0, n), inverse: arena.Vector(n), arena: arena}
	p := pivoting{Cholesky: c, padded: padded, g: g, noise: noise, left: arena.Vector(n), column: arena.Vector(n)}
	for j := range n {
		p.left.Set(j, g.At(j, j))
	}
	for c.Rank < n && ctx.Err() == nil {
		pivot := p.choosePivot()
		if pivot < 0 {
			break
		}
		p.swap(c.Rank, pivot)
		p.addRow()
		if c.Rank-p.settled == panelRows && c.Rank < n {
			p.settle()
		}
	}
	return c, ctx.Err()
}

// choosePivot returns the place of the earliest column that stands nearly as
// far above its noise as any, or −1 if none does. So of several columns that
// depend on each other the last is left over, as a reader expects.
func (p *pivoting) choosePivot() int {
	const nearly = 0.01
	standing := func(j int) float64 { return p.left.Hi[j] / (p.noise[j] * p.noise[j]) }
	best := 0.0
	for _, j := range p.Order[p.Rank:] {
		if ratio := standing(j); ratio > best { // not max: a column of zeros gives NaN
			best = ratio
		}
	}
	pivot, enough := -1, max(1, nearly*best)
	for k := p.Rank; k < len(p.Order); k++ {
		if j := p.Order[k]; (pivot < 0 || j < p.Order[pivot]) && standing(j) >= enough {
			pivot = k
		}
	}
	return pivot
}

// swap exchanges the columns in the places k ≤ l.
func (p *pivoting) swap(k, l int) {
	p.Order[k], p.Order[l] = p.Order[l], p.Order[k]
	for i := 0; i < len(p.Order) && k != l; i++ {
		if i != k && i != l { // the diagonal is kept in left
			kept := p.R.Symmetric(i, k)
			p.R.Set(min(i, k), max(i, k), p.R.Symmetric(i, l))
			p.R.Set(min(i, l), max(i, l), kept)
		}
	}
}

// addRow computes the next row of R from the rows above it.
func (p *pivoting) addRow() {
	k, n := p.Rank, len(p.Order)
	row, pivot := p.R.Row(k), p.Order[k]
	for l := k + 1; l < n; l++ {
		entry := p.g.Symmetric(pivot, p.Order[l])
		if p.settled > 0 {
			entry = entry.Sub(row.At(l))
		}
		row.Set(l, entry)
	}
	for i := p.settled; i < k; i++ {
		p.column.Set(i, p.R.At(i, k).Neg())
	}
	above := p.R.Slice(p.settled, k, k+1, n)
	row.Slice(k+1, n).AddRows(&above, p.column.Slice(p.settled, k))
	diagonal := p.left.At(pivot).Sqrt()
	inverse := Of(1).Div(diagonal)
	row.Set(k, diagonal)
	p.inverse.Set(k, inverse)
	for l := k + 1; l < n; l++ {
		entry := row.At(l).Mul(inverse)
		row.Set(l, entry)
		p.left.AddAt(p.Order[l], entry.Mul(entry).Neg())
	}
	p.Rank++
}

// settle adds the products of the latest rows of R, in the columns that are left.
func (p *pivoting) settle() {
	k, n := p.Rank, p.padded.Size()
	panel, products := p.padded.Slice(p.settled, k, k, n), p.padded.Slice(k, n, k, n)
	squares, unused := make([]float64, n-k), make([]float64, n-k)
	kernel.SurveyColumns(unused, unused, squares, panel.Hi)
	products.AddGram(panel, squares, len(p.Order)-k)
	p.settled = k
}
