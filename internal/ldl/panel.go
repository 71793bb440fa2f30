// Package ldl factorizes symmetric matrices, dense and sparse. Positive definite
// ones, and the quasi-definite ones that regularized KKT systems give, need no
// row exchanges. [Indefinite] makes them, and so takes any sparse matrix.
package ldl

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// eliminator writes the leading rows of a symmetric matrix as those of UᵀSU,
// with U upper triangular and S a diagonal of signs. That is LDLᵀ with √|D|
// folded into the factor, and with no negative sign it is Cholesky's.
// Its zero value is ready, and keeps its scratch space between calls.
type eliminator struct {
	// Proceed, if not nil, is asked now and then during a large factorization,
	// which fails once it returns false.
	Proceed func() bool

	// staircase says that panels end in a lower triangle, whose zeros need no work.
	staircase bool
	signed    []float64
}

// factor overwrites a panel, k rows whose first k columns are the diagonal
// block, with the same rows of U. It fails at a pivot that has not the given
// sign. Entries below the diagonal are ignored and may be overwritten.
//
// Halving the panel leaves nearly all the work to matrix products.
func (e *eliminator) factor(panel kernel.Matrix, sign []float64) bool {
	if panel.Rows <= kernel.ThinPanel {
		return kernel.Eliminate(panel, sign)
	}
	half, width := splitPoint(panel.Rows), panel.Cols
	if e.staircase {
		width -= panel.Rows - half
	}
	return e.factor(panel.Slice(0, half, 0, width), sign[:half]) &&
		e.subtract(panel.Slice(half, panel.Rows, half, width), panel.Slice(0, half, half, width), sign[:half]) &&
		e.factor(panel.Slice(half, panel.Rows, half, panel.Cols), sign[half:])
}

// tileRows is the height of the tiles that products work in.
const tileRows = 8

// splitPoint halves n at a whole number of tiles.
func splitPoint(n int) int { return (n/2 + tileRows - 1) / tileRows * tileRows }

// subtract takes the first c.Rows rows of UᵀSU from c, on and above the
// diagonal: the update that finished rows u make to later ones. It reports
// whether it was allowed to finish.
func (e *eliminator) subtract(c, u kernel.Matrix, sign []float64) bool {
	return kernel.InBands(c.Rows, e.Proceed, func(from, to int) {
		common, left := e.withSigns(u.Slice(0, u.Rows, from, to), sign)
		kernel.AddUpperTransProduct(c.Slice(from, to, from, c.Cols), -common, left, u.Slice(0, u.Rows, from, u.Cols))
	})
}

// withSigns returns SU, as a sign times a matrix.
func (e *eliminator) withSigns(u kernel.Matrix, sign []float64) (float64, kernel.Matrix) {
	if sum := kernel.Sum(sign); math.Abs(sum) == float64(len(sign)) {
		return math.Copysign(1, sum), u
	}
	if size := u.Rows * u.Cols; len(e.signed) < size {
		e.signed = make([]float64, size)
	}
	signed := view(e.signed, u.Rows, u.Cols)
	for i, s := range sign {
		kernel.Scale(signed.Row(i), s, u.Row(i))
	}
	return 1, signed
}

// signs returns 1 for each of n rows that is positive, and −1 for the others.
func signs(n int, positive func(row int) bool) []float64 {
	sign := make([]float64, n)
	for row := range sign {
		sign[row] = -1
		if positive(row) {
			sign[row] = 1
		}
	}
	return sign
}
