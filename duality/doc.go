// Package duality evaluates and maximizes the Lagrange dual function
//
//	d(λ) = inf over x of L(x, λ),  L = f(x) + Σ λᵢgᵢ(x),
//
// of the problem to minimize f subject to gᵢ ≤ 0 or gᵢ = 0. If no inequality has
// a negative multiplier, d(λ) is at most the optimal value p*. The best such
// bound d* equals p* for a convex problem with a strictly feasible point; for
// other problems a gap may remain (Boyd and Vandenberghe, Convex Optimization,
// chapter 5).
//
// A minimum of L that is found numerically may be only local, and then bounds
// nothing. Each [Value] says whether it is certified.
package duality
