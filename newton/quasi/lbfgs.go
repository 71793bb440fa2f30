package quasi

import (
	"cmp"
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

const defaultMemory = 10

// LBFGS is limited-memory BFGS: it keeps the last few steps and changes of
// gradient in place of a matrix (Nocedal and Wright, Numerical Optimization,
// Algorithms 7.4 and 7.5).
//
// With bounds it is a two-metric projection method (Bertsekas, SIAM J. Control
// Optim. 20, 1982): the variables that the gradient presses against a bound go
// there, the others take the L-BFGS step, and the search bends along the bounds.
type LBFGS struct {
	// Memory is the number of pairs kept, 10 by default. A run takes at most
	// 2·Memory + 10 vectors.
	Memory int
	// Bounds confines x. The start is moved into them, and f is never evaluated
	// outside them, not even for finite differences.
	Bounds optmath.Bounds
}

// Minimize implements [optmath.Method].
func (m LBFGS) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	if m.Memory < 0 {
		return nil, run.BadInput("the memory of L-BFGS must be positive, got %d", m.Memory)
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Bounds: m.Bounds})
	if err != nil {
		return nil, err
	}
	memory := cmp.Or(m.Memory, defaultMemory)
	if err := d.Fits(memory, 2*len(x0), "a smaller L-BFGS memory would fit"); err != nil {
		return nil, err
	}
	past := newHistory(memory, len(x0))
	held := newHeldSet(m.Bounds, len(x0))
	for d.Continue() {
		step := 1.0
		if past.count == 0 {
			step = d.SteepestDescent()
		} else {
			copy(d.Direction, d.Grad)
			held.find(d, past.scale)
			held.zero(d.Direction)
			past.applyInverse(d.Direction)
			held.descend(d, past.scale)
		}
		if d.Wolfe(step, wolfeCurvature) == 0 {
			past.count = 0
		} else if !past.add(&d.Previous, &d.Point, held) {
			d.Note = skippedUpdate
		}
	}
	return d.Result()
}

// pair is a step s and the change y in the gradient over it.
type pair struct {
	s, y  []float64
	rho   float64 // 1/sᵀy
	alpha float64 // between the two loops
}

// history is the newest pairs, which stand for an inverse Hessian H.
type history struct {
	pairs []*pair // newest first
	count int
	scale float64 // sᵀy/yᵀy of the newest: H starts from scale·I
}

func newHistory(memory, n int) history {
	vectors, pairs := make([]float64, 2*memory*n), make([]pair, memory)
	h := history{pairs: make([]*pair, memory)}
	for k := range pairs {
		pairs[k].s, pairs[k].y, vectors = vectors[:n], vectors[n:2*n], vectors[2*n:]
		h.pairs[k] = &pairs[k]
	}
	return h
}

// add replaces the oldest pair by the step between two points, and reports
// whether that step is usable.
func (h *history) add(from, to *run.Point, held *heldSet) bool {
	h.count = min(h.count, len(h.pairs)-1)
	p := h.pairs[h.count]
	kernel.Sub(p.s, to.X, from.X)
	kernel.Sub(p.y, to.Grad, from.Grad)
	held.zero(p.s)
	held.zero(p.y)
	sy, yy := kernel.Dot(p.s, p.y), kernel.Dot(p.y, p.y)
	if !usable(sy, yy) {
		return false
	}
	p.rho, h.scale = 1/sy, sy/yy
	copy(h.pairs[1:], h.pairs[:h.count])
	h.pairs[0] = p
	h.count++
	return true
}

// applyInverse replaces q by −Hq, by the two-loop recursion. Each update of q
// also takes the next dot product, which saves a pass over it.
func (h *history) applyInverse(q []float64) {
	pairs := h.pairs[:h.count]
	oldest := len(pairs) - 1
	dot := kernel.Dot(pairs[0].s, q)
	for k, p := range pairs {
		p.alpha = p.rho * dot
		next := p.y
		if k < oldest {
			next = pairs[k+1].s
		}
		dot = kernel.AddScaledDot(q, -p.alpha, p.y, next)
	}
	kernel.Scale(q, -h.scale, q)
	dot *= -h.scale
	for k := oldest; k > 0; k-- {
		p := pairs[k]
		dot = kernel.AddScaledDot(q, -p.alpha-p.rho*dot, p.s, pairs[k-1].y)
	}
	kernel.AddScaled(q, -pairs[0].alpha-pairs[0].rho*dot, pairs[0].s)
}

// heldSet lists the variables that bounds hold in one iteration.
type heldSet struct {
	bounded bool
	indices []int
}

func newHeldSet(bounds optmath.Bounds, n int) *heldSet {
	if bounds.Lower == nil && bounds.Upper == nil {
		return &heldSet{}
	}
	return &heldSet{bounded: true, indices: make([]int, 0, n)}
}

// find lists the variables that a gradient step at the given rate takes to a bound.
func (h *heldSet) find(d *run.Descent, rate float64) {
	if !h.bounded {
		return
	}
	h.indices = h.indices[:0]
	for i, slope := range d.Grad {
		if d.Held(i, rate*math.Abs(slope)) {
			h.indices = append(h.indices, i)
		}
	}
}

func (h *heldSet) zero(v []float64) {
	for _, i := range h.indices {
		v[i] = 0
	}
}

// descend gives the held variables that gradient step.
func (h *heldSet) descend(d *run.Descent, rate float64) {
	for _, i := range h.indices {
		d.Direction[i] = -rate * d.Grad[i]
	}
}
