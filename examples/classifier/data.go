package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/optmath/optmath/dataset"
)

const (
	heldOutOneIn = 4
	mostClasses  = 100
	mostNumbers  = 1e8 // in the table, and in the network
)

type sample struct {
	features []float64
	class    int
}

type data struct {
	name    string
	samples []sample
	classes int
}

// spirals draws three noisy interleaved arms, which no line separates.
func spirals(random *rand.Rand) data {
	const count, arms, twist, noise = 600, 3, 5, 0.4
	d := data{name: "synthetic spirals", classes: arms}
	for i := range count {
		arm, radius := i%arms, random.Float64()
		sin, cos := math.Sincos(2*math.Pi*float64(arm)/arms + twist*radius + noise*random.NormFloat64())
		d.samples = append(d.samples, sample{[]float64{radius * cos, radius * sin}, arm})
	}
	return d
}

// readTable reads a CSV or LIBSVM file whose target column holds the classes.
func readTable(ctx context.Context, path string, options dataset.Options) (data, error) {
	options.Labels = true
	file, err := dataset.Open(ctx, path, &options)
	if err != nil {
		return data{}, err
	}
	defer func() { _ = file.Close() }()
	table, err := file.Load(ctx)
	if err != nil {
		return data{}, err
	}
	labels := slices.Compact(slices.Sorted(slices.Values(table.Y)))
	rows, columns := table.X.Dims()
	switch {
	case len(labels) < 2 || len(labels) > mostClasses:
		return data{}, fmt.Errorf("the target has %d different values, but 2 to %d classes are expected; choose it with -target", len(labels), mostClasses)
	case rows < heldOutOneIn:
		return data{}, fmt.Errorf("%d rows are too few to hold one in %d out", rows, heldOutOneIn)
	case rows*columns > mostNumbers:
		return data{}, fmt.Errorf("%d rows of %d features are too many for this example", rows, columns)
	}
	d := data{name: fmt.Sprintf("%q (%d incomplete rows dropped)", path, file.Dropped), classes: len(labels)}
	for i, label := range table.Y {
		class, _ := slices.BinarySearch(labels, label)
		d.samples = append(d.samples, sample{mat.Row(nil, i, table.X), class})
	}
	return d, nil
}

// split holds some samples out, and standardizes all by those that are left.
func (d data) split(random *rand.Rand) (train, heldOut []sample) {
	random.Shuffle(len(d.samples), func(i, j int) { d.samples[i], d.samples[j] = d.samples[j], d.samples[i] })
	cut := len(d.samples) / heldOutOneIn
	heldOut, train = d.samples[:cut], d.samples[cut:]

	column := make([]float64, len(train))
	for j := range train[0].features {
		for i, s := range train {
			column[i] = s.features[j]
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		if !(deviation > 0) {
			deviation = 1
		}
		for _, s := range d.samples {
			s.features[j] = (s.features[j] - mean) / deviation
		}
	}
	return train, heldOut
}
