// Package linesearch finds a lower point along a direction.
package linesearch

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	sufficientDecrease = 1e-4 // the Armijo constant c₁
	exactCurvature     = 1e-10
	mostTrials         = 50
	mostGrowth         = 1e10 // of a step in one search
	// A trial that rises by more than absurdRise times the predicted fall is too
	// far off to interpolate from, and the step is cut by retreat.
	absurdRise = 1e6
	retreat    = 0.1
)

// Search looks for a lower point along a direction, with gonum's line
// searchers. It adds what they lack: a trial where f is not finite shortens the
// step, and where rounding hides the change in f, the slopes measure it (Hager
// and Zhang, SIAM J. Optim. 16, 2005). Only Objective must be set.
//
// Each search starts at from, tries step first, and on success leaves the new
// point, from.X + taken·direction, in to. It fails if direction is not downhill.
type Search struct {
	Objective *deriv.Objective
	// Bottomless reports whether any search has met a value of −∞.
	Bottomless bool

	decrease, shrink float64 // the constants c₁ and ρ, if they are not the usual ones

	from, to  *deriv.Point
	direction []float64
	slope     float64 // at from
	lowest    trial   // of this search
}

// trial is a step with the change in f and the slope there.
type trial struct{ step, change, slope float64 }

// Backtrack halves the step until f falls enough (the Armijo condition).
func (l *Search) Backtrack(to, from *deriv.Point, direction []float64, step float64) (taken float64, ok bool) {
	if !l.begin(to, from, direction, step) {
		return 0, false
	}
	taken, ok = l.backtrack(step)
	if !ok && l.foundMoreNoise() {
		return l.backtrack(step)
	}
	return taken, ok
}

// Wolfe finds a step at which f has fallen enough and the slope has shrunk to
// curvature times its size (the strong Wolfe conditions). Failing that, it
// settles for the lowest point that it saw.
func (l *Search) Wolfe(to, from *deriv.Point, direction []float64, step, curvature float64) (taken float64, ok bool) {
	if !l.begin(to, from, direction, step) {
		return 0, false
	}
	taken, ok = l.wolfe(step, curvature)
	if !ok && l.foundMoreNoise() {
		taken, ok = l.wolfe(step, curvature)
	}
	if !ok && taken > 0 {
		change, _ := l.try(taken)
		return taken, change < 0 && l.moved()
	}
	return taken, ok
}

// Exact finds a minimum of f along the direction.
func (l *Search) Exact(to, from *deriv.Point, direction []float64, step float64) (taken float64, ok bool) {
	return l.Wolfe(to, from, direction, step, exactCurvature)
}

// Try evaluates one step, and returns the change in f: +Inf outside the domain.
func (l *Search) Try(to, from *deriv.Point, direction []float64, step float64) float64 {
	l.begin(to, from, direction, step)
	change, _ := l.try(step)
	return change
}

func (l *Search) begin(to, from *deriv.Point, direction []float64, step float64) bool {
	l.to, l.from, l.direction = to, from, direction
	l.slope = l.Objective.Slope(from, direction)
	l.lowest = trial{slope: l.slope}
	return step > 0 && l.slope*step < 0 && check.Finite(l.slope*step)
}

// try evaluates a step, and returns the change in f and the slope there. The
// change is +Inf outside the domain.
func (l *Search) try(step float64) (change, slope float64) {
	l.Objective.Move(l.to.X, l.from.X, step, l.direction)
	l.Objective.Evaluate(l.to)
	change, slope = l.to.F-l.from.F, l.Objective.Slope(l.to, l.direction)
	if !check.Finite(change) || !check.Finite(slope) {
		l.Bottomless = l.Bottomless || math.IsInf(l.to.F, -1)
		return math.Inf(1), 0
	}
	known := l.lowest
	if math.Abs(step-known.step) > math.Abs(step) {
		known = trial{slope: l.slope}
	}
	if bySlopes := known.change + (step-known.step)*(known.slope+slope)/2; math.Abs(change-bySlopes) <= l.Objective.Rounding(l.from.F) {
		change = bySlopes
	}
	if change < l.lowest.change {
		l.lowest = trial{step, change, slope}
	}
	return change, slope
}

// moved reports whether the last trial differs from the start at all.
func (l *Search) moved() bool {
	for i, x := range l.to.X {
		if x != l.from.X[i] {
			return true
		}
	}
	return false
}

func (l *Search) backtrack(step float64) (float64, bool) {
	searcher := optimize.Backtracking{DecreaseFactor: cmp.Or(l.decrease, sufficientDecrease), ContractionFactor: l.shrink, MinimumStepSize: math.SmallestNonzeroFloat64}
	searcher.Init(0, l.slope, step)
	l.lowest = trial{slope: l.slope}
	for {
		change, slope := l.try(step)
		op, next, err := searcher.Iterate(change, slope)
		switch {
		case err != nil || !l.moved():
			return 0, false
		case op == optimize.MajorIteration:
			return step, true
		}
		step = next
	}
}

// wolfe runs the search of Moré and Thuente in units of the first step and its
// predicted fall, so that the units of x and f do not matter. If the
// conditions are not met, it returns the best step seen, or 0.
func (l *Search) wolfe(unit, curvature float64) (float64, bool) {
	l.lowest = trial{slope: l.slope}
	change, slope := l.try(unit)
	decrease := cmp.Or(l.decrease, sufficientDecrease)
	if change <= decrease*unit*l.slope && math.Abs(slope) <= curvature*-l.slope {
		return unit, l.moved() // as most often, with no search to set up
	}
	searcher := optimize.MoreThuente{DecreaseFactor: decrease, CurvatureFactor: curvature, MaximumStep: mostGrowth}
	searcher.Init(0, -1, 1)
	for t, trials := 1.0, 0; trials < mostTrials && t > 0; trials++ {
		step := t * unit
		if trials > 0 {
			change, slope = l.try(step)
		}
		if change > absurdRise*step*-l.slope {
			// Once a lower point is known, retreats count as trials: at the edge of a domain
			// they could alternate with advances for ever.
			if unit, t = retreat*step, 1; l.lowest.step == 0 {
				trials = 0
			}
			if !(unit*l.slope < 0) || !l.moved() {
				break
			}
			searcher.MaximumStep = 1 / (2 * retreat)
			searcher.Init(0, -1, 1)
			continue
		}
		op, next, err := searcher.Iterate(change/(-l.slope*unit), slope/-l.slope)
		if op == optimize.MajorIteration {
			return step, l.moved()
		}
		if errors.Is(err, optimize.ErrLinesearcherBound) {
			return step, false
		}
		if err != nil || next < t && !l.moved() {
			break
		}
		t = next
	}
	if l.lowest.change > -l.Objective.Rounding(l.from.F) && l.lowest.step <= unit {
		return 0, false // nothing but noise speaks for that step
	}
	return l.lowest.step, false
}

// foundMoreNoise measures the noise in f, and reports whether it is more than was
// allowed for. It is, where f is a sum of terms that cancel.
func (l *Search) foundMoreNoise() bool {
	allowed := l.Objective.Rounding(l.from.F)
	l.Objective.MeasureNoise(l.from.X, l.from.F)
	return l.Objective.Rounding(l.from.F) > 2*allowed
}

// FirstStep returns a multiple of direction to try when nothing is known of the
// curvature: the one that changes x by about its own size, or by 1 from zero.
func FirstStep(x, direction []float64) float64 {
	size := kernel.MaxAbs(x)
	if size == 0 {
		size = 1
	}
	return size / 2 / kernel.MaxAbs(direction)
}
