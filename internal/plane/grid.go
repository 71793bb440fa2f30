// Package plane is the geometry that pictures share: contours, feasible regions, and
// what a frame should hold. It draws nothing, and so needs no fonts.
package plane

import "math"

// Point is a place in the plane.
type Point struct{ X, Y float64 }

// Grid is Size × Size points between two corners, numbered row by row from the bottom.
type Grid struct {
	Low, High Point
	Size      int
}

// At returns point number k.
func (g Grid) At(k int) Point {
	column, row, last := float64(k%g.Size), float64(k/g.Size), float64(g.Size-1)
	return Point{g.Low.X + column/last*(g.High.X-g.Low.X), g.Low.Y + row/last*(g.High.Y-g.Low.Y)}
}

// Sample returns a function's value at each point.
func (g Grid) Sample(f func(x []float64) float64) []float64 {
	values, x := make([]float64, g.Size*g.Size), make([]float64, 2)
	for k := range values {
		at := g.At(k)
		x[0], x[1] = at.X, at.Y
		values[k] = f(x)
	}
	return values
}

// Drawable reports whether sums and differences of such a coordinate stay finite.
func Drawable(v float64) bool { return math.Abs(v) <= 1e300 }

// RoundStep returns the first of 1, 2 or 5 times a power of ten that reaches least.
func RoundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// Distance is the Euclidean distance between two points.
func Distance(a, b []float64) (d float64) {
	for i := range a {
		d = math.Hypot(d, a[i]-b[i])
	}
	return d
}
