package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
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

// level is the height of a contour, with the step that it is a multiple of.
type level struct{ height, step float64 }

// levels picks round heights whose contours spread over the panel whatever the
// function's scale. They are near quantiles, closer together near the bottom. A
// plane's are evenly spaced.
func (f field) levels(count int, plane bool) (levels []level) {
	heights := slices.DeleteFunc(slices.Clone(f), func(v float64) bool { return !drawable(v) })
	if len(heights) == 0 {
		return nil
	}
	slices.Sort(heights)
	previous, highest := heights[0], heights[len(heights)-1]
	for i := 1; i <= count; i++ {
		height := heights[int(math.Pow(float64(i)/float64(count+1), 2)*float64(len(heights)))]
		step := roundStep((height - previous) / 4)
		if plane {
			step = roundStep((highest - heights[0]) / float64(count))
			height = step * (math.Floor(heights[0]/step) + float64(i))
		}
		round := step * math.Round(height/step)
		if previous = height; drawable(round) && (len(levels) == 0 || round > levels[len(levels)-1].height) {
			levels = append(levels, level{round, step})
		}
	}
	return levels
}

// contour draws where a field crosses the levels, and returns those segments. gonum's
// own contour plotter takes no NaN, which every formula with a limited domain gives.
func (p *panel) contour(name string, s style, f field, levels ...float64) (segments [][2]point) {
	for _, level := range levels {
		segments = append(segments, p.crossings(f, level)...)
	}
	p.curves(name, s, segments)
	return segments
}

// curves draws segments.
func (p *panel) curves(name string, s style, segments [][2]point) {
	lines := joined(segments)
	p.add(name, s, func(on surface) {
		for _, line := range lines {
			on.plot(s, line)
		}
	})
}

// joined links segments that share an end, so that dashes can run along them.
func joined(segments [][2]point) (lines [][]point) {
	ends, used := map[point][]int{}, make([]bool, len(segments))
	for i, s := range segments {
		ends[s[0]], ends[s[1]] = append(ends[s[0]], i), append(ends[s[1]], i)
	}
	extend := func(line []point) []point {
		for {
			tip := line[len(line)-1]
			k := slices.IndexFunc(ends[tip], func(i int) bool { return !used[i] })
			if k < 0 {
				return line
			}
			next := segments[ends[tip][k]]
			if used[ends[tip][k]] = true; next[1] == tip {
				next[1] = next[0]
			}
			line = append(line, next[1])
		}
	}
	for _, s := range segments {
		line := extend([]point{s[0]})
		if slices.Reverse(line); len(line) > 1 {
			lines = append(lines, extend(line))
		}
	}
	return lines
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
			a, b = min(a, b), max(a, b) // so that the cell next door finds the very same point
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
