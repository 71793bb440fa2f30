// Package ldl factorizes symmetric matrices, dense and sparse, without row
// exchanges: positive definite ones, and the quasi-definite ones that
// regularized KKT systems give.
package ldl

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// A panel of at most this many rows is eliminated row by row.
const thinPanel = 8

// eliminator writes the leading rows of a symmetric matrix as those of UᵀSU,
// with U upper triangular and S a diagonal of signs. That is LDLᵀ with √|D|
// folded into the factor, and with no negative sign it is Cholesky's.
// Its zero value is ready, and keeps its scratch space between calls.
type eliminator struct {
	signed []float64
}

// pivotRule is given each pivot as it was computed, and returns the one to use.
// Zero or a value that is not finite ends the factorization.
type pivotRule func(row int, pivot float64) float64

// factor overwrites a panel, k rows whose first k columns are the diagonal
// block, with the same rows of U, and fills sign. Rows are numbered from first
// for the rule. Entries below the diagonal are ignored and may be overwritten.
//
// Halving the panel leaves nearly all the work to matrix products.
func (e *eliminator) factor(panel kernel.Matrix, sign []float64, first int, rule pivotRule) bool {
	if panel.Rows <= thinPanel {
		return factorThin(panel, sign, first, rule)
	}
	half := splitPoint(panel.Rows)
	if !e.factor(panel.Slice(0, half, 0, panel.Cols), sign[:half], first, rule) {
		return false
	}
	rest := panel.Slice(half, panel.Rows, half, panel.Cols)
	e.subtract(rest, panel.Slice(0, half, half, panel.Cols), sign[:half])
	return e.factor(rest, sign[half:], first+half, rule)
}

// splitPoint halves n at a whole number of thin panels.
func splitPoint(n int) int { return (n/2 + thinPanel - 1) / thinPanel * thinPanel }

func factorThin(panel kernel.Matrix, sign []float64, first int, rule pivotRule) bool {
	var weights [thinPanel]float64
	for i := range panel.Rows {
		for r := range i {
			weights[r] = -sign[r] * panel.At(r, i)
		}
		row := panel.Row(i)[i:]
		kernel.AddRows(row, panel.Slice(0, i, i, panel.Cols), weights[:i])
		pivot := rule(first+i, row[0])
		root := math.Sqrt(math.Abs(pivot))
		if !(root > 0 && root <= math.MaxFloat64) {
			return false
		}
		sign[i] = math.Copysign(1, pivot)
		kernel.Scale(row, sign[i]/root, row)
		row[0] = root
	}
	return true
}

// subtract takes the first c.Rows rows of UᵀSU from c, on and above the
// diagonal: the update that finished rows u make to later ones.
func (e *eliminator) subtract(c, u kernel.Matrix, sign []float64) {
	left := u.Slice(0, u.Rows, 0, c.Rows)
	if kernel.Sum(sign) != float64(len(sign)) {
		if size := left.Rows * left.Cols; len(e.signed) < size {
			e.signed = make([]float64, size)
		}
		signed := kernel.Matrix{Rows: left.Rows, Cols: left.Cols, Data: e.signed, Stride: left.Cols}
		for i, s := range sign {
			kernel.Scale(signed.Row(i), s, left.Row(i))
		}
		left = signed
	}
	kernel.AddUpperTransProduct(c, -1, left, u)
}
