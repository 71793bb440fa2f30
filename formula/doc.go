// Package formula turns text such as "100(y − x²)² + (1 − x)²" into a function
// with exact derivatives, and tells what it can prove about its structure.
//
// A formula has + - * / and ^ (or **), which groups to the right and binds
// tighter than a leading minus. A product may leave out its sign, as in 2x or
// (x-1)(x-2). It knows pi and the usual functions, such as exp, log, sqrt, sin,
// cos, tan, atan and tanh. Any other name is a variable, and variables are
// ordered naturally: x1, x2, x10. Text pasted from notes works: θ₁², ·, −, ≤.
//
// [Read] takes a whole problem, with vectors, matrices, sums and data:
//
//	let A = [1 2 3; 1 0 -1]
//	minimize norm(x)^2
//	subject to A x = [6, 0]; x >= 0
//
// The text is compiled to tapes, lists of elementary steps in which a repeated
// subexpression is computed once, and which run on many entries of a vector at a
// time. Derivatives are sweeps over the tapes (Griewank and Walther, Evaluating
// Derivatives, 2008), so a gradient costs a small multiple of the value, and
// Jacobians and Hessians stay sparse.
package formula
