package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// tryNewton takes the Newton step on the working set, and reports whether that settles the
// verdict: with a minimum that the curvature proves, or with a better point.
func (e *examination) tryNewton(effort effort) bool {
	e.unexplained, e.effort, e.LICQ = false, effort, e.system.independent()
	settled, finite := e.newtonStep()
	near := finite && e.isNear(settled) && e.feasible()
	e.regular = near && effort != rough && e.hessianHolds(settled)
	switch at := e.here; {
	case (!e.regular || effort == thorough) && outOfRange(&at.Point) && at.F < e.StartF && e.feasible():
		e.concludeOutOfRange()
		return true
	case !e.LICQ && finite && e.feasible() && e.equationsConflict(settled):
		e.stall(e.describeFailure())
		return true
	case e.m > 0 && e.feasible() && !e.multipliersExist(settled, near):
		e.refuseMultipliers()
		return true
	}
	if !e.regular {
		e.Stationary = near && (e.Names != nil || !e.Exacting) && e.holds()
		if e.improveAlong(settled, finite) {
			return true
		}
		// No point on the way is lower, so what remains of the step is rounding.
		e.regular = !near && finite && !e.unexplained && effort != rough && e.holds() && e.leavesRoomToProbe(settled) && e.hessianHolds(settled)
	}
	if !e.regular || e.Names != nil && !e.holds() {
		return false
	}
	if opposed := e.forcesCancel(math.Sqrt(touching)); e.loosenDoubtful(settled, &e.trials[probed]) {
		if opposed && !e.forcesCancel(math.Sqrt(touching)) { // the hardest force cannot be one that may be 0
			e.refuseMultipliers()
			return true
		}
		return e.system.factor(effort) && e.tryNewton(effort)
	}
	if e.Kind = e.system.kind(); e.Kind != optmath.Minimum {
		return false
	}
	if !e.hasFeasibleNeighbour() {
		e.refuseBroken()
		return true
	}
	if !near && e.lostInValley() {
		e.lookBack()
		return true
	}
	e.offerLastStep(settled, near || e.Differenced && kernel.MaxAbs(settled.residual) < kernel.MaxAbs(e.here.residual)/2)
	e.converge(0)
	return true
}

// newtonStep evaluates the point where the step ends. The held variables first go to their
// bounds, since the others may have to make up for that by far more.
func (e *examination) newtonStep() (settled *trial, finite bool) {
	settled, from := &e.trials[stepped], e.here
	if e.bounded() {
		if shifted := e.trialAt(probed); e.placeOnBounds(shifted) {
			if from = shifted; !e.evaluate(shifted) {
				settled = e.trialAt(stepped)
				e.placeOnBounds(settled)
				return settled, false
			}
		}
	}
	step := settled.X[:cap(settled.X)]
	if step == nil {
		step = e.vector()
	}
	kernel.Scale(step, -1, from.residual)
	if e.system.solve(step, step, false); settled.X == nil {
		e.furnish(settled, step)
	}
	e.trialAt(probed)
	kernel.Add(settled.X, settled.X, from.X)
	kernel.Add(settled.lambda, settled.lambda, from.lambda)
	return settled, e.evaluate(settled)
}

// placeOnBounds moves a trial to the point with its held variables on their bounds, and
// reports whether that is another point.
func (e *examination) placeOnBounds(t *trial) bool {
	copy(t.X, e.here.X)
	copy(t.lambda, e.here.lambda)
	for j, held := range e.held {
		if lower, upper := e.Bounds.At(j); held && t.X[j]-lower < upper-t.X[j] {
			t.X[j] = lower
		} else if held {
			t.X[j] = upper
		}
	}
	return !slices.Equal(t.X, e.here.X)
}

// distanceTo returns the longest move to a trial beyond rounding, relative to the
// variable's length, and that variable.
func (e *examination) distanceTo(t *trial) (distance float64, farthest int) {
	for j, x := range e.trials[given].X {
		if move := math.Abs(t.X[j] - x); move > 2*deriv.Epsilon*math.Abs(x) {
			if move /= e.length(j); move > distance {
				distance, farthest = move, j
			}
		}
	}
	return distance, farthest
}

// differs reports whether a trial differs from the point by more than a share of some coordinate.
func (e *examination) differs(t *trial, share float64) bool {
	for j, x := range e.here.X {
		if math.Abs(t.X[j]-x) > share*math.Abs(x) {
			return true
		}
	}
	return false
}

// isNear reports whether the Newton step is within the tolerance. A variable near 0 has a
// length that is not its own size, and that may be far too long for it. So the step must
// then also have done its work, or have had only rounding to work on.
func (e *examination) isNear(settled *trial) bool {
	const done, unworked = 1e-3, 0.5 // a step leaves 0.25 of the slope of x³, and 0.37 of that of eˣ
	if e.Distance, _ = e.distanceTo(settled); e.Distance > e.Tolerance {
		return false
	}
	if !e.Exacting {
		return true
	}
	longest, differs := math.Sqrt(e.Tolerance), false
	for j, x := range e.here.X { // nor may a far origin excuse a long step
		move := math.Abs(settled.X[j] - x)
		if move > longest+Roundoff*math.Abs(x) {
			return false
		}
		differs = differs || move > e.Tolerance*math.Abs(x)
	}
	if !differs {
		return true
	}
	left := kernel.MaxAbs(settled.residual) / kernel.MaxAbs(e.here.residual)
	return !(left > done && left < unworked)
}

