package interior

import (
	"context"
	"math"
	"sync"

	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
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
	// costs estimates the times of the two, in one unit.
	costs() (factorize, solve float64)
}

// newBackend returns the back end for a problem as rescale leaves it.
func newBackend(ctx context.Context, r *reduced, strategy Strategy, maxMemory int64, rescale func()) (backend, error) {
	const fewestToShare = 2000
	if strategy == Bold {
		if parts := partition(r, maxMemory); parts != nil {
			rescale()
			return newDenseBackend(ctx, r, parts), nil
		}
	}
	matrix := r.pattern(r.columns)
	fill := func() {
		rescale()
		r.fill(matrix)
	}
	// The normal equations square the condition number, and a small problem is to be solved exactly.
	if strategy == Bold && len(r.cones) == 0 && r.size() > qp.SmallSize {
		if uses, leaves := chooseLeaves(r, matrix); leaves >= r.size()-r.n && 2*leaves > r.n {
			fill()
			return normalOrWhole(ctx, r, matrix, uses, leaves, maxMemory)
		}
	}
	// The analysis reads only the pattern, and the scaling changes only the values.
	var scaling sync.WaitGroup
	if r.size() < fewestToShare {
		fill()
	} else {
		scaling.Go(fill)
	}
	factor, err := ldl.NewSparseIn(ctx, r.memory, matrix, r.n, maxMemory)
	scaling.Wait()
	return sparseBackend{r, matrix, factor}, err
}

// normalOrWhole eliminates the leaves first, unless that fills the factor and K's own order does not.
func normalOrWhole(ctx context.Context, r *reduced, matrix *sparse.CSR, uses []int32, leaves int, maxMemory int64) (backend, error) {
	// Ordering K takes about as long as a factorization of this cost for each of its entries.
	const ordering = 100
	cost := math.Inf(1)
	normal, err := newNormalBackend(ctx, r, matrix, uses, leaves, maxMemory)
	if err == nil {
		if cost, _ = normal.costs(); cost < ordering*float64(len(matrix.Index)+r.size()) {
			return normal, nil
		}
		maxMemory -= normal.bytes + normal.factor.Bytes()
	}
	factor, err := ldl.NewSparseIn(ctx, r.memory, matrix, r.n, maxMemory)
	if err == nil {
		if whole, _ := factor.Costs(); whole < cost {
			return sparseBackend{r, matrix, factor}, nil
		}
	} else if math.IsInf(cost, 1) {
		return nil, err
	}
	return normal, nil
}

type sparseBackend struct {
	*reduced
	matrix *sparse.CSR // the lower triangle of K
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
	if dst = dst[:len(x)]; !b.curved() {
		clear(dst)
		return
	}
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

// reload writes to the matrix, whose values the factor shares.
func (b sparseBackend) reload() {
	for _, c := range b.cones {
		for k, u := range b.part(c, b.u) {
			b.matrix.Value[b.matrix.Start[c.first+k+1]-1] = u
		}
		copy(b.matrix.Value[b.matrix.Start[c.shrink]:], b.part(c, b.v))
	}
}

func (b sparseBackend) factorize(diagonal []float64) bool { return b.factor.Factorize(diagonal) }

func (b sparseBackend) solve(v []float64) { b.factor.Solve(v) }

func (b sparseBackend) costs() (factorize, solve float64) { return b.factor.Costs() }
