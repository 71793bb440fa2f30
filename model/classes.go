package model

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
)

// ErrNotClasses is the kind of bad input where y has one label, or looks like measurements.
var ErrNotClasses = errors.New("the target is not a set of classes")

// MostClasses is the number of classes beyond which a target is always refused.
const MostClasses = 1000

// Classes groups rows by their labels.
type Classes struct {
	Labels  []float64 // ascending
	Members [][]int   // the rows of each label
}

// GroupByLabel returns the classes of y, which must be finite.
func GroupByLabel(y []float64) Classes {
	// Keys of bits are several times as fast as floats. Adding 0 turns −0 into 0.
	byLabel := map[uint64]*[]int{}
	var c Classes
	for i, label := range y {
		members := byLabel[math.Float64bits(label+0)]
		if members == nil {
			members = new([]int)
			byLabel[math.Float64bits(label+0)], c.Labels = members, append(c.Labels, label+0)
		}
		*members = append(*members, i)
	}
	slices.Sort(c.Labels)
	for _, label := range c.Labels {
		c.Members = append(c.Members, *byLabel[math.Float64bits(label)])
	}
	return c
}

// Up to this many whole numbers always pass for classes.
const fewClasses = 20

// Check refuses what no classifier should be given: a single class, over two
// labels with a fraction among them, over 20 labels with under two rows for each,
// or over [MostClasses].
func (c Classes) Check() error {
	k := len(c.Labels)
	fraction := slices.IndexFunc(c.Labels, func(label float64) bool { return label != math.Trunc(label) })
	switch {
	case k < 2:
		return check.BadInput("%w: it has only one class, but a classifier needs at least two", ErrNotClasses)
	case k > 2 && fraction >= 0:
		return c.continuous(c.Labels[fraction])
	case k > MostClasses || k > fewClasses && 2*k > c.rows():
		return c.continuous(c.Labels[k/2])
	}
	return nil
}

// CheckNumbers is a stricter [Classes.Check], for a column of numbers that nobody
// has called categorical. Over 20 values that outnumber the rows of a typical one
// are measurements, unless they count up from 0 or 1, as codes do, with ten rows for each.
func (c Classes) CheckNumbers() error {
	const enoughRows = 10
	k := len(c.Labels)
	if err := c.Check(); err != nil || k <= fewClasses {
		return err
	}
	sizes := make([]int, k)
	for class, members := range c.Members {
		sizes[class] = len(members)
	}
	slices.Sort(sizes)
	first, typical := c.Labels[0], sizes[k/2]
	areCodes := (first == 0 || first == 1) && c.Labels[k-1] == first+float64(k-1)
	if typical >= k || areCodes && typical >= enoughRows {
		return nil
	}
	return c.continuous(c.Labels[k/2])
}

func (c Classes) continuous(example float64) error {
	return check.BadInput("%w: it looks continuous, with %d different values in %d rows, such as %g; linreg fits such a target",
		ErrNotClasses, len(c.Labels), c.rows(), example)
}

func (c Classes) rows() (count int) {
	for _, members := range c.Members {
		count += len(members)
	}
	return count
}

// ClassWeights multiplies the loss of each row by its label's entry. A label with none has 1.
type ClassWeights = map[float64]float64

// CheckWeights refuses a weight that is not positive, or whose class has no row.
func (c Classes) CheckWeights(weights ClassWeights) error {
	for _, label := range slices.Sorted(maps.Keys(weights)) {
		if !slices.Contains(c.Labels, label) {
			return check.BadInput("there is a weight for the class %g, but no sample has that label", label)
		}
		if w := weights[label]; !(w > 0) || !check.Finite(w) {
			return check.BadInput("a class weight must be positive and finite, got %g", w)
		}
	}
	return nil
}

// BalancedWeights returns class weights under which each class costs the same
// in all, however few rows it has. The mean weight of a row is 1.
func BalancedWeights(y []float64) ClassWeights {
	c, weights := GroupByLabel(y), ClassWeights{}
	for k, label := range c.Labels {
		weights[label] = float64(len(y)) / float64(len(c.Labels)*len(c.Members[k]))
	}
	return weights
}
