package lsq

import (
	"slices"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// entries holds the stored numbers of sparse rows [1, terms, y], one row after another.
type entries struct {
	column []int32
	dd.Vector
}

// span is the places of some entries: the first, and the one after the last.
type span = [2]int32

func (e *entries) reset() { e.column, e.Hi, e.Lo = e.column[:0], e.Hi[:0], e.Lo[:0] }

// reserve makes room for n more entries. It doubles, where append would copy a long list many times.
func (e *entries) reserve(n int) {
	if e.Len()+n > min(cap(e.column), cap(e.Hi), cap(e.Lo)) {
		n += e.Len()
		e.column, e.Hi, e.Lo = slices.Grow(e.column, n), slices.Grow(e.Hi, n), slices.Grow(e.Lo, n)
	}
}

func (e *entries) append(column int, value dd.Float) {
	e.column, e.Hi, e.Lo = append(e.column, int32(column)), append(e.Hi, value.Hi), append(e.Lo, value.Lo)
}

// appendSample appends sample i as it is, with no frame and no weight.
func (e *entries) appendSample(t *Terms, b *Block, i int) span {
	from := len(e.column)
	index, value := b.X.Row(i)
	if t.hasPowers() {
		e.append(0, dd.Of(1))
		for k, j := range index {
			t.eachPower(int(j), value[k], func(term int, power dd.Float) { e.append(1+term, power) })
		}
		e.append(1+t.Count, dd.Of(b.target(i)))
		return span{int32(from), int32(len(e.column))}
	}
	to := from + len(index) + 2
	e.reserve(to - from)
	e.column, e.Hi, e.Lo = e.column[:to], e.Hi[:to], e.Lo[:to]
	e.column[from], e.Hi[from], e.Lo[from] = 0, 1, 0
	column, hi, lo := e.column[from+1:][:len(index)], e.Hi[from+1:][:len(index)], e.Lo[from+1:][:len(index)]
	for k, x := range value[:len(index)] {
		column[k], hi[k], lo[k] = 1+index[k], x, 0
	}
	e.column[to-1], e.Hi[to-1], e.Lo[to-1] = int32(1+t.Count), b.target(i), 0
	return span{int32(from), int32(to)}
}

// moveToFrame is the first half of chunk.transform, for all the entries.
func (e *entries) moveToFrame(f *frame) {
	for k, j := range e.column {
		if f.moves(int(j)) {
			e.Set(k, f.apply(int(j), e.At(k)))
		}
	}
}

// weigh multiplies a row by the root of its weight.
func (e *entries) weigh(row span, weight float64) {
	if weight != 1 {
		e.Slice(int(row[0]), int(row[1])).Scale(dd.Of(weight).Sqrt())
	}
}

// addTo adds some entries, times a factor, to sums.
func (e *entries) addTo(sums *dd.Vector, factor dd.Float, part span) {
	from, to := part[0], part[1]
	kernel.SparseAddExtended(sums.Hi, sums.Lo, factor.Hi, factor.Lo, e.column[from:to], e.Hi[from:to], e.Lo[from:to])
}

// addProducts adds to sums each tail of a row times its first entry.
func (e *entries) addProducts(sums dd.Vector, tails ...span) {
	for _, tail := range tails {
		e.addTo(&sums, e.At(int(tail[0])), tail)
	}
}
