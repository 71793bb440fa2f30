// Package constrained minimizes a function subject to constraints, and checks
// an answer by the Karush–Kuhn–Tucker (KKT) conditions.
//
//   - [SolveQP] solves a convex quadratic or linear program, dense or sparse.
//   - [Solve] finds a local minimum of any smooth [Problem].
//   - [CheckKKT] judges a point that came from anywhere.
//
// A constraint is g(x) ≤ 0 or g(x) = 0, and the Lagrangian is L = f + Σλᵢgᵢ, so
// the multiplier of an inequality is not negative. A multiplier is a shadow
// price: loosening its constraint to g(x) ≤ ε lowers the minimum by about λε.
//
// Every solver here reports convergence only where [KKT.Holds] on the problem
// as it was given.
package constrained
