// Package chart draws the command's pictures with gonum/plot. Each exported
// function turns plain numbers into a [Figure], and takes any numbers: what is
// not finite is left out, and what runs away leaves the frame.
package chart

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Lengths are in points.
const (
	panelWidth, panelHeight = 360, 330
	widePanelWidth          = 540 // of a panel that stands alone
	tallPanelHeight         = 420
	margin                  = 12
	titleHeight             = 30
	legendRowHeight         = 16
	titleSize, textSize     = 13, 10.5
	dotsPerInch             = 120
)

// Figure is a row of panels, with a title above and one legend below.
type Figure struct {
	// Fonts, if not nil, yields font files in which to look for the letters that
	// the built-in font lacks, such as Chinese ones.
	Fonts iter.Seq[[]byte]
	// Missing is set by Write to the letters that no font had.
	Missing string

	title  string
	panels []*panel
	spare  []*panel // shown only if a view names them
	// race holds the paths that a GIF animates in the first panel.
	race []track
}

// Write draws the figure in a format: png, svg, pdf or gif. The GIF of a
// descent in one or two variables is an animation.
func (f *Figure) Write(w io.Writer, format string) error {
	spares, stop := newSpareFonts(f.Fonts)
	defer func() {
		stop()
		f.Missing = string(spares.missing)
	}()
	var canvas vg.CanvasWriterTo
	switch width, height := f.size(); format {
	case "png":
		canvas = vgimg.PngCanvas{Canvas: f.rasterCanvas()}
	case "svg":
		canvas = &svgCanvas{Canvas: vgsvg.New(width, height)}
	case "pdf":
		canvas = vgpdf.New(width, height)
	case "gif":
		return f.writeGIF(w, spares)
	default:
		return fmt.Errorf("unknown picture format %q: use png, svg, pdf or gif", format)
	}
	if format == "svg" { // whose text stays text, for the viewer's fonts
		f.draw(draw.New(canvas))
	} else {
		f.draw(letteredCanvas(canvas, spares, format == "pdf"))
	}
	_, err := canvas.WriteTo(w)
	return err
}

func letteredCanvas(canvas vg.CanvasSizer, spares *spareFonts, always bool) draw.Canvas {
	width, height := canvas.Size()
	return draw.NewCanvas(lettered{canvas, spares, always}, width, height)
}

func (f *Figure) rasterCanvas() *vgimg.Canvas {
	return vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(dotsPerInch))
}

func (f *Figure) width() vg.Length {
	return vg.Length(max(len(f.panels)*panelWidth, widePanelWidth))
}

// panelHeight gives a map of the plane that stands alone the room to be square.
func (f *Figure) panelHeight() vg.Length {
	if len(f.panels) == 1 && f.panels[0].square {
		return tallPanelHeight
	}
	return panelHeight
}

func (f *Figure) size() (width, height vg.Length) {
	return f.width(), f.panelHeight() + vg.Length(titleHeight+len(f.legendRows())*legendRowHeight+margin)
}

// draw returns the first panel's surface, on which an animation goes on.
func (f *Figure) draw(c draw.Canvas) (first surface) {
	c.SetColor(white)
	c.Fill(c.Path())
	title := textStyle(titleSize)
	title.XAlign, title.YAlign = draw.XCenter, draw.YTop
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - margin/2}, fitted(f.title, title, f.width()-2*margin))

	top, width := c.Max.Y-titleHeight, f.width()/vg.Length(len(f.panels))
	for i, p := range slices.Backward(f.panels) {
		left := c.Min.X + width*vg.Length(i)
		first = p.draw(within(c, left+margin, top-f.panelHeight()+margin/2, width-2*margin, f.panelHeight()-margin/2))
	}
	f.drawLegend(c, top-f.panelHeight())
	return first
}

func within(c draw.Canvas, left, bottom, width, height vg.Length) draw.Canvas {
	c.Min, c.Max = vg.Point{X: left, Y: bottom}, vg.Point{X: left + width, Y: bottom + height}
	return c
}

// fitted makes a user's text printable, and shortens it to a width.
func fitted(label string, style text.Style, width vg.Length) string {
	const mostLetters = 200
	letters := []rune(strings.Map(printable, fmt.Sprintf("%.*s", mostLetters, label)))
	for label = string(letters); style.Width(label) > width && len(letters) > 0; label = string(letters) + "…" {
		letters = letters[:len(letters)-1]
	}
	return label
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}
