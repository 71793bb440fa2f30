// Package newton minimizes a smooth function with its second derivatives.
//
// [Pure] is the textbook's iteration, with its failures. [Guarded] adds a
// shifted Hessian and a line search, and [TrustRegion] bounds the step instead.
// [CG] needs only Hessian-vector products, and so serves large problems.
//
// Settings.Tolerance, 1e-10 by default, is the distance to the minimum relative
// to each variable, as a Newton step estimates it. It does not depend on the
// units of f or x. A point with lower points around it is never converged.
package newton
