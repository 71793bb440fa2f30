// Package curvefit fits curves to measurements by nonlinear least squares. It minimizes
//
//	Σ wᵢ(f(xᵢ, p) − yᵢ)²
//
// over the parameters p, and gives their standard errors.
//
// [FitFormula] takes a typed model such as "rate = Vmax*conc/(Km + conc)". Its derivatives are
// exact, and it needs no start. [Fit] takes the curve as a Go function, and [LeastSquares] any
// vector of residuals, with a dense Jacobian, a sparse one or none.
//
// A fit that converged is a local minimum. A search for a start says how many of its starts
// ended there, which is evidence but no proof that no better fit exists.
package curvefit
