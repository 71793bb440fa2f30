package playground

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/plane"
)

const (
	fineGrid, coarseGrid = 131, 61 // samples along each axis
	flatGrid             = 8       // for a plane, whose contours any grid gives exactly
	curveSamples         = 301
	mapTicks             = 9
)

// framed returns the main panel in the state's frame. If there is none, it first
// puts one there that holds the points. Alike gives both axes one scale.
func (d *drawing) framed(xLabel, yLabel string, alike bool, points func() [][]float64) *Panel {
	const room = 0.15
	ends, err := parseNumbers(d.State["frame"])
	if err != nil || len(ends) != 4 || !usable(ends[0], ends[1]) || !usable(ends[2], ends[3]) {
		var xs, ys []float64
		for _, x := range points() {
			xs, ys = append(xs, x[0]), append(ys, x[len(x)-1])
		}
		ends = make([]float64, 4)
		ends[0], ends[1] = reach(xs, room)
		ends[2], ends[3] = reach(ys, room)
		longer := max(ends[1]-ends[0], ends[3]-ends[2])
		for i := 0; i < len(ends); i += 2 {
			if middle := (ends[i] + ends[i+1]) / 2; alike {
				ends[i], ends[i+1] = middle-longer/2, middle+longer/2
			}
			length := ends[i+1] - ends[i]
			ends[i], ends[i+1] = rounded(ends[i], length, 4), rounded(ends[i+1], length, 4)
		}
		d.State["frame"] = exactly(ends...)
	}
	return &Panel{Name: "map", X: linearAxis(xLabel, ends[0], ends[1], mapTicks), Y: linearAxis(yLabel, ends[2], ends[3], mapTicks)}
}

// landscape is a function of one or two variables, as a curve or as contours.
type landscape struct {
	*Panel
	f         func(x []float64) float64
	dimension int
}

// landscape frames a function. In one variable, its values set the vertical axis.
func (d *drawing) landscape(variables []string, f func([]float64) float64, points func() [][]float64) landscape {
	l := landscape{d.framed(variables[0], variables[len(variables)-1], true, points), f, len(variables)}
	if l.dimension == 1 {
		const room = 0.12
		_, ys := l.along(f)
		low, high := reach(bulk(ys), room)
		l.Y = linearAxis("f", low, high, mapTicks)
	}
	return l
}

// bulk leaves out the spike of a pole or a wall.
func bulk(values []float64) []float64 {
	const trimmed, spike = 20, 3
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return !plane.Drawable(v) })
	if len(values) == 0 {
		return nil
	}
	low, high := values[len(values)/trimmed], values[len(values)-1-len(values)/trimmed]
	return slices.DeleteFunc(values, func(v float64) bool { return v < low-spike*(high-low) || v > high+spike*(high-low) })
}

// at returns where a point is drawn.
func (l landscape) at(x []float64) plane.Point {
	if l.dimension == 1 {
		return xy(x[0], l.f(x))
	}
	return xy(x[0], x[1])
}

func (l landscape) explainObjective() {
	if l.dimension == 1 {
		l.explain("objective", "f")
	} else {
		l.explain("contour", "contours of f")
	}
}

// handle lets the user move the point of a key.
func (l landscape) handle(key, label string, x []float64) {
	at := l.at(x)
	if !plane.Drawable(at.Y) {
		at.Y = l.Y.Low
	}
	l.Handles = &Handles{Key: key, Label: label, At: l.places(at)}
}

// along samples a function of one variable across the panel.
func (p *Panel) along(f func([]float64) float64) (xs, ys []float64) {
	xs = floats.Span(make([]float64, curveSamples), p.X.Low, p.X.High)
	for i := range xs {
		ys = append(ys, f(xs[i:i+1]))
	}
	return xs, ys
}

// grid covers the panel, and has a rim of samples outside it.
func (p *Panel) grid(size int) plane.Grid {
	const rim = 1.5
	dx, dy := rim*p.X.length()/float64(size-4), rim*p.Y.length()/float64(size-4)
	return plane.Grid{Low: xy(p.X.Low-dx, p.Y.Low-dy), High: xy(p.X.High+dx, p.Y.High+dy), Size: size}
}

// field is a function's values on a panel's grid.
type field struct {
	panel  *Panel
	grid   plane.Grid
	values []float64
	// walled is high on the rim and outside the domain, so that all its contours close.
	walled []float64
	whole  bool // the domain covers the grid
}

func (p *Panel) field(grid plane.Grid, values []float64) field {
	const wall = 1e290
	f, n := field{p, grid, values, slices.Clone(values), true}, grid.Size
	for k, v := range values {
		if !plane.Drawable(v) {
			f.walled[k], f.whole = wall, false
		}
	}
	for i := range n {
		f.walled[i], f.walled[len(values)-1-i], f.walled[i*n], f.walled[i*n+n-1] = wall, wall, wall, wall
	}
	return f
}

func (p *Panel) sample(size int, f func([]float64) float64) field {
	grid := p.grid(size)
	return p.field(grid, grid.Sample(f))
}

// contour returns the area at or below a level, and the line of that level.
func (f field) contour(level float64, areaStyle, lineStyle string) (area, line Mark) {
	area = f.panel.mark("area", areaStyle, plane.Joined(f.grid.Crossings(f.walled, level))...)
	if f.whole {
		return area, Mark{Kind: "line", Style: lineStyle, Lines: area.Lines}
	}
	return area, f.panel.mark("line", lineStyle, plane.Joined(f.grid.Crossings(f.values, level))...)
}

// contours draws a function's levels, darker where sign times it is lower.
func (p *Panel) contours(size, count int, f func([]float64) float64, sign float64, flat bool, bandStyle string) (marks []Mark) {
	const thinning = 11 // the levels are quantiles, which need few of the samples
	heights := p.sample(size, func(x []float64) float64 { return sign * f(x) })
	var some []float64
	for k := 0; k < len(heights.values); k += thinning {
		some = append(some, heights.values[k])
	}
	var labels []Mark
	for _, level := range plane.Levels(some, count, flat) {
		area, line := heights.contour(level.Height, bandStyle, "contour")
		if marks = append(marks, line); bandStyle != "" {
			marks = append(marks, area)
		}
		if seat := seatOn(line, labels); seat != nil && size == fineGrid {
			labels = append(labels, Mark{Kind: "label", Style: "height", Lines: [][]int{seat}, Text: tickLabel(sign*level.Height, level.Step)})
		}
	}
	return append(marks, labels...)
}

// seatOn returns a place for a line's label, towards the lower right and clear of the others.
func seatOn(line Mark, others []Mark) (seat []int) {
	const margin, apart = across / 14, across / 11
	best := math.MinInt
	for _, points := range line.Lines {
		for xy := range slices.Chunk(points, 2) {
			score := xy[0] - 2*xy[1]
			if score > best && min(xy[0], xy[1]) > margin && max(xy[0], xy[1]) < across-margin && !slices.ContainsFunc(others, func(m Mark) bool {
				return math.Hypot(float64(xy[0]-m.Lines[0][0]), float64(xy[1]-m.Lines[0][1])) < apart
			}) {
				best, seat = score, xy
			}
		}
	}
	return seat
}
