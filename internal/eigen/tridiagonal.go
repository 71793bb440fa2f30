package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// tridiagonal is A = unit·QTQᵀ, where Q is a product of reflections I − τvvᵀ.
type tridiagonal struct {
	diagonal, beside []float64 // of T
	unit             float64
	reflectors       kernel.Matrix // row k holds the k-th v, right of the diagonal
	taus             []float64
}

// mostPending is how many rank-one updates wait to be made as one matrix product.
const mostPending = 32

// tridiagonalize returns nil if a is not finite, or the context ends first. A
// reflection changes the rows below it to A − vwᵀ − wvᵀ, with w = p − ½τ(pᵀv)v and
// p = τAv. The latest of these changes wait, as A − LᵀR.
func tridiagonalize(ctx context.Context, a *mat.SymDense) *tridiagonal {
	work, unit := scaledCopy(ldl.Symmetric(a.RawSymmetric()))
	if !kernel.AllFinite(work.Data) {
		return nil
	}
	n := work.Rows
	t := &tridiagonal{make([]float64, n), make([]float64, n-1), unit, work, make([]float64, n-1)}
	room := min(mostPending, 2*n)
	left, right, weights := kernel.NewMatrix(room, n), kernel.NewMatrix(room, n), make([]float64, room)
	for k, pending := 0, 0; ctx.Err() == nil; k++ {
		if pending == room {
			kernel.AddUpperTransProduct(work.Slice(k, n, k, n), -1, left.Slice(0, room, k, n), right.Slice(0, room, k, n))
			pending = 0
		}
		for i := range pending {
			weights[i] = left.At(i, k)
		}
		kernel.AddTransVec(work.Row(k)[k:], -1, right.Slice(0, pending, k, n), weights[:pending])
		if t.diagonal[k] = work.At(k, k); k == n-1 {
			return t
		}
		v, w := work.Row(k)[k+1:], right.Row(pending)[k+1:]
		t.beside[k], t.taus[k] = gonum.Implementation{}.Dlarfg(len(v), v[0], v[1:], 1)
		if v[0] = 1; t.taus[k] == 0 {
			continue
		}
		kernel.MulSymmetricVec(w, work.Slice(k+1, n, k+1, n), v)
		kernel.MulVec(weights[:pending], right.Slice(0, pending, k+1, n), v)
		kernel.AddTransVec(w, -1, left.Slice(0, pending, k+1, n), weights[:pending])
		kernel.Scale(w, t.taus[k], w)
		kernel.AddScaled(w, -t.taus[k]*kernel.Dot(w, v)/2, v)

		copy(left.Row(pending)[k+1:], v)
		copy(left.Row(pending + 1)[k+1:], w)
		copy(right.Row(pending + 1)[k+1:], v)
		pending += 2
	}
	return nil
}

// scaledCopy returns the upper triangle of a, in a unit near its largest entry so that
// no sum overflows. The unit is a power of two, which rounds nothing.
func scaledCopy(a kernel.Matrix) (scaled kernel.Matrix, unit float64) {
	largest := 0x1p-1000
	for i := range a.Rows {
		largest = max(largest, kernel.MaxAbs(a.Row(i)[i:]))
	}
	scaled, unit = kernel.NewMatrix(a.Rows, a.Rows), math.Ldexp(1, math.Ilogb(largest))
	for i := range a.Rows {
		kernel.Scale(scaled.Row(i)[i:], 1/unit, a.Row(i)[i:])
	}
	return scaled, unit
}