// improveAlong looks for a better point on the line through the end of the Newton step,
// and reports whether one settles the verdict.
func (e *examination) improveAlong(settled *trial, finite bool) bool {
	e.measureErrors()
	step := direction{along: make([]float64, e.n+e.m), normal: slices.Clone(e.here.residual), newton: true}
	kernel.Sub(step.along[:e.n], settled.X, e.here.X)
	withinStep := func(j int) float64 { return probeMargin * math.Abs(step.along[j]) }
	infeasible := !e.feasible()
	if finite && (infeasible || e.Distance > e.Tolerance && (e.Exacting || e.matters(step.along))) && e.isMoreFeasible(settled) {
		zeros := &e.trials[probed]
		if e.Exacting && e.placeZeros(zeros, e.here, withinStep) && e.evaluate(zeros) && e.isMoreFeasible(zeros) {
			settled = zeros
		}
		return e.offer(settled, "the judge took a Newton step towards the constraints")
	}
	if infeasible {
		return false
	}
	clear(step.normal[e.n:])
	if e.climbs(step.along) {
		kernel.Scale(step.along, -1, step.along)
	} else if e.effort == thorough && (e.Distance <= math.Sqrt(e.Tolerance) || e.ranFar()) && e.followSlope(e.system.doubtful(), &survey{}) {
		return true // steps in the curved directions could go on for ever, beside a slope in the flat ones
	}
	if e.followZeros(withinStep) {
		return true
	}
	if !e.differs(settled, 4*deriv.Epsilon) {
		return false
	}
	end := e.walk(step, 1, kernel.Dot(step.along, step.normal)/2)
	done := e.followWalk(end, "the judge searched along the Newton step")
	e.unexplained = e.Distance > e.Tolerance &&
		(end.unseen && e.matters(step.along) || end.finding == level && e.beyondRounding(step.along) || e.underflows(leading(e, step.along)))
	e.sharp, e.hurried = end.sharp, done && (!end.parabola || !e.Exacting)
	e.unchanged = done && end.parabola && e.Exacting && e.Distance <= math.Sqrt(e.Tolerance)
	return done
}

// climbs reports whether L rises along a step. The held variables count, since it takes them to their bounds.
func (e *examination) climbs(step []float64) bool {
	defer e.release(e.used)
	slopes := e.vector()[:e.n]
	e.here.lagrangianGradient(slopes)
	return kernel.Dot(step[:e.n], slopes) > 0
}

// matters reports whether a Newton step changes f or L by more than the tolerance, and answers
// more than rounding.
func (e *examination) matters(step []float64) bool {
	change := max(math.Abs(kernel.Dot(e.here.Grad, step[:e.n])), math.Abs(kernel.Dot(e.here.residual[:e.n], step[:e.n])))
	return change > e.Tolerance*e.objectiveSize && e.beyondRounding(step)
}

func (e *examination) beyondRounding(step []float64) bool {
	for k, left := range e.here.residual {
		if math.Abs(left) > e.uncertainty(e.here, k) || k < e.n && e.isHeld(k) && step[k] != 0 {
			return true
		}
	}
	return false
}

// isMoreFeasible reports whether a trial halves the violations that are more than rounding,
// and the slack of the constraints that are pressed on.
func (e *examination) isMoreFeasible(t *trial) bool {
	some := false
	for i := range e.m {
		before := max(e.violation(e.here, i), math.Abs(e.here.residual[e.n+i]))
		if max(e.violation(t, i), math.Abs(t.residual[e.n+i])) > max(before/2, e.valueRounding(t, i)) {
			return false
		}
		some = some || before > e.valueRounding(e.here, i)
	}
	return some
}

// placeZeros moves a trial to a point with the variables at 0 that are small, and no larger
// than their doubt. It reports whether there are any.
func (e *examination) placeZeros(t, from *trial, doubt func(j int) float64) bool {
	small, some := math.Sqrt(e.Tolerance), false
	for j, x := range from.X {
		size := math.Abs(x)
		if vanishes := size <= small && size > 0 && size <= doubt(j); vanishes {
			x, some = 0, true
		}
		t.X[j] = x
	}
	copy(t.lambda, from.lambda)
	return some
}

// offerLastStep hands over the end of a Newton step that is more than rounding, since it has
// twice the digits. Variables that the probe cannot tell from 0 become 0, if that is no worse.
func (e *examination) offerLastStep(settled *trial, near bool) {
	best, zeros := e.here, &e.trials[probed]
	if near && e.differs(settled, 2*deriv.Epsilon) {
		best = settled
		e.Better, e.Note = &best.Point, "the judge took a last Newton step"
	}
	if !e.placeZeros(zeros, best, func(j int) float64 { return math.Abs(zeros.X[j] - settled.X[j]) }) || !e.evaluate(zeros) {
		return
	}
	for k, left := range zeros.residual {
		if math.Abs(left) > math.Abs(best.residual[k])+e.uncertainty(best, k) {
			return
		}
	}
	if zeros.F <= best.F+deriv.ValueRounding*math.Abs(best.F) && e.isFeasible(zeros, &e.errors) {
		e.Better, e.Note = &zeros.Point, "the judge took a last Newton step"
	}
}
