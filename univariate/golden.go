package univariate

import (
	"context"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/run"
)

// Golden is golden-section search (Kiefer, Proc. AMS 4, 1953). It walks downhill
// until three points bracket a minimum, then cuts the bracket to 0.618 of its
// width with each value. It needs no smoothness, and uses the derivative, if
// there is one, only where rounding makes two values tie.
//
// Settings.Tolerance, 1e-8 by default, is the bracket's width relative to x. An
// observer sees the best point, the bracket, and its width as the step length.
type Golden struct {
	// From and To, unless both are 0, are an interval to search in place of the start.
	// f is not evaluated outside it, and its least value there may be at an end.
	From, To float64
	// Steps, if positive, stops the run after so many cuts or steps downhill.
	Steps int
}

const (
	goldenShare = 2 - math.Phi // of the longer part, at which the next point goes
	// resolvedWidth is the widest bracket, relative to x, that counts as an answer
	// when rounding allows no narrower one.
	resolvedWidth = 1e-4
)

var goldenDefaults = optmath.Settings{Tolerance: 1e-8, MaxIterations: 1000}

// Minimize implements [optmath.Method].
func (m Golden) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	if err := checkOneVariable("golden-section search", x0); err != nil {
		return nil, err
	}
	limits := [2]float64{math.Inf(-1), math.Inf(1)}
	if m.From != 0 || m.To != 0 {
		if limits = [2]float64{m.From, m.To}; !(m.From < m.To) || !check.Finite(m.To-m.From) {
			return nil, check.BadInput("the interval must be finite and run upward, but is from %g to %g", m.From, m.To)
		}
		x0 = []float64{m.From + goldenShare*(m.To-m.From)}
	}
	monitor, err := run.NewMonitor(ctx, s, goldenDefaults)
	if err != nil {
		return nil, err
	}
	b := &bracket{Monitor: monitor, trial: deriv.NewPoint(1)}
	objective, start, err := b.NewObjective(f, x0, optmath.Bounds{})
	if err != nil && check.Finite(limits[0]) {
		return nil, fmt.Errorf("%w; on this interval, the start is %g", err, x0[0])
	} else if err != nil {
		return nil, err
	}
	b.objective, b.best, b.startF = objective, start, start.F
	b.limits, b.ends, b.steps = limits, limits, m.Steps
	b.observe("")
	outcome, err := b.search()
	objective.Gradient(b.best.Grad, b.best.X)
	return &optmath.Result{Outcome: outcome, X: b.best.X, F: b.best.F, Gradient: b.best.Grad, Evaluations: objective.Evaluations}, err
}

// bracket is an interval with a point inside it that is lower than its ends.
type bracket struct {
	run.Monitor
	objective    *deriv.Objective
	best, trial  deriv.Point
	startF       float64
	ends, limits [2]float64
	steps        int
}

func (b *bracket) search() (optmath.Outcome, error) {
	if math.IsInf(b.width(), 1) {
		if b.inValley(b.narrowest()) {
			return b.conclude()
		}
		if !b.open() && !b.Exhausted() && !b.tookSteps() {
			return b.Finish(optmath.Diverged, "f is still improving where x has grown to %.3g, so there is no bracket", b.best.X[0])
		}
	}
	for b.width() > b.narrowest() || b.Iterations == 0 {
		if b.tookSteps() {
			return b.Finish(optmath.Stopped, "%s; the last interval has a width of %.3g", run.TookSteps(b.steps), b.width())
		}
		if b.Exhausted() {
			return b.GiveUp("the last interval has a width of %.3g", b.width())
		}
		b.cut()
	}
	for _, end := range b.ends {
		if end == b.limits[0] || end == b.limits[1] {
			b.improves(end) // which no cut ever tries
		}
	}
	return b.conclude()
}

func (b *bracket) tookSteps() bool { return b.steps > 0 && b.Iterations >= b.steps }

func (b *bracket) width() float64 { return math.Abs(b.ends[1] - b.ends[0]) }

func (b *bracket) narrowest() float64 {
	const zero = 1e-9 // a far start must not make an ordinary x pass for 0
	return max(b.Tolerance, 8*deriv.Epsilon) * max(math.Abs(b.best.X[0]), min(zero, b.objective.Scale(b.best.X, 0)))
}

// open walks downhill in growing steps until f rises, and reports whether it did.
func (b *bracket) open() bool {
	x := b.best.X[0]
	step := linesearch.FirstStep(b.best.X, []float64{1})
	if b.ends = [2]float64{x + step, x - step}; b.improves(x + step) {
		b.ends[0], step = x, math.Phi*step
	} else {
		step = -step
	}
	for !b.Exhausted() && !b.tookSteps() && judge.InRange(b.best.X) {
		previous := b.best.X[0]
		if b.ends[1] = previous + step; !b.improves(b.ends[1]) {
			return true
		}
		b.ends[0], step = previous, math.Phi*step
		b.advance("seeking a bracket")
	}
	return false
}

