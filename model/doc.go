// Package model holds what all of optmath's models share.
//
//   - [Parameters] turns values and their errors into a [Table] of named estimates.
//   - [Score] measures predictions by a [Metric].
//   - [CrossValidate] chooses among options on [Folds], and [Data.Holdout] sets rows aside.
//   - [Save] and [Load] write and read the files of optmath's --save and predict.
//
// A model needs only a Predict method to be scored and cross-validated. To be
// saved, it implements [Model].
package model
