package chart

import "gonum.org/v1/plot/vg/draw"

// Sweep shows how the optimum moves with a constant, beside how each variable does.
func Sweep(title, constant string, values, optima []float64, names []string, variables [][]float64) *Figure {
	figure := &Figure{title: title}
	for k, ys := range append([][]float64{optima}, variables...) {
		label := "optimum"
		if k > 0 {
			label = names[k-1]
		}
		points := zip(values, ys)
		p := &panel{x: axis{label: constant, span: spanOf(values...)}, y: axis{label: label}}
		p.frame(points...)
		p.x.span, p.y.span = p.x.padded(curvePadding), p.y.padded(4*curvePadding)
		p.plot("", stroke(blue, bold), points...)
		for _, at := range points {
			p.mark(marker(blue, spot, draw.CircleGlyph{}), at)
		}
		figure.panels = append(figure.panels, p)
	}
	return figure
}
