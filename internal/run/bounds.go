package run

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Held lists the variables that a gradient step at the given rate takes to a bound,
// in room, which has a place for each variable.
func (d *Descent) Held(room []int32, rate float64) []int32 {
	n, count := len(d.X), 0
	grad, lower, upper := d.Grad[:n], d.bounds.Lower[:n], d.bounds.Upper[:n]
	room = room[:n]
	for i, x := range d.X {
		// Written so that the compiler needs no branch, which would be mispredicted.
		to, step := x-rate*grad[i], 0
		if to <= lower[i] {
			step = 1
		}
		if to >= upper[i] {
			step = 1
		}
		room[count], count = int32(i), count+step
	}
	return room[:count]
}

// pressed reports whether variable i is on a bound, and the gradient pushes it outwards.
func (d *Descent) pressed(i int) bool {
	return d.Grad[i] >= 0 && d.X[i] <= d.bounds.Lower[i] || d.Grad[i] <= 0 && d.X[i] >= d.bounds.Upper[i]
}

func (d *Descent) dropPressed(v []float64) {
	for i := range d.bounds.Lower {
		if d.pressed(i) {
			v[i] = 0
		}
	}
}

// gradientNorm is the Euclidean norm of the gradient of the free variables.
func (d *Descent) gradientNorm() float64 {
	if d.bounds.Lower == nil {
		return kernel.Norm(d.Grad)
	}
	norm := 0.0
	for i, slope := range d.Grad {
		if !d.pressed(i) {
			norm = math.Hypot(norm, slope)
		}
	}
	return norm
}
