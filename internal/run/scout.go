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
	if len(d.X) == 1 {
		return found
	}
	sides, rises := [...]float64{1, -1}, 0
	for _, side := range sides {
		if !d.aimScout() {
			return found
		}
		switch d.sendScout(side * scoutOffset) {
		case lower:
			return lower
		case higher:
			rises++
		}
	}
	if rises == len(sides) && len(d.X) <= alwaysDense {
		return higher // as for x²y², which is level only along the axes
	}
	return found
}

// scoutAhead follows the Newton step. A run that needs audit after audit may be
// creeping up to an inflection in a curved valley, as in (y − x²)² + x⁵.
func (d *Descent) scoutAhead() { d.sendScout(scoutOffset / d.scoutSize(d.Direction)) }

// sendScout starts a scout at a multiple of Direction. It reports lower if that
// leads to a lower point, and otherwise whether the start was higher or on a plateau.
func (d *Descent) sendScout(step float64) finding {
	rounding := d.search.Rounding(d.F) + ValueRounding*d.auditor.terms
	d.Objective.move(d.Previous.X, d.X, step, d.Direction)
	d.Objective.Evaluate(&d.Previous)
	rose := d.Previous.F > d.F+max(rounding, math.Sqrt(underflow))
	switch {
	case d.scoutFalls(rounding) && d.leave(1, "no optimum: the guard found a better point beside the flat directions"):
		return lower
	case rose:
		return higher
	}
	return plateau
}

// scoutSize measures a direction against the variables, or their unit where they are less.
func (d *Descent) scoutSize(v []float64) (size float64) {
	for i, entry := range v {
		size = max(size, math.Abs(entry)/max(math.Abs(d.X[i]), d.Objective.unit))
	}
	return size
}

// aimScout sets Direction to where a scout starts, and reports whether there is such
// a place. In many variables its steps are dear, so it starts along a mixture of the
// flat directions. Where f is level there, it has nothing to do.
func (d *Descent) aimScout() bool {
	if len(d.X) > alwaysDense {
		return d.mixFlatDirections()
	}
	Scatter(d.Direction)
	for i, x := range d.X {
		d.Direction[i] = (1 + d.Direction[i]) * max(math.Abs(x), d.Objective.unit)
	}
	return true
}

func (d *Descent) mixFlatDirections() bool {
	const goldenRatio = 0.6180339887498949 // its multiples give weights with no pattern
	model := d.auditor.model
	if model == &d.auditor.dense && d.auditor.dense.definite {
		model = &d.auditor.krylov // which compares a curvature with the largest, not with itself
		model.measure(d)
	}
	for k := 0; ; k++ {
		v, _ := model.doubtful(k)
		if k == 0 {
			clear(d.Direction)
		}
		if v == nil {
			return k > 0
		}
		_, weight := math.Modf(float64(k) * goldenRatio)
		kernel.AddScaled(d.Direction, (1+weight)/d.scoutSize(v), v)
	}
}

// scoutFalls takes a scout's steps from Previous. If f comes to be clearly lower
// than at X, it leaves the way there in Direction.
func (d *Descent) scoutFalls(rounding float64) bool {
	many := len(d.X) > alwaysDense
	isLevel := func(f float64) bool { return many && math.Abs(f-d.F) <= rounding }
	if isLevel(d.Previous.F) {
		return false
	}
	s := Descent{
		Monitor: d.Monitor, Point: d.Previous, Objective: d.Objective, Previous: NewPoint(len(d.X)), Direction: d.Direction,
		plan: d.plan, search: LineSearch{Objective: d.Objective},
	}
	d.Objective.spare = &s.Previous
	defer func() { d.Objective.spare = &d.Previous }()
	var model curvature = &denseCurvature{hessian: new(Hessian)}
	steps := scoutSteps
	if many {
		model, steps = &krylovCurvature{cg: d.auditor.krylov.cg, hurried: true}, scoutSteps/2
	}
	for step := 0; step < steps && s.Finite() && !isLevel(s.F) && !d.Canceled(); step++ {
		model.measure(&s)
		s.newtonStep(model)
		if s.F < d.F-rounding-ValueRounding*model.terms() {
			kernel.Sub(d.Direction, s.X, d.X)
			return true
		}
		if _, ok := s.search.Backtrack(&s.Previous, &s.Point, s.Direction, 1); !ok {
			break
		}
		s.Point, s.Previous = s.Previous, s.Point
	}
	return false
}

// mayHideFlatness reports whether a positive curvature deserves doubt: it has all but
// vanished on the way, or a variable has never moved, and may be held by a symmetry alone.
// Differences show a little curvature
// even where there is none, and so does the exact Hessian a rounding away from there.
func (d *Descent) mayHideFlatness() bool {
	if d.auditor.model != &d.auditor.dense {
		return false
	}
	for i := range d.X {
		diagonal, _ := d.auditor.model.stiffness(i)
		scale := d.Objective.Scale(d.X, i)
		if own := diagonal * scale * scale / Epsilon; own < d.startF-d.F || own < d.auditor.terms && d.Objective.unmoved(d.X, i) {
			return true
		}
	}
	return d.Objective.function.Hess == nil && d.hasUnmoved()
}

func (d *Descent) hasUnmoved() bool {
	for i := d.Objective.moved; i < len(d.X); i++ {
		if d.Objective.unmoved(d.X, i) && !d.pinned(i) {
			return true
		}
	}
	return false
}
