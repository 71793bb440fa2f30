package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// arithmetic is a way to arrive at a Gram matrix and its factor.
type arithmetic int

const (
	rounded   arithmetic = iota // float64 sums and Cholesky
	extended                    // double-double sums and pivoted Cholesky
	reflected                   // float64 Householder reflections, then as extended
)

// Moments is the Gram matrix Σ w·zzᵀ of the rows z = [1, terms, y] seen so far.
type Moments struct {
	Rows int // those whose weight is not 0

	arena      *dd.Arena
	terms      Terms
	arithmetic arithmetic
	shiftFrom  int // the first column that may be shifted
	frame      frame
	gram       dd.Matrix     // its upper triangle, in the frame
	r          kernel.Matrix // if reflections gave gram, as RᵀR
	started    bool

	squares, unused []float64
	nonzeros        entries // of a dense chunk
	pending         pendingRows
}

// NewMoments returns empty double-double moments.
func NewMoments(terms Terms, intercept bool) *Moments {
	return newMoments(nil, terms, extended, Problem{Terms: terms, Intercept: intercept}.shiftFrom())
}

func newMoments(arena *dd.Arena, terms Terms, a arithmetic, shiftFrom int) *Moments {
	n := terms.padded()
	return &Moments{
		arena: arena, terms: terms, arithmetic: a, shiftFrom: shiftFrom,
		frame: newFrame(arena, n), gram: arena.Matrix(n, n),
		squares: arena.Floats(n), unused: arena.Floats(n),
	}
}

// Add sums the rows of one pass. Before reflections, it only finds their frame.
// After an error, m is not to be used.
func (m *Moments) Add(ctx context.Context, scan Scan) error {
	first := true
	lanes, seen, err := sweep(ctx, scan, m.terms, m.terms.width(), func() *Moments {
		if first {
			first = false
			return m
		}
		return newMoments(nil, m.terms, m.arithmetic, m.shiftFrom)
	})
	if err != nil {
		return err
	}
	m.addPending()
	for _, other := range lanes[1:] {
		other.addPending()
		m.absorb(other)
	}
	m.Rows += seen
	return nil
}

// Merge adds the rows that other has seen. Both must have the same terms.
func (m *Moments) Merge(other *Moments) { m.absorb(other.clone()) }

func (m *Moments) clone() *Moments {
	return &Moments{
		Rows: m.Rows, terms: m.terms, arithmetic: m.arithmetic, shiftFrom: m.shiftFrom,
		frame: m.frame.clone(), gram: m.gram.Clone(), started: m.started,
	}
}

// absorb is Merge, but uses other up.
func (m *Moments) absorb(other *Moments) {
	if !other.started {
		return
	}
	f := &m.frame
	if !m.started {
		copy(f.shift, other.frame.shift)
	}
	for j := range m.terms.width() {
		f.least[j], f.most[j] = min(f.least[j], other.frame.least[j]), max(f.most[j], other.frame.most[j])
	}
	m.adapt()
	for j := range m.terms.width() {
		other.move(j, f.shift[j], f.exponent[j])
	}
	for i, n := 0, m.terms.width(); i < n; i++ {
		m.gram.Row(i).Slice(i, n).AddScaled(dd.Of(1), other.gram.Row(i).Slice(i, n))
	}
	m.Rows, m.started = m.Rows+other.Rows, true
}

func (m *Moments) add(c *chunk, b Block, from, to int) error {
	if b.mostlyZeros() {
		return m.addSparse(b, from, to)
	}
	f := &m.frame
	c.load(b, from, to)
	if !m.started {
		copy(f.shift[m.shiftFrom:], c.hi.Row(0)[m.shiftFrom:])
	}
	kernel.SurveyColumns(f.least, f.most, m.squares, c.hi)
	m.adapt()
	if c.transform(f, b, from) {
		m.squareColumns(c.hi)
	}
	if !kernel.AllFinite(m.squares) {
		return b.notFinite()
	}
	m.started = true
	if m.arithmetic == reflected || m.addIfMostlyZeros(c) {
		return nil
	}
	if m.arithmetic == rounded {
		rows := c.hi.Slice(0, c.hi.Rows, 0, m.terms.width())
		kernel.AddUpperTransProduct(m.gram.Hi.Slice(0, rows.Cols, 0, rows.Cols), 1, rows, rows)
		return nil
	}
	m.gram.AddGram(dd.Matrix{Hi: c.hi, Lo: c.lo}, m.squares, m.terms.width())
	return nil
}

// squareColumns sets m.squares to the sum of squares of each column of a.
func (m *Moments) squareColumns(a kernel.Matrix) {
	kernel.SurveyColumns(m.unused, m.unused, m.squares, a)
}

// adapt changes the frame where a column's range has outgrown it.
func (m *Moments) adapt() {
	for j := 1; j < m.terms.width(); j++ {
		if !m.frame.plain(j) {
			shift, exponent := m.frame.suited(j)
			m.move(j, shift, exponent)
		}
	}
}

// move gives column j another shift and exponent, and rewrites its sums to match.
func (m *Moments) move(j int, shift float64, exponent int) {
	f, g := &m.frame, &m.gram
	if shift == f.shift[j] && exponent == f.exponent[j] {
		return
	}
	// The column becomes z·2^grow + offset, and column 0 holds the ones.
	grow, offset := exponent-f.exponent[j], dd.Of(f.shift[j]).Sub(dd.Of(shift)).Ldexp(exponent)
	f.shift[j], f.exponent[j] = shift, exponent
	if !m.started {
		return
	}
	oldSum := g.At(0, j).Ldexp(grow)
	for i := range m.terms.width() {
		if i != j {
			g.Set(min(i, j), max(i, j), g.Symmetric(i, j).Ldexp(grow).Add(offset.Mul(g.At(0, i))))
		}
	}
	g.Set(j, j, g.At(j, j).Ldexp(2*grow).Add(offset.Mul(oldSum.Add(g.At(0, j)))))
}

// norms returns the norm of each column in the frame.
func (m *Moments) norms() []float64 {
	sizes := m.arena.Floats(m.terms.width())
	for j := range sizes {
		sizes[j] = math.Sqrt(max(0, m.gram.At(j, j).Hi))
	}
	return sizes
}

// normAbout returns the norm of column j less a constant, both in the frame.
func (m *Moments) normAbout(j int, centre dd.Float) float64 {
	g := &m.gram
	cross := centre.Mul(g.At(0, 0)).Sub(g.At(0, j).Ldexp(1))
	return math.Sqrt(max(0, g.At(j, j).Add(centre.Mul(cross)).Hi))
}

// spread returns the norm of what an intercept, if there is one, leaves of column j.
func (m *Moments) spread(j int, intercept bool) float64 {
	if !intercept {
		return m.normAbout(j, dd.Float{})
	}
	return m.normAbout(j, m.gram.At(0, j).Div(m.gram.At(0, 0)))
}
