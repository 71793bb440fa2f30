// Package eigen decomposes a symmetric matrix on our own kernels: reflections make
// it tridiagonal, and the QR iteration does the rest (Golub and Van Loan, Matrix
// Computations, §8.3).
package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

// Values returns the eigenvalues of a in ascending order, or nil if a is not finite
// or the context ends first.
func Values(ctx context.Context, a *mat.SymDense) []float64 {
	t := tridiagonalize(ctx, a)
	if t == nil || !(gonum.Implementation{}).Dsterf(len(t.diagonal), t.diagonal, t.beside) {
		return nil
	}
	kernel.Scale(t.diagonal, t.unit, t.diagonal)
	return t.diagonal
}

// Decompose is Values with the eigenvectors: row k belongs to value k.
func Decompose(ctx context.Context, a *mat.SymDense) (values []float64, vectors *mat.Dense) {
	t := tridiagonalize(ctx, a)
	if t == nil {
		return nil, nil
	}
	basis := newBasis(t.transposedQ(ctx))
	if !t.diagonalize(ctx, basis) {
		return nil, nil
	}
	n := len(t.diagonal)
	order, vectors := make([]int, n), mat.NewDense(n, n, t.reflectors.Data)
	floats.ArgsortStable(t.diagonal, order)
	for k, row := range order {
		basis.copyRow(vectors.RawRowView(k), row)
	}
	kernel.Scale(t.diagonal, t.unit, t.diagonal)
	return t.diagonal, vectors
}

// diagonalize rotates T, and the rows of the basis with it, until nothing is left
// beside the diagonal. It reports whether it got there.
func (t *tridiagonal) diagonalize(ctx context.Context, basis *basis) bool {
	const mostSweepsPerValue = 30
	for last, sweeps := len(t.beside), 0; last > 0; {
		first := last
		for first > 0 && !t.splitsAfter(first-1) {
			first--
		}
		if first == last {
			last--
			continue
		}
		if sweeps++; sweeps > mostSweepsPerValue*len(t.diagonal) || ctx.Err() != nil {
			return false
		}
		t.sweep(first, last, basis)
	}
	basis.catchUp()
	return ctx.Err() == nil
}

// splitsAfter reports whether the entry between rows k and k + 1 is negligible.
func (t *tridiagonal) splitsAfter(k int) bool {
	const rounding, tiny = 0x1p-53, 1e-140 // in T's unit, products of less would underflow
	return math.Abs(t.beside[k]) <= tiny+rounding*(math.Abs(t.diagonal[k])+math.Abs(t.diagonal[k+1]))
}

// sweep takes one implicit QR step on rows first to last, with Wilkinson's shift.
// The first rotation makes a bulge beside the band, and the others chase it out.
func (t *tridiagonal) sweep(first, last int, basis *basis) {
	d, e := t.diagonal, t.beside
	half := (d[last-1] - d[last]) / 2
	shift := d[last] - e[last-1]*e[last-1]/(half+math.Copysign(math.Hypot(half, e[last-1]), half))
	kept, bulge := d[first]-shift, e[first]
	for k := first; k < last; k++ {
		cos, sin, length := gonum.Implementation{}.Dlartg(kept, bulge)
		if k > first {
			e[k-1] = length
		}
		mixed := (d[k+1]-d[k])*sin + 2*cos*e[k]
		d[k], d[k+1], e[k] = d[k]+sin*mixed, d[k+1]-sin*mixed, cos*mixed-e[k]
		if k+1 < last {
			kept, bulge, e[k+1] = e[k], sin*e[k+1], cos*e[k+1]
		}
		basis.cos, basis.sin = append(basis.cos, cos), append(basis.sin, sin)
	}
	basis.endSweep(first, last)
}
