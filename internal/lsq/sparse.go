package lsq

import (
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// pendingRows holds sparse rows until there are enough to sum their products
// one row of the Gram matrix at a time (F. Gustavson, "Two fast algorithms for
// sparse matrices", 1978). Sample by sample, each product would wait for memory.
type pendingRows struct {
	entries
	rows     []pendingRow
	products int
	tails    []span  // column by column, the rows that store it, from that column on
	starts   []int32 // of each column's tails, and their end
}

type pendingRow struct {
	span   span
	weight float64
}

func (m *Moments) addSparse(b Block, from, to int) error {
	f, p, width := &m.frame, &m.pending, m.terms.width()
	if !m.started && m.shiftFrom < width {
		f.shift[width-1] = b.target(from)
	}
	start := p.Len()
	p.reserve(b.X.Sparse.Start[to] - b.X.Sparse.Start[from] + 2*(to-from))
	for i := from; i < to; i++ {
		row := p.appendSample(&m.terms, &b, i)
		p.rows = append(p.rows, pendingRow{row, b.Weight(i)})
		p.products += int(row[1]-row[0]) * int(row[1]-row[0]) / 2
	}
	if !kernel.AllFinite(p.Hi[start:]) {
		return b.notFinite()
	}
	f.widen(p.column[start:], p.Hi[start:])
	m.started = true
	// The rows take less room than the sums, and too little time to delay a cancellation.
	const mostEntries, mostProducts = 1 << 18, 1 << 25
	if p.Len() > min(width*width/4, mostEntries) || p.products > mostProducts {
		m.addPending()
	}
	return nil
}

func (m *Moments) addPending() {
	p := &m.pending
	if len(p.rows) == 0 {
		return
	}
	for j, f := 1, &m.frame; j <= m.terms.Count; j++ { // for the entries that are not stored
		f.least[j], f.most[j] = min(f.least[j], 0), max(f.most[j], 0)
	}
	if m.adapt(); m.arithmetic != reflected {
		p.findTails(&m.frame, m.terms.width())
		const productsPerPiece, mostPieces = 1 << 15, 32
		pieces := min(1+p.products/productsPerPiece, mostPieces)
		kernel.Parallel(pieces, func(piece int) { m.addTails(kernel.Span(piece, pieces, m.terms.width())) })
	}
	p.reset()
	p.rows, p.products = p.rows[:0], 0
}

// findTails puts the rows in the frame, weights them, and lists them by column.
func (p *pendingRows) findTails(f *frame, width int) {
	if f.movesAny() {
		p.moveToFrame(f)
	}
	// A counting sort. Once next has moved past a column's tails, it is the start of the following column's.
	p.starts, p.tails = append(p.starts[:0], make([]int32, width+2)...), slices.Grow(p.tails[:0], cap(p.Hi))[:p.Len()]
	counts, next, tails := p.starts[2:], p.starts[1:], p.tails
	for _, j := range p.column {
		counts[j]++
	}
	for j := range width {
		counts[j] += next[j]
	}
	for _, row := range p.rows {
		p.weigh(row.span, row.weight)
		from, to := row.span[0], row.span[1]
		for k, j := range p.column[from:to] {
			tails[next[j]] = span{from + int32(k), to}
			next[j]++
		}
	}
}

// addTails sums the pending products of the rows [from, to) of the Gram matrix.
func (m *Moments) addTails(from, to int) {
	p, width := &m.pending, m.terms.width()
	sums := dd.NewVector(width) // stays in the cache
	for j := from; j < to; j++ {
		row, part := m.gram.Row(j).Slice(j, width), sums.Slice(j, width)
		kernel.Prefetch(row.Hi)
		for tails := range slices.Chunk(p.tails[p.starts[j]:p.starts[j+1]], mostChunkRows) { // sums stay as short as a dense chunk's
			if m.arithmetic == rounded {
				kernel.AddTails(sums.Hi, tails, p.column, p.Hi)
				kernel.Add(row.Hi, row.Hi, part.Hi)
			} else {
				p.addProducts(sums, tails...)
				row.AddScaled(dd.Of(1), part)
				clear(part.Lo)
			}
			clear(part.Hi)
		}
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
	var ends [mostChunkRows]int32
	e := &m.nonzeros
	e.reset()
	for i := range c.hi.Rows {
		lo := c.lo.Row(i)
		for j, hi := range c.hi.Row(i)[:len(lo)] {
			if hi != 0 || lo[j] != 0 {
				e.append(j, dd.Float{Hi: hi, Lo: lo[j]})
			}
		}
		if ends[i] = int32(e.Len()); vectorGain*e.Len() > (i+4)*width {
			return false
		}
	}
	var from int32
	for _, to := range ends[:c.hi.Rows] {
		for ; from < to; from++ {
			e.addProducts(m.gram.Row(int(e.column[from])), span{from, to})
		}
	}
	return true
}
