package chart

import (
	"cmp"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/plane"
)

const (
	mostStops     = 2000 // that a path keeps
	mostVariables = 2    // that a picture can place
	mostKept      = 1000 // variables of a stop, for its distance from the optimum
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
	it.Gradient, it.Direction, it.InverseHessian, it.Note = nil, nil, nil, ""
	if len(it.X) > mostKept {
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

// Stop returns an early iteration, if the run reached it.
func (p *Path) Stop(index int) (it optmath.Iteration, reached bool) {
	if index >= len(p.stops) {
		return it, false
	}
	return p.stops[index], true
}

// End returns the last iteration, which is zero if there was none.
func (p *Path) End() optmath.Iteration {
	end, _ := p.Stop(max(len(p.stops)-1, 0))
	return end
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
func (p *Path) positions(dimension int) (positions journey) {
	for _, it := range p.stops {
		if len(it.X) == dimension {
			positions = append(positions, it.X)
		}
	}
	return positions
}

// A path that ends beyond farAway times the size of its start, and has not come
// to rest, is framed only up to nearby times that.
const farAway, nearby = 4, 2

// journey is the points of a path.
type journey [][]float64

// strays reports whether the path is far away at its end, and still moving.
func (j journey) strays() bool {
	const atRest = 0.01 // of its longest step
	if len(j) < 2 {
		return false
	}
	longest := 0.0
	for i := range len(j) - 1 {
		longest = max(longest, j.step(i))
	}
	return !(plane.Distance(j[0], j[len(j)-1]) <= farAway*j.size()) && !(j.step(len(j)-2) < atRest*longest)
}

// runsAway reports whether it also moves faster than it began.
func (j journey) runsAway() bool { return j.strays() && !(j.step(len(j)-2) <= j.step(0)) }

func (j journey) step(i int) float64 { return plane.Distance(j[i], j[i+1]) }

func (j journey) size() float64 { return cmp.Or(plane.Distance(j[0], make([]float64, len(j[0]))), 1) }

// worthFraming returns the points that the frame should hold. Once a path runs
// away, it shows how each that strays began to.
func worthFraming(paths []*Path, dimension int) (framed [][]float64) {
	journeys := make([]journey, len(paths))
	for i, path := range paths {
		journeys[i] = path.positions(dimension)
	}
	anyRunaway := slices.ContainsFunc(journeys, journey.runsAway)
	for _, j := range journeys {
		if anyRunaway && j.strays() {
			j = j[:slices.IndexFunc(j, func(x []float64) bool { return !(plane.Distance(j[0], x) <= nearby*j.size()) })]
		}
		framed = append(framed, j...)
	}
	return framed
}
