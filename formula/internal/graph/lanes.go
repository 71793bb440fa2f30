package graph

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// widestChunk is the most lanes that are run at a time. The vectors of a short tape
// then stay in the first-level cache.
const widestChunk = 256

// lanes is a workspace for a chunk of lanes: each of its numbers is a vector, and each
// step a kernel. It knows nothing of 0·∞, and leaves a result that is not finite to be
// made again lane by lane.
type lanes struct {
	*loop
	count int // of lanes in the present chunk

	values, adjoints [][]float64 // of each slot
	slopes           [][]float64 // of each edge of a curved step
	buffers          [][]float64 // for the values of each slot
	slopeBuffers     [][]float64
	reached          []bool // whether the reverse sweep has come to a slot
	idle             []bool // whether an edge needs no work, as its operand is constant or shares the adjoint
	scratch, weight  []float64

	curvatures [][]float64 // three for each curved step
	gradients  [][]float64 // laid out by the hessianPlan
}

func vectors(count, length int) [][]float64 {
	all, parts := make([]float64, count*length), make([][]float64, count)
	for i := range parts {
		parts[i] = all[i*length:][:length:length]
	}
	return parts
}

func fill(v []float64, value float64) {
	for i := range v {
		v[i] = value
	}
}

func newLanes(l *loop) *lanes {
	slots := len(l.initial)
	w := &lanes{
		loop: l, buffers: vectors(slots, l.width), adjoints: vectors(slots, l.width), reached: make([]bool, slots),
		slopes: make([][]float64, len(l.edges)), slopeBuffers: vectors(2*len(l.curved), l.width),
		idle: make([]bool, len(l.edges)), scratch: make([]float64, l.width), weight: make([]float64, l.width),
	}
	w.values = slices.Clone(w.buffers)
	for i, value := range l.initial {
		fill(w.values[i], value)
	}
	uses := make([]int32, slots)
	for _, e := range l.edges {
		uses[e.from]++
	}
	for i, e := range slices.Backward(l.edges) {
		if w.idle[i] = !l.active[e.from] || e.slope == 1 && uses[e.from] == 1; w.idle[i] && l.active[e.from] {
			w.adjoints[e.from] = w.adjoints[e.to]
		}
	}
	return w
}

// begin computes what is the same in all lanes, for chunks of at most so many.
func (w *lanes) begin(z []float64, count int) {
	w.count = count
	for k, in := range w.inputs {
		if w.from[k].uniform() {
			fill(w.values[in.slot][:count], z[w.from[k].First])
		}
	}
	for i := range w.steps {
		if s := &w.steps[i]; !w.varies[s.out] {
			w.compute(s)
		}
	}
}

// evaluate returns the values of so many lanes from a given one on.
func (w *lanes) evaluate(z []float64, from, count int) []float64 {
	w.count = count
	for k, in := range w.inputs {
		if w.varies[in.slot] {
			w.values[in.slot] = w.from[k].read(w.buffers[in.slot][:count], z, from)
		}
	}
	for _, c := range w.columns {
		w.values[c.slot] = c.data[from:]
	}
	for i := range w.steps {
		if s := &w.steps[i]; w.varies[s.out] {
			w.compute(s)
			w.readAhead(from+count, i)
		}
	}
	return w.value(w.result)
}

// readAhead starts to fetch the next chunk of the data, a share of it after each step, so that
// memory works while the steps do.
func (w *lanes) readAhead(next, step int) {
	first, end := next+w.width*step/len(w.steps), next+w.width*(step+1)/len(w.steps)
	for _, c := range w.columns {
		if end <= len(c.data) && first < end {
			kernel.Prefetch(c.data[first:end])
		}
	}
}

func (w *lanes) value(of slot) []float64 { return w.values[of][:w.count] }

func (w *lanes) compute(s *step) {
	y, u, v := w.value(s.out), w.value(s.u), w.value(s.v)
	switch {
	case s.Op == OpSum:
		w.sum(y, w.edges[s.first:s.end])
	case s.Op == OpSquare, s.Op == OpProduct:
		kernel.Mul(y, u, v)
	case s.Op == OpShare:
		fill(y, s.C)
		kernel.Div(y, u, y)
	case s.Op == OpQuotient:
		kernel.Div(y, u, v)
	case s.Op == OpWholePower && s.C > 0:
		copy(y, u)
		kernel.Raise(y, int(s.C))
	case s.F == exponential:
		kernel.Exp(y, u)
	case s.F == naturalLog:
		kernel.Log(y, u)
	case s.F == softplus:
		softplusOf(y, u, w.scratch[:w.count])
	default:
		for i := range y {
			y[i] = s.value(u[i], v[i])
		}
	}
}