// cut tries a point in the longer part, and keeps the part around the lower point.
func (b *bracket) cut() {
	x := b.best.X[0]
	if math.Abs(b.ends[0]-x) > math.Abs(b.ends[1]-x) {
		b.ends[0], b.ends[1] = b.ends[1], b.ends[0]
	}
	if next := x + goldenShare*(b.ends[1]-x); b.improves(next) {
		b.ends[0] = x
	} else {
		b.ends[1] = next
	}
	b.advance("")
}

func (b *bracket) advance(note string) {
	b.Iterations++
	b.observe(note)
}

func (b *bracket) observe(note string) {
	it := optmath.Iteration{X: b.best.X, F: b.best.F, Bracket: [2]float64{min(b.ends[0], b.ends[1]), max(b.ends[0], b.ends[1])}, Note: note}
	if check.Finite(b.width()) {
		it.StepLength = b.width()
	}
	b.Observe(it)
}

// improves makes x the best point if f is lower there.
func (b *bracket) improves(x float64) bool {
	f, rise := b.compare(b.best.X[0], b.best.F, x)
	if rise < 0 {
		b.best.X[0], b.best.F = x, f
	}
	return rise < 0
}

// compare returns f(x), and by how much that is above the value at another point:
// NaN outside the domain, and 0 if neither the values nor the slope between them can tell.
func (b *bracket) compare(other, otherF, x float64) (f, rise float64) {
	if x < b.limits[0] || x > b.limits[1] {
		return math.Inf(1), math.Inf(1)
	}
	b.trial.X[0] = x
	f = b.objective.Value(b.trial.X)
	switch rise = f - otherF; {
	case !check.Finite(f):
		return f, math.NaN()
	case math.Abs(rise) > deriv.ValueRounding*math.Abs(f):
		return f, rise
	case !b.objective.HasGradient():
		return f, 0
	}
	b.trial.X[0] = (x + other) / 2
	b.objective.Gradient(b.trial.Grad, b.trial.X)
	return f, b.trial.Grad[0] * (x - other)
}

// rise returns the lesser of the rises of f at a distance on either side.
func (b *bracket) rise(distance float64) float64 {
	x := b.best.X[0]
	_, left := b.compare(x, b.best.F, x-distance)
	_, right := b.compare(x, b.best.F, x+distance)
	return min(left, right)
}

// inValley reports whether f is higher at a distance on both sides, and climbs on
// from there. Around a dip in noise it is higher too, but goes up and down.
func (b *bracket) inValley(distance float64) bool { return b.climbs(-distance) && b.climbs(distance) }

// climbs walks from the offset to 1½ times as far, and f must never fall.
func (b *bracket) climbs(offset float64) bool {
	const strides = 8
	x := b.best.X[0] + offset
	foot, rise := b.compare(b.best.X[0], b.best.F, x)
	if !(rise > 0) {
		return false
	}
	f, rose := foot, false
	for range strides {
		next := x + offset/(2*strides)
		if f, rise = b.compare(x, f, next); !(rise >= 0) {
			return false
		}
		x, rose = next, rose || rise > 0
	}
	return rose || f > foot
}

// conclude checks the bracket afresh, since ties or noise may have misled the cuts, and
// tells a minimum from a pole, beside which f rises steeply at every scale.
func (b *bracket) conclude() (optmath.Outcome, error) {
	const growth, zoom, steep, fairShare = 4, 1024, 0.1, 1e-4
	widest := max(resolvedWidth, b.Tolerance) * b.objective.Scale(b.best.X, 0)
	for distance := b.narrowest(); distance <= widest; distance *= growth {
		if !b.inValley(distance) {
			continue
		}
		if near := b.rise(distance); near > fairShare*(b.startF-b.best.F) && b.best.F < b.startF && distance*zoom < widest && near > steep*b.rise(zoom*distance) {
			return b.Finish(optmath.Stalled, "f has a pole or a jump here, and no minimum")
		}
		if x := b.best.X[0]; x-distance < b.limits[0] || x+distance > b.limits[1] {
			return b.Finish(optmath.Converged, "f is best at this end of the interval, to within %.2g; it may be better beyond", distance)
		}
		return b.Finish(optmath.Converged, "f is worse on both sides at a distance of %.2g, so an optimum lies within it", distance)
	}
	return b.Finish(optmath.Stalled, "f is level, noisy or undefined beside this point, so its values bracket no optimum")
}
