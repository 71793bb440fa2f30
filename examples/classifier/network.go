package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/firstorder"
)

// layer maps in to W·in + b. Its numbers lie in the network's one vector of
// parameters, which is what a rule updates.
type layer struct {
	inputs          int
	weights, biases firstorder.Span
}

func newLayer(offset, inputs, outputs int) layer {
	end := offset + inputs*outputs
	return layer{inputs, firstorder.Span{From: offset, To: end}, firstorder.Span{From: end, To: end + outputs}}
}

func (l layer) row(x []float64, unit int) []float64 {
	return x[l.weights.From+unit*l.inputs:][:l.inputs]
}

func (l layer) forward(out, x, in []float64) {
	for unit := range out {
		out[unit] = floats.Dot(l.row(x, unit), in) + x[l.biases.From+unit]
	}
}

// addGradient adds the layer's part to grad, given the loss's slope in each output.
func (l layer) addGradient(grad, in, slopes []float64) {
	for unit, slope := range slopes {
		floats.AddScaled(l.row(grad, unit), slope, in)
		grad[l.biases.From+unit] += slope
	}
}

// network has one hidden layer of tanh units and a softmax output.
type network struct {
	first, second               layer
	hidden, hiddenSlope, scores []float64
}

func newNetwork(features, hidden, classes int) *network {
	first := newLayer(0, features, hidden)
	return &network{
		first: first, second: newLayer(first.biases.To, hidden, classes),
		hidden: make([]float64, hidden), hiddenSlope: make([]float64, hidden), scores: make([]float64, classes),
	}
}

// start draws weights that keep each unit's variance near 1. Biases are 0.
func (n *network) start(random *rand.Rand) []float64 {
	x := make([]float64, n.second.biases.To)
	for _, l := range []layer{n.first, n.second} {
		for i := l.weights.From; i < l.weights.To; i++ {
			x[i] = random.NormFloat64() / math.Sqrt(float64(l.inputs))
		}
	}
	return x
}

// forward leaves each class's log-probability in n.scores.
func (n *network) forward(x, features []float64) {
	n.first.forward(n.hidden, x, features)
	for unit, sum := range n.hidden {
		n.hidden[unit] = math.Tanh(sum)
	}
	n.second.forward(n.scores, x, n.hidden)
	floats.AddConst(-floats.LogSumExp(n.scores), n.scores)
}

// backward adds to grad the gradient of the cross-entropy that forward found.
func (n *network) backward(grad, x []float64, s sample) {
	slopes := n.scores
	for class, logProbability := range n.scores {
		slopes[class] = math.Exp(logProbability)
	}
	slopes[s.class]--
	n.second.addGradient(grad, n.hidden, slopes)

	clear(n.hiddenSlope)
	for class, slope := range slopes {
		floats.AddScaled(n.hiddenSlope, slope, n.second.row(x, class))
	}
	for unit, h := range n.hidden {
		n.hiddenSlope[unit] *= 1 - h*h
	}
	n.first.addGradient(grad, s.features, n.hiddenSlope)
}

// loss is the mean cross-entropy, in the form that firstorder.Train takes.
func (n *network) loss(samples []sample) firstorder.Loss {
	return firstorder.Loss{Samples: len(samples), Batch: func(grad, x []float64, batch []int) (sum float64) {
		clear(grad)
		for _, i := range batch {
			n.forward(x, samples[i].features)
			sum -= n.scores[samples[i].class]
			n.backward(grad, x, samples[i])
		}
		floats.Scale(1/float64(len(batch)), grad)
		return sum / float64(len(batch))
	}}
}

// score returns the mean cross-entropy, and the share of samples classed rightly.
func (n *network) score(x []float64, samples []sample) (loss, accuracy float64) {
	for _, s := range samples {
		n.forward(x, s.features)
		loss -= n.scores[s.class]
		if floats.MaxIdx(n.scores) == s.class {
			accuracy++
		}
	}
	return loss / float64(len(samples)), accuracy / float64(len(samples))
}
