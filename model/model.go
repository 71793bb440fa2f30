package model

import (
	"context"
	"encoding/json"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

// Predictor returns a value, or the label of a class, for each row of x.
type Predictor interface {
	Predict(ctx context.Context, x mat.Matrix) ([]float64, error)
}

// Canceled returns the error with which a prediction ends once its context has, and nil before.
func Canceled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w (%w)", optmath.ErrCanceled, err)
	}
	return nil
}

// Model is a predictor that can be saved. UnmarshalJSON must refuse a damaged
// model, so that one that loads can predict.
type Model interface {
	Predictor
	Signature() Signature
	json.Marshaler
	json.Unmarshaler
}

// Signature says what a model is, what it takes and what it gives.
type Signature struct {
	// Kind names the model in a saved file, such as "linreg". A model's zero value knows it too.
	Kind string
	// Features is the number of columns of X.
	Features int
	// Classes holds a classifier's labels in ascending order, and is nil for a regression.
	Classes []float64
}

// ProbabilityModel is a classifier that says how likely each class is.
type ProbabilityModel interface {
	Model
	// Probabilities has a row for each row of x, and a column for each of the signature's classes.
	Probabilities(ctx context.Context, x mat.Matrix) (*mat.Dense, error)
}

// IntervalModel is a model that says how sure its predictions are.
type IntervalModel interface {
	Model
	// Intervals returns one for each row of x, at a confidence level such as 0.95.
	Intervals(ctx context.Context, x mat.Matrix, confidence float64) ([]Interval, error)
}

// Interval is a prediction with its uncertainty. A figure that is not known is NaN.
type Interval struct {
	Value float64
	// MeanLow and MeanHigh are the confidence interval of the mean response.
	MeanLow, MeanHigh float64
	// Low and High are the prediction interval of one new observation, which adds its noise.
	Low, High float64
}
