package chart

import (
	"math"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: typesetter{plot.DefaultTextHandler},
	}
}

// The built-in font has no ∇ and no ‖, which are made from a Δ upside down and two bars.
var standIns = strings.NewReplacer("∇", "Δ", "‖", "||")

func glyphOf(f *sfnt.Font, letter rune) sfnt.GlyphIndex {
	index, _ := f.GlyphIndex(nil, letter) // 0 if the font has no such letter
	return index
}

func lacksAny(face font.Face, label string) bool {
	return strings.ContainsFunc(label, func(letter rune) bool { return glyphOf(face.Face, letter) == 0 })
}

// typesetter leaves room for letters that the built-in font lacks: a full square
// for a Chinese one. So a layout does not depend on the fonts of the system.
type typesetter struct{ text.Handler }

func (t typesetter) Box(label string, f font.Font) (width, height, depth vg.Length) {
	width, height, depth = t.Handler.Box(label, f)
	if face := t.Cache().Lookup(f, f.Size); lacksAny(face, label) {
		width = 0
		for _, letter := range label {
			width += advance(face, letter)
		}
	}
	return width, height, depth
}

func advance(face font.Face, letter rune) vg.Length {
	if uniseg.StringWidth(string(letter)) == 2 {
		return face.Font.Size
	}
	return face.Width(standIns.Replace(string(letter)))
}

func (t typesetter) Draw(c vg.Canvas, label string, style text.Style, at vg.Point) {
	shift := vg.Length(style.XAlign) * style.Width(label)
	style.XAlign = 0
	t.Handler.Draw(c, label, style, at.Add(heading(style.Rotation).Scale(shift)))
}

func heading(angle float64) vg.Point {
	sin, cos := math.Sincos(angle)
	return vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
}

// lettered is a canvas that draws letters as outlines, from whichever font has them.
type lettered struct {
	vg.Canvas
	spares *spareFonts
	// always is for gonum's PDF canvas, whose Western code page garbles λ, ≥ and x².
	always bool
}

func (c lettered) FillString(face font.Face, at vg.Point, label string) {
	if !c.always && !lacksAny(face, label) {
		c.Canvas.FillString(face, at, label)
		return
	}
	for _, typed := range label {
		for _, letter := range standIns.Replace(string(typed)) {
			from := face
			if glyphOf(face.Face, letter) == 0 {
				if spare := c.spares.find(letter); spare != nil {
					from.Face = spare
				}
			}
			if path := outline(from, letter, at, typed == '∇'); len(path) > 0 {
				c.Fill(path)
			}
			at.X += advance(from, letter)
		}
	}
}

// outline traces a letter, or the box that a font draws for one that it lacks.
func outline(face font.Face, letter rune, at vg.Point, upsideDown bool) (path vg.Path) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	segments, _ := face.Face.LoadGlyph(nil, glyphOf(face.Face, letter), em, nil)
	top := segments.Bounds().Min.Y
	place := func(p fixed.Point26_6) vg.Point {
		if upsideDown {
			p.Y = top - p.Y
		}
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(em)))
	}
	var pen vg.Point
	for _, segment := range segments {
		end := place(segment.Args[0])
		switch control := end; segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(end)
		case sfnt.SegmentOpLineTo:
			path.Line(end)
		case sfnt.SegmentOpQuadTo: // raised to the cubic that PDF has
			end = place(segment.Args[1])
			path.CubeTo(pen.Add(control.Scale(2)).Scale(1.0/3), end.Add(control.Scale(2)).Scale(1.0/3), end)
		case sfnt.SegmentOpCubeTo:
			end = place(segment.Args[2])
			path.CubeTo(control, place(segment.Args[1]), end)
		}
		pen = end
	}
	return path
}
