// Package lbfgs is the history of L-BFGS for long vectors, where memory traffic
// is the limit. Package quasi has the plain two-loop recursion.
package lbfgs

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

const (
	// Worthwhile is the length from which Blocked beats the plain recursion.
	Worthwhile = 512
	// blockLength is how many entries of every vector stay in cache together.
	blockLength = 2048
	// sharedLength is the length from which the blocks are shared among threads.
	sharedLength = 8192
)

// Blocked runs the two-loop recursion on dot products in place of vectors (Chen,
// Wang and Zhou, Large-scale L-BFGS using MapReduce, NIPS 2014). An iteration then
// makes two passes over the pairs: one for the products, and one to combine them.
type Blocked struct {
	basis kernel.Matrix // rows 2k and 2k+1 are s and y of slot k
	slots []int         // newest first; the first count are in use
	count int
	rows  int // that have ever been written

	withY        kernel.Matrix // row k is the basis times y of slot k, when that was added
	withGrad     []float64     // the basis times the gradient
	coefficients []float64     // of the basis in the direction
	partials     kernel.Matrix // for each piece, its shares of withGrad, sᵀy and yᵀy, and scratch

	// The arguments of a pass, whose functions are made once.
	from, to         *run.Point
	direction        []float64
	scale            float64
	project, combine func(piece int)
}

// NewBlocked returns an empty history of pairs of n entries.
func NewBlocked(memory, n int) *Blocked {
	pieces := 1
	if n >= sharedLength {
		pieces = kernel.Workers()
	}
	const apart = 16 // so that threads write to different cache lines
	b := &Blocked{
		basis: kernel.NewMatrix(2*memory, n), slots: make([]int, memory), withY: kernel.NewMatrix(memory, 2*memory),
		withGrad: make([]float64, 2*memory), coefficients: make([]float64, 2*memory), partials: kernel.NewMatrix(pieces, 4*memory+2+apart),
	}
	for k := range b.slots {
		b.slots[k] = k
	}
	b.project, b.combine = b.projectPiece, b.combinePiece
	return b
}

// Empty reports whether there is no pair.
func (b *Blocked) Empty() bool { return b.count == 0 }

// Forget drops all pairs.
func (b *Blocked) Forget() { b.count = 0 }

// Add replaces the oldest pair by the last step, and reports whether that is usable.
func (b *Blocked) Add(d *run.Descent) bool {
	b.count = min(b.count, len(b.slots)-1)
	slot := b.slots[b.count]
	b.rows = max(b.rows, 2*slot+2)
	b.takeProducts(&d.Previous, &d.Point)
	sy, yy := b.withY.At(slot, 2*slot), b.withY.At(slot, 2*slot+1)
	if !run.UsablePair(sy, yy) {
		clear(b.basis.Row(2*slot + 1)) // it may have overflowed
		return false
	}
	b.slots = slices.Insert(slices.Delete(b.slots, b.count, b.count+1), 0, slot)
	b.count, b.scale = b.count+1, sy/yy
	return true
}

// Aim sets d.Direction to −H·∇f.
func (b *Blocked) Aim(d *run.Descent) {
	if d.Diverted() {
		b.takeProducts(nil, &d.Point)
	}
	b.recur()
	b.to, b.direction = &d.Point, d.Direction
	kernel.Parallel(b.partials.Rows, b.combine)
}

// recur finds the coefficients, by the two loops.
func (b *Blocked) recur() {
	c, slots := b.coefficients, b.slots[:b.count]
	clear(c)
	for age, k := range slots {
		dot := b.withGrad[2*k]
		for _, newer := range slots[:age] {
			dot += c[2*newer] * b.withY.At(newer, 2*k)
		}
		alpha := dot / b.withY.At(k, 2*k)
		c[2*k], c[2*k+1] = -alpha, b.scale*alpha
	}
	for age, k := range slices.Backward(slots) {
		dot := -b.scale * b.withGrad[2*k+1]
		for _, newer := range slots[:age] {
			dot += c[2*newer+1] * b.withY.At(newer, 2*k+1)
		}
		dot += c[2*k+1] * b.withY.At(k, 2*k+1)
		for _, older := range slots[age+1:] {
			dot += c[2*older]*b.withY.At(k, 2*older) + c[2*older+1]*b.withY.At(k, 2*older+1)
		}
		c[2*k] -= dot / b.withY.At(k, 2*k)
	}
}

// takeProducts sets withGrad. Given from, it also writes the next pair and its
// withY, which for the older pairs is the change in withGrad.
func (b *Blocked) takeProducts(from, to *run.Point) {
	b.from, b.to = from, to
	clear(b.partials.Data)
	kernel.Parallel(b.partials.Rows, b.project)
	total := b.partials.Row(0)
	for piece := 1; piece < b.partials.Rows; piece++ {
		kernel.Add(total, total, b.partials.Row(piece))
	}
	if from != nil {
		slot := b.slots[b.count]
		withY := b.withY.Row(slot)[:b.rows]
		kernel.Sub(withY, total[:b.rows], b.withGrad[:b.rows])
		withY[2*slot], withY[2*slot+1] = total[b.rows], total[b.rows+1]
	}
	copy(b.withGrad, total[:b.rows])
}

func (b *Blocked) projectPiece(piece int) {
	sums := b.partials.Row(piece)
	withGrad, newest, products := sums[:b.rows], sums[b.rows:b.rows+2], sums[b.rows+2:2*b.rows+2]
	for i, end := kernel.Span(piece, b.partials.Rows, b.basis.Cols); i < end; i += blockLength {
		j := min(i+blockLength, end)
		block := b.basis.Slice(0, b.rows, i, j)
		if b.from != nil {
			slot := b.slots[b.count]
			sy, yy := kernel.SecantPair(block.Row(2*slot), block.Row(2*slot+1), b.to.X[i:j], b.from.X[i:j], b.to.Grad[i:j], b.from.Grad[i:j])
			newest[0], newest[1] = newest[0]+sy, newest[1]+yy
		}
		kernel.MulVec(products, block, b.to.Grad[i:j])
		kernel.Add(withGrad, withGrad, products)
	}
}

func (b *Blocked) combinePiece(piece int) {
	for i, end := kernel.Span(piece, b.partials.Rows, b.basis.Cols); i < end; i += blockLength {
		j := min(i+blockLength, end)
		kernel.Scale(b.direction[i:j], -b.scale, b.to.Grad[i:j])
		kernel.AddRows(b.direction[i:j], b.basis.Slice(0, b.rows, i, j), b.coefficients[:b.rows])
	}
}
