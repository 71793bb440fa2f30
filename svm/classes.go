package svm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/optmath/optmath/model"
)

// ErrNotClasses is the kind of bad input where y has one label, or looks continuous.
var ErrNotClasses = model.ErrNotClasses

// Confusion counts predictions by their true and their predicted class.
type Confusion = model.Confusion

// BalancedWeights returns class weights under which each class costs the same
// in all, however few samples it has. The mean weight of a sample is 1.
func BalancedWeights(y []float64) map[float64]float64 { return model.BalancedWeights(y) }

// checkClasses refuses a target that is not a set of classes, and weights that do not fit it.
func (o *Options) checkClasses(c model.Classes) error {
	if k := len(c.Labels); !o.Categorical || k < 2 || k > model.MostClasses {
		if err := c.Check(); err != nil {
			return err
		}
	}
	err := c.CheckWeights(o.ClassWeights)
	for _, weight := range slices.Sorted(maps.Values(o.ClassWeights)) {
		err = cmp.Or(err, checkCost("a class weight", weight))
	}
	return err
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
