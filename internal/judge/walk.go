package judge

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// A walk follows one direction over many scales. At each stop it corrects the other
// directions, so it keeps to the constraints and to the floor of a curved valley, and it
// compares the Lagrangian with the lowest so far.

// finding is what a stop shows, or a whole walk.
type finding int

const (
	level   finding = iota // no change beyond rounding
	higher                 // a rise, on the floor
	lower                  // a fall
	blocked                // outside the constraints
	outside                // of the domain
	lost                   // the floor could not be found
	endless                // a steady fall, as far as float64 can follow
)

// stop is a point of a walk, compared with an earlier one.
type stop struct {
	finding
	change, noise           float64
	valueChange, valueNoise float64 // the same by the values alone
	slack                   bool    // whether a tight inequality has been left
	bySlopes                bool    // whether the values could not tell
	contradicted            bool    // whether they rose, where the slopes say that they fall
}

// outcome is the end of a walk.
type outcome struct {
	finding
	distance float64 // where it rose, or how far it was level
	sharp    bool    // whether the rise begins as at a kink or a pole
	unseen   bool    // whether its first stop could not be compared
	unguided bool    // whether the slope at its start was only rounding
	parabola bool    // whether f fell as one
	moved    bool    // whether there is a lowest point
	// unfinished says that it lost the floor while still falling, so the fall may go on.
	unfinished bool
	// levelFirst says that the walk began with a level stretch, up to the distance.
	levelFirst bool
}

const (
	stride, retreat = 4, 16 // by which a walk lengthens and shortens its step
	// A walk along a level direction goes from nearestStop to farthestStop natural lengths.
	// They are powers of the stride, so one stop lands where its leading variable is 0.
	nearestStop, farthestStop = 0x1p-10, 0x1p40
	mostRetreats              = 270 // which take 1 to the least float64
	// fairShare is a part of a whole fall that is still worth having. Each stride down a
	// logarithm brings more, even at the end of float64's range.
	fairShare = 1e-4
)

// walk goes along a direction from the given multiple of it.
// If the first stop falls as foretold, f is a parabola there and the walk is over.
func (e *examination) walk(v direction, t, foretold float64) outcome {
	const agreement = 0.05 // x³, x⁴ and eˣ fall by a sixth more than a Newton step foretells
	if kernel.MaxAbs(v.along) == 0 {
		return outcome{finding: blocked}
	}
	s := e.stopAt(v, t, e.here)
	if s.finding == lower && math.Abs(s.change-foretold) < -agreement*foretold {
		e.keepLowest()
		return outcome{finding: lower, moved: true, parabola: true}
	}
	if s.finding != level && s.finding != lower && s.finding != endless {
		return e.walkBack(v, t, s)
	}
	first := t
	for farthest := farthestStop / e.naturalSize(v.along); s.finding == level && t < farthest; {
		t *= stride
		s = e.stopAt(v, t, e.here)
	}
	if t > first {
		s, t = e.findOnset(v, t/stride, t, s)
	}
	if s.finding == lower {
		end := e.walkDown(v, t, s)
		end.distance, end.levelFirst = t, t > first
		return end
	}
	return outcome{finding: s.finding, distance: t, levelFirst: t > first}
}

// findOnset bisects between a level stop and one that shows nothing, since a stride may have
// jumped over the place where f begins to change.
func (e *examination) findOnset(v direction, before, t float64, s stop) (stop, float64) {
	for k := 0; k < e.bisections() && !v.mixed && (s.finding == lost || s.finding == outside); k++ {
		if between := e.stopAt(v, (before+t)/2, e.here); between.finding == level {
			before = (before + t) / 2
		} else {
			s, t = between, (before+t)/2
		}
	}
	return s, t
}

// bisections is how closely a walk locates an edge. Every walk along a curved constraint
// meets one, and it is the solver's job to reach it.
func (e *examination) bisections() int {
	if e.m > 0 {
		return 4
	}
	return 52
}

// keepLowest makes the last stop the lowest.
func (e *examination) keepLowest() {
	e.trials[probed], e.trials[lowest] = e.trials[lowest], e.trials[probed]
}

// walkBack shortens a step that was too long, in case a fall lies nearer.
func (e *examination) walkBack(v direction, t float64, s stop) outcome {
	const kinkedGrowth = 2 * retreat // a smooth rise grows by retreat², and a kink's by retreat
	result := outcome{finding: s.finding, distance: t, unseen: s.finding != higher}
	for k := 0; k < mostRetreats && s.finding != level && e.proceed(); k++ {
		farther := s
		t /= retreat
		if s = e.stopAt(v, t, e.here); s.finding == level && result.finding != higher {
			if onset, at := e.findOnset(v, t, t*retreat, farther); onset.finding == higher {
				return outcome{finding: higher, distance: at, unseen: result.unseen}
			}
		}
		switch s.finding {
		case lower:
			if s.bySlopes && farther.contradicted {
				e.wrongSlope = true
				return result
			}
			return e.walkDown(v, t, s)
		case higher:
			result.finding, result.distance = higher, t
			if s.change > retreat*s.noise { // noise does not shrink with the step either, and its size is only an estimate
				result.sharp = farther.finding == higher && farther.change < kinkedGrowth*s.change
			}
			if result.sharp && farther.bySlopes {
				return result // a slope that lasts below the digits of f would show down to the least float64
			}
		case endless:
			return outcome{finding: endless}
		}
	}
	return result
}

