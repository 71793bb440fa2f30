package chart

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
)

const (
	mostStops     = 2000 // that a path keeps
	mostVariables = 2    // that a picture can place
)

// Path is the record of a run. Its memory is bounded: a long run keeps its first
// iterations, its last, and ever fewer of those between.
type Path struct {
	Name   string
	stops  []optmath.Iteration
	stride int // between the stops that are kept, after the first ones
}

// Record is an observer.
func (p *Path) Record(it optmath.Iteration) {
	it.Gradient, it.Note = nil, ""
	if len(it.X) > mostVariables {
		it.X = nil
	}
	it.X = slices.Clone(it.X)
	if last := len(p.stops) - 1; last >= 0 && p.skips(p.stops[last]) {
		p.stops = p.stops[:last]
	}
	if len(p.stops) >= mostStops {
		p.stride = 3 * max(p.stride, 1) // odd, so that a zigzag still shows both its sides
		p.stops = slices.DeleteFunc(p.stops, p.skips)
	}
	p.stops = append(p.stops, it)
}

func (p *Path) skips(it optmath.Iteration) bool {
	const firstKept = mostStops / 4
	return it.Index >= firstKept && p.stride > 0 && it.Index%p.stride != 0
}

// measure returns one quantity of each stop, against its number.
func (p *Path) measure(of func(optmath.Iteration) float64) []point {
	points := make([]point, len(p.stops))
	for i, it := range p.stops {
		points[i] = point{float64(it.Index), of(it)}
	}
	return points
}

// positions returns the stops' points, if they have the given dimension.
func (p *Path) positions(dimension int) (positions [][]float64) {
	for _, it := range p.stops {
		if len(it.X) == dimension {
			positions = append(positions, it.X)
		}
	}
	return positions
}

// worthFraming cuts off the end of a path that runs away, so that the frame shows
// how it began to.
func worthFraming(positions [][]float64) [][]float64 {
	const runaway, shown = 4, 2 // distances from the start, in units of its own size
	if len(positions) < 2 {
		return positions
	}
	start, last := positions[0], len(positions)-1
	size := distance(start, make([]float64, len(start)))
	if size == 0 {
		size = 1
	}
	firstStep, lastStep := distance(start, positions[1]), distance(positions[last-1], positions[last])
	if distance(start, positions[last]) <= runaway*size || lastStep <= firstStep && drawable(lastStep) {
		return positions
	}
	longest := 0.0
	for i := range last {
		longest = max(longest, distance(positions[i], positions[i+1]))
	}
	if lastStep < longest/2 {
		return positions // it went far, but has slowed down there
	}
	return positions[:slices.IndexFunc(positions, func(x []float64) bool { return !(distance(start, x) <= shown*size) })]
}

func distance(a, b []float64) (d float64) {
	for i := range a {
		d = math.Hypot(d, a[i]-b[i])
	}
	return d
}
