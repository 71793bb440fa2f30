package chart

import (
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas keeps text as text, for the viewer's fonts. Those may be wider than the one that
// the figure was laid out with, so each text states the length that it must fit.
type svgCanvas struct {
	*vgsvg.Canvas
	lengths []vg.Length // of each text, or 0 where the font lacks a letter and so cannot tell
}

// FillString implements [vg.Canvas].
func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	length := face.Width(text)
	for _, letter := range text {
		if glyph, err := face.Face.GlyphIndex(nil, letter); glyph == 0 || err != nil {
			length = 0
		}
	}
	c.lengths = append(c.lengths, length)
	c.Canvas.FillString(face, at, text)
}

// WriteTo implements [io.WriterTo].
func (c *svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var plain, fitting strings.Builder
	if _, err := c.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	const tag = "<text " // which a text cannot hold, since it is escaped
	for i, part := range strings.SplitAfter(plain.String(), tag) {
		if fitting.WriteString(part); i < len(c.lengths) && c.lengths[i] > 0 {
			fmt.Fprintf(&fitting, `textLength="%.5g" lengthAdjust="spacingAndGlyphs" `, c.lengths[i].Points())
		}
	}
	n, err := io.WriteString(w, fitting.String())
	return int64(n), err
}
