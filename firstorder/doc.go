// Package firstorder minimizes with gradients alone.
//
// A [Rule] turns a gradient into an update, and knows nothing of the loop around
// it: [SGD], [Momentum], [NAG], [AdaGrad], [RMSProp], [AdaDelta], [Adam], [AdamW]
// and [NAdam]. Those that PyTorch has follow its formulas and defaults. A
// [Schedule] changes the rate as the steps go by, and [Clip] bounds a gradient.
//
// Two loops run any rule, yours included: [Descent] on a function, and [Train]
// on a loss that is a mean over samples. A [State] saves a run, which then
// resumes bit for bit.
//
// [CG], nonlinear conjugate gradients, needs no rule and no rate. [Proximal] adds a
// penalty with kinks, such as [L1].
package firstorder
