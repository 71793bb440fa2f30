package lsq

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
)

// frame is a change of variables z = (x − shift)·2^exponent for each column of
// [1, terms, y]. It keeps sums of products from cancelling and from
// overflowing, and it rounds nothing: a column is shifted only while all of it
// lies within a factor of two of the shift, where subtraction is exact
// (Sterbenz's lemma). Any other column has little to gain from a shift.
type frame struct {
	least, most []float64 // the range of x so far
	shift       []float64
	exponent    []int
}

func newFrame(arena *dd.Arena, width int) frame {
	f := frame{least: arena.Floats(width), most: arena.Floats(width), shift: arena.Floats(width), exponent: make([]int, width)}
	for j := range width {
		f.least[j], f.most[j] = math.Inf(1), math.Inf(-1)
	}
	return f
}

func (f *frame) clone() frame {
	return frame{slices.Clone(f.least), slices.Clone(f.most), slices.Clone(f.shift), slices.Clone(f.exponent)}
}

// widen takes finite values of the given columns into their ranges.
func (f *frame) widen(column []int32, value []float64) {
	for k, j := range column {
		if x := value[k]; x < f.least[j] || x > f.most[j] {
			f.least[j], f.most[j] = min(f.least[j], x), max(f.most[j], x)
		}
	}
}

// A column whose size is between these needs no exponent.
const smallSize, largeSize = 0x1p-64, 0x1p64

// plain quickly tells the usual case, in which column j is not moved and need not be.
func (f *frame) plain(j int) bool {
	return !f.moves(j) && smallSize <= f.most[j] && f.most[j] <= largeSize && -largeSize <= f.least[j]
}

// suited returns the shift and exponent that column j's range now calls for.
func (f *frame) suited(j int) (shift float64, exponent int) {
	shift = f.shift[j]
	if shift != 0 && (f.least[j] < min(shift/2, 2*shift) || f.most[j] > max(shift/2, 2*shift)) {
		shift = 0
	}
	// The exponent moves in long strides, so that it is 0 for everyday numbers.
	const stride = 128
	if size := max(-f.least[j], f.most[j]); size > largeSize || size < smallSize && size > 0 {
		_, power := math.Frexp(size)
		exponent = -stride * int(math.Round(float64(power)/stride))
	}
	return shift, exponent
}

func (f *frame) moves(j int) bool { return f.shift[j] != 0 || f.exponent[j] != 0 }

func (f *frame) movesAny() bool {
	for j := range f.shift {
		if f.moves(j) {
			return true
		}
	}
	return false
}

func (f *frame) apply(j int, x dd.Float) dd.Float {
	return dd.Float{Hi: x.Hi - f.shift[j], Lo: x.Lo}.Ldexp(f.exponent[j])
}

// origin returns the shift of column j in the frame's own units.
func (f *frame) origin(j int) dd.Float { return dd.Of(f.shift[j]).Ldexp(f.exponent[j]) }
