package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// x⁴ + y⁴ − 3x²y² falls along no axis, so flat directions are also walked in mixtures. Each is
// first given the length over which L rises by the same amount, which depends on neither units
// nor origin. A mixture then turns downhill on the sphere of those lengths.

// mix returns a weighted sum of directions.
func (e *examination) mix(directions []direction, weights []float64) direction {
	sum := direction{along: make([]float64, e.n+e.m), normal: make([]float64, e.n+e.m)}
	for k, v := range directions {
		if across := kernel.Dot(v.along, v.normal); weights[k] != 0 && across != 0 {
			kernel.AddScaled(sum.along, weights[k], v.along)
			kernel.AddScaled(sum.normal, weights[k]/across, v.normal)
		}
	}
	return sum
}

// scatteredWeights returns the which-th of some sets of weights that are nearly equal in size.
func scatteredWeights(count, which int) []float64 {
	weights := make([]float64, count)
	for k := range weights {
		weight := deriv.Scatter(which*count + k)
		weights[k] = weight + math.Copysign(1, weight)
	}
	return weights
}

// balance rescales the directions so that L rises equally at the nearest stop of each. onsets
// has the multiples of them at which a rise first showed, or 0. A rise is taken to be a power.
func (e *examination) balance(directions []direction, onsets []float64) {
	const beyondOnset = 256 // where the rise has some digits
	for k, onset := range onsets {
		if onset != 0 {
			kernel.Scale(directions[k].along, beyondOnset*onset/nearestStop, directions[k].along)
		}
	}
	rises, powers := make([]float64, len(onsets)), make([]float64, len(onsets))
	for range 2 { // the first round may extrapolate over hundreds of digits
		for k, onset := range onsets {
			if rises[k] = 0; onset == 0 {
				continue
			}
			if near, far := e.riseAt(directions[k], nearestStop/stride), e.riseAt(directions[k], nearestStop); 0 < near && near < far {
				rises[k], powers[k] = far, math.Log(far/near)/math.Log(stride)
			}
		}
		highest := slices.Max(rises)
		for k, rise := range rises {
			if v := directions[k].along; rise > 0 {
				kernel.Scale(v, min(math.Exp((math.Log(highest)-math.Log(rise))/powers[k]), farthestStop/e.naturalSize(v)), v)
			}
		}
	}
}

// riseAt measures a rise by its slope, which has more digits than the values. It returns 0 if there is none.
func (e *examination) riseAt(v direction, t float64) float64 {
	if e.stopAt(v, t, e.here).finding != higher {
		return 0
	}
	return t * kernel.Dot(v.along, e.trials[probed].residual)
}

// turnDownhill is gradient descent on the sphere of the weights. It returns the lowest mixture that it meets.
func (e *examination) turnDownhill(directions []direction, weights []float64) direction {
	const mostTurns = 12
	tried, uphill := slices.Clone(weights), make([]float64, len(weights))
	lowest, angle := math.Inf(1), 0.25
	for range mostTurns {
		kernel.Scale(tried, 1/kernel.Norm(tried), tried)
		s := e.stopAt(e.mix(directions, tried), nearestStop, e.here)
		if s.finding == lower {
			return e.mix(directions, tried)
		}
		if s.finding == higher && s.change < lowest {
			lowest = s.change
			copy(weights, tried)
			for k, v := range directions {
				uphill[k] = kernel.Dot(v.along, e.trials[probed].residual) / s.change
			}
			kernel.AddScaled(uphill, -kernel.Dot(uphill, weights), weights)
		} else {
			angle /= 2
		}
		size := kernel.Norm(uphill)
		if !(size > 0) {
			break
		}
		kernel.AddScaledTo(tried, weights, -angle/size, uphill)
	}
	return e.mix(directions, weights)
}

// fallingPart keeps the variables of a direction in which L is falling at a stop. It finds
// the one that gives way among more flat directions than can be walked singly.
func (e *examination) fallingPart(v direction, t float64) direction {
	part := direction{along: make([]float64, e.n+e.m), normal: make([]float64, e.n+e.m), mixed: true}
	if e.stopAt(v, t, e.here).finding != higher {
		return part
	}
	for j, slope := range e.trials[probed].residual[:e.n] {
		if t*v.along[j]*(slope-e.here.residual[j]) < 0 {
			part.along[j], part.normal[j] = v.along[j], v.along[j]/e.natural(j)/e.natural(j)
		}
	}
	return part
}
