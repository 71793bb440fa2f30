// Package quasi minimizes a smooth function with its gradient alone, learning
// the curvature from how the gradient changes.
//
// [BFGS] keeps an n × n matrix. [LBFGS] keeps a few vectors, and takes bounds.
//
// Settings.Tolerance, 1e-10 by default, is the distance to the minimum relative
// to each variable. The learned curvature does not decide it: when the steps
// become negligible, a Newton step with the true Hessian, or its products with
// vectors, measures that distance, and saddle points are left.
package quasi
