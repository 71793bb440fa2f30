package run

import (
	"math"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// finding is what the values of f show where its curvature proves nothing. Of
// several findings, the greatest counts.
type finding int

const (
	curved  finding = iota // no direction was in doubt
	higher                 // f rises, or is constant, along the doubtful directions
	plateau                // f is level only because it has faded away
	lower                  // a lower point was found, and moved to unless the plan forbids
)

// A probe goes out from nearestProbe to farthestProbe scales. They are powers of
// probeGrowth, so one probe lands where its leading variable is 0.
const nearestProbe, farthestProbe, probeGrowth = 0x1p-32, 0x1p40, 4

// probeBeyondStep follows the Newton step further. At an inflection, as x³ has at
// 0, the steps shrink to nothing while the Hessian stays positive.
func (d *Descent) probeBeyondStep() finding {
	if !(d.auditor.distance > underflow) {
		return curved
	}
	kernel.Scale(d.Direction, 1/d.auditor.distance, d.Direction)
	switch step, rise := d.walk(); {
	case step > 0 && d.leave(step, "no optimum: the guard found a better point beyond the Newton step"):
		return lower
	case rise == 0 && d.auditor.faded && d.auditor.distance > roundingStep:
		return plateau
	}
	return curved
}

// probeDoubtful follows each doubtful direction both ways.
func (d *Descent) probeDoubtful() finding {
	found, level, allLevel := curved, 0, false
	for k := 0; found != lower && !d.Canceled(); k++ {
		v, negative := d.auditor.model.doubtful(k)
		if v == nil {
			break
		}
		if k == alwaysDense && level == k && d.mixFlatDirections() {
			// Many have been level. If a mixture of all is too, the rest need no probe.
			if found, allLevel = d.probeAlong(d.Direction, 0); found == lower {
				break
			}
		}
		along, constant := higher, true
		if !allLevel {
			along, constant = d.probeAlong(v, negative)
		}
		if found = max(found, along); constant {
			level++
		}
	}
	if level == len(d.X) {
		return d.scout(plateau)
	}
	if found == higher {
		return d.scout(higher)
	}
	if found == curved && (d.fallsAlongSoftest() || d.mayHideFlatness() && d.scout(curved) == lower) {
		return lower
	}
	return found
}

// fallsAlongSoftest probes a direction that products found soft, though not flat.
// Beside an inflection, its gradient is too small for their Newton step to show.
func (d *Descent) fallsAlongSoftest() bool {
	if d.auditor.model != &d.auditor.krylov {
		return false
	}
	v := d.auditor.krylov.softDirection()
	if v == nil {
		return false
	}
	found, _ := d.probeAlong(v, 0)
	return found == lower
}

// probeAlong probes a direction v, whose curvature vᵀHv is given if it is negative.
func (d *Descent) probeAlong(v []float64, negative float64) (found finding, constant bool) {
	note := "no optimum: the guard found a better point along a flat direction"
	if negative < 0 {
		note = "no optimum: the guard left along a direction of negative curvature"
	}
	size := d.Objective.RelativeSize(v, d.X)
	var rises [2]float64
	for side, sign := range [...]float64{1, -1} {
		kernel.Scale(d.Direction, sign/size, v)
		d.dropPinned(d.Direction)
		var step float64
		if step, rises[side] = d.walk(); step == 0 && negative < 0 {
			step = d.bendsDown(negative / size / size)
		}
		if step > 0 && d.leave(step, note) {
			return lower, false
		}
	}
	if (rises[0] == 0) != (rises[1] == 0) && d.fadesAway(rises[1]-rises[0]) {
		return plateau, false
	}
	return higher, rises == [2]float64{}
}

// walk goes out along Direction until f rises. It returns the step to the lowest
// point if that is clearly below the current one, and the step at which f rose.
// Either is 0 if there is none.
func (d *Descent) walk() (best, rise float64) {
	lowest := d.F
	for step := d.firstProbe(); step <= farthestProbe; step *= probeGrowth {
		d.Objective.move(d.Previous.X, d.X, step, d.Direction)
		f := d.Objective.Value(d.Previous.X)
		// The terms of f, and so its rounding, grow with the square of x.
		rounding := d.search.Rounding(d.F) + ValueRounding*d.auditor.terms*(1+step)*(1+step)
		switch {
		case !check.Finite(f) || f > lowest+rounding || best > 0 && f >= lowest:
			return best, step
		case f < lowest-rounding:
			best, lowest = step, f
		}
	}
	return best, 0
}

// firstProbe spares a large problem the steps too short to show anything.
func (d *Descent) firstProbe() float64 {
	const visible = 0x1p-22
	if len(d.X) > alwaysDense {
		return visible
	}
	return nearestProbe
}

// fadesAway examines a direction that is level one way and rises the other, at the
// given step. It bisects for where the slope ends: at a hinge, the last slope is
// an ordinary number, and on an asymptote it is about to underflow.
func (d *Descent) fadesAway(rise float64) bool {
	const bisections = 40
	level := 0.0
	for range bisections {
		middle := (level + rise) / 2
		switch change, slope := d.tryStep(middle); {
		case !check.Finite(change) || math.Abs(slope) >= underflow:
			rise = middle
		case slope == 0:
			level = middle
		default:
			return true
		}
	}
	return false
}

// bendsDown returns a step over which the slope along Direction falls as a negative
// curvature predicts, or 0. That shows a saddle point too shallow for f to resolve.
func (d *Descent) bendsDown(curvature float64) float64 {
	const longest, shrink = 0x1p-8, 16
	for step := longest; step >= nearestProbe; step /= shrink {
		if change, slope := d.tryStep(step); change < 0 && slope < step*curvature/2 && slope > 2*step*curvature {
			return step
		}
	}
	return 0
}

// leave moves the given step along Direction, if the gradient is finite there.
func (d *Descent) leave(step float64, note string) bool {
	if change, _ := d.tryStep(step); !check.Finite(change) {
		return false
	}
	if !d.plan.Unguarded && !d.spent() {
		d.Note = note
		d.Accept(step)
	}
	return true
}
