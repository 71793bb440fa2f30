package plane

import (
	"math"
	"slices"
)

// Constraint is G(x) ≤ 0, or G(x) = 0.
type Constraint struct {
	Name             string
	G                func(x []float64) float64
	Equality, Linear bool
}

// Excludes reports whether a value of G lies on the wrong side of an inequality.
func (c Constraint) Excludes(g float64) bool { return !c.Equality && !(g <= 0) }

// Region is the constraints on one or two variables.
type Region []Constraint

// Of more constraints than this, no landmarks are sought.
const mostSearched = 40

// Vertices returns the feasible points of the plane where two linear constraints meet.
func (region Region) Vertices() (corners []Point) {
	if len(region) > mostSearched {
		return nil
	}
	type line struct{ a, b, c float64 } // ax + by + c = 0
	var lines []line
	for _, c := range region {
		if c.Linear {
			at0 := c.G([]float64{0, 0})
			unit := 1 + math.Abs(at0) // a step that the constant does not swamp
			lines = append(lines, line{(c.G([]float64{unit, 0}) - at0) / unit, (c.G([]float64{0, unit}) - at0) / unit, at0})
		}
	}
	const tolerance = 1e-9
	for i, p := range lines {
		for _, q := range lines[:i] {
			determinant := p.a*q.b - p.b*q.a
			at := Point{(p.b*q.c - p.c*q.b) / determinant, (p.c*q.a - p.a*q.c) / determinant}
			size := tolerance * math.Hypot(at.X, at.Y)
			if math.Abs(determinant) > tolerance*math.Abs(p.a*q.b) && Drawable(size) && region.Allows(at, size) &&
				!slices.ContainsFunc(corners, func(other Point) bool { return math.Hypot(other.X-at.X, other.Y-at.Y) <= size }) {
				corners = append(corners, at)
			}
		}
	}
	return corners
}

// Allows reports whether each constraint holds somewhere within a distance of a point.
func (region Region) Allows(at Point, within float64) bool {
	return !slices.ContainsFunc(region, func(c Constraint) bool {
		g := slices.DeleteFunc([]float64{c.G([]float64{at.X - within, at.Y}), c.G([]float64{at.X + within, at.Y}),
			c.G([]float64{at.X, at.Y - within}), c.G([]float64{at.X, at.Y + within})}, func(v float64) bool { return !Drawable(v) })
		return len(g) == 0 || slices.Min(g) > 0 || c.Equality && slices.Max(g) < 0
	})
}
