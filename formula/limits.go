package formula

import "math"

// At the root in cos(sqrt(x)) at 0, the chain rule meets 0·∞. The sweep counts
// that as 0, which is right for x·sqrt(x) but not here, where the slope is −½.
// So each slope that passes through such a root is checked against its limit.

const (
	// The two distances, relative to the variable, from which a limit is judged.
	nearOffset, farOffset = 0x1p-40, 0x1p-30
	// steady is the most that a quantity with a limit may change between them.
	steady = 0.03
	// mostLimitWork bounds variables × edges. Past it, those slopes are NaN.
	mostLimitWork = 1 << 22
)

// takeLimits corrects the slopes at x that pass through the vertical steps.
func (w *workspace) takeLimits(x []float64) {
	feeds := w.feeding(w.vertical)
	var doubtful []input
	for _, in := range w.inputs {
		if feeds[in.slot] && isFinite(w.adjoints[in.slot]) {
			doubtful = append(doubtful, in)
		}
	}
	nearby := newWorkspace(w.tape)
	nearby.evaluate(x)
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

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
