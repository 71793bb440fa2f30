package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type point struct{ x, y float64 }

func zip(xs, ys []float64) []point {
	points := make([]point, len(xs))
	for i := range points {
		points[i] = point{xs[i], ys[i]}
	}
	return points
}

// panel is a pair of axes and what is drawn between them, in order.
type panel struct {
	name    string // by which a view asks for it
	title   string
	x, y    axis
	square  bool // it maps a plane: if its spans are alike, they get one scale
	plain   bool // it has no grid
	layers  []func(surface)
	entries []entry
	labels  []label
}

// frame grows the axes to hold the points.
func (p *panel) frame(points ...point) {
	for _, at := range points {
		if x, y := p.x.place(at.x), p.y.place(at.y); drawable(x) && drawable(y) {
			p.x.include(x)
			p.y.include(y)
		}
	}
}

func (p *panel) excludes(at point) bool {
	return !(at.x >= p.x.low && at.x <= p.x.high && at.y >= p.y.low && at.y <= p.y.high)
}

func (p *panel) pad(share float64) { p.x.span, p.y.span = p.x.padded(share), p.y.padded(share) }

// add draws something, and gives it a place in the legend unless it has no name.
func (p *panel) add(name string, s style, layer func(surface)) {
	p.layers, p.entries = append(p.layers, layer), append(p.entries, entry{name, s})
}

// plot draws points in a style: joined by its line, and marked by its glyph.
func (p *panel) plot(name string, s style, points ...point) {
	p.add(name, s, func(on surface) { on.plot(s, points) })
}

// mark draws a glyph that labels keep clear of.
func (p *panel) mark(s style, at point) {
	p.layers = append(p.layers, func(on surface) {
		if located, ok := on.locate(at); ok && on.Contains(located) {
			on.DrawGlyph(s.glyph, located)
			on.crowding.addMark(located)
		}
	})
}

// level draws a line across the panel.
func (p *panel) level(name string, s style, y float64) {
	p.add(name, s, func(on surface) { on.plot(s, []point{{p.x.value(p.x.low), y}, {p.x.value(p.x.high), y}}) })
}

func (p *panel) arrow(name string, c color.Color, from, to point) {
	s := stroke(c, bold)
	s.head = true
	p.add(name, s, func(on surface) { on.arrow(s, from, to) })
}

func (p *panel) draw(c draw.Canvas) surface {
	axes := plot.New()
	axes.BackgroundColor = nil
	restyle(&axes.Title.TextStyle, textSize+1)
	axes.Title.Text, axes.Title.Padding = fitted(p.title, axes.Title.TextStyle, c.Size().X), margin/3
	p.x.configure(&axes.X, c.Size().X)
	p.y.configure(&axes.Y, c.Size().Y)
	if !p.plain {
		grid := plotter.NewGrid()
		grid.Vertical = stroke(tint(grey, 0.25), hairline).line
		grid.Horizontal = grid.Vertical
		axes.Add(grid)
	}
	if area := axes.DataCanvas(c); p.square {
		const mostOblong = 4
		aspect := vg.Length(p.x.length() / p.y.length())
		if aspect > mostOblong || aspect < 1.0/mostOblong {
			aspect = 1
		}
		excess := area.Size().X - aspect*area.Size().Y
		c = draw.Crop(c, max(excess, 0)/2, -max(excess, 0)/2, max(-excess, 0)/aspect/2, -max(-excess, 0)/aspect/2)
	}
	axes.Draw(c)
	on := surface{axes.DataCanvas(c), &p.x, &p.y, crowding{}}
	for _, layer := range p.layers {
		layer(on)
	}
	for _, l := range slices.SortedStableFunc(slices.Values(p.labels), func(a, b label) int { return a.rank - b.rank }) {
		on.drawLabel(l)
	}
	return on
}

func (a *axis) configure(target *plot.Axis, length vg.Length) {
	target.Min, target.Max, target.Padding = a.low, a.high, 0
	restyle(&target.Label.TextStyle, textSize)
	restyle(&target.Tick.Label, textSize-1)
	target.Label.Text, target.Label.Padding = fitted(a.label, target.Label.TextStyle, 0.8*length), margin/3
	target.Tick.Marker, target.Tick.Length = a, margin/3
}

