package ldl

import "github.com/optmath/optmath/internal/kernel"

// These read only the upper triangle of the square matrix u.

// SolveUpper overwrites x with U⁻¹x.
func SolveUpper(u kernel.Matrix, x []float64) { kernel.SolveUpper(u, x) }

// SolveUpperTrans overwrites x with U⁻ᵀx.
func SolveUpperTrans(u kernel.Matrix, x []float64) { kernel.SolveUpperTrans(u, x) }

// solveUpperTransMatrix overwrites B with U⁻ᵀB.
func solveUpperTransMatrix(u, b kernel.Matrix) {
	n := u.Rows
	if n > tileRows {
		half := splitPoint(n)
		top, bottom := b.Slice(0, half, 0, b.Cols), b.Slice(half, n, 0, b.Cols)
		solveUpperTransMatrix(u.Slice(0, half, 0, half), top)
		kernel.AddTransProduct(bottom, -1, u.Slice(0, half, half, n), top)
		solveUpperTransMatrix(u.Slice(half, n, half, n), bottom)
		return
	}
	var weights [tileRows]float64
	for i := range n {
		for r := range i {
			weights[r] = -u.At(r, i)
		}
		kernel.AddRows(b.Row(i), b.Slice(0, i, 0, b.Cols), weights[:i])
		kernel.Scale(b.Row(i), 1/u.At(i, i), b.Row(i))
	}
}

// InvertUpperTrans sets dst to U⁻ᵀ, which is lower triangular.
func InvertUpperTrans(dst, u kernel.Matrix) {
	n := u.Rows
	for i := range n {
		clear(dst.Row(i))
		dst.Row(i)[i] = 1
	}
	if n <= band {
		solveUpperTransMatrix(u, dst)
	} else {
		solveInBands(dst, u)
	}
}

const band = 96

// solveInBands solves for a lower triangular dst. A band of its columns is zero
// above the first, so its solve starts there.
func solveInBands(dst, u kernel.Matrix) {
	n := u.Rows
	kernel.Parallel((n+band-1)/band, func(piece int) {
		j := piece * band
		solveUpperTransMatrix(u.Slice(j, n, j, n), dst.Slice(j, n, j, min(j+band, n)))
	})
}
