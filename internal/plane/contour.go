package plane

import (
	"math"
	"slices"
)

// Segment is a straight piece of a contour.
type Segment [2]Point

// Level is the height of a contour, with the step that it is a multiple of.
type Level struct{ Height, Step float64 }

// Levels picks round heights whose contours spread over the grid whatever the
// function's scale. They are near quantiles, closer together near the bottom. A
// plane's are evenly spaced.
func Levels(f []float64, count int, flat bool) (levels []Level) {
	heights := slices.DeleteFunc(slices.Clone(f), func(v float64) bool { return !Drawable(v) })
	if len(heights) == 0 {
		return nil
	}
	slices.Sort(heights)
	previous, highest := heights[0], heights[len(heights)-1]
	for i := 1; i <= count; i++ {
		height := heights[int(math.Pow(float64(i)/float64(count+1), 2)*float64(len(heights)))]
		step := RoundStep((height - previous) / 4)
		if flat {
			step = RoundStep((highest - heights[0]) / float64(count))
			height = step * (math.Floor(heights[0]/step) + float64(i))
		}
		round := step * math.Round(height/step)
		if previous = height; Drawable(round) && (len(levels) == 0 || round > levels[len(levels)-1].Height) {
			levels = append(levels, Level{round, step})
		}
	}
	return levels
}

// Crossings returns where sampled values cross a level (marching squares). gonum's own
// contour plotter takes no NaN, which every formula with a limited domain gives.
func (g Grid) Crossings(f []float64, level float64) (segments []Segment) {
	for row := 0; row < len(f)-g.Size; row += g.Size {
		for k := row; k < row+g.Size-1; k++ {
			if above := f[k] > level; above != (f[k+1] > level) || above != (f[k+g.Size] > level) || above != (f[k+g.Size+1] > level) {
				segments = g.crossCell(segments, f, k, level)
			}
		}
	}
	return segments
}

// crossCell appends the pieces of a contour in the cell whose lowest corner is k.
func (g Grid) crossCell(segments []Segment, f []float64, k int, level float64) []Segment {
	corners := [...]int{k, k + 1, k + g.Size + 1, k + g.Size, k}
	var crossings [4]Point
	count := 0
	for side := range crossings {
		a, b := corners[side], corners[side+1]
		if !Drawable(f[a]) {
			return segments
		}
		if (f[a] > level) != (f[b] > level) {
			a, b = min(a, b), max(a, b) // so that the cell next door finds the very same point
			from, to, share := g.At(a), g.At(b), (level-f[a])/(f[b]-f[a])
			crossings[count] = Point{from.X + share*(to.X-from.X), from.Y + share*(to.Y-from.Y)}
			count++
		}
	}
	for i := 0; i < count; i += 2 {
		segments = append(segments, Segment{crossings[i], crossings[i+1]})
	}
	return segments
}

// Joined links segments that share an end, so that dashes can run along them.
func Joined(segments []Segment) (lines [][]Point) {
	ends, used := map[Point][]int{}, make([]bool, len(segments))
	for i, s := range segments {
		ends[s[0]], ends[s[1]] = append(ends[s[0]], i), append(ends[s[1]], i)
	}
	extend := func(line []Point) []Point {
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
		line := extend([]Point{s[0]})
		if slices.Reverse(line); len(line) > 1 {
			lines = append(lines, extend(line))
		}
	}
	return lines
}
