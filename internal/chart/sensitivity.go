package chart

import (
	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/report"
)

// Perturbation describes the optimum of a problem as one of its constants moves.
type Perturbation struct {
	Title, Constraint string
	Constants, Optima []float64
	// At is the constant as it was given, and Primal the optimum there.
	At, Primal float64
	// The dual bound is the line through (At, Dual) whose slope is Price.
	Dual, Price float64
}

// Support shows the optimum against a constant, and the bound that a dual
// solution gives for every value of it.
func Support(s Perturbation) *Figure {
	points := zip(s.Constants, s.Optima)
	p := &panel{name: "bound", x: axis{label: "the constant in " + s.Constraint, span: spanOf(s.Constants...)}, y: axis{label: "optimum"}}
	p.frame(points...)
	p.y.include(s.Dual)
	p.x.span, p.y.span = p.x.padded(curvePadding), p.y.padded(4*curvePadding)
	p.plot("optimum p*", stroke(ink, bold), points...)
	if drawable(s.Dual) {
		look := stroke(blue, normal, dashed...) // vermilion dashes are the level curve in the panels beside it
		p.add("dual bound, of slope "+report.Number(s.Price), look, func(on surface) {
			bound := func(constant float64) point { return point{constant, s.Dual + s.Price*(constant-s.At)} }
			on.plot(look, []point{bound(p.x.low), bound(p.x.high)})
		})
	}
	at := point{s.At, s.Primal}
	p.mark(marker(ink, spot, draw.CircleGlyph{}), at)
	p.labels = append(p.labels, label{text: "p* = " + report.Number(s.Primal), color: ink, size: textSize, seats: around(at, at)})
	return &Figure{title: s.Title, panels: []*panel{p}}
}
