package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg/draw"
)

// Selection is a choice among the weights of a penalty.
type Selection struct {
	Title, Penalty string
	Weights        []float64 // those that are not positive are left out
	Chosen         float64
	// Coefficients has a value at each weight, for the terms that a lasso lets in.
	Coefficients []Series
	// Deviations, if not nil, multiplies each of them, so that they can be compared.
	Deviations []float64
	// Scores and Errors are cross-validation's at each weight, under the name Metric.
	Metric         string
	Scores, Errors []float64
}

// Series is a named list of values.
type Series struct {
	Name   string
	Values []float64
}

// Choice shows the path of the coefficients, if there is one, and the cross-validation curve.
func Choice(s Selection) *Figure {
	f := &Figure{title: s.Title}
	if s.Coefficients != nil {
		f.panels = append(f.panels, s.pathPanel())
	}
	f.panels = append(f.panels, s.scorePanel())
	return f
}

// AddGaps puts the duality gap of each method in the place of a regression's
// last panel, their losses, which a view can still name.
func (f *Figure) AddGaps(losses []Loss) {
	var paths []*Path
	for _, loss := range losses {
		paths = append(paths, loss.Path)
	}
	if last := len(f.panels) - 1; dualityGap.reportedBy(paths) {
		f.spare, f.panels[last] = append(f.spare, f.panels[last]), gapPanel(paths, 0)
	}
}

// Then keeps the panels of another figure for a view that names them.
func (f *Figure) Then(other *Figure) *Figure {
	f.spare = slices.Concat(f.spare, other.panels, other.spare)
	return f
}

func (s Selection) newPanel(name, title, y string) *panel {
	return &panel{name: name, title: title, x: axis{label: s.Penalty + " (log scale)", log: true}, y: axis{label: y}}
}

// pathPanel names the terms that grow largest, and draws the others in grey.
func (s Selection) pathPanel() *panel {
	const mostDrawn = 300
	p := s.newPanel("path", "Path of the coefficients", "coefficient")
	p.y.include(0)
	size := func(c Series) float64 { return max(slices.Max(c.Values), -slices.Min(c.Values)) }
	terms := slices.Clone(s.Coefficients)
	for k, deviation := range s.Deviations {
		terms[k].Values, p.y.label = slices.Clone(terms[k].Values), "coefficient × deviation"
		floats.Scale(deviation, terms[k].Values)
	}
	slices.SortStableFunc(terms, func(a, b Series) int { return cmp.Compare(size(b), size(a)) })
	terms = terms[:min(len(terms), mostDrawn)]
	named := min(len(terms), len(palette)-1)
	for i, term := range slices.Concat(terms[named:], terms[:named]) {
		name, look, points := "other terms", stroke(tint(grey, 0.7), thin), zip(s.Weights, term.Values)
		if k := i - (len(terms) - named); k >= 0 {
			name, look = term.Name, stroke(hue(k), bold)
		}
		p.frame(points...)
		p.plot(name, look, points...)
	}
	s.finish(p)
	return p
}

func (s Selection) scorePanel() *panel {
	p := s.newPanel("cv", "Cross-validation", s.Metric)
	for k, weight := range s.Weights {
		if !math.IsNaN(s.Errors[k]) {
			bar := []point{{weight, s.Scores[k] - s.Errors[k]}, {weight, s.Scores[k] + s.Errors[k]}}
			p.frame(bar...)
			p.plot("± one standard error", stroke(tint(grey, 0.6), thin), bar...)
		}
	}
	points, look := zip(s.Weights, s.Scores), marker(ink, speck, draw.CircleGlyph{})
	look.line = stroke(ink, thin).line
	p.frame(points...)
	p.plot(s.Metric, look, points...)
	s.finish(p)
	return p
}

func (s Selection) finish(p *panel) {
	p.pad(curvePadding)
	look := stroke(ink, normal, dashed...)
	p.add("chosen", look, func(on surface) { on.plot(look, []point{{s.Chosen, p.y.low}, {s.Chosen, p.y.high}}) })
}
