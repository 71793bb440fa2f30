package chart

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A field is sampled at this many places along each axis.
const fieldSize = 240

// field is a function's values over a panel, row by row from the bottom.
type field []float64

func (p *panel) gridPoint(k int) point {
	return point{p.x.at(float64(k%fieldSize) / (fieldSize - 1)), p.y.at(float64(k/fieldSize) / (fieldSize - 1))}
}

func (p *panel) sample(f func(x []float64) float64) field {
	values, x := make(field, fieldSize*fieldSize), make([]float64, 2)
	for k := range values {
		at := p.gridPoint(k)
		x[0], x[1] = at.x, at.y
		values[k] = f(x)
	}
	return values
}

// shade colours the whole panel, by the index of each place in a field.
func (p *panel) shade(name string, key color.Color, colorAt func(k int) color.RGBA) {
	picture := image.NewRGBA(image.Rect(0, 0, fieldSize, fieldSize))
	for k := range fieldSize * fieldSize {
		picture.SetRGBA(k%fieldSize, fieldSize-1-k/fieldSize, colorAt(k))
	}
	p.plain = true
	p.add(name, style{fill: key}, func(on surface) { on.DrawImage(on.Rectangle, picture) })
}

// levels picks heights whose contours spread over the panel whatever the
// function's scale. They are quantiles, closer together near the bottom.
func (f field) levels() []float64 {
	const count = 14
	heights := slices.DeleteFunc(slices.Clone(f), func(v float64) bool { return !drawable(v) })
	slices.Sort(heights)
	var levels []float64
	for i := 1; i <= count && len(heights) > 0; i++ {
		levels = append(levels, heights[int(math.Pow(float64(i)/(count+1), 2)*float64(len(heights)))])
	}
	return slices.Compact(levels)
}

// contour draws where a field crosses the levels. gonum's own contour plotter
// takes no NaN, which every formula with a limited domain gives.
func (p *panel) contour(name string, s style, f field, levels ...float64) {
	var segments [][2]point
	for _, level := range levels {
		segments = append(segments, p.crossings(f, level)...)
	}
	p.add(name, s, func(on surface) {
		var path vg.Path
		for _, segment := range segments {
			from, _ := on.locate(segment[0])
			to, _ := on.locate(segment[1])
			path.Move(from)
			path.Line(to)
		}
		on.SetLineStyle(s.line)
		on.Stroke(path)
	})
}

func (p *panel) crossings(f field, level float64) (segments [][2]point) {
	for k := range fieldSize * (fieldSize - 1) {
		if k%fieldSize < fieldSize-1 {
			segments = p.crossCell(segments, f, k, level)
		}
	}
	return segments
}

// crossCell appends the pieces of a contour in the cell whose lowest corner is k
// (marching squares).
func (p *panel) crossCell(segments [][2]point, f field, k int, level float64) [][2]point {
	corners := [...]int{k, k + 1, k + fieldSize + 1, k + fieldSize, k}
	var crossings [4]point
	count := 0
	for side := range crossings {
		a, b := corners[side], corners[side+1]
		if !drawable(f[a]) {
			return segments
		}
		if (f[a] > level) != (f[b] > level) {
			from, to, share := p.gridPoint(a), p.gridPoint(b), (level-f[a])/(f[b]-f[a])
			crossings[count] = point{from.x + share*(to.x-from.x), from.y + share*(to.y-from.y)}
			count++
		}
	}
	for i := 0; i < count; i += 2 {
		segments = append(segments, [2]point{crossings[i], crossings[i+1]})
	}
	return segments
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
