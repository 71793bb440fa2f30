package lsq

import (
	"sync"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// width returns the length of a row [1, terms, y].
func (t Terms) width() int { return t.Count + 2 }

// padded returns the width in whole tiles. The extra columns hold zeros.
func (t Terms) padded() int { return dd.Padded(t.width()) }

// chunkRows is how many rows are worked on at once: narrow ones stay in the
// first cache, and wide ones in the second.
func chunkRows(width int) int {
	switch {
	case width <= 24:
		return mostChunkRows
	case width <= 64:
		return 96
	}
	return 160
}

const mostChunkRows = 200

var noTargets [mostChunkRows]float64

// chunk holds a few rows √w·[1, terms, y] in double-double.
type chunk struct {
	terms    Terms
	hi       kernel.Matrix
	lo       kernel.Matrix // until powers or weights need it, one row of zeros with a stride of 0
	features kernel.Matrix // from which powers are taken
}

// Allocating a chunk would take a good part of a small fit's time.
var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// newChunk returns an empty chunk, which should go back to spareChunks. Its
// stride avoids those that map all rows to a few sets of the cache.
func newChunk(t Terms) *chunk {
	const colliding = 4 * kernel.ExtendedTile
	cols, stride := t.padded(), t.padded()
	if stride%colliding == 0 {
		stride += kernel.ExtendedTile
	}
	c := spareChunks.Get().(*chunk)
	if c.hi.Data == nil || c.terms.Count != t.Count { // otherwise the padding is 0 already
		c.hi.Data = zeros(c.hi.Data, chunkRows(t.width())*stride)
	}
	*c = chunk{
		terms: t,
		hi:    kernel.Matrix{Cols: cols, Stride: stride, Data: c.hi.Data},
		lo:    kernel.Matrix{Cols: cols, Data: zeros(c.lo.Data, cols)},
	}
	return c
}

// zeros returns n zeros, in the memory of spare if that has room.
func zeros(spare []float64, n int) []float64 { return append(spare[:0], make([]float64, n)...) }

func (c *chunk) hasLo() bool { return c.lo.Stride > 0 }

func (c *chunk) row(i int) dd.Vector { return dd.Vector{Hi: c.hi.Row(i), Lo: c.lo.Row(i)} }

// load reads the samples [from, to) as they are, with no frame and no weights.
func (c *chunk) load(b Block, from, to int) {
	t := c.terms
	if c.hasLo() || t.hasPowers() || b.Weights != nil {
		c.lo.Stride, c.lo.Data = c.hi.Stride, zeros(c.lo.Data, len(c.hi.Data))
	}
	c.hi.Rows, c.lo.Rows = to-from, to-from
	if t.hasPowers() {
		c.loadPowers(b, from)
	} else {
		b.copyRows(c.hi.Slice(0, c.hi.Rows, 1, 1+t.Count), from)
	}
	targets := noTargets[:to-from]
	if b.Y != nil {
		targets = b.Y[from:to]
	}
	data, stride, last := c.hi.Data, c.hi.Stride, 1+t.Count
	for i, y := range targets {
		data[i*stride], data[i*stride+last] = 1, y
	}
}

func (c *chunk) loadPowers(b Block, from int) {
	if c.features.Data == nil {
		c.features = kernel.NewMatrix(chunkRows(c.terms.width()), c.terms.Features)
	}
	c.features.Rows = c.hi.Rows
	b.copyRows(c.features, from)
	for i := range c.hi.Rows {
		row := c.row(i)
		for j, x := range c.features.Row(i) {
			c.terms.eachPower(j, x, func(term int, power dd.Float) { row.Set(1+term, power) })
		}
	}
}

// transform puts the loaded rows in the frame and weights them. It reports
// whether that changed anything.
func (c *chunk) transform(f *frame, b Block, from int) (changed bool) {
	for j := range c.terms.width() {
		if f.moves(j) {
			c.moveColumn(f, j)
			changed = true
		}
	}
	for i := 0; i < c.hi.Rows && b.Weights != nil; i++ {
		c.row(i).Scale(b.root(from + i))
	}
	return changed || b.Weights != nil
}

func (c *chunk) moveColumn(f *frame, j int) {
	if f.exponent[j] == 0 {
		shift, data := f.shift[j], c.hi.Data[:c.hi.Rows*c.hi.Stride]
		for at := j; at < len(data); at += c.hi.Stride {
			data[at] -= shift
		}
		return
	}
	for i := range c.hi.Rows {
		row := c.row(i)
		row.Set(j, f.apply(j, row.At(j)))
	}
}
