package judge

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// A Hessian is believed only after a probe: a step that is far longer than the point is
// uncertain, over which the gradient changes as the Hessian says. By Kantorovich's theorem
// a solution then lies about where the Newton step ends. No probe passes for x³, x⁴ or eˣ,
// whose curvature changes by its own size over a Newton step, nor for one that is noise.
//
// A probe starts at the rounding of the terms that show, and grows while noise spoils it.
const (
	probeMargin   = 64   // how much longer than the uncertainty a probe is, and grows each time
	mostMismatch  = 0.25 // of the change that was foretold
	longestProbe  = 0.25 // in natural lengths
	mostProbeGrow = 7    // which takes rounding to about 1
)

// growProbe lengthens a probe of the given size until its mismatch is small, and reports
// whether it gets so. Noise shrinks on the way, so a mismatch that grows is real.
func growProbe(size float64, mismatchAt func(scale float64) float64) bool {
	last := math.Inf(1)
	for k, scale := 0, 1.0; k <= mostProbeGrow && scale*size <= longestProbe; k, scale = k+1, scale*probeMargin {
		mismatch := mismatchAt(scale)
		if !(mismatch > mostMismatch && mismatch <= max(2*last, 2)) {
			return mismatch <= mostMismatch
		}
		last = mismatch
	}
	return false
}

// uncertainty returns how far equation k may be from what is computed at a trial.
func (e *examination) uncertainty(t *trial, k int) float64 {
	if k >= e.n {
		return e.valueRounding(t, k-e.n)
	}
	doubt := 0.0
	if stiffness := e.system.stiffness(k); stiffness > 0 { // a curvature that has all but underflowed must not pass for exact
		doubt = max(Roundoff*stiffness*e.digits(t.X[k], k), smallestNormal)
	}
	if e.roundings != nil {
		return doubt + e.roundings[k]
	}
	if e.measured {
		return doubt + e.errors.Grad[k]
	}
	return doubt
}

// leavesRoomToProbe reports whether a probe can be far longer than a Newton step that is put
// down to rounding. A longer step leaves x in doubt, even if the probe's load misses its direction.
func (e *examination) leavesRoomToProbe(settled *trial) bool {
	const longestStep = longestProbe / 16
	defer e.release(e.used)
	step := e.vector()[:e.n]
	kernel.Sub(step, settled.X, e.here.X)
	return e.naturalSize(step) <= longestStep
}

// hessianHolds probes all the curved directions at once, from where the Newton step ends.
func (e *examination) hessianHolds(settled *trial) bool {
	margin := float64(probeMargin)
	if e.Differenced { // what is left of their slope is noise, and leaves less room
		e.measureErrors()
		margin = 1 / mostMismatch
	}
	var isTight []bool
	if e.m > 0 {
		isTight = make([]bool, e.m)
		for _, i := range e.tight {
			isTight[i] = true
		}
	}
	probe := e.trialAt(probed)
	defer e.release(e.used)
	r := e.system.respond(func(k int) float64 {
		if k < e.n && e.isHeld(k) || k >= e.n && !isTight[k-e.n] {
			return 0
		}
		return deriv.Scatter(k) * (margin*math.Abs(settled.residual[k]) + e.uncertainty(settled, k)/mostMismatch)
	})
	last := 0.0
	mismatchAt := func(scale float64) float64 {
		if last, scale = scale, scale*r.factor; !e.place(probe, settled, scale, r.step) {
			return math.NaN()
		}
		return e.mismatch(settled, probe, scale, r)
	}
	size := r.factor * e.naturalSize(r.step)
	holds := growProbe(size, mismatchAt)
	if holds && stride*last*size <= longestProbe {
		// One length can pass by chance, where a higher power of x makes up for a curvature that
		// is not there.
		passed, longer := last, max(stride, e.beyondDifferences(settled, probe))
		if holds = mismatchAt(longer*passed) <= mostMismatch; holds && longer > stride {
			mismatchAt(passed) // the probe's end is read as the doubt in the point
		}
	}
	if e.unstable = (direction{}); !holds && kernel.AllFinite(r.step) && kernel.MaxAbs(r.step[:e.n]) > 0 {
		e.unstable = direction{along: make([]float64, e.n+e.m), normal: make([]float64, e.n+e.m)}
		for j := range e.n {
			e.unstable.along[j], e.unstable.normal[j] = r.step[j], r.load(j)
		}
	}
	return holds
}

