package run

import (
	"context"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// The messages say "better" and "optimum", since the caller may be maximizing.

// Vast is the factor by which x or f must outgrow the start, and 1, to count as
// having no limit.
const Vast = 1e50

// Judge puts a point that another loop has reached from x0 to the stopping test,
// and returns the verdict with the evaluations that it took. The point stays as it is.
func Judge(ctx context.Context, f optmath.Function, x0 []float64, p Point, s optmath.Settings) (optmath.Outcome, optmath.Evaluations) {
	d, err := NewDescent(ctx, f, x0, &optmath.Settings{Tolerance: s.Tolerance, MaxMemory: s.MaxMemory}, Plan{Unguarded: true})
	if err != nil {
		return optmath.Outcome{Status: optmath.Stalled, Message: err.Error()}, optmath.Evaluations{}
	}
	copy(d.X, p.X)
	copy(d.Grad, p.Grad)
	d.F, d.stuck = p.F, true
	d.Continue()
	return d.outcome, d.Objective.Evaluations
}

// TookSteps is the message of a run that stopped as asked.
func TookSteps(steps int) string {
	if steps == 1 {
		return "took the requested step"
	}
	return fmt.Sprintf("took the %d requested steps", steps)
}

// conclude ends the run at a settled point, unless a probe finds a lower one.
func (d *Descent) conclude(ground evidence) {
	determined := ground != rounding || d.auditor.distance <= d.Tolerance || d.stepIsRounding()
	found := curved
	if ground != confirmedStep {
		found = d.probeBeyondStep()
	}
	if found != lower {
		found = max(found, d.probeDoubtful())
	}
	switch {
	case d.ended() || d.Canceled() || found == lower && !d.plan.Unguarded:
	case found == lower && d.plan.Steps > 0:
		d.End(optmath.Stopped, "reached a fixed point that is no optimum: the gradient vanishes, but there are better points nearby")
	case found == lower:
		d.End(optmath.Stalled, "the gradient vanishes, but there are better points nearby: this is no optimum")
	case d.auditor.model == &d.auditor.krylov && d.auditor.krylov.overlooks():
		d.slowed = true // so the next audit looks more closely
	case found != curved && d.atPole():
		d.End(optmath.Unbounded, "the objective has no finite optimum: it improves ever faster towards a pole, where the gradient norm is %.3g", d.gradientNorm())
	case found == plateau || found == higher && d.outranDifferences():
		d.End(optmath.Stalled, "f has levelled off to within rounding, as on a plateau or an asymptote, and shows no optimum; try another start")
	default:
		d.endSettled(determined, found)
	}
}

// outranDifferences reports whether x has run so far that a flat direction is likely
// an asymptote. Differences lose its slope long before that would underflow.
func (d *Descent) outranDifferences() bool {
	return !d.Objective.HasGradient() && Epsilon*kernel.MaxAbs(d.X) > max(1, d.Objective.largestStart)
}

func (d *Descent) endSettled(determined bool, found finding) {
	remark := ""
	if found == higher {
		remark = "; the Hessian is singular, so its guard probed the flat directions and found no better point"
	}
	switch blur := d.blur(); {
	case !(blur <= max(resolvedStep, d.Tolerance)):
		d.End(optmath.Stalled, "finite differences cannot resolve the slope, and locate x only to a relative %.2g; supply the gradient", blur)
	case !determined:
		d.End(optmath.Converged, "the gradient norm %.2g is within its rounding error, but x is not determined: other points are as good", d.gradientNorm())
	case d.auditor.distance > d.Tolerance && !d.auditor.faded || blur > d.Tolerance:
		d.End(optmath.Converged, "the gradient norm %.2g is within its rounding error%s", d.gradientNorm(), remark)
	case d.auditor.faded:
		d.End(optmath.Converged, "the gradient norm is %.2g, which leaves a Newton step nothing to gain%s", d.gradientNorm(), remark)
	default:
		d.End(optmath.Converged, "a Newton step changes x by a relative %.2g, within the tolerance %g%s", d.auditor.distance, d.Tolerance, remark)
	}
}

func (d *Descent) endStalled() {
	switch {
	case d.ended() || d.Canceled():
	case d.bottomless():
		d.End(optmath.Unbounded, "the objective has no finite optimum: it has reached a size of %.3g, and goes on without limit", math.Abs(d.F))
	case d.plan.Unguarded:
		d.End(optmath.Stalled, "the iterates have stopped improving short of an optimum; the gradient norm is %.3g", d.gradientNorm())
	case d.Objective.HasGradient():
		d.End(optmath.Stalled, "no step improves f, yet the gradient norm is %.3g: f may have a kink, noise or the edge of its domain here; "+
			"check a hand-written gradient with inspect.CheckGradient", d.gradientNorm())
	default:
		d.End(optmath.Stalled, "no step improves f, yet finite differences give a gradient norm of %.3g; supply the gradient", d.gradientNorm())
	}
}

// fairShare is a part of the run's whole fall in f that is still worth having.
const fairShare = 1e-4

// atPole reports whether the Newton step is short only because the curvature has
// blown up: the gradient has grown, and the step still promises a fair fall.
func (d *Descent) atPole() bool {
	return d.F < d.startF && d.auditor.fall > fairShare*(d.startF-d.F) && kernel.MaxAbs(d.Grad) > d.startGradient/roundingStep
}

// checkRunaway ends a run whose iterates are leaving for infinity. It is
// unbounded if each doubling of x still brings a fair fall.
func (d *Descent) checkRunaway() {
	const interval = 4
	if d.Iterations%interval != 0 || d.plan.Unguarded {
		return
	}
	switch size := kernel.MaxAbs(d.X); {
	case size < Vast*max(1, d.Objective.largestStart):
		d.slowed = d.slowed || d.auditor.count == 0 && d.trigger > 0 && size*Epsilon > max(1, d.Objective.largestStart) // see valley.go
	case -kernel.Dot(d.Grad, d.X) > fairShare*(d.startF-d.F) || d.bottomless():
		d.End(optmath.Unbounded, "the objective has no finite optimum: it is still improving steadily where x has grown to %.3g", size)
	default:
		d.End(optmath.Diverged, "x has grown to %.3g while the objective levels off: its best value lies at infinity", size)
	}
}

// bottomless reports whether f has fallen to −∞, or as good as.
func (d *Descent) bottomless() bool {
	return d.search.Bottomless || d.F < -Vast*max(1, math.Abs(d.startF))
}
