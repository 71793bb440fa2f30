package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/optmath/optmath/internal/report"
)

// Dual describes a dual function along a line of multipliers.
type Dual struct {
	Title string
	// Axis names what varies along the line, and Lambdas and Values sample it.
	Axis            string
	Lambdas, Values []float64
	// Primal is p*. Value is d at Lambda, where the gap is marked.
	Primal, Lambda, Value float64
	Closed                bool // the gap is only rounding
}

// Duality shows the dual function against the primal optimum, and the gap.
func Duality(d Dual) *Figure {
	points := zip(d.Lambdas, d.Values)
	p := &panel{x: axis{label: d.Axis, span: spanOf(d.Lambdas...)}, y: axis{label: "value", span: bulk(points)}}
	if gap := math.Abs(d.Primal - d.Value); !d.Closed && gap > 0 {
		const widest = 10 // a steep dual function must not dwarf the gap
		reach := widest * max(gap, math.Abs(d.Primal))
		p.y.low, p.y.high = max(p.y.low, d.Primal-reach), min(p.y.high, d.Primal+reach)
	}
	p.x.include(d.Lambda)
	p.y.include(d.Primal, d.Value)
	p.x.span, p.y.span = p.x.padded(curvePadding), p.y.padded(2*curvePadding)
	if !slices.ContainsFunc(d.Values, drawable) {
		p.title = "d(λ) is infinite along this line"
	}
	p.plot("dual function d(λ)", stroke(blue, bold), points...)
	if drawable(d.Primal) {
		p.level("primal optimum p* = "+report.Number(d.Primal), stroke(ink, normal, dashed...), d.Primal)
	}
	end := point{d.Lambda, min(max(d.Value, p.y.low), p.y.high)}
	if gap := math.Abs(d.Primal - d.Value); drawable(d.Primal) {
		p.plot("gap = "+report.Digits(gap, 3), stroke(vermilion, bold), point{d.Lambda, d.Primal}, end)
	}
	p.plot("d = "+report.Number(d.Value), marker(vermilion, spot, draw.CircleGlyph{}), point{d.Lambda, d.Value})
	return &Figure{title: d.Title, panels: []*panel{p}}
}
