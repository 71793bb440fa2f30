package univariate

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/run"
)

var rootDefaults = optmath.Settings{Tolerance: 2 * deriv.Epsilon, MaxIterations: 1000}

// Root finds a zero of f between a and b, at which f must have opposite signs. The
// result's X holds the zero, and F the value there. A change of sign at a pole or a
// jump is no zero: it ends as [optmath.Stalled].
//
// The method is Chandrupatla's (Advances in Engineering Software 28, 1997): inverse
// quadratic interpolation where the last three points allow it, and bisection otherwise.
// Settings.Tolerance is the bracket's width relative to x, by default that of rounding.
// An observer sees the better end, and the width as the step length.
func Root(ctx context.Context, f func(x float64) float64, a, b float64, s *optmath.Settings) (*optmath.Result, error) {
	monitor, err := run.NewMonitor(ctx, s, rootDefaults)
	if err != nil {
		return nil, err
	}
	if f == nil || !check.Finite(a) || !check.Finite(b) {
		return nil, check.BadInput("a root needs a function and a finite interval, got the ends %g and %g", a, b)
	}
	r := &signChange{Monitor: monitor, f: f, low: min(a, b), high: max(a, b)}
	r.newest, r.opposite = r.sample(a), r.sample(b)
	if fa, fb := r.newest.f, r.opposite.f; !(fa <= 0 && fb >= 0 || fa >= 0 && fb <= 0) {
		return nil, check.BadInput("f must have opposite signs at the ends, but f(%g) = %g and f(%g) = %g", a, fa, b, fb)
	}
	outcome, err := r.narrow()
	best := r.best()
	return &optmath.Result{Outcome: outcome, X: []float64{best.x}, F: best.f, Evaluations: optmath.Evaluations{Func: r.calls}}, err
}

type sample struct{ x, f float64 }

// signChange is an interval at whose ends f has opposite signs.
type signChange struct {
	run.Monitor
	f                         func(float64) float64
	low, high                 float64 // the interval as given
	newest, opposite, dropped sample
	calls                     int
}

func (r *signChange) sample(x float64) sample {
	r.calls++
	return sample{x, r.f(x)}
}

func (r *signChange) best() sample {
	if math.Abs(r.newest.f) < math.Abs(r.opposite.f) {
		return r.newest
	}
	return r.opposite
}

func (r *signChange) width() float64 { return math.Abs(r.newest.x - r.opposite.x) }

func (r *signChange) narrow() (optmath.Outcome, error) {
	first := math.Abs(r.best().f)
	for note := ""; ; r.Iterations++ {
		best := r.best()
		r.Observe(optmath.Iteration{X: []float64{best.x}, F: best.f, StepLength: r.width(), Note: note})
		least := max(max(r.Tolerance, 2*deriv.Epsilon)*math.Abs(best.x), 2*math.SmallestNonzeroFloat64)
		switch {
		case best.f == 0:
			return r.Finish(optmath.Converged, "f is exactly 0 here")
		case r.width() <= least:
			return r.conclude(first)
		case r.Exhausted():
			return r.GiveUp("the last interval has a width of %.3g", r.width())
		}
		var x float64
		x, note = r.next(least / 2)
		point := r.sample(x)
		if math.IsNaN(point.f) {
			return r.Finish(optmath.Stalled, "f is not defined at %g, inside the interval", x)
		}
		if (point.f > 0) == (r.newest.f > 0) {
			r.dropped = r.newest
		} else {
			r.dropped, r.opposite = r.opposite, r.newest
		}
		r.newest = point
	}
}

// next returns the point to try, at least a margin inside the ends, and how it was chosen.
func (r *signChange) next(margin float64) (x float64, note string) {
	const patience = 8
	a, b, c := r.newest, r.opposite, r.dropped
	low, high := min(a.x, b.x), max(a.x, b.x)
	place, height := (a.x-b.x)/(c.x-b.x), (a.f-b.f)/(c.f-b.f)
	switch {
	case r.Iterations > patience && r.Iterations%3 == 0 && !(low > high/4 || high < low/4):
		x, note = middleByExponent(low, high), "bisection of the exponents"
	case r.Iterations > 0 && height*height < place && (1-height)*(1-height) < 1-place:
		share := a.f/(b.f-a.f)*c.f/(b.f-c.f) + (c.x-a.x)/(b.x-a.x)*a.f/(c.f-a.f)*b.f/(c.f-b.f)
		x, note = a.x+share*(b.x-a.x), "interpolation"
	}
	if note == "" || !check.Finite(x) {
		x, note = low/2+high/2, "bisection"
	}
	return min(max(x, low+margin), high-margin), note
}

// middleByExponent halves the count of numbers in an interval, so that 64 such steps end any search.
func middleByExponent(low, high float64) float64 {
	if low < 0 && high > 0 {
		return 0
	}
	middle := (math.Float64bits(math.Abs(low)) + math.Float64bits(math.Abs(high))) / 2
	return math.Copysign(math.Float64frombits(middle), low+high)
}

// conclude tells a zero from a jump or a pole. Around a zero, the gap between the two
// signs closes as the interval does, until rounding keeps it open.
func (r *signChange) conclude(first float64) (optmath.Outcome, error) {
	const zoom, cancellation = 1 << 20, 1e3
	x, gap := r.best().x, math.Abs(r.newest.f-r.opposite.f)
	reach := zoom * r.width()
	left, right := r.sample(max(r.low, x-reach)), r.sample(min(r.high, x+reach))
	wider := math.Abs(left.f - right.f)
	switch {
	case check.Finite(gap) && (gap < wider/2 || gap <= cancellation*deriv.Epsilon*first || gap < first && r.wavers(x, reach)):
		return r.Finish(optmath.Converged, "f changes its sign within %.2g of this point", r.width())
	case !(gap < 2*wider):
		return r.Finish(optmath.Stalled, "f changes its sign at a pole, and has no zero there")
	}
	return r.Finish(optmath.Stalled, "f jumps across 0 here, by %.3g, and has no zero there", gap)
}

// wavers reports whether f changes its sign again nearby, as a value lost in rounding does.
func (r *signChange) wavers(x, reach float64) bool {
	const samples = 16
	changes, positive := 0, false
	for i := -samples; i <= samples; i++ {
		f := r.sample(min(max(x+reach*float64(i)/samples, r.low), r.high)).f
		if i > -samples && (f > 0) != positive {
			changes++
		}
		positive = f > 0
	}
	return changes > 1
}
