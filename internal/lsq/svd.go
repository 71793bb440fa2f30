package lsq

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/kernel"
)

// useSVD makes f solve through the singular value decomposition UΣVᵀ of its
// independent columns, each scaled to length 1, and returns Σ.
func (f *factor) useSVD(ctx context.Context) ([]float64, error) {
	n := f.Rank
	if n == 0 {
		return nil, nil
	}
	rows, scales := kernel.NewMatrix(n, n), make([]float64, n)
	for i := range n {
		copy(rows.Row(i)[i:], f.R.Hi.Row(i)[i:])
		for k, entry := range rows.Row(i) {
			scales[k] += entry * entry
		}
	}
	for k, squares := range scales {
		scales[k] = 1 / math.Sqrt(squares)
	}
	for i := range n {
		kernel.Mul(rows.Row(i), rows.Row(i), scales)
	}
	products := rowProducts{kernel.NewMatrix(n, n), kernel.NewMatrix(n, n)}
	rows = nearlyOrthogonal(ctx, rows, products)
	squares, err := orthogonalize(ctx, rows, products) // which makes them ΣVᵀ
	if err != nil {
		return nil, err
	}
	f.allowForRounding()
	f.solve = func(b dd.Vector) dd.Vector { // x = VΣ⁻²Vᵀb
		z, along, x := make([]float64, n), make([]float64, n), dd.NewVector(b.Len())
		for k, j := range f.Order[:n] {
			z[k] = b.Hi[j] * scales[k]
		}
		kernel.MulVec(along, rows, z)
		for k, square := range squares {
			along[k] /= square * square
		}
		kernel.MulTransVec(z, rows, along)
		for k, j := range f.Order[:n] {
			x.Hi[j] = z[k] * scales[k]
		}
		return x
	}
	values := slices.Sorted(slices.Values(squares))
	slices.Reverse(values)
	for k, square := range values {
		values[k] = math.Sqrt(square)
	}
	return values, nil
}

// rowProducts is the room to form AAᵀ.
type rowProducts struct{ columns, gram kernel.Matrix }

// of returns the upper triangle of AAᵀ.
func (p rowProducts) of(a kernel.Matrix) kernel.Matrix {
	kernel.Transpose(p.columns, a)
	clear(p.gram.Data)
	kernel.AddUpperTransProduct(p.gram, 1, p.columns, p.columns)
	return p.gram
}

// nearlyOrthogonal returns UᵀA for the eigenvectors U of AAᵀ. That resolves only
// the larger singular values, but leaves the rotations little to do.
func nearlyOrthogonal(ctx context.Context, a kernel.Matrix, products rowProducts) kernel.Matrix {
	n := a.Rows
	_, vectors := eigen.Decompose(ctx, mat.NewSymDense(n, products.of(a).Data))
	if vectors == nil {
		return a
	}
	turned := kernel.NewMatrix(n, n)
	kernel.AddProduct(turned, 1, kernel.Matrix(vectors.RawMatrix()), a)
	return turned
}

// orthogonalize rotates pairs of rows until all are orthogonal, and returns
// their squared lengths. This is the one-sided Jacobi method (M. Hestenes,
// "Inversion of matrices by biorthogonalization and related results", 1958).
// It goes by blocks that stay in the cache. The pairs of blocks whose numbers
// have one sum share no row, so threads take them at once. One matrix
// product tells each sweep which pairs to leave alone.
func orthogonalize(ctx context.Context, a kernel.Matrix, products rowProducts) ([]float64, error) {
	const mostSweeps, blockRows = 60, 16
	squares, blocks := make([]float64, a.Rows), (a.Rows-1)/blockRows+1
	for range mostSweeps {
		gram := products.of(a)
		for i := range squares {
			squares[i] = kernel.Dot(a.Row(i), a.Row(i))
		}
		var rotated atomic.Bool
		for sum := 0; sum < 2*blocks-1 && ctx.Err() == nil; sum++ {
			first := max(0, sum-blocks+1)
			kernel.Parallel(sum/2-first+1, func(piece int) {
				upper, lower, moved := (first+piece)*blockRows, (sum-first-piece)*blockRows, false
				for i := upper; i < min(upper+blockRows, a.Rows); i++ {
					for j := max(lower, i+1); j < min(lower+blockRows, a.Rows); j++ {
						if !orthogonal(gram.At(i, j), squares[i], squares[j]) {
							moved = rotatePair(a.Row(i), a.Row(j), &squares[i], &squares[j]) || moved
						}
					}
				}
				if moved {
					rotated.Store(true)
				}
			})
		}
		if !rotated.Load() || ctx.Err() != nil {
			return squares, ctx.Err()
		}
	}
	return nil, errors.New("the singular value decomposition did not converge")
}

// orthogonal judges two vectors by their products.
func orthogonal(xy, xx, yy float64) bool {
	const cosine = 1e-15
	return !(xy*xy > cosine*cosine*xx*yy)
}

// rotatePair makes x and y orthogonal and updates their squared lengths, unless
// they are orthogonal already.
func rotatePair(x, y []float64, xx, yy *float64) (rotated bool) {
	const cancelled = 1e-4
	xy := kernel.Dot(x, y)
	if orthogonal(xy, *xx, *yy) {
		return false
	}
	half := (*xx - *yy) / 2
	tan := xy / (half + math.Copysign(math.Sqrt(half*half+xy*xy), half))
	cos := 1 / math.Sqrt(1+tan*tan)
	kernel.Rotate(x, y, cos, cos*tan)
	before := min(*xx, *yy)
	if *xx, *yy = *xx+tan*xy, *yy-tan*xy; min(*xx, *yy) < cancelled*before {
		*xx, *yy = kernel.Dot(x, x), kernel.Dot(y, y)
	}
	return true
}
