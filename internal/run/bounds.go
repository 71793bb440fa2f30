package run

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// bothSides fills in an open side.
func bothSides(b optmath.Bounds, n int) optmath.Bounds {
	if b.Lower == nil {
		b.Lower = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	if b.Upper == nil {
		b.Upper = slices.Repeat([]float64{math.Inf(1)}, n)
	}
	return b
}

// Held lists the variables that a gradient step at the given rate takes to a bound,
// in room, which has a place for each variable.
func (d *Descent) Held(room []int32, rate float64) []int32 {
	lower, upper, count := d.Objective.bounds.Lower, d.Objective.bounds.Upper, 0
	room = room[:len(d.X)]
	for i, x := range d.X {
		// Written so that the compiler needs no branch, which would be mispredicted.
		to, step := x-rate*d.Grad[i], 0
		if min(to-lower[i], upper[i]-to) <= 0 {
			step = 1
		}
		room[count], count = int32(i), count+step
	}
	return room[:count]
}

// pressed reports whether the gradient pushes variable i outwards, and it is on the
// bound or within reach of it.
func (d *Descent) pressed(i int, reach float64) bool {
	lower, upper := d.Objective.bounds.At(i)
	return d.Grad[i] >= 0 && d.X[i]-reach <= lower || d.Grad[i] <= 0 && d.X[i]+reach >= upper
}

// pinned reports whether the audit leaves variable i out, since a bound holds it.
func (d *Descent) pinned(i int) bool {
	return d.Objective.bounded && d.pressed(i, farWithin*d.Tolerance*d.Objective.Scale(d.X, i))
}

// listPinned appends the pinned variables.
func (d *Descent) listPinned(list []int32) []int32 {
	for i := 0; d.Objective.bounded && i < len(d.X); i++ {
		if d.pinned(i) {
			list = append(list, int32(i))
		}
	}
	return list
}

func (d *Descent) dropPinned(v []float64) {
	for i := 0; d.Objective.bounded && i < len(v); i++ {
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
		if !d.pressed(i, 0) {
			norm = math.Hypot(norm, slope)
		}
	}
	return norm
}
