package linreg

import "math"

// Score measures predictions against their targets, a block at a time. Every
// row counts the same. The zero value is ready to use.
type Score struct {
	Rows int

	absolute, squared float64 // sums over the errors
	mean, variation   float64 // of the targets, by Welford's updates
}

// Add takes in some predictions and their targets. It panics if their lengths differ.
func (s *Score) Add(predicted, y []float64) {
	if len(predicted) != len(y) {
		panic("linreg: predictions and targets differ in length")
	}
	for i, target := range y {
		s.Rows++
		miss, deviation := target-predicted[i], target-s.mean
		s.absolute += math.Abs(miss)
		s.squared += miss * miss
		s.mean += deviation / float64(s.Rows)
		s.variation += deviation * (target - s.mean)
	}
}

// RMSE returns the root of the mean squared error.
func (s *Score) RMSE() float64 { return math.Sqrt(s.squared / float64(s.Rows)) }

// MAE returns the mean absolute error.
func (s *Score) MAE() float64 { return s.absolute / float64(s.Rows) }

// RSquared returns 1 − Σ(y − ŷ)²/Σ(y − ȳ)², or NaN if the targets are all equal.
func (s *Score) RSquared() float64 {
	if s.variation == 0 {
		return math.NaN()
	}
	return 1 - s.squared/s.variation
}
