// Package logreg fits logistic regression. It minimizes
//
//	Σ wᵢ·(−ln p(yᵢ | xᵢ)) + ridge·‖β‖² + lasso·‖β‖₁
//
// With two classes, b + x·β is the log-odds of the larger label. With more, each
// class has its own b and β, and p is their softmax. Intercepts are never penalized.
//
// With no penalty this is maximum likelihood, and the model has standard errors.
// If the classes are separated there is no best fit, and [Fit] says so. With a
// penalty there always is one, and the duality gap proves it. [Path] fits many
// lassos, each from the one before.
package logreg