func (w *lanes) sum(y []float64, edges []edge) {
	total := y
	if first := edges[0]; first.slope == 1 && len(edges) > 1 {
		total = w.value(first.from)
	} else {
		kernel.Scale(y, first.slope, w.value(first.from))
	}
	for _, e := range edges[1:] {
		kernel.AddScaledTo(y, total, e.slope, w.value(e.from))
		total = y
	}
}

// softplusOf sets y = max(u, 0) + log(1 + e^−|u|). The last term repays what rounding
// took from 1 + e^−|u|.
func softplusOf(y, u, small []float64) {
	for i, value := range u {
		small[i] = -math.Abs(value)
	}
	kernel.Decay(small)
	kernel.Affine(y, 1, small, 1)
	kernel.Log(y, y)
	for i, value := range u {
		sum := 1 + small[i]
		y[i] += (small[i]-(sum-1))/sum + (value+math.Abs(value))/2
	}
}

// linearize differentiates each curved step in its operands, once or twice.
func (w *lanes) linearize(twice bool) {
	for i := range w.curved {
		s := &w.curved[i]
		y, u, v := w.value(s.out), w.value(s.u), w.value(s.v)
		du, dv := w.slopeBuffers[2*i][:w.count], w.slopeBuffers[2*i+1][:w.count]
		switch {
		case s.Op == OpProduct, s.Op == OpTimesLog:
			du, dv = v, u
		case s.Op == OpSquare:
			kernel.Add(du, u, u)
		case s.F == exponential:
			if du = y; twice {
				copy(w.curvatures[3*i], y)
			}
		case twice:
			uu, uv, vv := w.curvatures[3*i], w.curvatures[3*i+1], w.curvatures[3*i+2]
			for l := range y {
				var second curvature
				du[l], dv[l], second = s.derivatives(u[l], v[l], y[l])
				uu[l], uv[l], vv[l] = second.uu, second.uv, second.vv
			}
		default:
			w.slopesOf(s, du, dv)
		}
		w.slopes[s.end-1] = dv
		w.slopes[s.first] = du // replaces dv where there is one operand
	}
}

func (w *lanes) slopesOf(s *step, du, dv []float64) {
	y, u, v := w.value(s.out), w.value(s.u), w.value(s.v)
	switch {
	case s.Op == OpQuotient:
		kernel.Div(du, w.value(one), v)
		kernel.Mul(dv, du, y)
		kernel.Scale(dv, -1, dv)
	case s.Op == OpWholePower && s.C > 0:
		copy(du, u)
		kernel.Raise(du, int(s.C)-1)
		kernel.Scale(du, s.C, du)
	case s.Op == OpPower:
		kernel.Div(du, y, u)
		kernel.Mul(du, du, v)
		kernel.Log(dv, u)
		kernel.Mul(dv, dv, y)
	case s.F == naturalLog:
		kernel.Div(du, w.value(one), u)
	case s.F == softplus:
		kernel.Scale(du, -1, u)
		kernel.Exp(du, du)
		kernel.Affine(du, 1, du, 1)
		kernel.Div(du, w.value(one), du)
	default:
		for l := range y {
			du[l], dv[l], _ = s.derivatives(u[l], v[l], y[l])
		}
	}
}

// sweepBack leaves the adjoints, given that of the result.
func (w *lanes) sweepBack(seed []float64) {
	clear(w.reached)
	copy(w.adjoints[w.result], seed)
	for i := len(w.edges) - 1; i >= 0; i-- {
		e := &w.edges[i]
		if w.idle[i] {
			continue
		}
		from, to := w.adjoint(e.from), w.adjoint(e.to)
		switch first, slope := !w.reached[e.from], w.slopes[i]; {
		case slope == nil && first:
			kernel.Scale(from, e.slope, to)
		case slope == nil:
			kernel.AddScaled(from, e.slope, to)
		case first:
			kernel.Mul(from, slope, to)
		default:
			kernel.AddMul(from, slope, to)
		}
		w.reached[e.from] = true
	}
}

func (w *lanes) adjoint(of slot) []float64 { return w.adjoints[of][:w.count] }
