package dd

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Projector shortens vectors by moving them along the rows of a basis.
type Projector struct {
	basis, counted Matrix
	gram           *Cholesky
}

// NewProjector prepares to minimize the norm of the entries from first on. The
// entries before first move too, but do not count. The only error is the
// context's.
func NewProjector(ctx context.Context, basis Matrix, first int) (*Projector, error) {
	const resolution = 1e-15 // the root of this arithmetic's precision
	k := basis.Size()
	p := &Projector{basis: basis, counted: basis.Slice(0, k, first, basis.Hi.Cols)}
	gram, noise := NewMatrix(k, k), make([]float64, k)
	kernel.Parallel(k, func(i int) {
		for j := i; j < k && ctx.Err() == nil; j++ {
			gram.Set(i, j, p.counted.Row(i).Dot(p.counted.Row(j)))
		}
		noise[i] = resolution * math.Sqrt(gram.At(i, i).Hi)
	})
	var err error
	p.gram, err = Pivoted(ctx, gram, noise)
	return p, err
}

// Shorten makes x orthogonal to the basis, in place.
func (p *Projector) Shorten(x Vector) {
	counted, along := x.Slice(x.Len()-p.counted.Hi.Cols, x.Len()), NewVector(p.basis.Size())
	for range 2 { // the second round removes what cancellation left of the first
		for k := range along.Len() {
			along.Set(k, p.counted.Row(k).Dot(counted))
		}
		move := p.gram.Solve(along)
		for k := range move.Len() {
			x.AddScaled(move.At(k).Neg(), p.basis.Row(k))
		}
	}
}
