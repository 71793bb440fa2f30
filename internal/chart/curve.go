package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curve is a fitted curve on some of its rows.
type Curve struct {
	Title, Target     string
	Actual, Predicted []float64
	Sigma             []float64 // the rows' known deviations, or nil
	// With one feature, X holds it, and Trace gives the curve and the edges of its band at any values of it.
	Feature string
	X       []float64
	Trace   func(xs []float64) (curve, low, high []float64)
	// Band names the band, such as "95% confidence band".
	Band string
	// Descent is shown only if a view asks for it.
	Descent *Path
}

// CurveFit shows the rows with the curve and its band, and the residuals.
func CurveFit(c Curve) *Figure {
	rows := marker(tint(ink, 0.5), scatterRadius(len(c.Actual)), draw.CircleGlyph{})
	f := &Figure{title: c.Title}
	if c.Trace == nil {
		plain := Fit{Target: c.Target, Actual: c.Actual, Predicted: c.Predicted}
		f.panels = []*panel{plain.fitPanel(rows), plain.residualPanel(rows)}
	} else {
		f.panels = []*panel{c.curvePanel(rows), c.residualPanel(rows)}
	}
	f.panels[0].name, f.panels[1].name = "fit", "residuals"
	f.spare = Convergence(c.Title, c.Descent).panels[:1]
	return f
}

// featureAxis is logarithmic where most rows would otherwise crowd at one end, as doses do.
func (c Curve) featureAxis() axis {
	const crowded = 20
	sorted := slices.Sorted(slices.Values(c.X))
	return axis{label: c.Feature, log: len(sorted) > 0 && sorted[0] > 0 && sorted[len(sorted)-1] > crowded*sorted[len(sorted)/2]}
}

func (c Curve) curvePanel(rows style) *panel {
	const count = 1500
	p := &panel{title: "Fit", x: c.featureAxis(), y: axis{label: c.Target}}
	points := zip(c.X, c.Actual)
	p.frame(points...)
	p.y.include(c.Predicted...)
	for i, sigma := range c.Sigma {
		p.y.include(c.Actual[i]-sigma, c.Actual[i]+sigma)
	}
	xs := make([]float64, count+1)
	for i := range xs {
		xs[i] = p.x.value(p.x.at(float64(i) / count))
	}
	curve, low, high := c.Trace(xs)
	p.pad(curvePadding)
	if slices.ContainsFunc(low, drawable) {
		shade := tint(blue, 0.25)
		p.add(c.Band, style{fill: shade}, func(on surface) { on.band(shade, zip(xs, low), zip(xs, high)) })
	}
	c.errorBars(p, points)
	p.plot("rows", rows, points...)
	p.plot("fitted curve", stroke(blue, normal), zip(xs, curve)...)
	return p
}

func (c Curve) residualPanel(rows style) *panel {
	p := &panel{title: "Residuals", x: c.featureAxis(), y: axis{label: "actual − fitted", span: spanOf(0)}}
	points := zip(c.X, c.Actual)
	for i := range points {
		points[i].y -= c.Predicted[i]
	}
	p.frame(points...)
	for i, sigma := range c.Sigma {
		p.y.include(points[i].y-sigma, points[i].y+sigma)
	}
	p.pad(curvePadding)
	c.errorBars(p, points)
	p.plot("", rows, points...)
	p.level("", stroke(blue, normal), 0)
	return p
}

func (c Curve) errorBars(p *panel, points []point) {
	p.layers = append(p.layers, func(on surface) {
		for i, sigma := range c.Sigma {
			at := points[i]
			on.plot(stroke(grey, thin), []point{{at.x, at.y - sigma}, {at.x, at.y + sigma}})
		}
	})
}

// band fills the space between two curves, wherever both can be drawn.
func (s surface) band(fill color.Color, low, high []point) {
	var under, over []vg.Point
	for i := range len(low) + 1 {
		if i < len(low) {
			a, aOK := s.locate(low[i])
			b, bOK := s.locate(high[i])
			if aOK && bOK {
				a.Y, b.Y = min(max(a.Y, s.Min.Y), s.Max.Y), min(max(b.Y, s.Min.Y), s.Max.Y)
				under, over = append(under, a), append(over, b)
				continue
			}
		}
		slices.Reverse(over)
		s.FillPolygon(fill, append(under, over...))
		under, over = nil, nil
	}
}
