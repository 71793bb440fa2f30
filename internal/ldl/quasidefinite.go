package ldl

import "github.com/optmath/optmath/internal/kernel"

// QuasiDefinite is the factorization UᵀSU of a dense matrix [E Aᵀ; A −F], with
// E and F positive definite. S holds the signs of the pivots.
type QuasiDefinite struct {
	// U is given the matrix's upper triangle, and Factorize overwrites it.
	U kernel.Matrix

	eliminator
	sign []float64
}

// NewQuasiDefinite makes room for a matrix of order n whose first rows are those of E.
func NewQuasiDefinite(n, positive int) *QuasiDefinite {
	return &QuasiDefinite{U: kernel.NewMatrix(n, n), sign: signs(n, func(row int) bool { return row < positive })}
}

// Factorize fails at a pivot that has not the expected sign.
func (f *QuasiDefinite) Factorize() bool { return f.factor(f.U, f.sign) }

// Solve overwrites b with the solution.
func (f *QuasiDefinite) Solve(b []float64) {
	SolveUpperTrans(f.U, b)
	kernel.Mul(b, b, f.sign)
	SolveUpper(f.U, b)
}
