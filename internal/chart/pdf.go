package chart

import (
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// outlinedText is a canvas that draws text as the outlines of its letters.
// gonum's PDF canvas writes it in a Western code page, which garbles λ, ≥ and x².
type outlinedText struct{ vg.CanvasWriterTo }

func (c outlinedText) FillString(face font.Face, at vg.Point, label string) {
	var buffer sfnt.Buffer
	em := fixed.I(int(face.Face.UnitsPerEm()))
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(em)))
	}
	for _, letter := range label {
		// A letter that the font lacks has index 0, which draws a box.
		index, _ := face.Face.GlyphIndex(&buffer, letter)
		segments, _ := face.Face.LoadGlyph(&buffer, index, em, nil)
		var path vg.Path
		var pen vg.Point
		for _, segment := range segments {
			end := place(segment.Args[0])
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(end)
			case sfnt.SegmentOpQuadTo: // raised to the cubic that PDF has
				control := end
				end = place(segment.Args[1])
				path.CubeTo(pen.Add(control.Scale(2)).Scale(1.0/3), end.Add(control.Scale(2)).Scale(1.0/3), end)
			default: // TrueType has only lines besides
				path.Line(end)
			}
			pen = end
		}
		if len(path) > 0 {
			c.Fill(path)
		}
		at.X += face.Width(string(letter))
	}
}
