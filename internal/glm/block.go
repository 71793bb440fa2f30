package glm

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// block is one thread's view of a few rows, which stay in the cache while all
// that a pass needs of them is computed.
type block struct {
	p              *Problem
	from, rows     int
	upcoming, last int // the numbers of blocks

	dense   kernel.Matrix // the rows of z, unless they are sparse
	weights []float64

	// These have a row for each output and a column for each sample. In its outputs
	// eta, a sample's weighted loss has the given slope, and a Hessian with the
	// diagonal own and the other entries −cross[k]·cross[l].
	eta, slope, own, cross kernel.Matrix
	scratch                []float64
	losses                 []float64 // the sums of this pass

	copied   kernel.Matrix
	storage  []float64
	bySample []float64
}

func blockRows(x *rows.Matrix) int {
	const cachedEntries, fewest, most = 1 << 15, 16, 256
	if x.Sparse != nil {
		return min(x.Rows, most)
	}
	return min(x.Rows, max(fewest, min(most, cachedEntries/max(x.Cols, 1))))
}

// pieces returns how many threads should share a pass in which each needs so many numbers of its own.
func (p *Problem) pieces(own int) int {
	const entriesPerThread, freeMemory = 1 << 15, 1 << 20
	entries := (p.x.Entries() + p.x.Rows) / p.stride
	return max(1, min(kernel.Workers(), entries*p.outputs/entriesPerThread, max(freeMemory, entries/8)/max(own, 1)))
}

// eachPiece deals the blocks to threads. Each has a fixed share, so sums do not depend on timing.
func (p *Problem) eachPiece(pieces int, work func(piece int, b *block)) {
	for len(p.blocks) < pieces {
		p.blocks = append(p.blocks, p.newBlock())
	}
	count := (p.x.Rows-1)/(p.blockRows*p.stride) + 1
	*p.passes += 1 / float64(p.stride)
	kernel.Parallel(pieces, func(piece int) {
		b := p.blocks[piece]
		b.p, b.upcoming, b.last = p, piece*count/pieces, (piece+1)*count/pieces
		work(piece, b)
	})
}

func (p *Problem) newBlock() *block {
	return &block{p: p, weights: slices.Repeat([]float64{1}, p.blockRows), scratch: make([]float64, p.blockRows)}
}

// next moves on to the next rows, and reports whether there are any.
func (b *block) next() bool {
	if b.upcoming == b.last {
		return false
	}
	b.upcoming++
	b.load((b.upcoming-1)*b.p.blockRows*b.p.stride, b.p.blockRows)
	return true
}

func (b *block) load(from, count int) {
	p := b.p
	b.from, b.rows = from, min(count, p.x.Rows-from)
	b.weights, b.scratch = b.weights[:b.rows], b.scratch[:b.rows]
	if p.weights != nil {
		kernel.Scale(b.weights, p.perWeight, p.weights[from:from+b.rows])
	}
	if p.x.Sparse != nil {
		return
	}
	if b.dense = p.x.Dense.Slice(from, from+b.rows, 0, p.x.Cols); p.inverse == nil {
		return
	}
	if b.copied.Rows == 0 {
		b.copied = kernel.NewMatrix(p.blockRows, p.x.Cols)
	}
	for i := range b.rows {
		b.dense.ReadAhead(i)
		kernel.StandardizeDot(b.copied.Row(i), b.dense.Row(i), p.Shift, p.inverse, p.inverse)
	}
	b.dense = b.copied.Slice(0, b.rows, 0, p.x.Cols)
}

func (b *block) weighted() bool { return b.p.weights != nil }

// row returns the stored entries of a row of z. The index is nil if they are dense.
func (b *block) row(i int) (index []int32, value []float64) {
	if x := b.p.x.Sparse; x != nil {
		return x.Row(b.from + i)
	}
	return nil, b.dense.Row(i)
}

// shape gives the block's matrices so many outputs.
func (b *block) shape(outputs int) {
	size := outputs * b.rows
	b.storage = slices.Grow(b.storage[:0], 5*size)[:5*size]
	for k, m := range []*kernel.Matrix{&b.eta, &b.slope, &b.own, &b.cross} {
		*m = kernel.Matrix{Rows: outputs, Cols: b.rows, Stride: b.rows, Data: b.storage[k*size:][:size]}
	}
	b.bySample = b.storage[4*size:]
}

// predictor is θ, laid out for the blocks.
type predictor struct {
	theta     kernel.Matrix // a row for each output
	byFeature kernel.Matrix // β transposed, where a matrix product pays
}

