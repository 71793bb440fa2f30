package quasi

import (
	"cmp"
	"context"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lbfgs"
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
	// 2·Memory + 10 vectors. From 131,072 variables on, a well-conditioned run keeps
	// its pairs to 6 digits, for speed. That does not limit the answer's.
	Memory int
	// Bounds confines x. The start is moved into them, and f is never evaluated
	// outside them, not even for finite differences.
	Bounds optmath.Bounds
	// LineSearch, if set, replaces the method's own.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m LBFGS) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	if m.Memory < 0 {
		return nil, check.BadInput("the memory of L-BFGS must be positive, got %d", m.Memory)
	}
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Bounds: m.Bounds, Steps: m.Steps, LineSearch: m.LineSearch})
	if err != nil {
		return nil, err
	}
	memory := cmp.Or(m.Memory, defaultMemory)
	if err := d.Fits(memory, 2*len(x0), "a smaller L-BFGS memory would fit"); err != nil {
		return nil, err
	}
	past := m.newHistory(memory, len(x0))
	defer past.Release()
	for d.Continue() {
		step := 1.0
		if past.Empty() {
			step = d.SteepestDescent()
		} else {
			past.Aim(d)
		}
		if d.Wolfe(step, wolfeCurvature) == 0 {
			past.Forget()
		} else if !past.Add(d) {
			d.Note = skippedUpdate
		}
	}
	return d.Result()
}

// applyInverse replaces v by Hv, by the two-loop recursion (Algorithm 7.4). Each update of v
// and the dot product that follows it share one pass over memory.
func (h *twoLoop) applyInverse(v []float64) {
	pairs := h.pairs[:h.count] // from the newest to the oldest
	oldest := pairs[len(pairs)-1]
	sv := kernel.Dot(pairs[0].s, v)
	for k, p := range pairs[:len(pairs)-1] {
		p.alpha = p.rho * sv
		sv = kernel.AddScaledDot(v, -p.alpha, p.y, pairs[k+1].s)
	}
	oldest.alpha = oldest.rho * sv
	yv := h.scale * kernel.AddScaledDot(v, -oldest.alpha, oldest.y, oldest.y)
	kernel.Scale(v, h.scale, v)
	for k := len(pairs) - 1; k > 0; k-- {
		p := pairs[k]
		beta := p.rho * yv
		yv = kernel.AddScaledDot(v, p.alpha-beta, p.s, pairs[k-1].y)
	}
	kernel.AddScaled(v, pairs[0].alpha-pairs[0].rho*yv, pairs[0].s)
}

// history is the newest pairs, which stand for an inverse Hessian H.
type history interface {
	Empty() bool
	Forget()
	// Add replaces the oldest pair by the last step, and reports whether that is usable.
	Add(d *run.Descent) bool
	// Aim sets d.Direction to −H·∇f.
	Aim(d *run.Descent)
	// Release leaves the memory to a later run.
	Release()
}

func (m LBFGS) newHistory(memory, n int) history {
	held := newHeldSet(m.Bounds, n)
	if n >= max(lbfgs.Worthwhile, memory*memory) && !held.bounded {
		return lbfgs.NewBlocked(memory, n)
	}
	h, _ := spareHistories.Get().(*twoLoop)
	if h == nil || len(h.pairs) != memory || len(h.pairs[0].s) != n {
		h = &twoLoop{pairs: make([]*pair, memory)}
		for k := range h.pairs {
			h.pairs[k] = &pair{s: make([]float64, n), y: make([]float64, n)}
		}
	}
	h.count, h.held = 0, held
	return h
}

var spareHistories sync.Pool

// pair is a step s and the change y in the gradient over it.
type pair struct {
	s, y  []float64
	rho   float64 // 1/sᵀy
	alpha float64 // between the two loops
}

// twoLoop is the textbook's history.
type twoLoop struct {
	pairs []*pair // newest first
	count int
	scale float64 // sᵀy/yᵀy of the newest: H starts from scale·I
	held  heldSet
}

func (h *twoLoop) Empty() bool { return h.count == 0 }

func (h *twoLoop) Release() { spareHistories.Put(h) }

func (h *twoLoop) Forget() {
	h.count, h.held.indices = 0, h.held.indices[:0]
}

func (h *twoLoop) Aim(d *run.Descent) {
	kernel.Scale(d.Direction, -1, d.Grad)
	h.held.find(d, h.scale)
	h.held.zero(d.Direction)
	h.applyInverse(d.Direction)
	h.held.descend(d, h.scale)
}

func (h *twoLoop) Add(d *run.Descent) bool {
	h.count = min(h.count, len(h.pairs)-1)
	p := h.pairs[h.count]
	h.held.match(&d.Previous, &d.Point)
	sy, yy := kernel.SecantPair(p.s, p.y, d.X, d.Previous.X, d.Grad, d.Previous.Grad)
	if !run.UsablePair(sy, yy) {
		return false
	}
	p.rho, h.scale = 1/sy, sy/yy
	copy(h.pairs[1:], h.pairs[:h.count])
	h.pairs[0] = p
	h.count++
	return true
}
