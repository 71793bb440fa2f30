package interior

import (
	"context"
	"sync"

	"github.com/optmath/optmath/internal/ldl"
)

// backend does the linear algebra of K = [P Aᵀ; A 0], dense or sparse.
type backend interface {
	// multiply sets dst = Kv.
	multiply(dst, v []float64)
	// curve sets dst = Px.
	curve(dst, x []float64)
	// reload takes in new values of the entries that the cones add.
	reload()
	// factorize prepares to solve with K plus a diagonal, which is positive for
	// the variables and negative for the rows. It fails if rounding has turned
	// a pivot's sign.
	factorize(diagonal []float64) bool
	// solve overwrites v with the solution.
	solve(v []float64)
	// solvesPerFactorization compares the costs of the two.
	solvesPerFactorization() float64
}

// newBackend returns the back end for a problem as rescale leaves it.
func newBackend(ctx context.Context, r *reduced, strategy Strategy, maxMemory int64, rescale func()) (backend, error) {
	const fewestToShare = 2000
	if len(r.cones) > 0 {
		rescale()
		r.lift()
		rescale = func() {}
	}
	if strategy == Bold {
		if parts := partition(r, maxMemory); parts != nil {
			rescale()
			return newDenseBackend(ctx, r, parts), nil
		}
	}
	// The analysis reads only the pattern, and the scaling changes only the values.
	var scaling sync.WaitGroup
	if r.size() < fewestToShare {
		rescale()
	} else {
		scaling.Go(rescale)
	}
	factor, err := ldl.NewSparse(ctx, r.matrix, r.n, maxMemory)
	scaling.Wait()
	return sparseBackend{r, factor}, err
}

type sparseBackend struct {
	*reduced
	factor *ldl.Sparse
}

func (b sparseBackend) multiply(dst, v []float64) {
	b.curve(dst[:b.n], v[:b.n])
	start, indices, values := b.matrix.Start, b.matrix.Index, b.matrix.Value
	dst = dst[:len(v)]
	for i := b.n; i < len(v); i++ {
		index := indices[start[i]:start[i+1]]
		value := values[start[i]:][:len(index)]
		sum, y := 0.0, v[i]
		for k, j := range index {
			sum += value[k] * v[j]
			dst[j] += value[k] * y
		}
		dst[i] = sum
	}
}

func (b sparseBackend) curve(dst, x []float64) {
	start, indices, values := b.matrix.Start, b.matrix.Index, b.matrix.Value
	dst = dst[:len(x)]
	for i, xi := range x {
		index := indices[start[i]:start[i+1]]
		value := values[start[i]:][:len(index)]
		sum := 0.0
		for k, j := range index {
			sum += value[k] * x[j]
			dst[j] += value[k] * xi
		}
		dst[i] = sum // which also undoes the diagonal's second contribution
	}
}

func (b sparseBackend) reload() {} // the factor shares the matrix's values

func (b sparseBackend) factorize(diagonal []float64) bool { return b.factor.Factorize(diagonal) }

func (b sparseBackend) solve(v []float64) { b.factor.Solve(v) }

func (b sparseBackend) solvesPerFactorization() float64 { return b.factor.SolvesPerFactorization() }
