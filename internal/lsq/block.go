package lsq

import (
	"context"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Block is some of a problem's rows. The weights must be finite and not
// negative; the other numbers are checked as they are read.
type Block struct {
	X          *rows.Matrix
	Transposed bool      // X is dense, and holds a sample in each column
	Y          []float64 // nil: zeros
	Weights    []float64 // nil: ones
}

// Scan visits the blocks of a problem. Every call must visit the same rows.
type Scan func(visit func(Block) error) error

// Scan visits b alone.
func (b *Block) Scan(visit func(Block) error) error { return visit(*b) }

// Dims returns the number of samples and of features.
func (b *Block) Dims() (samples, features int) {
	if b.Transposed {
		return b.X.Cols, b.X.Rows
	}
	return b.X.Rows, b.X.Cols
}

// Counted returns the number of samples whose weight is not 0.
func (b *Block) Counted() int {
	count, _ := b.Dims()
	for _, w := range b.Weights {
		if w == 0 {
			count--
		}
	}
	return count
}

// ByRows returns the samples as rows, which takes a copy if they are transposed.
func (b *Block) ByRows() *rows.Matrix {
	if b.Transposed {
		return b.X.Transposed()
	}
	return b.X
}

// Row returns the stored entries of sample i. A transposed one is copied into the buffer.
func (b *Block) Row(i int, buffer *[]float64) (index []int32, value []float64) {
	if !b.Transposed {
		return b.X.Row(i)
	}
	*buffer = (*buffer)[:0]
	for j := range b.X.Rows {
		*buffer = append(*buffer, b.X.Dense.Row(j)[i])
	}
	return nil, *buffer
}

// columns returns the block whose samples are b's features.
func (b *Block) columns() Block {
	if b.X.Sparse != nil {
		return Block{X: b.X.Transposed()}
	}
	return Block{X: b.X, Transposed: !b.Transposed}
}

// copyRows copies as many samples as dst has rows, starting at from.
func (b *Block) copyRows(dst kernel.Matrix, from int) {
	switch {
	case dst.Cols == 0:
	case b.Transposed:
		kernel.Transpose(dst, b.X.Dense.Slice(0, dst.Cols, from, from+dst.Rows))
	case b.X.Sparse == nil:
		kernel.Copy(dst, b.X.Dense.Slice(from, from+dst.Rows, 0, dst.Cols))
	default:
		for i := range dst.Rows {
			b.X.CopyRow(dst.Row(i), from+i)
		}
	}
}

// mostlyZeros reports whether sums over the stored entries alone beat the
// vector kernels, which do about ten entries in the time of one.
func (b *Block) mostlyZeros() bool {
	const vectorGain = 10
	return b.X.Sparse != nil && vectorGain*(b.X.Entries()+2*b.X.Rows) < b.X.Rows*b.X.Cols
}

func (b *Block) target(i int) float64 {
	if b.Y == nil {
		return 0
	}
	return b.Y[i]
}

// Weight returns that of sample i.
func (b *Block) Weight(i int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[i]
}

// root returns √wᵢ, by which row i is multiplied.
func (b *Block) root(i int) dd.Float { return dd.Of(b.Weight(i)).Sqrt() }

// checkFinite names the first number of X or y that is NaN or infinite.
func (b *Block) checkFinite() error {
	if !b.Transposed || b.X.CheckFinite() != nil {
		if err := b.ByRows().CheckFinite(); err != nil {
			return err
		}
	}
	return check.Vector("y", b.Y, len(b.Y))
}

// notFinite explains why the sums of b are not finite.
func (b *Block) notFinite() error {
	if err := b.checkFinite(); err != nil {
		return err
	}
	return check.BadInput("a feature overflows once raised to a power or centred: rescale it, or lower the degree")
}

// A lane is one thread's share of a pass.
type lane interface {
	// add takes in the samples [from, to), which fit in the workspace c.
	add(c *chunk, b Block, from, to int) error
}

// sweep makes one pass over the data. It returns at least one lane, and the
// number of samples that it saw. Each lane keeps so many rows of sums.
func sweep[L lane](ctx context.Context, scan Scan, t Terms, keptRows int, newLane func() L) (lanes []L, seen int, err error) {
	lanes = []L{newLane()}
	err = scan(func(b Block) error {
		n, _ := b.Dims()
		seen += b.Counted()
		failures := make([]error, laneCount(n, t.width(), keptRows))
		for len(lanes) < len(failures) {
			lanes = append(lanes, newLane())
		}
		kernel.Parallel(len(failures), func(piece int) {
			from, to := kernel.Span(piece, len(failures), n)
			failures[piece] = feed(ctx, lanes[piece], t, b, from, to)
		})
		for _, failure := range failures {
			if failure != nil {
				return failure
			}
		}
		return nil
	})
	return lanes, seen, err
}

func feed(ctx context.Context, l lane, t Terms, b Block, from, to int) error {
	c, size := newChunk(t), chunkRows(t.width())
	defer spareChunks.Put(c)
	for ; from < to && ctx.Err() == nil; from += size {
		if err := l.add(c, b, from, min(from+size, to)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// laneCount splits a block only if the work repays the threads, and if each
// lane's sums and chunk stay small beside its samples. Otherwise the kernels
// share out a wide matrix themselves.
func laneCount(samples, width, keptRows int) int {
	const entriesPerLane, samplesPerKeptRow, sharedByKernels = 1 << 17, 50, 128
	count := min(kernel.Workers(), samples*width/entriesPerLane, samples/(samplesPerKeptRow*keptRows))
	if count < kernel.Workers() && width >= sharedByKernels {
		return 1
	}
	return max(count, 1)
}
