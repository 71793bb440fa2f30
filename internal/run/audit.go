package run

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// An audit decides whether a point is a minimum. A small gradient cannot: what
// is small depends on the units of f and x. Nor can a small step of the method,
// whose model of f may be poor. So the audit takes the Newton step of the true
// Hessian as the distance to the minimum, relative to each variable. The point
// has settled if
//
//   - that distance is within the tolerance, and the gradient changes along the
//     step as the quadratic model says; or
//   - it is far within the tolerance, which is how singular minima pass; or
//   - Newton steps have stopped helping, and rounding explains that (rounding.go).
//
// A settled point is a minimum unless a probe finds a lower one (probe.go,
// scout.go). At any other point the audit takes its Newton step, and the method
// carries on.

const (
	// collapse is the share of the gradient that a trusted Newton step leaves.
	collapse = 1e-3
	// farWithin is the share of the tolerance that needs no such confirmation.
	farWithin = 1e-5
	// Audits in a row without progress, before rounding may be blamed, and before
	// the run has stalled.
	fewFruitless, manyFruitless = 2, 50
	// From manyAudits on, each doubling of their count sends a scout ahead.
	manyAudits = 16
	// realProgress is the least share of the promised fall that counts. With a wrong
	// gradient, f creeps down by far less for ever.
	realProgress = 1e-5
	// Methods without a Hessian are audited with one up to alwaysDense variables,
	// and up to denseIfNeeded once products have failed to settle the matter.
	alwaysDense, denseIfNeeded = 24, 400
)

// auditor is the state of a run's audits.
type auditor struct {
	model      curvature // one of the next two
	dense      denseCurvature
	krylov     krylovCurvature
	needsDense bool

	distance float64 // the Newton step, relative to the variables' scales
	fall     float64 // of f over it, to first order
	accurate bool    // whether it could be computed
	faded    bool    // whether the gradient is 0, or about to underflow
	terms    float64 // scalesᵀ·|H|·scales, the size of f's quadratic terms

	iteration           int // of the last audit
	count, fruitless    int
	lowestF, lowestFall float64
	uncertainty         []float64 // of a gradient from differences
}

// evidence is the ground on which a point has settled.
type evidence int

const (
	confirmedStep evidence = iota
	tinyStep
	rounding
)

func (d *Descent) audit() {
	a, stuck := &d.auditor, d.stuck
	d.stuck, d.slowed, d.idle, d.diverted = false, false, 0, true
	d.measureCurvature()
	d.estimateDistance()
	d.countProgress()
	switch lost := d.lostInValley(); {
	case d.Canceled():
	case lost && a.model == &a.krylov && d.denseFits():
		a.needsDense, d.slowed = true, true // products cannot tell a valley from mixed units
	case lost:
		d.endInValley()
	case a.faded || a.accurate && d.farWithinTolerance(0):
		d.conclude(tinyStep)
	case a.accurate && a.distance <= d.Tolerance && d.confirmStep():
		d.conclude(confirmedStep)
	case a.accurate && d.farWithinTolerance(d.Tolerance):
		d.conclude(tinyStep)
	case d.atLimit() && d.roundingExplains():
		d.conclude(rounding)
	case a.count >= manyAudits && bits.OnesCount(uint(a.count)) == 1 && a.distance > 0 && check.Finite(a.distance) && !d.plan.Unguarded:
		d.scoutAhead()
	case a.fruitless < manyFruitless && d.helpOn(stuck):
	case d.roundingExplains():
		d.conclude(rounding)
	case d.plan.Unguarded || d.probeDoubtful() != lower:
		d.endStalled()
	}
}

func (d *Descent) measureCurvature() {
	a, n := &d.auditor, len(d.X)
	if !d.Objective.HasGradient() {
		if a.uncertainty == nil {
			a.uncertainty, d.Objective.extrapolate = make([]float64, n), true
		}
		d.Objective.DifferenceGradient(d.Grad, a.uncertainty, d.X, d.F)
	}
	if a.count > 0 && (!a.accurate || a.krylov.flat) || d.crawling() {
		a.needsDense = d.denseFits()
	}
	a.model = &a.krylov
	if d.plan.Hessian != nil || n <= alwaysDense || a.needsDense {
		if a.dense.hessian == nil {
			a.dense.hessian = cmp.Or(d.plan.Hessian, new(Hessian))
		}
		a.model = &a.dense
	}
	a.model.measure(d)
}

func (d *Descent) denseFits() bool {
	return len(d.X) <= denseIfNeeded && d.Fits(hessianCopies*len(d.X), len(d.X), "") == nil
}