func restyle(look *draw.TextStyle, size vg.Length) {
	look.Font, look.Handler = textStyle(size).Font, textStyle(size).Handler
}

// surface is the drawing area of a panel, addressed by values.
type surface struct {
	draw.Canvas
	x, y     *axis
	crowding crowding
}

// locate returns where a point is drawn, if it can be. One that lies very far
// outside is brought nearer in its own direction, to keep clipping exact.
func (s surface) locate(at point) (vg.Point, bool) {
	const reach = 1e6 // frames
	x := (s.x.place(at.x) - s.x.at(0.5)) / s.x.length()
	y := (s.y.place(at.y) - s.y.at(0.5)) / s.y.length()
	shrink := max(1, math.Abs(x)/reach, math.Abs(y)/reach)
	return vg.Point{X: s.X(0.5 + x/shrink), Y: s.Y(0.5 + y/shrink)}, drawable(shrink)
}

// plot breaks its line where a point cannot be drawn.
func (s surface) plot(look style, points []point) {
	pieces := make([][]vg.Point, 1)
	for _, at := range points {
		if located, ok := s.locate(at); ok {
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], located)
		} else if len(pieces[len(pieces)-1]) > 0 {
			pieces = append(pieces, nil)
		}
	}
	for _, piece := range pieces {
		if look.line.Width > 0 && len(piece) > 1 {
			s.stroke(look.line, s.ClipLinesXY(piece)...)
		}
		for _, at := range piece {
			s.DrawGlyph(look.glyph, at)
		}
	}
}

// stroke draws lines that lie within the frame, and tells the labels of them.
func (s surface) stroke(look draw.LineStyle, lines ...[]vg.Point) {
	var path vg.Path
	for _, line := range lines {
		for k, at := range line {
			if k == 0 {
				path.Move(at)
			} else {
				path.Line(at)
				s.crowding.addLine(line[k-1], at, lineCost*float64(look.Width*look.Width))
			}
		}
	}
	s.SetLineStyle(look)
	s.Stroke(path)
}

func (s surface) arrow(look style, from, to point) {
	tail, tailOK := s.locate(from)
	tip, tipOK := s.locate(to)
	if shaft := s.ClipLinesXY([]vg.Point{tail, tip}); tailOK && tipOK && len(shaft) > 0 && len(shaft[0]) == 2 {
		drawArrow(s.Canvas, look.line, shaft[0][0], shaft[0][1])
		s.crowding.addLine(shaft[0][0], shaft[0][1], labelCost)
	}
}

func drawArrow(c draw.Canvas, line draw.LineStyle, tail, tip vg.Point) {
	const headLength, headWidth = 9, 3.5
	shaft := tip.Sub(tail)
	length := lengthOf(shaft)
	if length < 1 {
		return
	}
	along := shaft.Scale(min(1, length/headLength) / length)
	neck, across := tip.Sub(along.Scale(headLength)), vg.Point{X: -along.Y, Y: along.X}.Scale(headWidth)
	c.StrokeLines(line, []vg.Point{tail, neck})
	c.FillPolygon(line.Color, []vg.Point{tip, neck.Add(across), neck.Sub(across)})
}

func lengthOf(v vg.Point) vg.Length { return vg.Length(math.Hypot(float64(v.X), float64(v.Y))) }

// box fills the rectangle between two corners.
func (s surface) box(fill color.Color, from, to point) {
	a, aOK := s.locate(from)
	b, bOK := s.locate(to)
	if aOK && bOK {
		s.FillPolygon(fill, s.ClipPolygonXY([]vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}}))
	}
}

// write centres text on a point.
func (s surface) write(label string, at point) {
	look := textStyle(textSize - 1)
	look.XAlign, look.YAlign = draw.XCenter, draw.YCenter
	if located, ok := s.locate(at); ok {
		s.FillText(look, located, label)
	}
}
