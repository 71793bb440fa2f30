package chart

import (
	"fmt"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	keyWidth    = 26
	keyGap      = 5
	widestEntry = 260
	mostEntries = 30
)

// entry is a name in the legend, beside a sample of its style.
type entry struct {
	name string
	style
}

func (e entry) width() vg.Length {
	return keyWidth + keyGap + textStyle(textSize).Width(e.name) + margin
}

// entries lists the named styles of all panels, each name once.
func (f *Figure) entries() (entries []entry) {
	seen := map[string]bool{"": true}
	for _, p := range f.panels {
		for _, e := range p.entries {
			if !seen[e.name] {
				seen[e.name] = true
				entries = append(entries, entry{fitted(e.name, textStyle(textSize), widestEntry), e.style})
			}
		}
	}
	if more := len(entries) - mostEntries; more > 1 {
		return append(entries[:mostEntries], entry{name: fmt.Sprintf("and %d more", more)})
	}
	return entries
}

// legendRows flows the entries into rows as wide as the figure.
func (f *Figure) legendRows() (rows [][]entry) {
	var room vg.Length
	for _, e := range f.entries() {
		if e.width() > room {
			rows, room = append(rows, nil), f.width()-2*margin
		}
		rows[len(rows)-1], room = append(rows[len(rows)-1], e), room-e.width()
	}
	return rows
}

func (f *Figure) drawLegend(c draw.Canvas, top vg.Length) {
	label := textStyle(textSize)
	label.YAlign = draw.YCenter
	for i, row := range f.legendRows() {
		at := vg.Point{X: c.Center().X, Y: top - (vg.Length(i)+0.7)*legendRowHeight}
		for _, e := range row {
			at.X -= e.width() / 2
		}
		for _, e := range row {
			e.drawKey(c, at)
			c.FillText(label, at.Add(vg.Point{X: keyWidth + keyGap}), e.name)
			at.X += e.width()
		}
	}
}

func (s style) drawKey(c draw.Canvas, left vg.Point) {
	const patchHeight = 9
	if s.fill != nil {
		c.SetColor(s.fill)
		c.Fill(within(c, left.X, left.Y-patchHeight/2.0, keyWidth, patchHeight).Path())
	}
	if s.head {
		drawArrow(c, s.line, left, left.Add(vg.Point{X: keyWidth}))
	} else if s.line.Width > 0 {
		c.StrokeLine2(s.line, left.X, left.Y, left.X+keyWidth, left.Y)
	}
	c.DrawGlyph(s.glyph, left.Add(vg.Point{X: keyWidth / 2}))
}
