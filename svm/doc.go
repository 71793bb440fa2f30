// Package svm trains support vector machines, and proves how near they are to
// the optimum. For labels yᵢ = ±1 it solves the textbook's problem,
//
//	minimize  ½‖w‖² + C Σ max(0, 1 − yᵢ(w·xᵢ + b))
//
// with an intercept b that is not penalized. It stops on a duality gap that is
// computed from the data and from feasible multipliers, never on a step count
// or an estimate. Features are taken as they are, unless [Options.Standardize]
// is set.
//
// [Train] starts a linear model with dual coordinate descent, and a kernel model
// with sequential minimal optimization. Where those are slow, as on unscaled
// data or at a large C, a proximal Newton method finishes.
package svm
