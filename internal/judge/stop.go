package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// One stop of a walk: where it lands, and how it compares with an earlier point.

func (e *examination) keepsTight(t *trial) bool {
	return !slices.ContainsFunc(e.tight, func(i int) bool { return e.violation(t, i) > e.violation(e.here, i) })
}

func (e *examination) whyNotFinite(t *trial) finding {
	for i := range e.m {
		if e.violation(t, i) > e.violation(e.here, i) && !slices.Contains(e.tight, i) {
			return blocked
		}
	}
	if math.IsInf(t.F, -1) && kernel.AllFinite(t.Values) && e.keepsTight(t) {
		return endless
	}
	return outside
}

// stopAt goes to a multiple of a direction, corrects the others by Newton steps with the
// factors at hand, and compares the point with an earlier one.
func (e *examination) stopAt(v direction, t float64, earlier *trial) stop {
	const mostCorrections, negligible = 12, 1.0 / 8
	y, _ := &e.trials[probed], e.trialAt(lowest)
	if !e.place(y, e.here, t, v.along) {
		return stop{finding: e.whyNotFinite(y)}
	}
	if slices.Equal(y.X, e.here.X) {
		if all, _ := e.crossesBound(v, t); all {
			return stop{finding: blocked}
		}
		return stop{}
	}
	errors := e.errorsAt(y)
	defer e.release(e.used)
	correction, lastGain, failure := e.vector(), math.Inf(1), lost
	_, clamped := e.crossesBound(v, t)
	if clamped { // the floor may lie beyond the bound
		failure = blocked
	}
	for range mostCorrections {
		s, feasible := e.compare(y, earlier, errors, v.newton), e.isFeasible(y, errors)
		if clamped && s.finding == level && earlier != e.here {
			return stop{finding: blocked}
		}
		if feasible && (s.finding == lower || s.finding == level && !s.slack || e.effort == rough) {
			return s
		}
		gain, restoring := e.correct(correction, y, v, errors)
		switch {
		case !restoring && !feasible:
			return stop{finding: blocked}
		case feasible && gain <= max(negligible*s.change, s.noise):
			return s
		case feasible && s.finding == higher && s.change <= gain && gain >= lastGain/2 && e.onlyRounding(gain, y, errors):
			s.finding = level // the rise is the valley's wall, and x has no digits to get nearer its floor
			return s
		case !(gain < lastGain/2) && !restoring || gain > 2*lastGain || !e.place(y, y, 1, correction):
			return stop{finding: failure}
		}
		lastGain = gain
	}
	return stop{finding: failure}
}

// onlyRounding reports whether a correction gains no more than rounding x costs, or answers
// only the error in the slope.
func (e *examination) onlyRounding(gain float64, y *trial, errors *Errors) bool {
	rootOfCost, sloped := 0.0, false
	for j, x := range y.X {
		rootOfCost += Roundoff * math.Abs(x) * math.Sqrt(e.system.stiffness(j))
		sloped = sloped || math.Abs(y.residual[j]) > errors.Grad[j]
	}
	return !sloped || math.Sqrt(gain) <= rootOfCost
}

// crossesBound reports whether bounds cut all, or any, of a step short.
func (e *examination) crossesBound(v direction, t float64) (all, some bool) {
	all = e.bounded()
	for j := 0; j < e.n && e.bounded(); j++ {
		lower, upper := e.Bounds.At(j)
		x := e.here.X[j] + t*v.along[j]
		crosses := x < lower || x > upper
		all, some = all && (crosses || v.along[j] == 0), some || crosses
	}
	return all, some
}

// errorsAt measures the errors afresh where the terms may have grown.
func (e *examination) errorsAt(y *trial) *Errors {
	if kernel.MaxAbs(y.X) <= 2*kernel.MaxAbs(e.here.X) {
		return e.measureErrors()
	}
	if e.farErrors.Grad == nil {
		e.farErrors = Errors{Values: make([]float64, e.m), Grad: make([]float64, e.n)}
	}
	e.Rounding(&e.farErrors, &y.Point, y.lambda)
	return &e.farErrors
}

