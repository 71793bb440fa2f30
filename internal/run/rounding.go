package run

import "math"

// Where Newton steps no longer help, a point is a minimum only if rounding
// accounts both for the gradient and for the step that remains.

const (
	// Rounding explains a gradient that a relative change of roundedX in x would, or
	// an error of roundedTerms in the terms of f.
	roundedX, roundedTerms = 1e-12, 16 * Epsilon
	// roundingStep is the longest relative Newton step that may be noise.
	roundingStep = 1e-8
	// resolvedStep is how closely finite differences must locate a minimum.
	resolvedStep = 1e-5
	// uncertaintyMargin allows for how rough the estimate of their error is.
	uncertaintyMargin = 100
	// Far out along a valley, rounding hides a real fall. That is suspected where f
	// is mostCancellation times smaller than its terms, or where a curvature is lost
	// and a variable has grown by FarOut.
	mostCancellation = 1e10
	// FarOut is the growth of x from which a run may be following an endless valley.
	FarOut = 1e4
	// underflow is where numbers are about to lose their digits.
	underflow = 1e-290
)

// atLimit reports whether Newton steps have stopped helping: they make no progress,
// or they are tiny and rounding has swallowed a curvature that they need.
func (d *Descent) atLimit() bool {
	return d.auditor.fruitless >= fewFruitless || d.curvatureIsLost(roundedTerms) && d.stepIsRounding()
}

func (d *Descent) curvatureIsLost(below float64) bool {
	values := d.auditor.dense.Values
	return len(values) > 0 && math.Abs(values[0]) <= below
}

func (d *Descent) roundingExplains() bool {
	a, size := &d.auditor, math.Abs(d.F)
	level := a.fall <= ValueRounding*size && a.terms <= mostCancellation*size
	switch {
	case !a.accurate:
		return false
	case !level && d.curvatureIsLost(clearlyPositive) && d.Objective.outgrown(d.X, FarOut):
		return false
	case a.distance <= d.Tolerance:
		return true
	}
	return (level || d.stepIsRounding()) && d.roundingRatio(&d.Point) <= 1
}

// stepIsRounding reports whether the Newton step is within roundingStep in every
// variable but those that are 0, give or take the rounding of the others.
func (d *Descent) stepIsRounding() bool {
	allowed, rootTerms := roundingStep, math.Sqrt(d.auditor.terms)
	if !d.Objective.HasGradient() {
		allowed = resolvedStep
	}
	for i, step := range d.Direction {
		diagonal, _ := d.auditor.model.stiffness(i)
		size, step := math.Abs(d.X[i]), math.Abs(step)
		isZero := diagonal > 0 && size <= step/collapse && max(size, step)*math.Sqrt(diagonal) <= roundedX*rootTerms
		if !isZero && !(step <= allowed*d.Objective.Scale(d.X, i)) {
			return false
		}
	}
	return true
}

// roundingRatio measures the gradient at a point near X in units of its rounding
// error: what rounding x does to it, and the error of summing the terms of f.
func (d *Descent) roundingRatio(p *Point) float64 {
	a := &d.auditor
	ratio, ofTerms := 0.0, roundedTerms*math.Sqrt(math.Abs(d.F)+a.terms)
	for i, slope := range p.Grad {
		if slope == 0 || d.pinned(i) {
			continue
		}
		diagonal, rowSum := a.model.stiffness(i)
		rounding := roundedX*rowSum + ofTerms*math.Sqrt(diagonal)
		if a.uncertainty != nil {
			rounding += uncertaintyMargin * a.uncertainty[i]
		}
		ratio = max(ratio, math.Abs(slope)/rounding)
	}
	return ratio
}

// blur returns how far the error of a gradient from differences could move the
// minimum, relative to the scales. It tries two patterns of signs.
func (d *Descent) blur() float64 {
	blur, uncertainty := 0.0, d.auditor.uncertainty
	if uncertainty == nil {
		return 0
	}
	d.dropPinned(uncertainty)
	for range 2 {
		d.auditor.model.newtonStep(d.Direction, uncertainty)
		blur = max(blur, d.Objective.RelativeSize(d.Direction, d.X))
		for i := 1; i < len(uncertainty); i += 2 {
			uncertainty[i] = -uncertainty[i]
		}
	}
	return blur
}
