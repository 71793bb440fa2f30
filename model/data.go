package model

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/rows"
)

// Data holds rows and their targets.
type Data struct {
	X       mat.Matrix
	Y       []float64
	Weights []float64 // one for each row, or nil
}

func (d Data) check() error {
	if rows.Absent(d.X) {
		return check.BadInput("X has no rows")
	}
	n, _ := d.X.Dims()
	if d.Weights == nil {
		return check.Vector("y", d.Y, n)
	}
	if slices.ContainsFunc(d.Weights, func(w float64) bool { return w < 0 }) {
		return check.BadInput("a weight must not be negative, got %g", slices.Min(d.Weights))
	}
	return cmp.Or(check.Vector("y", d.Y, n), check.Vector("the weights", d.Weights, n))
}

// Weighted returns the rows with each weight multiplied by that of its class.
func (d Data) Weighted(classes ClassWeights) Data {
	if len(classes) == 0 {
		return d
	}
	weights := make([]float64, len(d.Y))
	for i, label := range d.Y {
		weights[i] = weightAt(d.Weights, i) * cmp.Or(classes[label], 1)
	}
	return Data{d.X, d.Y, weights}
}

// Split copies the rows for which heldOut is false into one part, and the others
// into another. A sparse X stays sparse. Neither part may be empty.
func (d Data) Split(heldOut func(row int) bool) (train, test Data, err error) {
	if err := d.check(); err != nil {
		return train, test, err
	}
	x, err := rows.Of(d.X, 0)
	if err != nil {
		return train, test, err
	}
	var seen, unseen []int
	for i := range d.Y {
		if heldOut(i) {
			unseen = append(unseen, i)
		} else {
			seen = append(seen, i)
		}
	}
	if len(seen) == 0 || len(unseen) == 0 || x.Cols == 0 {
		return train, test, check.BadInput("a split needs a column and a row on each side, but has %d rows to train on and %d to test on", len(seen), len(unseen))
	}
	return d.subset(x, seen), d.subset(x, unseen), nil
}

func (d Data) subset(x *rows.Matrix, chosen []int) (part Data) {
	if x = x.Subset(chosen); x.Sparse != nil {
		part.X = x.Sparse
	} else {
		part.X = mat.NewDense(x.Rows, x.Cols, x.Dense.Data)
	}
	for _, i := range chosen {
		if part.Y = append(part.Y, d.Y[i]); d.Weights != nil {
			part.Weights = append(part.Weights, d.Weights[i])
		}
	}
	return part
}

// Holdout sets a share of the rows aside at random, to within one row. If
// stratified, it takes that share of each class.
func (d Data) Holdout(share float64, stratified bool, seed uint64) (train, test Data, err error) {
	if !(0 < share && share < 1) {
		return train, test, check.BadInput("the share of rows to hold out must be between 0 and 1, got %g", share)
	}
	heldOut := make([]bool, len(d.Y))
	for place, i := range shuffled(d.Y, stratified, seed) {
		heldOut[i] = math.Round(share*float64(place+1)) > math.Round(share*float64(place))
	}
	return d.Split(func(i int) bool { return heldOut[i] })
}

// Folds deals the rows of y to k folds at random, and returns the fold of each.
// If stratified, every fold has the classes in the proportions of the whole.
func Folds(y []float64, k int, stratified bool, seed uint64) ([]int, error) {
	if k < 2 || k > len(y) {
		return nil, check.BadInput("cross-validation needs from 2 to %d folds for %[1]d rows, got %d", len(y), k)
	}
	foldOf := make([]int, len(y))
	for place, i := range shuffled(y, stratified, seed) {
		foldOf[i] = place % k
	}
	return foldOf, nil
}

// shuffled returns the rows in a random order, which if stratified is class by class.
func shuffled(y []float64, stratified bool, seed uint64) []int {
	random := rand.New(rand.NewPCG(seed, 0))
	if !stratified {
		return random.Perm(len(y))
	}
	order := make([]int, 0, len(y))
	for _, members := range GroupByLabel(y).Members {
		for _, k := range random.Perm(len(members)) {
			order = append(order, members[k])
		}
	}
	return order
}
