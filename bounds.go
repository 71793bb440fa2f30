package optmath

import "math"

// Bounds confines each entry of a vector to an interval. A nil slice, or an
// infinite entry, leaves that side open.
type Bounds struct{ Lower, Upper []float64 }

// At returns the interval of entry i.
func (b Bounds) At(i int) (lower, upper float64) {
	lower, upper = math.Inf(-1), math.Inf(1)
	if b.Lower != nil {
		lower = b.Lower[i]
	}
	if b.Upper != nil {
		upper = b.Upper[i]
	}
	return lower, upper
}

// Project moves x, in place, to the nearest point within the bounds.
func (b Bounds) Project(x []float64) {
	for i, lower := range b.Lower {
		x[i] = max(x[i], lower)
	}
	for i, upper := range b.Upper {
		x[i] = min(x[i], upper)
	}
}
