package model

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// Metric names a figure by which predictions are judged.
type Metric string

// The first three metrics judge a regression, and the others a classifier.
const (
	RMSE             Metric = "rmse"
	MAE              Metric = "mae"
	RSquared         Metric = "r_squared"
	Accuracy         Metric = "accuracy"
	BalancedAccuracy Metric = "balanced_accuracy" // the mean of the classes' accuracies
	F1               Metric = "f1"                // the mean of the classes' F1 scores
	LogLoss          Metric = "log_loss"          // the mean of −ln p(true class), for a [ProbabilityModel]
)

// Metrics lists them all.
func Metrics() []Metric {
	return []Metric{RMSE, MAE, RSquared, Accuracy, BalancedAccuracy, F1, LogLoss}
}

// OfClasses reports whether the metric judges a classifier.
func (m Metric) OfClasses() bool { return m != RMSE && m != MAE && m != RSquared }

// Better reports whether a is a better score than b. Any score is better than NaN.
func (m Metric) Better(a, b float64) bool {
	if m == RMSE || m == MAE || m == LogLoss {
		a, b = -a, -b
	}
	return a > b || math.IsNaN(b) && !math.IsNaN(a)
}

func (m Metric) check() error {
	var known []string
	for _, metric := range Metrics() {
		if known = append(known, string(metric)); metric == m {
			return nil
		}
	}
	return check.BadInput("%w", names.Unknown("metric", string(m), known))
}

// Score gathers all metrics of a model's predictions, a block of rows at a time.
// Set Classifier before the first block. Rows count by their weights in every
// metric, but not in Confusion.
type Score struct {
	Classifier bool
	Errors     Errors    // of a regression
	Confusion  Confusion // of a classifier

	classes             map[float64]*classTotals
	logLoss, lossWeight float64
}

// classTotals holds the weight of the rows that are in a class, are predicted to be, and both.
type classTotals struct{ actual, predicted, both float64 }

// Predictions holds a model's output for some rows, beside their truth.
type Predictions struct {
	Truth, Predicted []float64
	Weights          []float64 // may be nil
	// Losses holds each row's −ln p(true class), or is nil.
	Losses []float64
}

// Predict applies a model to rows whose targets are known.
func Predict(ctx context.Context, m Predictor, data Data) (p Predictions, err error) {
	if err := data.check(); err != nil {
		return p, err
	}
	p = Predictions{Truth: data.Y, Weights: data.Weights}
	if p.Predicted, err = m.Predict(ctx, data.X); err != nil {
		return p, err
	}
	if len(p.Predicted) != len(p.Truth) {
		return p, check.BadInput("the model gave %d predictions for %d rows", len(p.Predicted), len(p.Truth))
	}
	if classifier, ok := m.(ProbabilityModel); ok {
		probabilities, err := classifier.Probabilities(ctx, data.X)
		if err != nil {
			return p, err
		}
		p.Losses = logLosses(data.Y, classifier.Signature().Classes, probabilities)
	}
	return p, nil
}

// logLosses holds a probability to at least float64's precision, as
// scikit-learn does, so that a class that the model never saw costs 36 and not ∞.
func logLosses(truth, classes []float64, probabilities *mat.Dense) []float64 {
	losses := make([]float64, len(truth))
	for i, label := range truth {
		p := 0x1p-52
		if k, known := slices.BinarySearch(classes, label); known {
			p = max(p, probabilities.At(i, k))
		}
		losses[i] = -math.Log(p)
	}
	return losses
}

// Add takes in a block of predictions. It panics if their lengths differ.
func (s *Score) Add(p Predictions) {
	if !s.Classifier {
		s.Errors.Add(p.Truth, p.Predicted, p.Weights)
		return
	}
	s.Confusion.Add(p.Truth, p.Predicted)
	for i, label := range p.Truth {
		w, class := weightAt(p.Weights, i), s.class(label)
		class.actual += w
		if p.Predicted[i] == label {
			class.both += w
		} else {
			class = s.class(p.Predicted[i])
		}
		class.predicted += w
	}
	for i, loss := range p.Losses {
		w := weightAt(p.Weights, i)
		s.logLoss, s.lossWeight = s.logLoss+w*loss, s.lossWeight+w
	}
}

func (s *Score) class(label float64) *classTotals {
	if s.classes == nil {
		s.classes = map[float64]*classTotals{}
	}
	class := s.classes[label]
	if class == nil {
		class = new(classTotals)
		s.classes[label] = class
	}
	return class
}

// Rows returns the number of rows so far.
func (s *Score) Rows() int { return s.Errors.Rows + s.Confusion.Rows }

// Value returns a metric of the rows so far, or NaN if they do not have it.
func (s *Score) Value(metric Metric) float64 {
	switch metric {
	case RMSE:
		return s.Errors.RMSE()
	case MAE:
		return s.Errors.MAE()
	case RSquared:
		return s.Errors.RSquared()
	case LogLoss:
		return s.logLoss / s.lossWeight
	}
	var sum, count float64
	for _, label := range slices.Sorted(maps.Keys(s.classes)) {
		switch c := s.classes[label]; {
		case metric == Accuracy:
			sum, count = sum+c.both, count+c.actual
		case metric == BalancedAccuracy && c.actual > 0:
			sum, count = sum+c.both/c.actual, count+1
		case metric == F1 && c.actual+c.predicted > 0:
			sum, count = sum+2*c.both/(c.actual+c.predicted), count+1
		}
	}
	return sum / count
}
