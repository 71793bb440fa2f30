package run

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// A run can follow a valley that is not along an axis, as that of (x − y)² + x, only
// until the rounding of the walls hides the slope of the floor. Every step then
// looks negligible beside x, although there is no minimum.

// wallTerms returns how large the terms of f would be, if those of each variable's
// move from the start did not cancel.
func (d *Descent) wallTerms() (terms float64) {
	for i, x := range d.X {
		diagonal, _ := d.auditor.model.stiffness(i)
		move := x - d.Objective.start[i]
		terms += diagonal * move * move
	}
	return terms
}

// lostInValley reports whether x has run far out, and the whole fall on the way is
// within the rounding of those terms.
func (d *Descent) lostInValley() bool {
	return kernel.MaxAbs(d.X) > FarOut*max(d.Objective.largestStart, d.Objective.unit) && HiddenByWalls(d.startF-d.F, d.wallTerms())
}

// HiddenByWalls reports whether a fall in f is near the rounding of such terms.
func HiddenByWalls(fall, terms float64) bool {
	const margin = 100
	return margin*ValueRounding*terms > fall
}

// LostInValley is the message of a run that has stalled there. It takes the size of x.
const LostInValley = "x has run out to %.3g along a valley, where rounding hides the slope: there may be no finite optimum"

// endInValley follows the line from the start through x, and through the Newton
// step's end, which may lie closer to the floor.
func (d *Descent) endInValley() {
	kernel.Add(d.Direction, d.Direction, d.X)
	if size := kernel.MaxAbs(d.X); d.fallsWithoutEnd(d.Direction) || d.fallsWithoutEnd(d.X) {
		d.End(optmath.Unbounded, "the objective has no finite optimum: it improves steadily along a valley, at x of size %.3g and as far beyond as float64 can follow", size)
	} else {
		d.End(optmath.Stalled, LostInValley, size)
	}
}

// fallsWithoutEnd doubles its way along the line from the start through a point, and
// reports whether f falls steadily until the mere rounding of x would lift it as much.
func (d *Descent) fallsWithoutEnd(through []float64) bool {
	const nearest, steady, margin = 0x1p-8, 1.25, 1e4
	kernel.Sub(d.Direction, through, d.Objective.start)
	lift, fall := margin*Epsilon*Epsilon*d.wallTerms(), 0.0
	for step := nearest; check.Finite(step); step *= 2 {
		d.Objective.move(d.Previous.X, d.Objective.start, step, d.Direction)
		next := d.startF - d.Objective.Value(d.Previous.X)
		if !(next > steady*fall) {
			return false
		}
		if fall = next; step >= 1 && step*step*lift > fall {
			return true
		}
	}
	return false
}
