package presolve

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/qp"
)

type kind uint8

const (
	fixed       kind = iota // variable j, at lower
	tightened               // row i gave variable j its lower or its upper bound, whichever is not 0
	forced                  // row i holds all its variables at their bounds, with a multiplier of pivot's sign
	substituted             // row i, from lower to upper, gives variable j, from least to most
)

// step is one reduction, with the terms of row i and column j as they then were.
type step struct {
	kind                      kind
	i, j                      int32
	row, column               span
	pivot, cost               float64
	lower, upper, least, most float64
}

type term struct {
	index int32
	value float64
}

// span is a run of the saved terms.
type span struct{ first, end int32 }

type history struct {
	steps []step
	saved []term
}

type multipliers struct{ y, z []float64 }

func (h *history) terms(s span) []term { return h.saved[s.first:s.end] }

// sum returns first plus the weighted terms, or 0 if that is only rounding.
func (h *history) sum(first float64, s span, weights []float64) float64 {
	size := math.Abs(first)
	for _, t := range h.terms(s) {
		product := t.value * weights[t.index]
		first, size = first+product, size+math.Abs(product)
	}
	if finite(first) && math.Abs(first) <= judge.Roundoff/4*size {
		return 0
	}
	return first
}

// Lift writes the point of the original problem that a point of the reduced one stands for.
func (r *Reduction) Lift(original, reduced *qp.Point) {
	r.liftVariables(original.X, reduced.X, false)
	r.liftMultipliers(&multipliers{original.Y, original.Z}, reduced, 1)
}

// LiftRay does the same for a direction.
func (r *Reduction) LiftRay(original, reduced []float64) { r.liftVariables(original, reduced, true) }

// LiftConflict does the same for Farkas's weights.
func (r *Reduction) LiftConflict(original, reduced *qp.Point) {
	r.liftMultipliers(&multipliers{original.Y, original.Z}, reduced, 0)
}

func (r *Reduction) liftVariables(x, reduced []float64, direction bool) {
	for k, j := range r.columns {
		x[j] = reduced[k]
	}
	bound := func(b float64) float64 {
		if direction && finite(b) {
			return 0
		}
		return b
	}
	for k := len(r.steps) - 1; k >= 0; k-- {
		switch s := &r.steps[k]; s.kind {
		case fixed:
			x[s.j] = bound(s.lower)
		case substituted:
			low, high := -r.sum(-bound(s.lower), s.row, x)/s.pivot, 0.0
			if high = low; s.upper != s.lower {
				high = -r.sum(-bound(s.upper), s.row, x) / s.pivot
			}
			within := min(max(0, min(low, high)), max(low, high))
			x[s.j] = min(max(within, bound(s.least)), bound(s.most))
		}
	}
}

func (r *Reduction) liftMultipliers(m *multipliers, reduced *qp.Point, costShare float64) {
	clear(m.y)
	clear(m.z)
	for k, i := range r.rows {
		m.y[i] = reduced.Y[k]
	}
	for k, j := range r.columns {
		m.z[j] = reduced.Z[k]
	}
	r.undoMultipliers(m, costShare)
}

// undoMultipliers keeps costShare·q + Px + Aᵀy + z = 0 through each step back.
func (h *history) undoMultipliers(m *multipliers, costShare float64) {
	// move has a row take over from its variables' bounds.
	move := func(s *step, amount float64) {
		m.y[s.i] += amount
		for _, t := range h.terms(s.row) {
			m.z[t.index] = difference(m.z[t.index], amount*t.value)
		}
	}
	for k := range slices.Backward(h.steps) {
		switch s := &h.steps[k]; s.kind {
		case fixed:
			m.z[s.j] = -h.sum(costShare*s.cost, s.column, m.y)
		case tightened:
			if z := m.z[s.j]; z < 0 && s.lower != 0 || z > 0 && s.upper != 0 {
				move(s, z/s.pivot)
				m.z[s.j] = 0
			}
		case forced:
			amount := 0.0
			for _, t := range h.terms(s.row) {
				amount = max(amount, s.pivot*m.z[t.index]/t.value)
			}
			if amount > 0 {
				move(s, s.pivot*amount)
			}
		case substituted:
			m.z[s.j] = -s.pivot * m.y[s.i]
			m.y[s.i] = -h.sum(costShare*s.cost+m.z[s.j], s.column, m.y) / s.pivot
		}
	}
}
