// Package linreg fits linear models by least squares. It minimizes
//
//	Σ wᵢ(yᵢ − b − xᵢ·β)² + ridge·‖β‖² + lasso·‖β‖₁
//
// over the intercept b and the coefficients β. The intercept is never
// penalized. If several β fit equally well, as with dependent columns or more
// columns than rows, the direct methods return the one of least ‖β‖.
//
// [Fit] takes a matrix in memory, dense or sparse. [FitStream] takes rows that
// can be read more than once, in memory that does not grow with their number.
// An [Accumulator] takes rows that come only once, and can be merged.
//
// The default method gives at least 13 correct digits of the exact solution
// for the float64 input, or says that it could not. The other methods are the
// textbook's, for comparison: see [Method].
//
// A lasso is fitted by coordinate descent, and proved by its duality gap. [Path]
// fits many, each from the one before.
package linreg
