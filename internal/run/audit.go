package run

import (
	"cmp"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// An audit decides whether a point is a minimum. A small gradient cannot: what
// is small depends on the units of f and x. Nor can a small step of the method,
// whose model of f may be poor. So the audit takes the Newton step of the true
// Hessian as the distance to the minimum, relative to each variable. The point
// has settled if
//
//   - that distance is within the tolerance, and going there all but removes the
//     gradient, which shows that the quadratic model holds; or
//   - it is far within the tolerance, which is how singular minima pass; or
//   - Newton steps have stopped helping, and rounding explains the gradient.
//
// A settled point is a minimum unless a probe finds a lower one (probe.go). At
// any other point the audit takes its Newton step, and the method carries on.

const (
	// collapse is the share of the gradient that a trusted Newton step leaves.
	collapse = 1e-3
	// farWithin is the share of the tolerance that needs no such confirmation.
	farWithin = 1e-5
	// Rounding explains a gradient that a relative change of roundedX in x would,
	// or an error of roundedTerms in terms the size of f, if the Newton step is
	// within roundingStep or would not change f.
	roundedX, roundedTerms, roundingStep = 1e-12, 16 * Epsilon, 1e-8
	// Where f is mostCancellation times smaller than its terms, as far out along a
	// valley, a fall that is too small to see says nothing.
	mostCancellation = 1e10
	// Audits in a row without progress, before rounding may be blamed, and before
	// the run has stalled.
	fewFruitless, manyFruitless = 2, 50
	// resolvedStep is how closely differences must locate a minimum.
	resolvedStep = 1e-5
	// uncertaintyMargin allows for how rough the estimate of their error is.
	uncertaintyMargin = 100
	// Methods without a Hessian are audited with one up to alwaysDense variables,
	// and up to denseIfNeeded once products have failed to settle the matter.
	alwaysDense, denseIfNeeded = 24, 400
)

// auditor is the memory of a run's audits.
type auditor struct {
	dense      denseCurvature
	krylov     krylovCurvature
	needsDense bool

	iteration           int // of the last audit
	count, fruitless    int
	lowestF, lowestFall float64
	uncertainty         []float64 // of a gradient from differences
}

// estimate is what the Newton step says of the distance to the minimum.
type estimate struct {
	distance float64 // relative to the variables' scales
	fall     float64 // of f, to first order
	accurate bool
}

func (d *Descent) audit() {
	stuck := d.stuck
	d.stuck, d.slowed, d.idle, d.diverted = false, false, 0, true
	model := d.measureCurvature()
	newton := d.estimateDistance(model)
	switch {
	case d.Canceled():
	case newton.accurate && newton.distance <= max(farWithin*d.Tolerance, 2*Epsilon),
		newton.accurate && newton.distance <= d.Tolerance && d.stepByGradient(model, collapse, "the stopping test took a last Newton step"):
		d.conclude(model, newton, false)
	case d.auditor.fruitless >= fewFruitless && d.roundingExplains(model, newton):
		d.conclude(model, newton, true)
	case d.auditor.fruitless < manyFruitless && d.helpOn(model, newton, stuck):
	case d.roundingExplains(model, newton):
		d.conclude(model, newton, true)
	case d.plan.Unguarded || d.probe(model) != lower:
		d.endStalled()
	}
}

func (d *Descent) measureCurvature() curvature {
	a, n := &d.auditor, len(d.X)
	if !d.Objective.HasGradient() {
		if a.uncertainty == nil {
			a.uncertainty, d.Objective.extrapolate = make([]float64, n), true
		}
		d.Objective.DifferenceGradient(d.Grad, a.uncertainty, d.X, d.F)
	}
	var model curvature = &a.krylov
	if d.plan.Hessian != nil || n <= alwaysDense || a.needsDense {
		if a.dense.hessian == nil {
			a.dense.hessian = cmp.Or(d.plan.Hessian, new(Hessian))
		}
		model = &a.dense
	}
	model.measure(d)
	return model
}

// estimateDistance leaves the Newton step in Direction, and keeps count of the
// audits that found no progress.
func (d *Descent) estimateDistance(model curvature) estimate {
	a, n := &d.auditor, len(d.X)
	free := d.Grad
	if d.Objective.bounded {
		free = d.Previous.Grad
		copy(free, d.Grad)
		d.dropPinned(free)
	}
	accurate := model.newtonStep(d.Direction, free)
	newton := estimate{d.Objective.RelativeSize(d.Direction, d.X), -kernel.Dot(d.Grad, d.Direction), accurate}
	if (!accurate || a.krylov.flat) && n <= denseIfNeeded && d.Fits(hessianCopies*n, n, "") == nil {
		a.needsDense = true
	}
	a.fruitless++
	if a.count == 0 || d.F < a.lowestF-d.search.Rounding(d.F) {
		a.fruitless, a.lowestF, a.lowestFall = 0, d.F, newton.fall
	} else if newton.fall < a.lowestFall/2 {
		a.fruitless, a.lowestFall = 0, newton.fall
	}
	a.count++
	a.iteration = d.Iterations
	return newton
}

// pinned reports whether a bound holds variable i, to within the tolerance.
func (d *Descent) pinned(i int) bool {
	return d.Objective.bounded && d.Held(i, farWithin*d.Tolerance*d.Objective.Scale(d.X, i))
}

func (d *Descent) dropPinned(v []float64) {
	if !d.Objective.bounded {
		return
	}
	for i := range v {
		if d.pinned(i) {
			v[i] = 0
		}
	}
}

// stepByGradient takes a Newton step so short that noise may hide its effect on
// f, if it leaves at most the given share of the gradient.
func (d *Descent) stepByGradient(model curvature, share float64, note string) bool {
	if !Finite(d.Try()) || !(d.roundingRatio(model, d.Previous.Grad) < share*d.roundingRatio(model, d.Grad)) {
		return false
	}
	d.Note = note
	d.Accept(1)
	return true
}

// roundingRatio measures a gradient in units of its rounding error: what
// rounding x does to it, and the error of summing terms of the size of f.
func (d *Descent) roundingRatio(model curvature, grad []float64) float64 {
	ratio, rootF := 0.0, math.Sqrt(math.Abs(d.F)+d.stiffnessOverScales(model))
	for i, slope := range grad {
		if slope == 0 || d.pinned(i) {
			continue
		}
		diagonal, rowSum := model.stiffness(i)
		rounding := roundedX*rowSum + roundedTerms*rootF*math.Sqrt(diagonal)
		if d.auditor.uncertainty != nil {
			rounding += uncertaintyMargin * d.auditor.uncertainty[i]
		}
		ratio = max(ratio, math.Abs(slope)/rounding)
	}
	return ratio
}

// roundingExplains reports whether rounding accounts for the gradient at a point
// from which Newton steps make no progress.
func (d *Descent) roundingExplains(model curvature, newton estimate) bool {
	if !newton.accurate || newton.distance <= d.Tolerance {
		return newton.accurate
	}
	size := math.Abs(d.F)
	level := newton.fall <= ValueRounding*size && d.stiffnessOverScales(model) <= mostCancellation*size
	return (level || d.stepIsRounding(model)) && d.roundingRatio(model, d.Grad) <= 1
}

// stepIsRounding reports whether the Newton step is within roundingStep in every
// variable but those that are 0, give or take the rounding of the others.
func (d *Descent) stepIsRounding(model curvature) bool {
	allowed, rootTerms := roundingStep, math.Sqrt(d.stiffnessOverScales(model))
	if !d.Objective.HasGradient() {
		allowed = resolvedStep
	}
	for i, step := range d.Direction {
		diagonal, _ := model.stiffness(i)
		isZero := diagonal > 0 && max(math.Abs(d.X[i]), math.Abs(step))*math.Sqrt(diagonal) <= roundedX*rootTerms
		if !isZero && !(math.Abs(step) <= allowed*d.Objective.Scale(d.X, i)) {
			return false
		}
	}
	return true
}

// helpOn moves along the Newton step, and reports whether the run can go on.
func (d *Descent) helpOn(model curvature, newton estimate, stuck bool) bool {
	const curvatureFactor, shortStep, clearFall = 0.9, 1e-6, 0.5
	const note = "progress was slow, so the stopping test took a Newton step"
	if d.plan.Unguarded {
		return !stuck
	}
	if newton.distance <= shortStep && d.stepByGradient(model, clearFall, note) {
		return true
	}
	d.Note = note
	moved := d.Wolfe(min(1, 1/newton.distance), curvatureFactor) > 0
	d.Note = ""
	return moved
}

// conclude ends the run at a settled point, unless a probe finds a lower one.
func (d *Descent) conclude(model curvature, newton estimate, byRounding bool) {
	undetermined := newton.distance > d.Tolerance && !d.stepIsRounding(model)
	blur := d.blur(model)
	found := d.probe(model)
	switch {
	case d.ended() || d.Canceled() || found == lower && !d.plan.Unguarded:
	case found == lower && d.plan.Steps > 0:
		d.End(optmath.Stopped, "reached a fixed point that is no optimum: the gradient vanishes, but there are better points nearby")
	case found == lower:
		d.End(optmath.Stalled, "the gradient vanishes, but there are better points nearby: this is no optimum")
	case found == plateau:
		d.End(optmath.Stalled, "f is level here, as on a plateau, and gives no sign of where an optimum lies; try another start")
	case !(blur <= max(resolvedStep, d.Tolerance)):
		d.End(optmath.Stalled, "finite differences cannot resolve the slope, and locate x only to a relative %.2g; supply the gradient", blur)
	case undetermined:
		d.End(optmath.Converged, "the gradient norm %.2g is within its rounding error, but x is not determined: other points are as good", d.gradientNorm())
	case byRounding || blur > d.Tolerance:
		d.End(optmath.Converged, "the gradient norm %.2g is within its rounding error%s", d.gradientNorm(), found.remark())
	case newton.distance == 0:
		d.End(optmath.Converged, "the gradient is 0%s", found.remark())
	default:
		d.End(optmath.Converged, "a Newton step changes x by a relative %.2g, within the tolerance %g%s", newton.distance, d.Tolerance, found.remark())
	}
}

// blur returns how far the error of a gradient from differences could move the
// minimum, relative to the scales. It tries two patterns of signs.
func (d *Descent) blur(model curvature) float64 {
	blur, uncertainty := 0.0, d.auditor.uncertainty
	if uncertainty == nil {
		return 0
	}
	d.dropPinned(uncertainty)
	for range 2 {
		model.newtonStep(d.Direction, uncertainty)
		blur = max(blur, d.Objective.RelativeSize(d.Direction, d.X))
		for i := 1; i < len(uncertainty); i += 2 {
			uncertainty[i] = -uncertainty[i]
		}
	}
	return blur
}

func (d *Descent) endStalled() {
	switch {
	case d.ended() || d.Canceled():
	case d.bottomless():
		d.End(optmath.Unbounded, "the objective has no finite optimum: it has reached a size of %.3g, and goes on without limit", math.Abs(d.F))
	case d.Objective.HasGradient():
		d.End(optmath.Stalled, "no step improves f, yet the gradient norm is %.3g: f may have a kink, noise or the edge of its domain here; "+
			"check a hand-written gradient with inspect.CheckGradient", d.gradientNorm())
	default:
		d.End(optmath.Stalled, "no step improves f, yet finite differences give a gradient norm of %.3g; supply the gradient", d.gradientNorm())
	}
}
