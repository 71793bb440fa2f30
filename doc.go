// Package optmath holds the words that every solver in the toolkit shares: a
// [Function] to minimize, the [Settings] of a run, and its [Result].
//
// The solvers live in the packages firstorder, newton, newton/quasi,
// constrained, duality, linreg and svm. All of them keep the same promises:
//
//   - Zero values and nil settings give good defaults.
//   - A nil error means that the answer passed its check, or that the requested
//     steps were taken. Bad input gives a nil result and [ErrBadInput]. Any other
//     error is the sentinel of a [Status], and comes with the best point so far.
//   - They print nothing and leave their arguments alone.
package optmath
