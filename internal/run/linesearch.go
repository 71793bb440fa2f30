package run

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	sufficientDecrease = 1e-4 // the Armijo constant c₁
	exactCurvature     = 1e-10
	mostTrials         = 50
	mostGrowth         = 1e10 // of a step in one search
	// ValueRounding is the relative error assumed of a computed value.
	ValueRounding = 8 * Epsilon
	// A trial that rises by more than absurdRise times the predicted fall is too
	// far off to interpolate from, and the step is cut by retreat.
	absurdRise = 1e6
	retreat    = 0.1
)

// LineSearch looks for a lower point along a direction, with gonum's line
// searchers. It adds what they lack: a trial where f is not finite shortens the
// step, and where rounding hides the change in f, the slopes measure it (Hager
// and Zhang, SIAM J. Optim. 16, 2005). Only Objective must be set.
//
// Each search starts at from, tries step first, and on success leaves the new
// point, from.X + taken·direction, in to. It fails if direction is not downhill.
type LineSearch struct {
	Objective *Objective
	// Bottomless reports whether any search has met a value of −∞.
	Bottomless bool

	from, to  *Point
	direction []float64
	slope     float64 // at from
	lowest    trial   // of this search
	noise     float64 // in f, as measured where it was noiseAt
	noiseAt   float64
}

// trial is a step with the change in f and the slope there.
type trial struct{ step, change, slope float64 }

// Backtrack halves the step until f falls enough (the Armijo condition).
func (l *LineSearch) Backtrack(to, from *Point, direction []float64, step float64) (taken float64, ok bool) {
	if !l.begin(to, from, direction, step) {
		return 0, false
	}
	taken, ok = l.backtrack(step)
	if !ok && l.foundMoreNoise(step) {
		return l.backtrack(step)
	}
	return taken, ok
}

// Wolfe finds a step at which f has fallen enough and the slope has shrunk to
// curvature times its size (the strong Wolfe conditions). Failing that, it
// settles for the lowest point that it saw.
func (l *LineSearch) Wolfe(to, from *Point, direction []float64, step, curvature float64) (taken float64, ok bool) {
	if !l.begin(to, from, direction, step) {
		return 0, false
	}
	taken, ok = l.wolfe(step, curvature)
	if !ok && l.foundMoreNoise(step) {
		taken, ok = l.wolfe(step, curvature)
	}
	if !ok && taken > 0 {
		change, _ := l.try(taken)
		return taken, change < 0 && l.moved()
	}
	return taken, ok
}

// Exact finds a minimum of f along the direction.
func (l *LineSearch) Exact(to, from *Point, direction []float64, step float64) (taken float64, ok bool) {
	return l.Wolfe(to, from, direction, step, exactCurvature)
}

func (l *LineSearch) begin(to, from *Point, direction []float64, step float64) bool {
	l.to, l.from, l.direction = to, from, direction
	l.slope = l.Objective.slope(from, direction)
	l.lowest = trial{slope: l.slope}
	return step > 0 && l.slope*step < 0 && check.Finite(l.slope*step)
}

// Rounding returns the change in a value of f that may be rounding alone.
func (l *LineSearch) Rounding(f float64) float64 {
	const reach = 100 // how far, in units of itself, measured noise stays valid
	if math.Abs(f-l.noiseAt) <= reach*l.noise {
		return max(l.noise, ValueRounding*math.Abs(f))
	}
	return ValueRounding * math.Abs(f)
}

// try evaluates a step, and returns the change in f and the slope there. The
// change is +Inf outside the domain.
func (l *LineSearch) try(step float64) (change, slope float64) {
	l.Objective.move(l.to.X, l.from.X, step, l.direction)
	l.Objective.Evaluate(l.to)
	change, slope = l.to.F-l.from.F, l.Objective.slope(l.to, l.direction)
	if !check.Finite(change) || !check.Finite(slope) {
		l.Bottomless = l.Bottomless || math.IsInf(l.to.F, -1)
		return math.Inf(1), 0
	}
	known := l.lowest
	if math.Abs(step-known.step) > math.Abs(step) {
		known = trial{slope: l.slope}
	}
	if bySlopes := known.change + (step-known.step)*(known.slope+slope)/2; math.Abs(change-bySlopes) <= l.Rounding(l.from.F) {
		change = bySlopes
	}
	if change < l.lowest.change {
		l.lowest = trial{step, change, slope}
	}
	return change, slope
}

// moved reports whether the last trial differs from the start at all.
func (l *LineSearch) moved() bool {
	for i, x := range l.to.X {
		if x != l.from.X[i] {
			return true
		}
	}
	return false
}

func (l *LineSearch) backtrack(step float64) (float64, bool) {
	searcher := optimize.Backtracking{DecreaseFactor: sufficientDecrease, MinimumStepSize: math.SmallestNonzeroFloat64}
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
func (l *LineSearch) wolfe(unit, curvature float64) (float64, bool) {
	l.lowest = trial{slope: l.slope}
	change, slope := l.try(unit)
	if change <= sufficientDecrease*unit*l.slope && math.Abs(slope) <= curvature*-l.slope {
		return unit, l.moved() // as most often, with no search to set up
	}
	searcher := optimize.MoreThuente{DecreaseFactor: sufficientDecrease, CurvatureFactor: curvature, MaximumStep: mostGrowth}
	searcher.Init(0, -1, 1)
	for t, trials := 1.0, 0; trials < mostTrials && t > 0; trials++ {
		step := t * unit
		if trials > 0 {
			change, slope = l.try(step)
		}
		if change > absurdRise*step*-l.slope {
			unit, t, trials = retreat*step, 1, 0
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
	if l.lowest.change > -l.Rounding(l.from.F) && l.lowest.step <= unit {
		return 0, false // nothing but noise speaks for that step
	}
	return l.lowest.step, false
}

// foundMoreNoise measures the noise in f by second differences over a small part
// of a step, and reports whether it is more than was allowed for. It is, where f
// is a sum of terms that cancel.
func (l *LineSearch) foundMoreNoise(step float64) bool {
	const samples, spacing, margin, shortStep = 6, 1e-3, 4, 1e-3
	if step*l.Objective.RelativeSize(l.direction, l.from.X) > shortStep {
		return false // over a long step, curvature would pass for noise
	}
	noise, last, lastRise := 0.0, l.from.F, spacing*step*l.slope
	for k := 1.0; k <= samples; k++ {
		l.Objective.move(l.to.X, l.from.X, k*spacing*step, l.direction)
		f := l.Objective.Value(l.to.X)
		if k > 1 {
			noise = max(noise, margin*math.Abs(f-last-lastRise))
		}
		last, lastRise = f, f-last
	}
	if noise == 0 && last == l.from.F {
		noise = margin * step * -l.slope // f does not resolve the step at all
	}
	if !check.Finite(noise) || noise <= l.Rounding(l.from.F) {
		return false
	}
	l.noise, l.noiseAt = noise, l.from.F
	return true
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

// UsablePair reports whether a step s and the change y in the gradient over it may
// update an inverse Hessian, which stays positive definite only if sᵀy > 0.
func UsablePair(sy, yy float64) bool { return sy/yy > 0 && check.Finite(sy/yy) && check.Finite(1/sy) }
