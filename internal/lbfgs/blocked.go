// Package lbfgs is the history of L-BFGS for long vectors, where memory traffic
// is the limit. Package quasi has the plain two-loop recursion.
package lbfgs

import (
	"slices"
	"sync"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

const (
	// Worthwhile is the length from which a pass is worth sharing among threads. Below it,
	// Blocked saves less than a fifth of the plain recursion's time.
	Worthwhile = 1 << 13
	// blockLength is how many entries of every vector stay in cache together.
	blockLength = 2048
)

// Blocked runs the two-loop recursion on dot products in place of vectors (Chen,
// Wang and Zhou, Large-scale L-BFGS using MapReduce, NIPS 2014). An iteration then
// makes two passes over the pairs: one for the products, and one to combine them.
type Blocked struct {
	basis basis
	slots []int // newest first; the first count are in use
	count int

	withY        kernel.Matrix // row k is the basis times y of slot k, when that was added
	withGrad     []float64     // the basis times the gradient
	coefficients []float64     // of the basis in the direction
	pieces       []piece

	// The arguments of a pass, whose functions are made once.
	from, to         *deriv.Point
	direction        []float64
	scale            float64
	project, combine func(piece int)
}

// piece is one thread's part of a pass.
type piece struct {
	withGrad   []float64
	ss, sy, yy float64 // of the new pair
	scratch    []float64
}

// NewBlocked returns an empty history of pairs of n entries.
func NewBlocked(memory, n int) *Blocked {
	if b, _ := spares.Get().(*Blocked); b != nil && len(b.slots) == memory && b.basis.vectors.Cols == n && len(b.pieces) == kernel.Workers() {
		return b
	}
	b := &Blocked{
		basis: emptyBasis(kernel.NewMatrix(2*memory, n)), slots: make([]int, memory), withY: kernel.NewMatrix(memory, 2*memory),
		withGrad: make([]float64, 2*memory), coefficients: make([]float64, 2*memory), pieces: make([]piece, kernel.Workers()),
	}
	for k := range b.pieces {
		const apart = 16 // so that threads write to different cache lines
		b.pieces[k].withGrad, b.pieces[k].scratch = make([]float64, 2*memory, 2*memory+apart), make([]float64, max(2*memory, blockLength)+apart)
	}
	for k := range b.slots {
		b.slots[k] = k
	}
	b.project, b.combine = b.projectPiece, b.combinePiece
	return b
}

// Empty reports whether there is no pair.
func (b *Blocked) Empty() bool { return b.count == 0 }

var spares sync.Pool

// Release leaves the memory to a later run.
func (b *Blocked) Release() {
	b.basis, b.count, b.from, b.to, b.direction = emptyBasis(b.basis.vectors), 0, nil, nil, nil
	slices.Sort(b.slots)
	clear(b.withGrad)
	spares.Put(b)
}

// Forget drops all pairs.
func (b *Blocked) Forget() { b.count = 0 }

// Add replaces the oldest pair by the last step, and reports whether that is usable.
func (b *Blocked) Add(d *run.Descent) bool {
	b.count = min(b.count, len(b.slots)-1)
	slot := b.slots[b.count]
	b.basis.slots = max(b.basis.slots, slot+1)
	ss, sy, yy := b.takeProducts(&d.Previous, &d.Point)
	if !run.UsablePair(sy, yy) {
		b.basis.erase(slot)
		return false
	}
	b.basis.fitPrecision(ss, sy, yy)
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
	kernel.Parallel(len(b.pieces), b.combine)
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
func (b *Blocked) takeProducts(from, to *deriv.Point) (ss, sy, yy float64) {
	b.from, b.to = from, to
	kernel.Parallel(len(b.pieces), b.project)
	total := b.pieces[0].withGrad
	for k, p := range b.pieces {
		if ss, sy, yy = ss+p.ss, sy+p.sy, yy+p.yy; k > 0 {
			kernel.Add(total, total, p.withGrad)
		}
	}
	if from != nil {
		slot := b.slots[b.count]
		withY := b.withY.Row(slot)
		kernel.Sub(withY, total, b.withGrad)
		withY[2*slot], withY[2*slot+1] = sy, yy
	}
	copy(b.withGrad, total)
	return ss, sy, yy
}

func (b *Blocked) projectPiece(k int) {
	p := piece{withGrad: b.pieces[k].withGrad, scratch: b.pieces[k].scratch}
	clear(p.withGrad)
	sums, products := p.withGrad[:2*b.basis.slots], p.scratch[:2*b.basis.slots]
	for i, end := kernel.Span(k, len(b.pieces), len(b.to.X)); i < end; i += blockLength {
		j := min(i+blockLength, end)
		if b.from != nil {
			ss, sy, yy := b.basis.write(b.slots[b.count], i, j, b.from, b.to, p.scratch)
			p.ss, p.sy, p.yy = p.ss+ss, p.sy+sy, p.yy+yy
		}
		b.basis.multiply(products, i, j, b.to.Grad)
		kernel.Add(sums, sums, products)
	}
	b.pieces[k] = p
}

func (b *Blocked) combinePiece(k int) {
	for i, end := kernel.Span(k, len(b.pieces), len(b.to.X)); i < end; i += blockLength {
		j := min(i+blockLength, end)
		kernel.Scale(b.direction[i:j], -b.scale, b.to.Grad[i:j])
		b.basis.addTo(b.direction, i, j, b.coefficients)
	}
}
