package run

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

const (
	// scoutOffset is how far beside the point a scout starts, relative to each variable.
	scoutOffset = 0x1p-5
	scoutSteps  = 12
)

// scout looks for a lower point that the straight probes miss: between the flat
// directions, as for x⁴ + y⁴ − 3x²y² at 0, or along a curve, as for
// (y − x²)(y − 2x²). It starts beside the point and takes Newton steps, which lead
// back to a minimum but away from a saddle point. It revises what the probes found.
func (d *Descent) scout(found finding) finding {
	n := len(d.X)
	if n == 1 || n > alwaysDense {
		return found
	}
	s := Descent{
		Monitor: d.Monitor, Point: NewPoint(n), Objective: d.Objective, Previous: NewPoint(n), Direction: make([]float64, n),
		plan: d.plan, search: LineSearch{Objective: d.Objective},
	}
	s.auditor.dense.hessian = new(Hessian)
	sides := [...]float64{1, -1}
	rounding, rises := d.search.Rounding(d.F)+ValueRounding*d.auditor.terms, 0
	for _, side := range sides {
		Scatter(s.Direction)
		for i, x := range d.X {
			s.Direction[i] = (1 + s.Direction[i]) * max(math.Abs(x), d.Objective.unit)
		}
		d.Objective.move(s.X, d.X, side*scoutOffset, s.Direction)
		if d.Objective.Evaluate(&s.Point); s.F > d.F+max(rounding, math.Sqrt(underflow)) {
			rises++
		}
		if !s.fallsBelow(d.F - rounding) {
			continue
		}
		kernel.Sub(d.Direction, s.X, d.X)
		if d.leave(1, "no optimum: the guard found a better point beside the flat directions") {
			return lower
		}
	}
	if rises == len(sides) {
		return higher // as for x²y², which is level only along the axes
	}
	return found
}

// mayHideFlatness reports whether a curvature from differences deserves doubt. They
// show a little even where there is none, and a variable that has never moved may
// be held by a symmetry alone.
func (d *Descent) mayHideFlatness() bool {
	if d.Objective.function.Hess != nil {
		return false
	}
	for i := d.Objective.moved; i < len(d.X); i++ {
		if d.X[i] == d.Objective.start[i] && !d.pinned(i) {
			return true
		}
	}
	return false
}

// fallsBelow takes a scout's steps from X, until f is clearly below the level.
func (d *Descent) fallsBelow(level float64) bool {
	model := &d.auditor.dense
	for step := 0; step < scoutSteps && d.Finite() && !d.Canceled(); step++ {
		model.measure(d)
		if d.F < level-ValueRounding*model.terms() {
			return true
		}
		model.newtonStep(d.Direction, d.Grad)
		d.dropPinned(d.Direction)
		if _, ok := d.search.Backtrack(&d.Previous, &d.Point, d.Direction, 1); !ok {
			break
		}
		d.Point, d.Previous = d.Previous, d.Point
	}
	return false
}
