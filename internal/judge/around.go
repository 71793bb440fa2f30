package judge

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Where the curvature proves nothing, the point stands only if walks find nothing better.
// That is a search and no proof, and the verdict says so.

const (
	mostWalks = 64 // along single directions
	mixtures  = 8
)

// survey is what the walks around a point have shown, short of a better one.
type survey struct {
	rose      bool // in some direction
	level     bool // both ways in some direction
	sharp     bool // both ways, as at a kink or a pole
	open      bool // level as far as a walk goes, at least one way
	faded     bool // level in some direction, along which the slope has underflowed
	asymptote bool
	unmet     bool    // a constraint levels off at 0
	lost      bool    // the floor, in some direction
	blind     bool    // lost both ways
	lopsided  bool    // lost one way, where the other is level throughout or rises much sooner
	onset     float64 // the multiple of the last direction at which it rose, or 0
	reach     float64 // how far x moved before it rose, at most
}

func (e *examination) lookAround() Verdict {
	e.measureErrors()
	directions := e.system.doubtful()
	if len(directions) == 0 && e.unstable.along != nil {
		directions = append(directions, e.unstable) // in which the softest direction outweighs the rest
	}
	var seen survey
	if e.followSlope(directions, &seen) {
		return e.Verdict
	}
	// If a mixture of all the flat directions is level, each of them is.
	var together survey
	if len(directions) > 1 && e.followBothWays(e.naturalMix(directions, scatteredWeights(len(directions), 0)), true, &together) {
		return e.Verdict
	}
	seen.level, seen.faded = seen.level || together.level, seen.faded || together.faded
	seen.open, seen.unmet = seen.open || together.open, seen.unmet || together.unmet
	if together.level && !directions[0].negative || e.Convex && !e.Differenced && len(directions) > 1 && !together.rose {
		return e.conclude(seen, len(directions))
	}
	onsets := make([]float64, min(len(directions), mostWalks))
	for k := range onsets {
		if e.followBothWays(directions[k], false, &seen) {
			return e.Verdict
		}
		onsets[k] = seen.onset
	}
	if (len(directions) > mostWalks || len(directions) == 1 && e.n > alwaysDense) && !e.Convex {
		whole := e.naturalMix(directions, scatteredWeights(len(directions), 0))
		for _, t := range [...]float64{nearestStop, -nearestStop} {
			if e.followBothWays(e.fallingPart(whole, t), false, &together) {
				return e.Verdict
			}
		}
	}
	if len(directions) > 1 && !e.Convex {
		e.balance(directions, onsets)
		for k := 1; k < mixtures; k++ {
			v := e.turnDownhill(directions, scatteredWeights(len(directions), k))
			if v.mixed = true; e.followBothWays(v, k%2 == 0, &together) {
				return e.Verdict
			}
		}
	}
	seen.rose = seen.rose || together.rose
	return e.conclude(seen, len(directions))
}

// followSlope makes each direction one natural length long, and walks down their slope. The
// Newton step had to leave that out, so it is the likeliest way down.
func (e *examination) followSlope(directions []direction, seen *survey) bool {
	// No Newton step shows how far a variable has to go along these, so any small one may be vanishing.
	if e.Exacting && e.followZeros(func(int) float64 { return math.Inf(1) }) {
		return true
	}
	falls := make([]float64, len(directions))
	for k, v := range directions {
		kernel.Scale(v.along, 1/e.naturalSize(v.along), v.along)
		falls[k] = -e.slopeAlong(v)
	}
	return e.followBothWays(e.naturalMix(directions, falls), false, seen)
}

// naturalMix returns a weighted sum of directions, one natural length long.
func (e *examination) naturalMix(directions []direction, weights []float64) direction {
	sum := e.mix(directions, weights)
	if size := e.naturalSize(sum.along); size > 0 {
		kernel.Scale(sum.along, 1/size, sum.along)
	}
	return sum
}

// slopeAlong returns the slope of L, or 0 if rounding explains it.
func (e *examination) slopeAlong(v direction) float64 {
	slope, noise := kernel.Dot(v.along, e.here.residual), 0.0
	for j, entry := range v.along[:e.n] {
		noise += math.Abs(entry) * (e.errors.Grad[j] + Roundoff*(math.Abs(e.here.Grad[j])+math.Abs(e.here.residual[j])))
	}
	if math.Abs(slope) <= noise {
		return 0
	}
	return slope
}

// underflows reports whether the slope in a variable, here or at the last stop, is within an error
// whose square is 0. That is how a formula bounds a slope such as that of exp(−x²) far out.
func (e *examination) underflows(j int) bool {
	slope, noise := e.here.residual[j], e.errors.Grad[j]
	return underflown(slope, noise) || noise == 0 && underflown(slope, e.errorsAt(&e.trials[probed]).Grad[j])
}

func underflown(value, noise float64) bool { return noise > math.Abs(value) && noise*noise == 0 }

