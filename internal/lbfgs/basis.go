package lbfgs

import (
	"math"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	// packedLength is where the pairs outgrow the caches.
	packedLength = 1 << 17
	// packedCondition is the spread of curvatures up to which 6 digits of a pair
	// steer as well as 16. They are only a model: x and the gradient keep all theirs.
	packedCondition = 1e7
	// leastSpread tells two curvatures from one, which says nothing of the others.
	leastSpread = 1 + 1e-6
)

// basis holds the vectors of the pairs. Its methods work on the entries [i, j).
type basis struct {
	vectors kernel.Matrix // rows 2k and 2k+1 are s and y of slot k
	slots   int           // that have been written
	// packed means that row 2k holds both, which halves the traffic to memory.
	packed           bool
	lowest, steepest float64 // curvatures seen
}

func emptyBasis(room kernel.Matrix) basis { return basis{vectors: room, lowest: math.Inf(1)} }

func (b *basis) long() bool { return b.vectors.Cols >= packedLength }

// write stores the step between two points. Only a long basis needs sᵀs.
func (b *basis) write(slot, i, j int, from, to *deriv.Point, scratch []float64) (ss, sy, yy float64) {
	s, y := b.vectors.Row(2 * slot)[i:j], b.vectors.Row(2*slot + 1)[i:j]
	if b.packed {
		y = scratch[:j-i]
	}
	sy, yy = kernel.SecantPair(s, y, to.X[i:j], from.X[i:j], to.Grad[i:j], from.Grad[i:j])
	if b.long() {
		ss = kernel.Dot(s, s)
	}
	if b.packed {
		kernel.Pack(s, y)
	}
	return ss, sy, yy
}

// erase clears a pair, which may have overflowed.
func (b *basis) erase(slot int) {
	clear(b.vectors.Row(2 * slot))
	clear(b.vectors.Row(2*slot + 1))
}

// fitPrecision packs or unpacks the pairs, as the curvatures of a new one suggest.
func (b *basis) fitPrecision(ss, sy, yy float64) {
	b.lowest, b.steepest = min(b.lowest, sy/ss), max(b.steepest, yy/sy)
	packs := b.long() && (b.packed || yy/sy > leastSpread*sy/ss) && b.steepest <= packedCondition*b.lowest
	if packs == b.packed {
		return
	}
	convert := kernel.Unpack
	if b.packed = packs; packs {
		convert = kernel.Pack
	}
	for k := range b.slots {
		convert(b.vectors.Row(2*k), b.vectors.Row(2*k+1))
	}
}

// multiply stores the product of each vector with v in dst.
func (b *basis) multiply(dst []float64, i, j int, v []float64) {
	if b.packed {
		kernel.MulPacked(dst[:2*b.slots], b.rows(i, j), v[i:j])
	} else {
		kernel.MulVec(dst[:2*b.slots], b.rows(i, j), v[i:j])
	}
}

// addTo adds a weighted sum of the vectors to v.
func (b *basis) addTo(v []float64, i, j int, weights []float64) {
	if b.packed {
		kernel.AddPacked(v[i:j], b.rows(i, j), weights[:2*b.slots])
	} else {
		kernel.AddRows(v[i:j], b.rows(i, j), weights[:2*b.slots])
	}
}

// rows returns those that hold the pairs.
func (b *basis) rows(i, j int) kernel.Matrix {
	rows := b.vectors.Slice(0, 2*b.slots, i, j)
	if b.packed {
		rows.Rows, rows.Stride = b.slots, 2*rows.Stride
	}
	return rows
}
