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

// span is the places of some entries.
type span struct{ from, to int32 }

func (e *entries) reset() { e.column, e.Hi, e.Lo = e.column[:0], e.Hi[:0], e.Lo[:0] }

// reserve makes room for n more entries. It doubles, where append would copy a long list many times.
func (e *entries) reserve(n int) {
	if e.Len()+n > cap(e.Hi) {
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
	e.append(0, dd.Of(1))
	index, value := b.X.Row(i)
	if t.hasPowers() {
		for k, j := range index {
			t.eachPower(int(j), value[k], func(term int, power dd.Float) { e.append(1+term, power) })
		}
	} else {
		e.column, e.Hi, e.Lo = append(e.column, index...), append(e.Hi, value...), append(e.Lo, make([]float64, len(value))...)
		terms := e.column[from+1:]
		for k := range terms {
			terms[k]++
		}
	}
	e.append(1+t.Count, dd.Of(b.target(i)))
	return span{int32(from), int32(len(e.column))}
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
func (e *entries) weigh(row span, root dd.Float) {
	if root != dd.Of(1) {
		e.Slice(int(row.from), int(row.to)).Scale(root)
	}
}

// addProducts adds to sums each tail of a row times its first entry.
func (e *entries) addProducts(sums dd.Vector, tails ...span) {
	for _, tail := range tails {
		left := e.At(int(tail.from))
		for k := int(tail.from); k < int(tail.to); k++ {
			sums.AddAt(int(e.column[k]), left.Mul(e.At(k)))
		}
	}
}

// addRoundedProducts is addProducts in float64.
func (e *entries) addRoundedProducts(sums []float64, tails []span) {
	for _, tail := range tails {
		kernel.SparseAddScaled(sums, e.Hi[tail.from], e.column[tail.from:tail.to], e.Hi[tail.from:tail.to])
	}
}
