package linreg

import (
	"maps"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/rows"
)

// survey notes what the statistics need of the rows, beside the fit itself.
type survey struct {
	logWeights float64 // Σ ln wᵢ, for the likelihood
	own        *ownIntercept
}

// ownIntercept looks for an intercept among the columns of a fit that has none:
// a constant column, or a first group of indicators of which each row has one.
// R² is then measured from the mean of y. In most data two rows end the search.
type ownIntercept struct {
	indicators []bool
	constants  map[int]float64 // the columns that have not varied yet; nil before the first row
	// The latest place of a row's first indicator, and the earliest of a row's second.
	first, second int

	weight, mean, variation float64 // of y
}

func newSurvey(o *Options) (s survey) {
	if o.NoIntercept {
		s.own = &ownIntercept{indicators: o.Indicators, second: len(o.Indicators)}
	}
	return s
}

func (s *survey) add(b lsq.Block) {
	s.logWeights += sumOfLogs(b.Weights)
	var buffer []float64
	for i := 0; i < len(b.Y) && s.own.possible(); i++ {
		if b.Weight(i) > 0 {
			index, value := b.Row(i, &buffer)
			s.own.addRow(index, value)
			s.own.addTargets(b.Weight(i), b.Y[i], 0)
		}
	}
}

// sumOfLogs skips zeros, and takes one logarithm for a long run of factors.
func sumOfLogs(weights []float64) (sum float64) {
	const smallest, largest = 1e-150, 1e150
	product := 1.0
	for _, w := range weights {
		if next := product * w; smallest < next && next < largest {
			product = next
		} else if w > 0 {
			sum, product = sum+math.Log(product)+math.Log(w), 1
		}
	}
	return sum + math.Log(product)
}

func (s *survey) merge(other survey) {
	s.logWeights += other.logWeights
	o, theirs := s.own, other.own
	if o == nil || theirs.constants == nil {
		return
	}
	if o.constants == nil {
		o.constants = maps.Clone(theirs.constants)
	}
	maps.DeleteFunc(o.constants, func(j int, v float64) bool { return theirs.constants[j] != v })
	o.first, o.second = max(o.first, theirs.first), min(o.second, theirs.second)
	o.addTargets(theirs.weight, theirs.mean, theirs.variation)
}

func (o *ownIntercept) possible() bool {
	return o != nil && (o.constants == nil || len(o.constants) > 0 || o.first < o.second)
}

func (o *ownIntercept) addRow(index []int32, value []float64) {
	if o.constants == nil {
		o.constants = map[int]float64{}
		for k, v := range value {
			if v != 0 {
				o.constants[rows.Column(index, k)] = v
			}
		}
	}
	maps.DeleteFunc(o.constants, func(j int, v float64) bool {
		if index == nil {
			return j >= len(value) || value[j] != v
		}
		k, stored := slices.BinarySearch(index, int32(j))
		return !stored || value[k] != v
	})
	first := len(o.indicators)
	for k := 0; k < len(value) && o.first < o.second; k++ {
		if j := rows.Column(index, k); o.indicators[j] && value[k] == 1 && j < first {
			first = j
		} else if o.indicators[j] && value[k] != 0 {
			o.second = min(o.second, j)
		}
	}
	o.first = max(o.first, first)
}

// addTargets joins a group of targets to those so far (T. Chan, G. Golub and
// R. LeVeque, "Algorithms for computing the sample variance", 1983).
func (o *ownIntercept) addTargets(weight, mean, variation float64) {
	distance, share := mean-o.mean, weight/(o.weight+weight)
	o.variation += variation + distance*(distance*o.weight*share)
	o.weight, o.mean = o.weight+weight, o.mean+share*distance
}
