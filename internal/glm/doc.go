// Package glm fits the generalized linear models of linreg's lasso and of
// logreg. It minimizes
//
//	Σ wᵢ·loss(yᵢ, b + xᵢ·β) + ridge·‖β‖² + lasso·‖β‖₁
//
// for the squared, the logistic and the softmax loss. The data are read where
// they lie, a block of rows at a time. docs/internals/glm.md derives the
// duality gap and the test for separation.
//
// A vector θ of unknowns has a run for each output: the intercept, and then a
// coefficient for each column of the design. A coordinate is a place in θ.
package glm
