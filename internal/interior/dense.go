package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// denseBackend folds the inequality rows into P, as AᵀWA, and factorizes that
// together with the equalities.
type denseBackend struct {
	n                        int
	p, a                     kernel.Matrix
	equalities, inequalities []int // rows of a

	factor   *ldl.QuasiDefinite
	weight   []float64     // W, which is 0 for an equality
	weighted kernel.Matrix // some rows of √W·A
	rows     []float64     // scratch, for each row
	folded   []float64     // a vector of the folded system
}

// suitsDense reports whether the matrices are so full that the dense back end
// is the faster, and fits in memory.
func (r *reduced) suitsDense(maxMemory int64) bool {
	const leastOrder, leastShare, bytesPerEntry = 5, 0.25, 8
	n, m := float64(r.n), float64(r.size()-r.n)
	inP := 2 * float64(r.matrix.Start[r.n])
	inA := float64(len(r.matrix.Value) - r.matrix.Start[r.n])
	order := n
	for i := r.n; i < r.size(); i++ {
		if r.isEquality(i) {
			order++
		}
	}
	// With few rows and a sparse P, it is better to eliminate the variables.
	fills := inP >= leastShare*n*n || m >= n
	return n >= leastOrder && fills && order <= 2*n && inP+inA >= leastShare*n*(n+m) &&
		bytesPerEntry*(n*(n+m)+order*order) <= float64(maxMemory)
}

func newDenseBackend(ctx context.Context, r *reduced) *denseBackend {
	const rowsAtOnce = 320
	n, m := r.n, r.size()-r.n
	b := &denseBackend{
		n: n, p: kernel.NewMatrix(n, n), a: kernel.NewMatrix(m, n),
		weight: make([]float64, m), weighted: kernel.NewMatrix(min(m, rowsAtOnce), n), rows: make([]float64, m),
	}
	for i := range n {
		index, value := r.matrix.Row(i)
		for k, j := range index {
			b.p.Row(i)[j], b.p.Row(int(j))[i] = value[k], value[k]
		}
	}
	for i := range m {
		index, value := r.matrix.Row(n + i)
		kernel.SparseAddScaled(b.a.Row(i), 1, index, value)
		if r.isEquality(n + i) {
			b.equalities = append(b.equalities, i)
		} else {
			b.inequalities = append(b.inequalities, i)
		}
	}
	order := n + len(b.equalities)
	b.factor, b.folded = ldl.NewQuasiDefinite(order, n), make([]float64, order)
	b.factor.Proceed = func() bool { return ctx.Err() == nil }
	return b
}

func (b *denseBackend) multiply(dst, v []float64) {
	b.curve(dst[:b.n], v[:b.n])
	kernel.AddTransVec(dst[:b.n], 1, b.a, v[b.n:])
	kernel.MulVec(dst[b.n:], b.a, v[:b.n])
}

func (b *denseBackend) curve(dst, x []float64) { kernel.MulVec(dst, b.p, x) }

func (b *denseBackend) factorize(diagonal []float64) bool {
	n, u := b.n, b.factor.U
	clear(u.Data)
	for j := range n {
		copy(u.Row(j)[j:], b.p.Row(j)[j:])
		u.Row(j)[j] += diagonal[j]
	}
	for e, i := range b.equalities {
		for j, v := range b.a.Row(i) {
			u.Row(j)[n+e] = v
		}
		u.Row(n + e)[n+e] = diagonal[n+i]
	}
	for done := 0; done < len(b.inequalities); done += b.weighted.Rows {
		if !b.factor.Proceed() {
			return false
		}
		block := b.inequalities[done:min(done+b.weighted.Rows, len(b.inequalities))]
		weighted := b.weighted.Slice(0, len(block), 0, n)
		for k, i := range block {
			b.weight[i] = -1 / diagonal[n+i]
			kernel.Scale(weighted.Row(k), math.Sqrt(b.weight[i]), b.a.Row(i))
		}
		kernel.AddUpperTransProduct(u.Slice(0, n, 0, n), 1, weighted, weighted)
	}
	return b.factor.Factorize()
}

func (b *denseBackend) solve(v []float64) {
	x, y, dx := v[:b.n], v[b.n:], b.folded[:b.n]
	copy(dx, x)
	kernel.Mul(b.rows, b.weight, y)
	kernel.AddTransVec(dx, 1, b.a, b.rows)
	for e, i := range b.equalities {
		b.folded[b.n+e] = y[i]
	}
	b.factor.Solve(b.folded)

	copy(x, dx)
	kernel.MulVec(b.rows, b.a, x)
	kernel.Sub(y, b.rows, y)
	kernel.Mul(y, y, b.weight)
	for e, i := range b.equalities {
		y[i] = b.folded[b.n+e]
	}
}

func (b *denseBackend) solvesPerFactorization() float64 {
	// A factorization has about n/4 times the multiplications, and does them about four times as fast.
	const columnsPerSolve = 16
	return float64(b.n) / columnsPerSolve
}
