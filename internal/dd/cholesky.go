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
// What R holds below its diagonal means nothing.
type Cholesky struct {
	Order []int
	Rank  int
	R     Matrix

	inverse Vector // the reciprocals of R's diagonal
	arena   *Arena // the source of R, and of the vectors that the solves return
}

// Rounded factorizes the upper triangle of g in float64, without pivoting. It
// returns nil if g is not positive definite in that arithmetic.
func Rounded(g Matrix) *Cholesky {
	var chol ldl.Cholesky
	if !chol.Factorize(g.Hi, 0) {
		return nil
	}
	return OfTriangle(chol.U)
}

// OfTriangle returns the factorization of RᵀR, and keeps r.
func OfTriangle(r kernel.Matrix) *Cholesky {
	n := r.Rows
	zeros := kernel.Matrix{Rows: n, Cols: n, Data: make([]float64, n)} // one row, with a stride of 0
	c := &Cholesky{Order: naturalOrder(n), Rank: n, R: Matrix{r, zeros}, inverse: NewVector(n)}
	for k := range n {
		c.inverse.Set(k, Of(1).Div(c.R.At(k, k)))
	}
	return c
}

func naturalOrder(n int) []int {
	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	return order
}

// Solve returns the solution of Gx = b that is 0 in the dependent columns.
func (c *Cholesky) Solve(b Vector) Vector {
	x := c.arena.Vector(len(c.Order))
	c.backSubstitute(x, c.Forward(b))
	return x
}

// Forward returns z = R₁⁻ᵀb, the first half of a solve. Then bᵀx = ‖z‖².
func (c *Cholesky) Forward(b Vector) Vector {
	z := c.arena.Vector(c.Rank)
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
// dependent column Order[Rank+k], and 0 in the other dependent columns. If the
// context ends, some rows are left 0.
func (c *Cholesky) NullSpace(ctx context.Context) Matrix {
	n := len(c.Order)
	basis := NewMatrix(n-c.Rank, n)
	kernel.Parallel(n-c.Rank, func(k int) {
		if ctx.Err() != nil {
			return
		}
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
	inverse, diagonal := c.arena.rounded(c.Rank, c.Rank), c.arena.Floats(len(c.Order))
	ldl.InvertUpperTrans(inverse, c.R.Hi.Slice(0, c.Rank, 0, c.Rank))
	for i := range c.Rank {
		for k, entry := range inverse.Row(i)[:i+1] {
			diagonal[c.Order[k]] += entry * entry
		}
	}
	return diagonal
}
