package run

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// finding is what the values of f show where its curvature proves nothing.
type finding int

const (
	curved  finding = iota // no direction was in doubt
	higher                 // f rises, or is level, along the doubtful directions
	plateau                // f is level towards one side, and curves nowhere
	lower                  // a lower point was found
)

// A probe goes out from nearestProbe to farthestProbe scales. They are powers of
// probeGrowth, so one probe lands where its leading variable is 0.
const nearestProbe, farthestProbe, probeGrowth = 0x1p-32, 0x1p40, 4

func (f finding) remark() string {
	if f == higher {
		return "; the Hessian is singular, so its guard probed the flat directions and found no better point"
	}
	return ""
}

// probe follows each doubtful direction both ways. It moves to a lower point if
// it finds one, unless the plan forbids that.
func (d *Descent) probe(model curvature) finding {
	found, rises, levels := curved, 0, 0
	for k := 0; !d.Canceled(); k++ {
		v, negative := model.doubtful(k)
		if v == nil {
			break
		}
		found = higher
		size := d.Objective.RelativeSize(v, d.X)
		for _, sign := range [...]float64{1, -1} {
			kernel.Scale(d.Direction, sign/size, v)
			d.dropPinned(d.Direction)
			step, rose := d.walk(model)
			if step == 0 && negative < 0 {
				step = d.bendsDown(negative / size / size)
			}
			if step > 0 && d.leave(step, negative < 0) {
				return lower
			}
			if rose {
				rises++
			} else {
				levels++
			}
		}
	}
	if levels > rises && d.stiffnessOverScales(model) == 0 || rises == 0 && levels == 2*len(d.X) {
		return plateau
	}
	return found
}

// walk goes out along Direction until f rises. It returns the step to the lowest
// point if that is clearly below the current one, and otherwise 0.
func (d *Descent) walk(model curvature) (best float64, rose bool) {
	lowest, terms := d.F, d.stiffnessOverScales(model)
	for step := nearestProbe; step <= farthestProbe; step *= probeGrowth {
		d.Objective.move(d.Previous.X, d.X, step, d.Direction)
		f := d.Objective.Value(d.Previous.X)
		// The terms of f, and so its rounding, grow with the square of x.
		rounding := d.search.Rounding(d.F) + ValueRounding*terms*(1+step)*(1+step)
		switch {
		case !Finite(f) || f > lowest+rounding || best > 0 && f >= lowest:
			return best, true
		case f < lowest-rounding:
			best, lowest = step, f
		}
	}
	return best, false
}

// stiffnessOverScales returns scalesᵀ·|H|·scales, the size of f's quadratic terms.
func (d *Descent) stiffnessOverScales(model curvature) float64 {
	sum := 0.0
	for i := range d.X {
		if !d.pinned(i) {
			_, rowSum := model.stiffness(i)
			sum += rowSum * d.Objective.Scale(d.X, i)
		}
	}
	return sum
}

// bendsDown returns a step over which the slope along Direction falls as a negative
// curvature predicts, or 0. That shows a saddle point too shallow for f to resolve.
func (d *Descent) bendsDown(curvature float64) float64 {
	const longest, shrink = 0x1p-8, 16
	for step := longest; step >= nearestProbe; step /= shrink {
		d.search.begin(&d.Previous, &d.Point, d.Direction, step)
		if change, slope := d.search.try(step); change < 0 && slope < step*curvature/2 && slope > 2*step*curvature {
			return step
		}
	}
	return 0
}

// leave moves the given step along Direction, if the gradient is finite there.
func (d *Descent) leave(step float64, negative bool) bool {
	d.search.begin(&d.Previous, &d.Point, d.Direction, step)
	if change, _ := d.search.try(step); !Finite(change) {
		return false
	}
	if !d.plan.Unguarded {
		d.Note = "no optimum: the guard found a better point along a flat direction"
		if negative {
			d.Note = "no optimum: the guard left along a direction of negative curvature"
		}
		d.Accept(step)
	}
	return true
}

// Vast is the factor by which x or f must outgrow the start, and 1, to count as
// having no limit.
const Vast = 1e50

// checkRunaway ends a run whose iterates are leaving for infinity. It is
// unbounded if f still falls, per doubling of x, by a fair share of its whole fall.
func (d *Descent) checkRunaway() {
	const interval, fairShare = 4, 1e-3
	if d.Iterations%interval != 0 || d.plan.Unguarded {
		return
	}
	size := kernel.MaxAbs(d.X)
	switch {
	case size < Vast || size < Vast*kernel.MaxAbs(d.Objective.start):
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
