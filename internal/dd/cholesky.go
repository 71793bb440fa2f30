package dd

import (
	"context"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// Cholesky is G = RᵀR for a Gram matrix G = AᵀA whose columns have been put in
// Order. R = [R₁ R₂] has a row for each of the first Rank columns, which are
// independent, and R₁ is upper triangular. It is also the R of A's pivoted QR.
type Cholesky struct {
	Order []int
	Rank  int
	R     Matrix

	inverse Vector // the reciprocals of R's diagonal
}

// Rounded factorizes the upper triangle of g in float64, without pivoting. It
// returns nil if g is not positive definite in that arithmetic.
func Rounded(g Matrix) *Cholesky {
	n := g.Size()
	var chol ldl.Cholesky
	if !chol.Factorize(g.Hi, 0) {
		return nil
	}
	zeros := kernel.Matrix{Rows: n, Cols: n, Data: make([]float64, n)} // one row, with a stride of 0
	c := &Cholesky{Order: naturalOrder(n), Rank: n, R: Matrix{chol.U, zeros}, inverse: NewVector(n)}
	for k := range n {
		c.inverse.Set(k, Of(1).Div(c.R.At(k, k)))
	}
	return c
}

// Pivoted factorizes the upper triangle of g, and reveals its rank. Column j is
// dependent if its distance from the span of the others is at most noise[j].
// The only error is the context's.
func Pivoted(ctx context.Context, g Matrix, noise []float64) (*Cholesky, error) {
	n := g.Size()
	c := &Cholesky{Order: naturalOrder(n), R: NewMatrix(n, n), inverse: NewVector(n)}
	left := NewVector(n) // each column's squared distance from the span so far
	for j := range n {
		left.Set(j, g.At(j, j))
	}
	for ; c.Rank < n && ctx.Err() == nil; c.Rank++ {
		pivot := c.choosePivot(left, noise)
		if pivot < 0 {
			break
		}
		c.swap(c.Rank, pivot)
		c.addRow(&g, left)
	}
	return c, ctx.Err()
}

func naturalOrder(n int) []int {
	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	return order
}

// choosePivot returns the place of the earliest column that stands nearly as
// far above its noise as any, or −1 if none does. So of several columns that
// depend on each other the last is left over, as a reader expects.
func (c *Cholesky) choosePivot(left Vector, noise []float64) int {
	const nearly = 0.01
	best := 0.0
	for _, j := range c.Order[c.Rank:] {
		if ratio := left.Hi[j] / (noise[j] * noise[j]); ratio > best {
			best = ratio
		}
	}
	pivot, enough := -1, max(1, nearly*best)
	for k := c.Rank; k < len(c.Order); k++ {
		j := c.Order[k]
		if (pivot < 0 || j < c.Order[pivot]) && left.Hi[j]/(noise[j]*noise[j]) >= enough {
			pivot = k
		}
	}
	return pivot
}

func (c *Cholesky) swap(k, l int) {
	c.Order[k], c.Order[l] = c.Order[l], c.Order[k]
	for i := 0; i < c.Rank && k != l; i++ {
		kept := c.R.At(i, k)
		c.R.Set(i, k, c.R.At(i, l))
		c.R.Set(i, l, kept)
	}
}

// addRow computes the next row of R from the rows above it.
func (c *Cholesky) addRow(g *Matrix, left Vector) {
	const sharedEntries = 1 << 15
	k, n := c.Rank, len(c.Order)
	row := c.R.Row(k)
	for l := k + 1; l < n; l++ {
		row.Set(l, g.Symmetric(c.Order[k], c.Order[l]))
	}
	if k*(n-k) < sharedEntries {
		c.eliminate(k+1, n)
	} else {
		pieces := kernel.Workers()
		kernel.Parallel(pieces, func(piece int) {
			from, to := kernel.Span(piece, pieces, n-k-1)
			c.eliminate(k+1+from, k+1+to)
		})
	}
	diagonal := left.At(c.Order[k]).Sqrt()
	inverse := Of(1).Div(diagonal)
	row.Set(k, diagonal)
	c.inverse.Set(k, inverse)
	for l := k + 1; l < n; l++ {
		entry := row.At(l).Mul(inverse)
		row.Set(l, entry)
		left.AddAt(c.Order[l], entry.Mul(entry).Neg())
	}
}

func (c *Cholesky) eliminate(from, to int) {
	row := c.R.Row(c.Rank).Slice(from, to)
	for i := range c.Rank {
		row.AddScaled(c.R.At(i, c.Rank).Neg(), c.R.Row(i).Slice(from, to))
	}
}

// Solve returns the solution of Gx = b that is 0 in the dependent columns.
func (c *Cholesky) Solve(b Vector) Vector {
	x := NewVector(len(c.Order))
	c.backSubstitute(x, c.Forward(b))
	return x
}

// Forward returns z = R₁⁻ᵀb, the first half of a solve. Then bᵀx = ‖z‖².
func (c *Cholesky) Forward(b Vector) Vector {
	z := NewVector(c.Rank)
	for k, j := range c.Order[:c.Rank] {
		z.Set(k, b.At(j))
	}
	for k := range c.Rank {
		z.Set(k, z.At(k).Mul(c.inverse.At(k)))
		z.Slice(k+1, c.Rank).AddScaled(z.At(k).Neg(), c.R.Row(k).Slice(k+1, c.Rank))
	}
	return z
}

// backSubstitute stores R₁⁻¹z in the independent columns of x. It overwrites z.
func (c *Cholesky) backSubstitute(x, z Vector) {
	for k := c.Rank - 1; k >= 0; k-- {
		known := c.R.Row(k).Slice(k+1, c.Rank).Dot(z.Slice(k+1, c.Rank))
		z.Set(k, z.At(k).Sub(known).Mul(c.inverse.At(k)))
		x.Set(c.Order[k], z.At(k))
	}
}

// Dependent returns the dependent columns, in increasing order.
func (c *Cholesky) Dependent() []int { return slices.Sorted(slices.Values(c.Order[c.Rank:])) }

// NullSpace returns a basis of the solutions of Gx = 0. Row k is 1 in the
// dependent column Order[Rank+k], and 0 in the other dependent columns.
func (c *Cholesky) NullSpace() Matrix {
	n := len(c.Order)
	basis := NewMatrix(n-c.Rank, n)
	kernel.Parallel(n-c.Rank, func(k int) {
		z := NewVector(c.Rank)
		for i := range c.Rank {
			z.Set(i, c.R.At(i, c.Rank+k).Neg())
		}
		c.backSubstitute(basis.Row(k), z)
		basis.Set(k, c.Order[c.Rank+k], Of(1))
	})
	return basis
}

// InverseDiagonal returns the diagonal of (R₁ᵀR₁)⁻¹, and 0 for the dependent
// columns. It works in float64, so its error follows the condition of R, which
// is the root of G's.
func (c *Cholesky) InverseDiagonal() []float64 {
	inverse, diagonal := kernel.NewMatrix(c.Rank, c.Rank), make([]float64, len(c.Order))
	ldl.InvertUpperTrans(inverse, c.R.Hi.Slice(0, c.Rank, 0, c.Rank))
	for i := range c.Rank {
		for k, entry := range inverse.Row(i)[:i+1] {
			diagonal[c.Order[k]] += entry * entry
		}
	}
	return diagonal
}
