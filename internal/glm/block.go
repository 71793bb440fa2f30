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
	sparse  kernel.SparseRows
	weights []float64

	// These have a row for each output and a column for each sample. In its outputs
	// eta, a sample's weighted loss has the given slope, and a Hessian with the
	// diagonal own and the other entries −cross[k]·cross[l].
	eta, slope, own, cross kernel.Matrix
	scratch                []float64
	losses                 []float64 // the sums of this pass

	copied                       kernel.Matrix
	storage                      []float64
	bySample, partial, byFeature kernel.Matrix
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
	// Each thread fetches θ from another's cache, and hands a gradient back.
	const entriesPerThread, entriesPerUnknown, freeMemory = 1 << 15, 4, 1 << 17
	entries := (p.x.Entries() + p.x.Rows) / p.stride
	worthwhile := entries * p.outputs / (entriesPerThread + entriesPerUnknown*p.size())
	return max(1, min(kernel.Workers(), worthwhile, max(freeMemory, entries/32, 4*p.size())/max(own, 1)))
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
	if x := p.x.Sparse; x != nil {
		b.sparse = kernel.SparseRows{Cols: x.Cols, Start: x.Start[from:][:b.rows+1], Index: x.Index, Value: x.Value}
		return
	}
	if b.dense = p.x.Dense.Slice(from, from+b.rows, 0, p.x.Cols); p.inverse == nil {
		return
	}
	copied := b.room()
	for i := range b.rows {
		b.dense.ReadAhead(i)
		kernel.StandardizeDot(copied.Row(i), b.dense.Row(i), p.Shift, p.inverse, p.inverse)
	}
	b.dense = copied.Slice(0, b.rows, 0, p.x.Cols)
}

// room returns space for a dense block's rows.
func (b *block) room() kernel.Matrix {
	if b.copied.Rows == 0 {
		b.copied = kernel.NewMatrix(b.p.blockRows, b.p.x.Cols)
	}
	return b.copied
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
	b.bySample = kernel.Matrix{Rows: b.rows, Cols: outputs, Stride: outputs, Data: b.storage[4*size:]}
}
