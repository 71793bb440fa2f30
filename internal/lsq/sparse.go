package lsq

import (
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// entry is one stored number of a sparse row [1, terms, y].
type entry struct {
	column int
	value  dd.Float
}

// appendSparseRow appends sample i as it is, with no frame and no weight.
func appendSparseRow(entries []entry, t Terms, b Block, i int) []entry {
	entries = append(entries, entry{0, dd.Of(1)})
	index, value := b.X.Row(i)
	for k, j := range index {
		if !t.hasPowers() {
			entries = append(entries, entry{1 + int(j), dd.Of(value[k])})
			continue
		}
		t.eachPower(int(j), value[k], func(term int, power dd.Float) { entries = append(entries, entry{1 + term, power}) })
	}
	return append(entries, entry{1 + t.Count, dd.Of(b.target(i))})
}

// transformSparse is chunk.transform for a sparse row, whose terms have no shift.
func transformSparse(row []entry, f *frame, root dd.Float) {
	for k, e := range row {
		if f.moves(e.column) || root != dd.Of(1) {
			row[k].value = f.apply(e.column, e.value).Mul(root)
		}
	}
}

// pendingRows holds sparse rows until there are enough to sum their products
// one row of the Gram matrix at a time (F. Gustavson, "Two fast algorithms for
// sparse matrices", 1978). Sample by sample, each product would wait for memory.
type pendingRows struct {
	entries  []entry
	rows     []pendingRow
	products int
	tails    [][]span // for each column, the rows that store it, from that column on
}

type span struct{ from, to int32 }

type pendingRow struct {
	span
	root dd.Float
}

func (m *Moments) addSparse(b Block, from, to int) error {
	f, p, width := &m.frame, &m.pending, m.terms.width()
	if !m.started && m.shiftFrom < width {
		f.shift[width-1] = b.target(from)
	}
	for j := 1; j <= m.terms.Count; j++ {
		f.least[j], f.most[j] = min(f.least[j], 0), max(f.most[j], 0)
	}
	for i := from; i < to; i++ {
		start := len(p.entries)
		p.entries = appendSparseRow(p.entries, m.terms, b, i)
		row := p.entries[start:]
		for _, e := range row {
			if !run.Finite(e.value.Hi) {
				return b.notFinite()
			}
			f.least[e.column], f.most[e.column] = min(f.least[e.column], e.value.Hi), max(f.most[e.column], e.value.Hi)
		}
		if m.arithmetic == reflected {
			p.entries = p.entries[:start]
			continue
		}
		p.rows = append(p.rows, pendingRow{span{int32(start), int32(len(p.entries))}, b.root(i)})
		p.products += len(row) * len(row) / 2
	}
	m.adapt()
	m.started = true
	// The rows take less room than the sums, and too little time to delay a cancellation.
	const mostEntries, mostProducts = 1 << 18, 1 << 25
	if len(p.entries) > min(width*width/8, mostEntries) || p.products > mostProducts {
		m.addPending()
	}
	return nil
}

func (m *Moments) addPending() {
	p := &m.pending
	if len(p.rows) == 0 {
		return
	}
	if p.tails == nil {
		p.tails = make([][]span, m.terms.width())
	}
	for _, row := range p.rows {
		transformSparse(p.entries[row.from:row.to], &m.frame, row.root)
		for k := row.from; k < row.to; k++ {
			j := p.entries[k].column
			p.tails[j] = append(p.tails[j], span{k, row.to})
		}
	}
	const productsPerPiece, mostPieces = 1 << 15, 8
	pieces := min(1+p.products/productsPerPiece, mostPieces)
	add := addProducts
	if m.arithmetic == rounded {
		add = addRoundedProducts
	}
	kernel.Parallel(pieces, func(piece int) {
		width := len(p.tails)
		sums := dd.NewVector(width) // stays in the cache
		for j, end := kernel.Span(piece, pieces, width); j < end; j++ {
			for tails := range slices.Chunk(p.tails[j], mostChunkRows) { // float64 sums stay as short as a dense chunk's
				for _, tail := range tails {
					add(sums, p.entries[tail.from:tail.to])
				}
				m.gram.Row(j).Slice(j, width).AddScaled(dd.Of(1), sums.Slice(j, width))
				clear(sums.Hi[j:])
				clear(sums.Lo[j:])
			}
			p.tails[j] = p.tails[j][:0]
		}
	})
	p.entries, p.rows, p.products = p.entries[:0], p.rows[:0], 0
}

// addProducts adds to sums the tail of a row times its first entry.
func addProducts(sums dd.Vector, tail []entry) {
	left := tail[0].value
	for _, right := range tail {
		sums.AddAt(right.column, left.Mul(right.value))
	}
}

func addRoundedProducts(sums dd.Vector, tail []entry) {
	left := tail[0].value.Hi
	for _, right := range tail {
		sums.Hi[right.column] += left * right.value.Hi
	}
}

// addIfMostlyZeros sums a dense chunk by its non-zeros alone, if they are as few
// as the one-hot columns of many levels leave them.
func (m *Moments) addIfMostlyZeros(c *chunk) (added bool) {
	const fewestColumns, vectorGain = 100, 20
	width := m.terms.width()
	if width < fewestColumns {
		return false
	}
	var ends [mostChunkRows]int
	entries := m.nonzeros[:0]
	for i := range c.hi.Rows {
		lo := c.lo.Row(i)
		for j, hi := range c.hi.Row(i)[:len(lo)] {
			if hi != 0 || lo[j] != 0 {
				entries = append(entries, entry{j, dd.Float{Hi: hi, Lo: lo[j]}})
			}
		}
		m.nonzeros, ends[i] = entries, len(entries)
		if vectorGain*len(entries) > (i+4)*width {
			return false
		}
	}
	from := 0
	for _, to := range ends[:c.hi.Rows] {
		for ; from < to; from++ {
			addProducts(m.gram.Row(entries[from].column), entries[from:to])
		}
	}
	return true
}
