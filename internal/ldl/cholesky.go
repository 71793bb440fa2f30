package ldl

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/optmath/optmath/internal/kernel"
)

// Cholesky is the factorization A + shift·I = UᵀU. Its zero value is ready, and
// factorizing again at no larger a size allocates nothing.
type Cholesky struct {
	// U is the factor. It is zero below the diagonal.
	U kernel.Matrix

	definite
}

// Symmetric views the storage of a gonum symmetric matrix, whose upper triangle counts.
func Symmetric(a blas64.Symmetric) kernel.Matrix {
	return kernel.Matrix{Rows: a.N, Cols: a.N, Data: a.Data, Stride: a.Stride}
}

// definite eliminates with positive pivots.
type definite struct {
	eliminator
	ones []float64
}

func (d *definite) factorDefinite(panel kernel.Matrix) bool {
	if len(d.ones) < panel.Rows {
		d.ones = slices.Repeat([]float64{1}, panel.Rows)
	}
	return d.factor(panel, d.ones[:panel.Rows])
}

// Factorize reads the upper triangle of a, and reports whether a + shift·I is
// positive definite. Rounding can let a singular matrix pass.
func (c *Cholesky) Factorize(a kernel.Matrix, shift float64) bool {
	n := a.Rows
	if c.U.Rows != n {
		c.U = kernel.Matrix{Rows: n, Cols: n, Stride: n, Data: slices.Grow(c.U.Data[:0], n*n)[:n*n]}
		clear(c.U.Data)
	}
	for i := range n {
		row := c.U.Row(i)[i:]
		copy(row, a.Row(i)[i:])
		row[0] += shift
	}
	ok := c.factorDefinite(c.U)
	for i := range n {
		// Products spill no further below the diagonal than one thin panel.
		clear(c.U.Row(i)[max(0, i-kernel.ThinPanel):i])
	}
	return ok
}

// Solve overwrites x with (UᵀU)⁻¹x.
func (c *Cholesky) Solve(x []float64) {
	SolveUpperTrans(c.U, x)
	SolveUpper(c.U, x)
}
