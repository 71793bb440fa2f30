package quasi

import (
	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/run"
)

// heldSet lists the variables that bounds hold in one iteration.
type heldSet struct {
	bounded bool
	indices []int32
}

func newHeldSet(bounds optmath.Bounds, n int) heldSet {
	if bounds.Lower == nil && bounds.Upper == nil {
		return heldSet{}
	}
	return heldSet{bounded: true, indices: make([]int32, 0, n)}
}

// find lists the variables that a gradient step at the given rate takes to a bound.
func (h *heldSet) find(d *run.Descent, rate float64) {
	if h.bounded {
		h.indices = d.Held(h.indices, rate)
	}
}

func (h *heldSet) zero(v []float64) {
	for _, i := range h.indices {
		v[i] = 0
	}
}

// match hides the moves of the held variables from the next pair.
func (h *heldSet) match(previous, current *deriv.Point) {
	for _, i := range h.indices {
		previous.X[i], previous.Grad[i] = current.X[i], current.Grad[i]
	}
}

// descend gives the held variables that gradient step.
func (h *heldSet) descend(d *run.Descent, rate float64) {
	for _, i := range h.indices {
		d.Direction[i] = -rate * d.Grad[i]
	}
}