// beyondDifferences returns the multiple of a probe that is longer than the step of any
// differences, or 0. They give x⁴ a curvature at 0, for any probe that is shorter.
func (e *examination) beyondDifferences(from, probe *trial) float64 {
	const longestStep = 1e-4 // of differences, relative to the variable
	size := 0.0
	for j := 0; j < e.n && e.Differenced; j++ {
		size = max(size, math.Abs(probe.X[j]-from.X[j])/cmp.Or(max(math.Abs(from.X[j]), e.length(j)), 1))
	}
	if size == 0 {
		return 0
	}
	return longestStep / size
}

// mismatch returns the share of a probe that the Hessian did not foretell. If the
// equations agree one by one, and along the step, that saves a dear solve. It can miss a soft
// direction which the load happens to spare, so a dense system always solves.
func (e *examination) mismatch(from, probe *trial, scale float64, r response) float64 {
	step, load := r.step, r.load
	missed, agree, work := probe.residual, true, 0.0 // nothing else reads a probe's residual
	for k, moved := range step {
		foretold := scale * load(k)
		missed[k] = probe.residual[k] - from.residual[k] - foretold
		agree = agree && math.Abs(missed[k]) <= mostMismatch*math.Abs(foretold)
		work += moved * foretold
	}
	missedWork := kernel.Dot(step, missed)
	if agree && e.system != &e.dense && math.Abs(missedWork) <= mostMismatch*math.Abs(work) {
		return 0
	}
	if e.m == 0 && work > 0 && math.Abs(missedWork) > probeMargin*work {
		return math.Abs(missedWork) / work
	}
	e.system.solve(missed, missed, false)
	worst, longest, hardest := 0.0, kernel.MaxAbs(step), 0.0
	for j := 0; j < e.n && r.error > 0; j++ {
		hardest = max(hardest, math.Abs(step[j])*math.Sqrt(e.system.stiffness(j)))
	}
	for j, x := range probe.X {
		unsure := r.error * scale * longest
		if unsure > 0 && hardest > 0 { // a variable in small units takes a smaller part of the error
			unsure = min(unsure, r.error*scale*hardest/math.Sqrt(e.system.stiffness(j)))
		}
		// A bound may have cut the step short.
		off := math.Abs(missed[j] - (x - from.X[j] - scale*step[j]))
		least := Roundoff / mostMismatch * e.digits(x, j)
		worst = max(worst, off/max(math.Abs(scale*step[j]), least, unsure))
	}
	return worst
}

// curvesAsForetold probes one direction v, for which vᵀ∇²L·v is given.
func (e *examination) curvesAsForetold(v []float64, curvature float64) bool {
	e.measureErrors()
	probe, doubt, least := e.trialAt(probed), 0.0, math.Inf(1)
	for j, entry := range v[:e.n] {
		if entry != 0 {
			doubt += math.Abs(entry) * e.uncertainty(e.here, j)
			least = min(least, e.digits(e.here.X[j], j)/math.Abs(entry))
		}
	}
	length := max(doubt/math.Abs(curvature)/mostMismatch, Roundoff/mostMismatch*least)
	slope := kernel.Dot(v, e.here.residual)
	return growProbe(length*e.naturalSize(v), func(scale float64) float64 {
		mismatch := math.Inf(1)
		for _, side := range [...]float64{scale * length, -scale * length} { // a bound may shut one
			if e.place(probe, e.here, side, v) && mismatch > mostMismatch {
				mismatch = min(mismatch, math.Abs((kernel.Dot(v, probe.residual)-slope)/(side*curvature)-1))
			}
			if mismatch <= mostMismatch || !e.bounded() {
				break
			}
		}
		return mismatch
	})
}
