// Package ipm is a primal-dual interior-point method for sparse nonlinear
// programs, after Wächter and Biegler, "On the implementation of an
// interior-point filter line-search algorithm for large-scale nonlinear
// programming" (Math. Program. 106, 2006). The numbers of sections and
// equations are those of that paper.
//
// Its loop is in phase.go. It finds points and multipliers, and asks the judge
// for the verdict on them (consult.go).
package ipm