// estimateDistance leaves the Newton step in Direction.
func (d *Descent) estimateDistance() {
	a := &d.auditor
	a.accurate = d.newtonStep(a.model)
	a.fall = -kernel.Dot(d.Grad, d.Direction)
	a.faded = math.Abs(a.fall) < underflow && kernel.MaxAbs(d.Grad) < math.Sqrt(underflow)
	a.distance, a.terms = d.Objective.RelativeSize(d.Direction, d.X), a.model.terms()
}

// newtonStep sets Direction to that of the free variables, and reports whether it is accurate.
func (d *Descent) newtonStep(model curvature) bool {
	free := d.Grad
	if d.Objective.bounded {
		free = d.Previous.Grad
		copy(free, d.Grad)
		d.dropPinned(free)
	}
	accurate := model.newtonStep(d.Direction, free)
	d.dropPinned(d.Direction)
	return accurate
}

// countProgress counts the audits since f, or the fall still to come, last shrank.
func (d *Descent) countProgress() {
	a := &d.auditor
	a.fruitless++
	if a.count == 0 || a.lowestF-d.F > max(d.search.Rounding(d.F), realProgress*min(a.fall, d.startF-d.F)) {
		a.fruitless, a.lowestF, a.lowestFall = 0, d.F, a.fall
	} else if a.fall < a.lowestFall/2 {
		a.fruitless, a.lowestFall = 0, a.fall
	}
	a.count, a.iteration = a.count+1, d.Iterations
}

// farWithinTolerance measures the step against each variable or its start, and
// lets no start, however far, make a variable of ordinary size pass for 0. In large
// units that costs iterations, but never the answer. The distance may be up to slack.
func (d *Descent) farWithinTolerance(slack float64) bool {
	allowed := max(farWithin*d.Tolerance, 2*Epsilon)
	if !(d.auditor.distance <= max(slack, allowed)) {
		return false
	}
	for i, step := range d.Direction {
		if size := math.Abs(step); size > allowed*math.Abs(d.X[i]) && size > allowed*min(1, d.Objective.startSize(i)) {
			return false
		}
	}
	return true
}

// confirmStep takes the Newton step if that all but removes the gradient. Where
// the gradient is already near its rounding it cannot, and the model is tried over
// a much longer step instead.
func (d *Descent) confirmStep() bool {
	const note, longer = "the stopping test took a last Newton step", 1e4
	if d.stepByGradient(collapse, note) {
		return true
	}
	if change, _ := d.tryStep(longer); !check.Finite(change) || d.curvatureIsLost(clearlyPositive) {
		return false
	}
	kernel.AddScaled(d.Previous.Grad, longer-1, d.Grad) // what the model did not foretell
	return d.roundingRatio(&d.Previous) < collapse*longer*d.roundingRatio(&d.Point) && d.stepByGradient(math.Inf(1), note)
}

// stepByGradient takes a Newton step so short that noise may hide its effect on
// f, if it leaves at most the given share of the gradient.
func (d *Descent) stepByGradient(share float64, note string) bool {
	if !check.Finite(d.Try()) || !(d.roundingRatio(&d.Previous) < share*d.roundingRatio(&d.Point)) {
		return false
	}
	d.Note = note
	d.Accept(1)
	return true
}

// helpOn moves along the Newton step, and reports whether the run can go on.
func (d *Descent) helpOn(stuck bool) bool {
	const curvatureFactor, shortStep, clearFall = 0.9, 1e-6, 0.5
	const note = "progress was slow, so the stopping test took a Newton step"
	if d.plan.Unguarded {
		return !stuck
	}
	if d.auditor.distance <= d.Tolerance && d.overstep(note) {
		return true
	}
	if d.auditor.distance <= shortStep && d.stepByGradient(clearFall, note) {
		return true
	}
	d.Note = note
	moved := d.Wolfe(min(1, 1/d.auditor.distance), curvatureFactor) > 0
	d.Note = ""
	return moved
}

// overstep searches beyond a Newton step that falls short, as it does near a
// singular minimum: that of x⁴ goes a third of the way.
func (d *Descent) overstep(note string) bool {
	const leastLeft, mostLeft, curvatureFactor = 0.2, 0.4, 1e-4 // of the slope: xᵖ leaves ¼ to 1/e
	if _, slope := d.tryStep(1); !(slope < leastLeft*d.search.slope && slope > mostLeft*d.search.slope) {
		return false
	}
	d.Note = note
	return d.Wolfe(3, curvatureFactor) > 0
}