func (p *Problem) predictor(theta []float64) *predictor {
	f := &predictor{theta: p.byOutput(theta)}
	if outputs := f.theta.Rows; outputs > 1 && p.x.Sparse == nil && p.x.Cols > 0 {
		f.byFeature = kernel.NewMatrix(p.x.Cols, outputs)
		kernel.Transpose(f.byFeature, f.theta.Slice(0, outputs, 1, p.width()))
	}
	return f
}

func (p *Problem) byOutput(v []float64) kernel.Matrix {
	return kernel.Matrix{Rows: len(v) / p.width(), Cols: p.width(), Stride: p.width(), Data: v}
}

// predict sets eta to the outputs of each sample.
func (b *block) predict(f *predictor) {
	outputs := f.theta.Rows
	b.shape(outputs)
	if f.byFeature.Rows > 0 {
		clear(b.bySample)
		product := kernel.Matrix{Rows: b.rows, Cols: outputs, Stride: outputs, Data: b.bySample}
		kernel.AddProduct(product, 1, b.dense, f.byFeature)
		kernel.Transpose(b.eta, product)
	}
	for k := range outputs {
		eta, theta := b.eta.Row(k), f.theta.Row(k)
		if x := b.p.x.Sparse; x != nil {
			for i := range eta {
				index, value := x.Row(b.from + i)
				eta[i] = kernel.SparseDot(index, value, theta[1:])
			}
		} else if f.byFeature.Rows == 0 {
			kernel.MulVec(eta, b.dense, theta[1:])
		}
		kernel.Affine(eta, 1, eta, theta[0])
	}
}

// addGradient adds each sample's row of [1 z], times its slope in an output, to that output's row of grad.
func (b *block) addGradient(grad kernel.Matrix) {
	x := b.p.x.Sparse
	for k := range grad.Rows {
		slope, sum := b.slope.Row(k), grad.Row(k)
		if sum[0] += kernel.Sum(slope); x != nil {
			for i, s := range slope {
				index, value := x.Row(b.from + i)
				kernel.SparseAddScaled(sum[1:], s, index, value)
			}
		} else if grad.Rows == 1 {
			kernel.AddRows(sum[1:], b.dense, slope)
		}
	}
	if x == nil && grad.Rows > 1 && grad.Cols > 1 {
		kernel.AddProduct(grad.Slice(0, grad.Rows, 1, grad.Cols), 1, b.slope, b.dense)
	}
}

// gather runs a pass in which add gives each thread's part of a sum.
func (p *Problem) gather(total []float64, pieces int, add func(piece int, b *block, sum kernel.Matrix)) {
	clear(total)
	parts := make([][]float64, pieces)
	p.eachPiece(pieces, func(piece int, b *block) {
		if parts[piece] = total; piece > 0 {
			parts[piece] = make([]float64, len(total))
		}
		add(piece, b, p.byOutput(parts[piece]))
	})
	for _, part := range parts[1:] {
		kernel.Add(total, total, part)
	}
}

// evaluate sets the loss and the gradient of a point, and in the same pass its Hessian, unless that is nil.
func (p *Problem) evaluate(at *point, h *hessian) { at.loss = p.pass(p.loss, at.theta, at.grad, h)[0] }

// pass stores a loss's gradient in grad, and returns its value for each model
// in theta. Only the squared loss can have several.
func (p *Problem) pass(l loss, theta, grad []float64, h *hessian) []float64 {
	f, pieces := p.predictor(theta), p.pieces(len(grad)+h.entries())
	h.begin(pieces)
	p.gather(grad, pieces, func(piece int, b *block, sum kernel.Matrix) {
		b.losses = append(b.losses[:0], make([]float64, sum.Rows)...)
		for b.next() {
			b.predict(f)
			l.terms(b)
			b.addGradient(sum)
			h.add(piece, b)
		}
		h.flush(piece)
	})
	h.end()
	losses := make([]float64, f.theta.Rows)
	for _, b := range p.blocks[:pieces] {
		kernel.Add(losses, losses, b.losses)
	}
	return losses
}

// eachTerms visits every block, with the loss's terms at θ.
func (p *Problem) eachTerms(theta []float64, pieces int, visit func(piece int, b *block)) {
	f := p.predictor(theta)
	p.eachPiece(pieces, func(piece int, b *block) {
		b.losses = append(b.losses[:0], make([]float64, p.outputs)...)
		for b.next() {
			b.predict(f)
			p.loss.terms(b)
			visit(piece, b)
		}
	})
}
