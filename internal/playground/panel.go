package playground

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/optmath/optmath/internal/plane"
	"github.com/optmath/optmath/internal/report"
)

// The page gets places as whole numbers, from 0 to across over a panel.
const across = 10_000

// Panel is a pair of axes and what is drawn between them. A scene's first is its main one.
type Panel struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	X     Axis   `json:"x"`
	Y     Axis   `json:"y"`
	// Backdrop lies under Marks. It is left out if the page has that of BackdropKey.
	BackdropKey string   `json:"backdropKey"`
	Backdrop    []Mark   `json:"backdrop,omitempty"`
	Marks       []Mark   `json:"marks,omitempty"`
	Legend      []Entry  `json:"legend,omitempty"`
	Handles     *Handles `json:"handles,omitempty"`
}

// Axis is a labelled span. On a logarithmic one, Low and High are exponents.
type Axis struct {
	Label string  `json:"label"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Ticks []Tick  `json:"ticks"`
}

// Tick is a labelled place on an axis.
type Tick struct {
	At    int    `json:"at"`
	Label string `json:"label"`
}

// Mark is something drawn. Each of its Lines holds x, y, x, y, ….
type Mark struct {
	// Kind is line, area, region (where all its areas overlap), dots, arrow, label,
	// or path (a line whose point k belongs to step k).
	Kind  string  `json:"kind"`
	Style string  `json:"style"`
	Lines [][]int `json:"lines,omitempty"`
	Areas []Mark  `json:"areas,omitempty"`
	Text  string  `json:"text,omitempty"`
}

// Entry is a line of a legend.
type Entry struct {
	Style string `json:"style"`
	Text  string `json:"text"`
}

// Handles are points that the user may move. Their key holds "x,y" for each, with
// semicolons between.
type Handles struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	At    []int  `json:"at"`
	// Many lets points be added, each with Suffix after its place, and removed.
	Many   bool   `json:"many"`
	Suffix string `json:"suffix"`
}

// linearAxis has ticks at round numbers, about so many of them. Its ends must be usable.
func linearAxis(label string, low, high float64, ticks int) Axis {
	a, step := Axis{Label: label, Low: low, High: high}, plane.RoundStep((high-low)/float64(ticks))
	for k := range ticks + 1 {
		if v := step * (math.Ceil(low/step) + float64(k)); v <= high {
			a.Ticks = append(a.Ticks, Tick{int(math.Round(a.place(v))), tickLabel(v, step)})
		}
	}
	return a
}

func tickLabel(v, step float64) string {
	return report.Digits(v+0, max(6, 2+int(math.Log10(math.Abs(v)/step+1))))
}

// decadeAxis is logarithmic between two exponents.
func decadeAxis(label string, low, high float64) Axis {
	const ticks = 5
	a, step := Axis{Label: label, Low: low, High: high}, max(1, plane.RoundStep((high-low)/ticks))
	for exponent := step * math.Ceil(low/step); exponent <= high; exponent += step {
		a.Ticks = append(a.Ticks, Tick{int(math.Round(a.place(exponent))), report.Digits(math.Pow10(int(exponent)), 3)})
	}
	return a
}

func (a Axis) length() float64 { return a.High - a.Low }

func (a Axis) place(v float64) float64 { return across * (v - a.Low) / a.length() }

// usable reports whether an axis can run between two ends.
func usable(low, high float64) bool {
	const finest, smallest = 1e-11, 1e-280
	return plane.Drawable(low) && plane.Drawable(high) && high-low > finest*max(-low, high, smallest)
}

// reach returns usable ends around the drawable values, with a share of room at each.
func reach(values []float64, room float64) (low, high float64) {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !plane.Drawable(4 * v) })
	if len(values) == 0 {
		return -1, 1
	}
	low, high = slices.Min(values), slices.Max(values)
	if !usable(low, high) {
		half := max(1, math.Abs(low))
		return low - half, high + half
	}
	return low - room*(high-low), high + room*(high-low)
}

func (p *Panel) excludes(at plane.Point) bool {
	return !(at.X >= p.X.Low && at.X <= p.X.High && at.Y >= p.Y.Low && at.Y <= p.Y.High)
}

// places converts points, up to the first that is not drawable. One that is far
// outside comes nearer, in the same direction.
func (p *Panel) places(points ...plane.Point) []int {
	const farthest = 100 * across
	line := make([]int, 0, 2*len(points))
	for _, at := range points {
		x, y := p.X.place(at.X), p.Y.place(at.Y)
		if !plane.Drawable(x) || !plane.Drawable(y) {
			break
		}
		shrink := max(1, math.Abs(x)/farthest, math.Abs(y)/farthest)
		line = append(line, int(math.Round(x/shrink)), int(math.Round(y/shrink)))
	}
	return line
}

func (p *Panel) mark(kind, style string, lines ...[]plane.Point) Mark {
	m := Mark{Kind: kind, Style: style}
	for _, line := range lines {
		if placed := p.places(line...); len(placed) > 0 {
			m.Lines = append(m.Lines, placed)
		}
	}
	return m
}

func (p *Panel) add(kind, style string, points ...plane.Point) {
	p.Marks = append(p.Marks, p.mark(kind, style, points))
}

// write adds a label at a point, or an arrow that ends in one.
func (p *Panel) write(kind, style, text string, points ...plane.Point) {
	p.add(kind, style, points...)
	p.Marks[len(p.Marks)-1].Text = text
}

func (p *Panel) explain(style, text string) { p.Legend = append(p.Legend, Entry{style, text}) }

// curve joins points, with a gap wherever one is not drawable or leaps across the panel.
func (p *Panel) curve(style string, xs, ys []float64) Mark {
	lines := [][]plane.Point{nil}
	for i, y := range ys {
		y = min(max(y, p.Y.Low-10*p.Y.length()), p.Y.High+10*p.Y.length())
		if pole := i > 0 && min(y, ys[i-1]) < p.Y.Low && max(y, ys[i-1]) > p.Y.High; pole || !plane.Drawable(ys[i]) {
			lines = append(lines, nil)
		}
		if plane.Drawable(ys[i]) {
			lines[len(lines)-1] = append(lines[len(lines)-1], xy(xs[i], y))
		}
	}
	return p.mark("line", style, lines...)
}

// backdrop gives a panel the marks that depend only on its frame and on the inputs.
func (d *drawing) backdrop(p *Panel, marks func() []Mark, inputs ...any) {
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%#v", append(inputs, p.Name, p.X.Low, p.X.High, p.Y.Low, p.Y.High))
	if p.BackdropKey = strconv.FormatUint(sum.Sum64(), 36); !slices.Contains(d.Backdrops, p.BackdropKey) {
		p.Backdrop = marks()
	}
}

// progressPanel draws a measure of each run against the step, on a logarithmic scale.
func progressPanel(name, title, kind string, styles []string, runs [][]float64) *Panel {
	const room, mostDecades = 0.06, 20
	var exponents []float64
	start, last := math.Inf(-1), 1
	for _, run := range runs {
		last = max(last, len(run)-1)
		for k, v := range run {
			if exponents = append(exponents, math.Log10(v)); k == 0 && v > 0 {
				start = max(start, math.Log10(v))
			}
		}
	}
	low, high := reach(exponents, 0)
	if plane.Drawable(start) { // one run that blows up or ends exactly would flatten the others
		low, high = max(low, start-mostDecades), min(high, start+mostDecades/2)
	}
	low, high = reach([]float64{low, high, high - 1}, room)
	p := &Panel{Name: name, Title: title, X: linearAxis("step", 0, (1+room/3)*float64(last), min(last, 8)), Y: decadeAxis("", low, high)}
	for i, run := range runs {
		points := make([]plane.Point, len(run))
		for k, v := range run {
			points[k] = xy(float64(k), max(math.Log10(max(v, 0)), low-(high-low)))
		}
		p.add(kind, styles[i], points...)
	}
	return p
}

func xy(x, y float64) plane.Point { return plane.Point{X: x, Y: y} }

// series is the style of the i-th of several things that colour tells apart.
func series(i int) string {
	const colours = 8
	return "s" + strconv.Itoa(i%colours)
}
