package dd

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Projector shortens vectors by moving them along the rows of a basis.
type Projector struct {
	basis Matrix // orthonormal in the entries that count
	first int
}

// NewProjector prepares to minimize the norm of the entries from first on. The
// entries before first move too, but do not count. It overwrites the basis by
// modified Gram–Schmidt, since the Gram matrix of rows in very different units
// is beyond even this arithmetic. The only error is the context's.
func NewProjector(ctx context.Context, basis Matrix, first int) (*Projector, error) {
	p := &Projector{basis: basis, first: first}
	for k := 0; k < basis.Size() && ctx.Err() == nil; k++ {
		row := basis.Row(k)
		p.removeParts(row, k)
		if size := kernel.MaxAbs(p.counted(row).Hi); size > 0 {
			row.Scale(Of(1).Ldexp(-math.Ilogb(size))) // so that no square vanishes
			row.Scale(Of(1).Div(p.counted(row).Dot(p.counted(row)).Sqrt()))
		}
	}
	return p, ctx.Err()
}

// Shorten makes x orthogonal to the basis, in place.
func (p *Projector) Shorten(x Vector) {
	p.removeParts(x, p.basis.Size())
	p.removeParts(x, p.basis.Size()) // the small entries need it even if the large ones do not
}

// Gram returns the upper triangle of QᵀQ, where the rows of Q are the basis.
func (p *Projector) Gram() Matrix {
	n, count := p.basis.Hi.Cols, p.basis.Size()
	gram, column := NewMatrix(n, n), NewVector(count)
	for j := range n {
		for k := range count {
			column.Set(k, p.basis.At(k, j))
		}
		if kernel.MaxAbs(column.Hi) > 0 {
			right := p.basis.Slice(0, count, j, n)
			gram.Row(j).Slice(j, n).AddRows(&right, column)
		}
	}
	return gram
}

// removeParts makes x orthogonal to the first rows of the basis. It goes over
// them again while cancellation leaves mostly rounding.
func (p *Projector) removeParts(x Vector, rows int) {
	const cancelled, mostRounds = 1e-4, 20
	counted := p.counted(x)
	for range mostRounds {
		before := kernel.MaxAbs(counted.Hi)
		for k := range rows {
			row := p.basis.Row(k)
			x.AddScaled(p.counted(row).Dot(counted).Neg(), row)
		}
		if kernel.MaxAbs(counted.Hi) >= cancelled*before {
			return
		}
	}
}

func (p *Projector) counted(v Vector) Vector { return v.Slice(p.first, v.Len()) }
