package model

import "math"

// Errors measures a regression's predictions against their targets, a block at
// a time. The zero value is ready to use.
type Errors struct {
	Rows int

	weight            float64
	absolute, squared float64 // sums over the errors
	mean, variation   float64 // of the targets, by Welford's updates
}

// Add takes in some targets and their predictions. The weights may be nil, and a
// row of weight 0 does not count. It panics if the lengths differ.
func (e *Errors) Add(truth, predicted, weights []float64) {
	mustMatch(truth, predicted, weights)
	for i, target := range truth {
		w := weightAt(weights, i)
		if w == 0 {
			continue
		}
		e.Rows++
		e.weight += w
		miss, deviation := target-predicted[i], target-e.mean
		e.absolute += w * math.Abs(miss)
		e.squared += w * miss * miss
		e.mean += deviation / (e.weight / w)
		e.variation += w * deviation * (target - e.mean)
	}
}

// RMSE returns the root of the mean squared error.
func (e *Errors) RMSE() float64 { return math.Sqrt(e.squared / e.weight) }

// MAE returns the mean absolute error.
func (e *Errors) MAE() float64 { return e.absolute / e.weight }

// RSquared returns 1 − Σ(y − ŷ)²/Σ(y − ȳ)², or NaN if the targets are all equal.
func (e *Errors) RSquared() float64 {
	if e.variation == 0 {
		return math.NaN()
	}
	return 1 - e.squared/e.variation
}

func mustMatch(truth, predicted, weights []float64) {
	if len(truth) != len(predicted) || weights != nil && len(weights) != len(truth) {
		panic("model: targets, predictions and weights differ in length")
	}
}

func weightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}
