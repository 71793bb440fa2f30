package svm

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
)

const (
	// Each pair of classes needs a machine, so their number is limited.
	mostClasses = 1000
	// More labels than this, with under two samples for each, are measurements.
	fewClasses = 20
)

// ErrNotClasses is the kind of bad input where y has one label, or looks continuous.
var ErrNotClasses = errors.New("the target is not a set of classes")

// classes groups the samples by their labels.
type classes struct {
	labels  []float64 // ascending
	members [][]int
}

func groupByLabel(y []float64) classes {
	// Keys of bits are several times as fast as floats. Adding 0 turns −0 into 0.
	byLabel := map[uint64]*[]int{}
	var c classes
	for i, label := range y {
		members := byLabel[math.Float64bits(label+0)]
		if members == nil {
			members = new([]int)
			byLabel[math.Float64bits(label+0)], c.labels = members, append(c.labels, label+0)
		}
		*members = append(*members, i)
	}
	slices.Sort(c.labels)
	for _, label := range c.labels {
		c.members = append(c.members, *byLabel[math.Float64bits(label)])
	}
	return c
}

// check refuses a target that is not a set of classes, and weights that do not fit it.
func (c classes) check(samples int, weights map[float64]float64) error {
	const continuous = "%w: it looks continuous, with %d different values in %d rows, such as %g; linear regression fits such a target"
	k := len(c.labels)
	fraction := slices.IndexFunc(c.labels, func(label float64) bool { return label != math.Trunc(label) })
	switch {
	case k == 1:
		return check.BadInput("%w: it has only one class, but a classifier needs at least two", ErrNotClasses)
	case k > 2 && fraction >= 0:
		return check.BadInput(continuous, ErrNotClasses, k, samples, c.labels[fraction])
	case k > mostClasses || k > fewClasses && 2*k > samples:
		return check.BadInput(continuous, ErrNotClasses, k, samples, c.labels[k/2])
	}
	for _, label := range slices.Sorted(maps.Keys(weights)) {
		if !slices.Contains(c.labels, label) {
			return check.BadInput("there is a weight for the class %g, but no sample has that label", label)
		}
		if err := checkCost("a class weight", weights[label]); err != nil {
			return err
		}
	}
	return nil
}

// BalancedWeights returns class weights under which each class costs the same
// in all, however few samples it has. The mean weight of a sample is 1.
func BalancedWeights(y []float64) map[float64]float64 {
	c, weights := groupByLabel(y), map[float64]float64{}
	for k, label := range c.labels {
		weights[label] = float64(len(y)) / float64(len(c.labels)*len(c.members[k]))
	}
	return weights
}

// pair holds the places of two classes. The earlier is −1, and the later +1.
type pair struct{ negative, positive int }

// pairs lists every two of so many classes, in the order of a model's machines.
func pairs(classes int) (list []pair) {
	for negative := range classes {
		for positive := negative + 1; positive < classes; positive++ {
			list = append(list, pair{negative, positive})
		}
	}
	return list
}
