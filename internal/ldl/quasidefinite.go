package ldl

import "github.com/optmath/optmath/internal/kernel"

// QuasiDefinite is the factorization UᵀSU of a dense matrix [E Aᵀ; A −F], with
// E and F positive definite. S holds the signs of the pivots.
type QuasiDefinite struct {
	// U is given the matrix's upper triangle, and Factorize overwrites it.
	U kernel.Matrix

	pivots signedPivots
}

// signedPivots eliminates with pivots whose signs are known beforehand.
type signedPivots struct {
	eliminator
	sign []float64
	rule pivotRule
}

// expect fixes the signs: 1 where a row is positive, and −1 elsewhere.
func (p *signedPivots) expect(n int, positive func(row int) bool) {
	sign := make([]float64, n)
	for row := range sign {
		sign[row] = -1
		if positive(row) {
			sign[row] = 1
		}
	}
	p.sign, p.rule = sign, func(row int, pivot float64) float64 {
		if pivot*sign[row] > 0 {
			return pivot
		}
		return 0
	}
}

// eliminate factorizes a panel that begins at a row, unless a sign is wrong.
func (p *signedPivots) eliminate(panel kernel.Matrix, first int) bool {
	return p.factor(panel, p.sign[first:][:panel.Rows], first, p.rule)
}

// NewQuasiDefinite makes room for a matrix of order n whose first rows are those of E.
func NewQuasiDefinite(n, positive int) *QuasiDefinite {
	f := &QuasiDefinite{U: kernel.NewMatrix(n, n)}
	f.pivots.expect(n, func(row int) bool { return row < positive })
	return f
}

// Factorize fails at a pivot that has not the expected sign.
func (f *QuasiDefinite) Factorize() bool { return f.pivots.eliminate(f.U, 0) }

// Solve overwrites b with the solution.
func (f *QuasiDefinite) Solve(b []float64) {
	SolveUpperTrans(f.U, b)
	kernel.Mul(b, b, f.pivots.sign)
	SolveUpper(f.U, b)
}
