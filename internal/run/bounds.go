package run

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Held reports whether a bound holds variable i: the gradient pushes it
// outwards, and it is on the bound or within reach of it.
func (d *Descent) Held(i int, reach float64) bool {
	lower, upper := d.plan.Bounds.At(i)
	return d.Grad[i] >= 0 && d.X[i]-reach <= lower || d.Grad[i] <= 0 && d.X[i]+reach >= upper
}

// pinned reports whether the audit leaves variable i out, since a bound holds it.
func (d *Descent) pinned(i int) bool {
	return d.Objective.bounded && d.Held(i, farWithin*d.Tolerance*d.Objective.Scale(d.X, i))
}

func (d *Descent) dropPinned(v []float64) {
	if !d.Objective.bounded {
		return
	}
	for i := range v {
		if d.pinned(i) {
			v[i] = 0
		}
	}
}

// gradientNorm is the Euclidean norm of the gradient of the free variables.
func (d *Descent) gradientNorm() float64 {
	if !d.Objective.bounded {
		return kernel.Norm(d.Grad)
	}
	norm := 0.0
	for i, slope := range d.Grad {
		if !d.Held(i, 0) {
			norm = math.Hypot(norm, slope)
		}
	}
	return norm
}
