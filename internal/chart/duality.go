package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"
)

// Dual describes a dual function along a line of multipliers.
type Dual struct {
	Title string
	// Axis names what varies along the line, and Lambdas and Values sample it.
	Axis            string
	Lambdas, Values []float64
	// Primal is p*. Value is d at Lambda, where the gap is marked.
	Primal, Lambda, Value float64
}

// Duality shows the dual function against the primal optimum, and the gap.
func Duality(d Dual) *Figure {
	points := zip(d.Lambdas, d.Values)
	p := &panel{x: axis{label: d.Axis, span: spanOf(d.Lambdas...)}, y: axis{label: "value", span: bulk(points)}}
	p.y.include(d.Primal, d.Value)
	p.x.span, p.y.span = p.x.padded(curvePadding), p.y.padded(2*curvePadding)
	if !slices.ContainsFunc(d.Values, drawable) {
		p.title = "d(λ) is infinite along this line"
	}
	p.plot("dual function d(λ)", stroke(blue, bold), points...)
	if drawable(d.Primal) {
		p.level(fmt.Sprintf("primal optimum p* = %.6g", d.Primal), stroke(ink, normal, dashed...), d.Primal)
	}
	end := point{d.Lambda, min(max(d.Value, p.y.low), p.y.high)}
	if gap := math.Abs(d.Primal - d.Value); drawable(d.Primal) {
		p.plot(fmt.Sprintf("gap = %.3g", gap), stroke(vermilion, bold), point{d.Lambda, d.Primal}, end)
	}
	p.plot(fmt.Sprintf("d = %.6g", d.Value), marker(vermilion, spot, draw.CircleGlyph{}), point{d.Lambda, d.Value})
	return &Figure{title: d.Title, panels: []*panel{p}}
}
