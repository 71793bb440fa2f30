package graph

import (
	"math"
	"slices"
)

// workspace is the state of a tape at one point. It remembers that point, since
// solvers ask for the value, the gradient and the Hessian there in turn.
type workspace struct {
	*tape
	evaluated, differentiated bool

	values     []float64   // of each slot
	adjoints   []float64   // ∂result/∂slot
	slopes     []edge      // the tape's edges, with every slope filled in
	curvatures []curvature // of each curved step
	vertical   []step      // those with a finite value but an infinite slope, as sqrt at 0
	kinks      []step      // those of abs, max and min that are right at their kink

	tangents        []float64 // the derivative of each value along a direction
	adjointTangents []float64 // and of each adjoint
	gradientEntries []float64 // laid out by a hessianPlan
}

func newWorkspace(t *tape) *workspace {
	slots, curvatures := len(t.initial), make([]curvature, len(t.curved))
	for i, s := range t.curved {
		if s.Op == OpSquare || s.Op == OpProduct { // theirs never change
			_, _, curvatures[i] = s.derivatives(0, 0, 0)
		}
	}
	all := make([]float64, 4*slots)
	copy(all, t.initial)
	return &workspace{
		tape: t, slopes: slices.Clone(t.edges), curvatures: curvatures,
		values: all[:slots], adjoints: all[slots : 2*slots], tangents: all[2*slots : 3*slots], adjointTangents: all[3*slots:],
	}
}

// twin returns another workspace with the same values.
func (w *workspace) twin() *workspace {
	other := newWorkspace(w.tape)
	copy(other.values, w.values)
	return other
}

// evaluate returns the value at x.
func (w *workspace) evaluate(x []float64) float64 {
	values := w.values
	var changedBits uint64
	for _, in := range w.inputs {
		changedBits |= math.Float64bits(values[in.slot]) ^ math.Float64bits(x[in.variable])
		values[in.slot] = x[in.variable]
	}
	if changedBits != 0 || !w.evaluated {
		w.sweepForward()
		w.evaluated, w.differentiated = true, false
	}
	return values[w.result]
}

// differentiate returns the value at x, and leaves the adjoints there.
func (w *workspace) differentiate(x []float64) float64 {
	value := w.evaluate(x)
	if !w.differentiated {
		w.sweepAdjoints()
		if len(w.vertical) > 0 && isFinite(value) {
			w.takeLimits()
		}
		w.differentiated = true
	}
	return value
}

// sweepAdjoints applies the chain rule to the values of the last forward sweep.
func (w *workspace) sweepAdjoints() {
	w.linearize()
	clear(w.adjoints)
	w.adjoints[w.result] = 1
	if value := w.values[w.result]; math.IsNaN(value) {
		w.adjoints[w.result] = value // log(x) has no slope at −1, though 1/x is finite
	}
	sweepBack(w.slopes, w.adjoints)
}

// sweepForward computes every step, the commonest ones without a call.
func (w *workspace) sweepForward() {
	values, edges, steps := w.values, w.edges, w.steps
	for i := range steps {
		switch s := &steps[i]; s.Op {
		case OpSum:
			sum := 0.0
			for _, e := range edges[s.first:s.end] {
				sum += float64(e.slope * values[e.from]) // not fused, so all processors round alike
			}
			values[s.out] = sum
		case OpSquare:
			values[s.out] = values[s.u] * values[s.u]
		case OpProduct:
			values[s.out] = values[s.u] * values[s.v]
		default:
			values[s.out] = s.value(values[s.u], values[s.v])
		}
	}
}

// linearize differentiates each curved step in its own operands. Squares and
// products are too common to pay for a call.
func (w *workspace) linearize() {
	values, slopes, curved := w.values, w.slopes, w.curved
	w.vertical, w.kinks = w.vertical[:0], w.kinks[:0]
	for i := range curved {
		switch s := &curved[i]; s.Op {
		case OpSquare:
			slopes[s.first].slope = 2 * values[s.u]
		case OpProduct:
			slopes[s.first].slope, slopes[s.first+1].slope = values[s.v], values[s.u]
		default:
			var du, dv float64
			du, dv, w.curvatures[i] = s.derivatives(values[s.u], values[s.v], values[s.out])
			slopes[s.end-1].slope = dv
			slopes[s.first].slope = du // replaces dv where there is one operand
			if math.IsInf(du, 0) && isFinite(values[s.out]) {
				w.vertical = append(w.vertical, *s)
			} else if math.IsInf(w.curvatures[i].uu, 0) && (s.F == absolute || s.Op == OpMax) {
				w.kinks = append(w.kinks, *s)
			}
		}
	}
}

// sweepBack is the chain rule in reverse: each edge hands the adjoint of its
// result down to its operand.
func sweepBack(edges []edge, adjoints []float64) {
	for i := len(edges) - 1; i >= 0; i-- {
		e := &edges[i]
		adjoints[e.from] += times(e.slope, adjoints[e.to])
	}
}

// differentiateAlong leaves ∇²f·direction in the inputs' adjointTangents, by
// differentiating the reverse sweep (Pearlmutter, 1994). The direction is in
// the inputs' tangents.
func (w *workspace) differentiateAlong() {
	tangents, moved := w.tangents, w.adjointTangents
	for _, e := range w.slopes {
		tangents[e.to] += times(e.slope, tangents[e.from])
	}
	clear(moved)
	for i := range w.curved {
		s, second := &w.curved[i], &w.curvatures[i]
		du, dv, adjoint := tangents[s.u], tangents[s.v], w.adjoints[s.out]
		moved[s.u] += times(adjoint, times(second.uu, du)+times(second.uv, dv))
		if s.binary() {
			moved[s.v] += times(adjoint, times(second.uv, du)+times(second.vv, dv))
		}
	}
	sweepBack(w.slopes, moved)
}

// differentiateIn is differentiateAlong for the direction of one variable.
func (w *workspace) differentiateIn(variable slot) {
	clear(w.tangents)
	w.tangents[variable] = 1
	w.differentiateAlong()
}

// hessianTimes stores ∇²f·v in dst, at the point last differentiated.
func (w *workspace) hessianTimes(dst, v []float64) {
	clear(w.tangents)
	for _, in := range w.inputs {
		w.tangents[in.slot] = v[in.variable]
	}
	w.differentiateAlong()
	w.collect(dst, w.adjointTangents)
}

// collect stores in dst what bySlot holds for each variable.
func (w *workspace) collect(dst, bySlot []float64) {
	if len(w.inputs) < len(dst) {
		clear(dst)
	}
	for _, in := range w.inputs {
		dst[in.variable] = bySlot[in.slot]
	}
}
