package chart

import (
	"image"
	"image/color"
	"math"

	"github.com/optmath/optmath/internal/plane"
)

// A field is sampled at this many places along each axis.
const fieldSize = 240

// field is a function's values over a panel, row by row from the bottom.
type field []float64

func (p *panel) grid() plane.Grid {
	return plane.Grid{Low: plane.Point{X: p.x.low, Y: p.y.low}, High: plane.Point{X: p.x.high, Y: p.y.high}, Size: fieldSize}
}

func pointOf(at plane.Point) point { return point{at.X, at.Y} }

func (p *panel) gridPoint(k int) point {
	return pointOf(p.grid().At(k))
}

func (p *panel) sample(f func(x []float64) float64) field { return p.grid().Sample(f) }

// shade colours the whole panel, by the index of each place in a field. If the
// frame moves afterwards, the colours stay where they were.
func (p *panel) shade(name string, key color.Color, colorAt func(k int) color.RGBA) {
	colors, x, y := make([]color.RGBA, fieldSize*fieldSize), p.x.span, p.y.span
	for k := range colors {
		colors[k] = colorAt(k)
	}
	p.plain = true
	p.add(name, style{fill: key}, func(on surface) {
		picture, frame := image.NewRGBA(image.Rect(0, 0, fieldSize, fieldSize)), panel{x: *on.x, y: *on.y}
		for k := range colors {
			at, shade := frame.gridPoint(k), white
			column, row := math.Round((fieldSize-1)*(at.x-x.low)/x.length()), math.Round((fieldSize-1)*(at.y-y.low)/y.length())
			if min(column, row) >= 0 && max(column, row) < fieldSize {
				shade = colors[int(row)*fieldSize+int(column)]
			}
			picture.SetRGBA(k%fieldSize, fieldSize-1-k/fieldSize, shade)
		}
		on.DrawImage(on.Rectangle, picture)
	})
}

// contour draws where a field crosses the levels, and returns those segments.
func (p *panel) contour(name string, s style, f field, levels ...float64) (segments []plane.Segment) {
	for _, level := range levels {
		segments = append(segments, p.grid().Crossings(f, level)...)
	}
	p.curves(name, s, segments)
	return segments
}

// curves draws segments.
func (p *panel) curves(name string, s style, segments []plane.Segment) {
	var lines [][]point
	for _, joined := range plane.Joined(segments) {
		line := make([]point, len(joined))
		for i, at := range joined {
			line[i] = pointOf(at)
		}
		lines = append(lines, line)
	}
	p.add(name, s, func(on surface) {
		for _, line := range lines {
			on.plot(s, line)
		}
	})
}

// curve samples a function across a span.
func curve(across span, f func(x float64) float64) []point {
	const count = 400
	points := make([]point, count+1)
	for i := range points {
		x := across.at(float64(i) / count)
		points[i] = point{x, f(x)}
	}
	return points
}
