// Package lsq solves least-squares problems to the last digits, in a few passes
// over rows that need not fit in memory. Package linreg is its public face.
//
// One pass sums the Gram matrix of the rows [1, terms, y] ([Moments]). Its
// Cholesky factor gives a first solution and a bound on that solution's error.
// While the bound is too large, another pass takes the residuals in
// double-double arithmetic and the factor corrects the solution (Å. Björck,
// "Numerical Methods for Least Squares Problems", 1996, on iterative
// refinement). Where float64 cannot resolve the Gram matrix, the matrix and its
// factor are double-double too, and pivoting reveals the rank.
//
// A design with more columns than rows is solved through XXᵀ instead (wide.go).
package lsq
