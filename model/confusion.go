package model

import (
	"cmp"
	"slices"
)

// Confusion counts predictions by their true and their predicted class. Its
// zero value is empty, and ready to use.
type Confusion struct {
	counts map[[2]float64]int
	// Rows is the number of predictions, and Correct that of the right ones.
	Rows, Correct int
}

// Add counts predictions. It panics if the lengths differ.
func (c *Confusion) Add(truth, predicted []float64) {
	mustMatch(truth, predicted, nil)
	if c.counts == nil {
		c.counts = map[[2]float64]int{}
	}
	for i, label := range truth {
		c.counts[[2]float64{label, predicted[i]}]++
		if label == predicted[i] {
			c.Correct++
		}
	}
	c.Rows += len(truth)
}

// Count returns how many samples of one class were taken for another.
func (c *Confusion) Count(truth, predicted float64) int {
	return c.counts[[2]float64{truth, predicted}]
}

// Labels returns the labels that occur, true or predicted, in ascending order.
func (c *Confusion) Labels() (labels []float64) {
	for cell := range c.counts {
		labels = append(labels, cell[:]...)
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// Matrix returns the counts, with a row for each true label and a column for
// each predicted one, in the order of Labels.
func (c *Confusion) Matrix() [][]int {
	labels := c.Labels()
	counts := make([][]int, len(labels))
	for i := range counts {
		counts[i] = make([]int, len(labels))
	}
	for cell, count := range c.counts {
		i, _ := slices.BinarySearch(labels, cell[0])
		k, _ := slices.BinarySearch(labels, cell[1])
		counts[i][k] = count
	}
	return counts
}

// Accuracy returns the fraction of the predictions that are right.
func (c *Confusion) Accuracy() float64 { return float64(c.Correct) / float64(cmp.Or(c.Rows, 1)) }
