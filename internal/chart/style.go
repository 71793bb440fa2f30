package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The palette of Okabe and Ito, "Color Universal Design" (2008), without its
// yellow, which is too faint on white.
var (
	blue      = color.RGBA{0, 114, 178, 255}
	vermilion = color.RGBA{213, 94, 0, 255}
	green     = color.RGBA{0, 158, 115, 255}
	purple    = color.RGBA{204, 121, 167, 255}
	orange    = color.RGBA{230, 159, 0, 255}
	sky       = color.RGBA{86, 180, 233, 255}
	ink       = color.RGBA{25, 25, 25, 255}
	palette   = []color.RGBA{blue, vermilion, green, purple, orange, sky, ink}

	grey  = color.RGBA{150, 150, 150, 255}
	white = color.RGBA{255, 255, 255, 255}
)

var (
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, polygon{3, 90}, polygon{4, 0},
		polygon{3, 270}, polygon{5, 90}, polygon{3, 0}, polygon{3, 180}}
	dashed = []vg.Length{5, 3}
)

// polygon is a solid glyph with a corner at an angle, in degrees. gonum has only
// three solid ones, and its hollow ones are faint.
type polygon struct{ corners, angle float64 }

func (g polygon) DrawGlyph(c *draw.Canvas, look draw.GlyphStyle, centre vg.Point) {
	const enlargement = 1.3 // to about the area of a circle
	var outline []vg.Point
	for k := 0.0; k < g.corners; k++ {
		sin, cos := math.Sincos(2 * math.Pi * (g.angle/360 + k/g.corners))
		outline = append(outline, centre.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(enlargement*look.Radius)))
	}
	c.FillPolygon(look.Color, outline)
}

// Line widths and glyph radii, in points.
const (
	hairline, thin, normal, bold = 0.5, 1, 1.5, 2.2
	speck, dot, spot             = 1.3, 2.4, 4.5
)

// style is how something is drawn. Any of its parts may be absent.
type style struct {
	line  draw.LineStyle
	glyph draw.GlyphStyle
	fill  color.Color
	head  bool // the line is an arrow
}

func stroke(c color.Color, width vg.Length, dashes ...vg.Length) style {
	return style{line: draw.LineStyle{Color: c, Width: width, Dashes: dashes}}
}

func marker(c color.Color, radius vg.Length, shape draw.GlyphDrawer) style {
	return style{glyph: draw.GlyphStyle{Color: c, Radius: radius, Shape: shape}}
}

func hue(i int) color.RGBA { return palette[i%len(palette)] }

// series is the style of the i-th of several things. Shapes tell them apart too,
// and as there is one more shape than colours, the pairs repeat late.
func series(i int) style {
	return style{line: stroke(hue(i), normal).line, glyph: marker(hue(i), dot, shapes[i%len(shapes)]).glyph}
}

// tint mixes a share of a colour into white.
func tint(c color.RGBA, share float64) color.RGBA {
	mix := func(channel uint8) uint8 { return uint8(255 - share*float64(255-channel)) }
	return color.RGBA{mix(c.R), mix(c.G), mix(c.B), 255}
}