// followBothWays walks along a direction and against it, and reports whether that settles the verdict.
func (e *examination) followBothWays(v direction, lean bool, seen *survey) bool {
	if kernel.MaxAbs(v.along) == 0 {
		return false
	}
	note := "no optimum: the judge found a better point along a flat direction"
	if v.negative {
		note = "no optimum: the judge left along a direction of negative curvature"
	}
	signs := [...]float64{1, -1}
	var ways [2]direction
	var ends [2]outcome
	for side, sign := range signs {
		way := direction{along: make([]float64, len(v.along)), normal: v.normal, mixed: v.mixed}
		kernel.Scale(way.along, sign, v.along)
		if e.system.admit(way.along, lean); e.Differenced && e.m > 0 && kernel.MaxAbs(way.along) == 0 {
			kernel.Scale(way.along, sign, v.along) // the slope that bars the way may be noise, so the values decide
		}
		ways[side], ends[side] = way, e.walk(way, nearestStop, 0)
		ends[side].unguided = e.slopeAlong(way) == 0
		seen.faded = seen.faded || ends[side].finding != higher && ends[side].finding != blocked && e.underflows(leading(e, way.along))
		if ends[side].moved && (e.Names != nil || !e.Exacting) {
			e.noteStationarity(way, ends[side])
		}
		if e.followWalk(ends[side], note) {
			return true
		}
	}
	for side, end := range ends {
		// Far stops carry more rounding, which can hide a fall as slight as the rise on the other side.
		if other := ends[1-side]; end.levelFirst && other.finding == higher && other.distance < nearestStop {
			if ends[side] = e.walk(ways[side], other.distance, 0); e.followWalk(ends[side], note) {
				return true
			}
		}
	}
	seen.level = seen.level || ends[0].finding == level && ends[1].finding == level
	seen.open = seen.open || ends[0].finding == level || ends[1].finding == level
	seen.sharp = seen.sharp || ends[0].sharp && ends[1].sharp
	seen.onset = 0
	for side, end := range ends {
		const farLonger = 1024
		if other := ends[1-side]; end.finding == lost {
			seen.lost, seen.blind = true, seen.blind || other.finding == lost
			seen.lopsided = seen.lopsided || other.finding == level || other.finding == higher && end.levelFirst && end.distance > stride*other.distance
		}
		if end.finding == level && ends[1-side].finding == blocked {
			seen.unmet = seen.unmet || e.constraintLevelsOff(ways[side], end.distance)
		}
		if end.finding == higher {
			seen.onset = signs[side] * end.distance
		}
		if end.finding != higher && end.finding != outside {
			continue
		}
		seen.rose, seen.reach = true, max(seen.reach, end.distance*kernel.MaxAbs(ways[side].along))
		if other := ends[1-side]; other.levelFirst && (other.finding == level || other.distance >= farLonger*max(end.distance, 1)) && !seen.asymptote {
			seen.asymptote = !e.beginsAsAPower(ways[side], end.distance)
		}
	}
	return false
}

// beginsAsAPower examines a change that sets in at about the given distance, after a level
// stretch. Beyond the edge of a flat basin, as that of max(0, x)², it grows as a power, and
// each hundredfold takes longer than the last. On an asymptote it takes as long, or less.
func (e *examination) beginsAsAPower(v direction, t float64) bool {
	const factor, bisections, range12, mostRounds = 100, 60, 1e-12, 4
	jitter := 0.0 // the largest change at a level stop: only some stops land on a valley's floor
	changeAt := func(t float64) (change, noise float64) {
		s := e.stopAt(v, t, e.here)
		if s.finding == level {
			jitter = max(jitter, math.Abs(s.valueChange))
		} else if s.finding != higher && s.finding != lower {
			return math.Inf(1), 0
		}
		return math.Abs(s.valueChange), max(s.valueNoise, jitter)
	}
	var reached [3]float64
	for range mostRounds {
		change, noise := changeAt(t)
		for k := 0; k < bisections && change < factor*factor*factor*noise; k++ {
			t *= 2
			change, noise = changeAt(t)
		}
		least := max(factor*noise/2, range12*change)
		for k := range reached {
			below, above := 0.0, t
			for range bisections {
				if change, _ := changeAt((below + above) / 2); change < least*math.Pow(factor, float64(k)) {
					below = (below + above) / 2
				} else {
					above = (below + above) / 2
				}
			}
			reached[k] = above
		}
		if jitter < least {
			break
		}
	}
	return reached[2]-reached[1] > 1.5*(reached[1]-reached[0])
}

// noteStationarity decides, where a walk has found a better point, whether the first-order
// conditions hold all the same, as they do at a saddle point.
func (e *examination) noteStationarity(v direction, end outcome) {
	if !e.holds() {
		return
	}
	allowed := 0.0
	for j, entry := range v.along[:e.n] {
		allowed += math.Abs(entry) * (e.Tolerance*e.system.stiffness(j)*e.lengths[j] + e.roundings[j])
	}
	if slope := kernel.Dot(v.along, e.here.residual); slope < -allowed {
		e.Stationary = false
		e.blame(leading(e, v.along), math.Inf(1))
		return
	}
	e.Stationary = e.Stationary || e.regular
	if e.Stationary && end.levelFirst && !e.Exacting {
		e.underflowed = !e.beginsAsAPower(v, end.distance)
	}
}

func leading(e *examination, v []float64) (variable int) {
	for j := range e.n {
		if math.Abs(v[j])/e.natural(j) > math.Abs(v[variable])/e.natural(variable) {
			variable = j
		}
	}
	return variable
}
