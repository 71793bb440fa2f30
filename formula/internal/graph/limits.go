package graph

import (
	"cmp"
	"math"
	"slices"
)

// At the root in cos(sqrt(x)) at 0, the chain rule meets 0·∞. The sweep counts
// that as 0, which is right for x·sqrt(x) but not here, where the slope is −½.
// So each slope that passes through such a root is checked against its limit.
// So is each second derivative, as that of sqrt(x⁴), which is NaN if they differ.

const (
	// The two distances, relative to the variable, from which a limit is judged.
	nearOffset, farOffset = 0x1p-40, 0x1p-30
	// steady is the most that a quantity with a limit may change between them.
	steady = 0.03
	// mostLimitWork bounds variables × edges. Past it, those slopes are NaN.
	mostLimitWork = 1 << 22
)

// takeLimits corrects the slopes that pass through the vertical steps.
func (w *workspace) takeLimits() {
	feeds := w.feeding(w.vertical)
	var doubtful []input
	for _, in := range w.inputs {
		if feeds[in.slot] && isFinite(w.adjoints[in.slot]) {
			doubtful = append(doubtful, in)
		}
	}
	nearby := w.twin()
	for _, in := range doubtful {
		if len(doubtful)*len(w.edges) > mostLimitWork {
			w.adjoints[in.slot] = math.NaN()
			continue
		}
		w.adjoints[in.slot] = nearby.limitOfSlope(in.slot, w.adjoints[in.slot])
	}
}

// limitOfSlope judges what the sweep missed: that vanishes towards the point,
// holds steady, or grows without bound.
func (w *workspace) limitOfSlope(variable slot, swept float64) float64 {
	near, size := w.slopeBeside(variable, nearOffset)
	far, _ := w.slopeBeside(variable, farOffset)
	missed := near - swept
	switch shrinkage := math.Abs((far - swept) / missed); {
	case math.Abs(shrinkage-1) <= steady:
		return near
	case shrinkage < 1 && math.Abs(missed) > steady*size: // more than rounding
		return math.Copysign(math.Inf(1), missed)
	}
	return swept
}

// slopeBeside returns the mean slope on the sides that are in the domain, or NaN
// if neither is, and the larger of their sizes.
func (w *workspace) slopeBeside(variable slot, offset float64) (mean, size float64) {
	center, sum, sides := w.values[variable], 0.0, 0.0
	if center != 0 {
		offset *= center
	}
	for _, beside := range [...]float64{center - offset, center + offset} {
		w.values[variable] = beside
		w.sweepForward()
		w.sweepAdjoints()
		if slope := w.adjoints[variable]; isFinite(slope) {
			sum, sides, size = sum+slope, sides+1, max(size, math.Abs(slope))
		}
	}
	w.values[variable] = center
	return sum / sides, size
}

// doubtful returns the steps at which the swept second derivatives may be wrong: the
// vertical ones, and the kinks that count. Where such a kink is only touched, as in
// abs(1 − cos(x)) at 0, its infinite curvature meets a slope of 0.
func (w *workspace) doubtful() []step {
	steps := slices.Clip(w.vertical)
	for _, s := range w.kinks {
		if w.adjoints[s.out] != 0 {
			steps = append(steps, s)
		}
	}
	return steps
}

// checkHessian puts NaN where the Hessian at x is not the limit of those nearby.
func (w *workspace) checkHessian(hess upper, x []float64, doubtful []step) {
	feeds := w.feeding(doubtful)
	near, far := w.beside(x, feeds, nearOffset), w.beside(x, feeds, farOffset)
	for _, row := range w.inputs {
		diagonal := hess.at(row.variable, row.variable)
		if showsKink := len(w.vertical) == 0 && diagonal != nil && !isFinite(*diagonal); showsKink || !feeds[row.slot] {
			continue
		}
		near.differentiateIn(row.slot)
		far.differentiateIn(row.slot)
		for _, column := range w.inputs {
			if entry := hess.at(row.variable, column.variable); entry != nil {
				*entry = confirmed(*entry, near.adjointTangents[column.slot], far.adjointTangents[column.slot])
			}
		}
	}
}

// checkProduct is checkHessian for the product of the Hessian with v.
func (w *workspace) checkProduct(product, x, v []float64, doubtful []step) {
	feeds := w.feeding(doubtful)
	near, far := make([]float64, len(x)), make([]float64, len(x))
	w.beside(x, feeds, nearOffset).hessianTimes(near, v)
	w.beside(x, feeds, farOffset).hessianTimes(far, v)
	for i, swept := range product {
		product[i] = confirmed(swept, near[i], far[i])
	}
}

// beside returns a workspace differentiated where the marked variables have moved
// from x, each by its own amount, to a side that is in the domain if either is.
func (w *workspace) beside(x []float64, marked []bool, offset float64) *workspace {
	nearby, shares := w.twin(), make([]float64, len(x))
	for i := range shares {
		_, shares[i] = math.Modf(float64(i+1) * math.Phi) // all differ
	}
	for _, side := range [...]float64{offset, -offset} {
		for _, in := range w.inputs {
			at := x[in.variable]
			if marked[in.slot] {
				at += side * (0.5 + shares[in.variable]) * cmp.Or(math.Abs(at), 1)
			}
			nearby.values[in.slot] = at
		}
		if nearby.sweepForward(); isFinite(nearby.values[w.result]) {
			break
		}
	}
	nearby.sweepAdjoints()
	return nearby
}

// confirmed returns swept, or NaN if that is finite and the values nearby do not
// tend to it.
func confirmed(swept, near, far float64) float64 {
	missed := math.Abs(near - swept)
	if !isFinite(swept) || missed <= farOffset*math.Abs(swept) || missed < (1-steady)*math.Abs(far-swept) {
		return swept
	}
	return math.NaN()
}