// correct stores the Newton step from y that stays on the direction's plane. It returns
// the change in L that it promises, and whether a tight constraint is still off.
func (e *examination) correct(dst []float64, y *trial, v direction, errors *Errors) (gain float64, restoring bool) {
	across := kernel.Dot(v.along, v.normal)
	kernel.Scale(dst, -1, y.residual)
	if across != 0 {
		kernel.AddScaled(dst, -kernel.Dot(v.along, dst)/across, v.normal)
	}
	if e.system.solve(dst, dst, true); across != 0 {
		kernel.AddScaled(dst, -kernel.Dot(v.normal, dst)/across, v.along)
	}
	for _, i := range e.tight {
		gain += math.Abs(dst[e.n+i] * y.Values[i])
		if !e.Constraints[i].Equality {
			gain += math.Abs(y.lambda[i]) * max(-y.Values[i]-math.Abs(e.here.Values[i])-e.valueRounding(y, i), 0)
		}
		restoring = restoring || e.violation(y, i) > e.allowance(y, i, errors)
	}
	return gain + math.Abs(kernel.Dot(dst[:e.n], y.residual[:e.n])), restoring
}

// allowance is the violation that leaves a trial as feasible as the point.
func (e *examination) allowance(t *trial, i int, errors *Errors) float64 {
	if errors.Values == nil {
		return e.violation(e.here, i) + e.valueRounding(t, i)
	}
	return e.violation(e.here, i) + e.valueRounding(t, i) + errors.Values[i]
}

func (e *examination) isFeasible(t *trial, errors *Errors) bool {
	for i := range e.m {
		if e.violation(t, i) > e.allowance(t, i, errors) {
			return false
		}
	}
	return true
}

// compare sets f at y beside f at an earlier point, less what either gains by violating
// the constraints. Where rounding hides the change, the slopes measure it. A
// Newton step aims at the floor of a valley, and may gain by the last digits of x; no other does.
func (e *examination) compare(y, earlier *trial, errors *Errors, newton bool) (s stop) {
	s.change = y.F - earlier.F
	s.noise = smallestNormal + errors.F + e.errors.F + deriv.ValueRounding*max(math.Abs(y.F), math.Abs(earlier.F))
	for _, i := range e.tight {
		multiplier := e.here.lambda[i]
		value, before := y.Values[i], earlier.Values[i]
		if least := -math.Abs(e.here.Values[i]) - e.valueRounding(y, i) - errors.Values[i]; min(value, before) < least && !e.Constraints[i].Equality {
			value, before, s.slack = max(value, least), max(before, least), true // slack earns nothing
		}
		s.change += multiplier * (value - before)
		s.noise += math.Abs(multiplier) * (e.valueRounding(y, i) + errors.Values[i])
	}
	s.valueChange, s.valueNoise = s.change, s.noise
	bySlopes, slopeNoise, offFloor, walls, length := 0.0, 0.0, 0.0, 0.0, 0.0
	for j, x := range y.X {
		move := x - earlier.X[j]
		bySlopes += move * (y.residual[j] + earlier.residual[j]) / 2
		slopeNoise += math.Abs(move) * (errors.Grad[j] + e.errors.Grad[j] + Roundoff*(math.Abs(y.Grad[j])+math.Abs(earlier.Grad[j])))
		if e.m > 0 {
			slopeNoise += math.Abs(move) * e.roundings[j] // the constraints' forces cancel too
		}
		walls, length = walls+math.Abs(move*y.residual[j]), max(length, math.Abs(move)/e.natural(j))
		// The floor of a valley lies between the numbers that x can take, so a change may be its wall.
		if move != 0 {
			offFloor += 2 * deriv.Epsilon * (math.Abs(x*y.residual[j]) + math.Abs(earlier.X[j]*earlier.residual[j]))
		}
	}
	if !newton || earlier != e.here { // the slopes of a curved valley's walls do not quite cancel
		slopeNoise += walls * min(retreat*length, mostMismatch)
	}
	informative := !e.Differenced || length < nearestStop // over a long move, differences know no more than values
	if informative && !s.slack && math.Abs(s.change) <= s.noise+offFloor && slopeNoise < s.noise && math.Abs(bySlopes) <= 2*stride*s.noise {
		s.change, s.noise, s.bySlopes = bySlopes, slopeNoise, true
	}
	fell := newton && s.change < -s.noise && e.differs(y, 4*deriv.Epsilon)
	if s.noise += offFloor; fell || s.change < -s.noise {
		s.finding = lower
	} else if s.change > s.noise {
		s.finding, s.contradicted = higher, !s.bySlopes && bySlopes < -s.change/stride
	}
	return s
}