// walkDown strides on from a lower stop, until the Lagrangian rises or the numbers end.
func (e *examination) walkDown(v direction, t float64, s stop) outcome {
	const clearFall = 1024 // times the rounding where the walk began
	fall, gain, firstNoise, faded, best := 0.0, 0.0, s.noise, false, t
	for ; s.finding == lower || s.finding == level && !(faded && t > best*farthestStop); s = e.stopAt(v, t, &e.trials[lowest]) {
		if s.finding == lower {
			e.keepLowest()
			faded = -s.change < gain && (faded || s.noise-s.change < gain) // no endless fall gains less with each stride
			fall, gain, best = fall-s.change, -s.change, t
		}
		// Once rounding has outgrown the gain, a level stop says nothing.
		faded = faded || s.finding == level && s.noise-s.change < gain
		t *= stride
	}
	steady := !faded && e.trials[lowest].F < e.here.F && gain >= fairShare*(fall+max(e.StartF-e.here.F, 0)) && gain >= clearFall*firstNoise
	beyondRange := outOfRange(&e.trials[lowest].Point) || !InRange([]float64{t * kernel.MaxAbs(v.along)})
	switch {
	case !e.proceed() || s.finding == higher && t <= stride*best:
		e.refine(v, best, t)
	case s.finding == endless || steady && s.finding != higher && beyondRange && fall > e.heightAboveFloor(v):
		e.stopNearer(v, best)
		return outcome{finding: endless, moved: true}
	case (s.finding == outside || s.finding == blocked) && t <= stride*best:
		e.approachEdge(v, best, t)
	}
	return outcome{finding: lower, moved: true, unfinished: s.finding == lost}
}

// heightAboveFloor is at least what a walk can gain by sliding down the wall of its valley.
func (e *examination) heightAboveFloor(v direction) float64 {
	defer e.release(e.used)
	gain, _ := e.correct(e.vector(), e.here, v, &e.errors)
	return gain
}

// InRange reports whether the squares of x are numbers. Beyond that, float64 cannot follow a method.
func InRange(x []float64) bool {
	const largestRoot = 1e150
	return kernel.MaxAbs(x) < largestRoot
}

// outOfRange reports whether x is, or f or its slope is about to overflow.
func outOfRange(p *Point) bool {
	const huge = 1e290
	return !InRange(p.X) || p.F < -huge || kernel.MaxAbs(p.Grad) > huge
}

// stopNearer makes a point of an endless fall the lowest, if it is less absurdly far.
func (e *examination) stopNearer(v direction, t float64) {
	if nearer := farthestStop / e.naturalSize(v.along); nearer < t && e.stopAt(v, nearer, e.here).finding == lower {
		e.keepLowest()
	}
}

// refine tries the strides' geometric middles on either side of the lowest stop.
func (e *examination) refine(v direction, best, beyond float64) {
	for _, t := range [...]float64{(best + beyond) / 2, best * 3 / 4} {
		if e.stopAt(v, t, &e.trials[lowest]).finding == lower {
			e.keepLowest()
			return
		}
	}
}

// approachEdge bisects towards the edge of the domain, for as long as the stops get lower.
func (e *examination) approachEdge(v direction, best, beyond float64) {
	for k, t := 0, (best+beyond)/2; k <= e.bisections() && best < t && t < beyond; k, t = k+1, (best+beyond)/2 {
		switch e.stopAt(v, t, &e.trials[lowest]).finding {
		case lower:
			e.keepLowest()
			best = t
		case outside, blocked:
			beyond = t
		default:
			return
		}
	}
}

// walkZeros tries the point with its vanishing variables at 0, which steps towards a
// singular minimum there would never reach.
func (e *examination) walkZeros(doubt func(j int) float64) outcome {
	zeros, _ := &e.trials[probed], e.trialAt(lowest)
	if !e.placeZeros(zeros, e.here, doubt) {
		return outcome{}
	}
	if !e.evaluate(zeros) {
		return outcome{finding: e.whyNotFinite(zeros)}
	}
	if e.compare(zeros, e.here, &e.errors, true).finding != lower || !e.isFeasible(zeros, &e.errors) {
		return outcome{}
	}
	e.keepLowest()
	return outcome{finding: lower, moved: true}
}
