package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// View is what a user asks of a figure. The zero value changes nothing.
type View struct {
	Title string
	// Panels lists the panels to show, by name or by their number from 1.
	Panels []string
	// X and Y are the ends of the axes of the first panel shown, or nil.
	X, Y []float64
}

// Show arranges a figure as the view asks.
func (f *Figure) Show(v View) error {
	f.title = cmp.Or(v.Title, f.title)
	all := slices.Concat(f.panels, f.spare)
	if v.Panels != nil {
		f.panels = nil
	}
	for _, name := range v.Panels {
		i := slices.IndexFunc(all, func(p *panel) bool { return p.name == name && name != "" })
		if number, err := strconv.Atoi(name); err == nil {
			i = number - 1
		}
		if i < 0 || i >= len(all) {
			return fmt.Errorf("this picture has no panel %q, but has %s", name, describePanels(all))
		}
		f.panels = append(f.panels, all[i])
	}
	if f.panels[0] != all[0] {
		f.race = nil
	}
	return cmp.Or(f.panels[0].x.limit(v.X), f.panels[0].y.limit(v.Y))
}

func describePanels(panels []*panel) string {
	var names []string
	for i, p := range panels {
		if names = append(names, strconv.Itoa(i+1)); p.name != "" {
			names[i] += " or " + p.name
		}
	}
	return strings.Join(names, ", ")
}

// limit sets the ends of an axis, unless they are nil.
func (a *axis) limit(ends []float64) error {
	if ends == nil {
		return nil
	}
	limited := spanOf(a.place(ends[0]), a.place(ends[1]))
	if !(limited.length() > finestSpan*max(-limited.low, limited.high, smallestSpan)) {
		return fmt.Errorf("the axis %q cannot run from %g to %g", a.label, ends[0], ends[1])
	}
	a.span = limited
	return nil
}

// reframe gives a panel that will be the first shown its limits, before anything
// is sampled over it. Show reports limits that cannot be.
func (v View) reframe(p *panel) {
	if v.Panels == nil || v.Panels[0] == "1" || v.Panels[0] == p.name {
		_, _ = p.x.limit(v.X), p.y.limit(v.Y)
	}
}

// Beside sets the first panel of each figure in a row, under that figure's title.
func Beside(title string, figures ...*Figure) *Figure {
	row := &Figure{title: title}
	for _, f := range figures {
		f.panels[0].title = f.title
		row.panels = append(row.panels, f.panels[0])
	}
	return row
}
