package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Fit is a regression model on some of its rows.
type Fit struct {
	Title, Target     string
	Actual, Predicted []float64
	// With one feature, X holds it and Model gives the fitted curve.
	Feature string
	X       []float64
	Model   func(x float64) float64
	Losses  []Loss
}

// Loss is how one method reached its fit.
type Loss struct {
	*Path
	// A direct method takes no steps, so it is drawn as a level at its Final loss.
	Direct bool
	Final  float64
}

// Regression shows the fit and its residuals, and any loss curves.
func Regression(fit Fit) *Figure {
	rows := marker(tint(ink, 0.5), scatterRadius(len(fit.Actual)), draw.CircleGlyph{})
	f := &Figure{title: fit.Title, panels: []*panel{fit.fitPanel(rows), fit.residualPanel(rows)}}
	if len(fit.Losses) > 0 {
		f.panels = append(f.panels, fit.lossPanel())
	}
	return f
}

// lossPanel has two log scales, as most of the loss goes in the first passes.
func (fit Fit) lossPanel() *panel {
	p := historyPanel("loss", "passes over the data + 1 (log scale)", true)
	p.title, p.x.log, p.x.whole = "Loss", true, false
	for i, loss := range fit.Losses {
		if loss.Direct {
			p.frame(point{1, loss.Final})
			p.level(loss.Name, stroke(hue(i), normal, dashed...), loss.Final)
			continue
		}
		points := loss.measure(objective.of)
		for k := range points {
			points[k].x++
		}
		p.trend(loss.Name, series(i), points)
	}
	p.pad(curvePadding)
	return p
}

func scatterRadius(points int) vg.Length {
	const crowded = 400
	if points > crowded {
		return speck
	}
	return dot
}

func (fit Fit) fitPanel(rows style) *panel {
	p := &panel{title: "Fit", x: axis{label: fit.Feature}, y: axis{label: fit.Target}}
	xs, model, name := fit.X, fit.Model, "fitted curve"
	if model == nil {
		p.x.label = "predicted " + fit.Target
		xs, model, name = fit.Predicted, func(x float64) float64 { return x }, "a perfect prediction"
	}
	points := zip(xs, fit.Actual)
	p.frame(points...)
	p.y.include(fit.Predicted...)
	fitted := curve(p.x.span, model)
	p.pad(curvePadding)
	p.plot("rows", rows, points...)
	p.plot(name, stroke(ink, bold), fitted...)
	return p
}

func (fit Fit) residualPanel(rows style) *panel {
	p := &panel{title: "Residuals", x: axis{label: "predicted " + fit.Target}, y: axis{label: "actual − predicted", span: spanOf(0)}}
	points := zip(fit.Predicted, fit.Actual)
	for i := range points {
		points[i].y -= points[i].x
	}
	p.frame(points...)
	p.pad(curvePadding)
	p.plot("", rows, points...)
	p.level("", stroke(ink, normal), 0)
	return p
}
