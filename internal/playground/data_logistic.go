package playground

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/logreg"
)

func logisticControls(*drawing) []Control { return penaltyControls() }

func fitLogistic(d *drawing, s *sample, p *Panel, c *Card) error {
	c.Title = "Logistic regression"
	ridge, lasso, flags := d.penalties()
	x, err := s.features()
	if err := cmp.Or(d.invalid, err); err != nil {
		return err
	}
	d.command(append([]string{"logreg", pointsFile}, flags...)...)
	m, err := logreg.Fit(d.ctx, x, s.class, &logreg.Options{Ridge: ridge, Lasso: lasso})
	if m == nil {
		return err
	}
	var classes []string
	for _, class := range m.Classes {
		classes = append(classes, d.labels()[int(class)])
	}
	if m.Separation != nil {
		c.note("fails", m.Separation.Describe([]string{d.State["xname"], d.State["yname"]}, classes)+". Raise the ridge or the lasso to get a fit")
		return nil
	}
	for k, weights := range m.Coef {
		of := ""
		if len(m.Coef) > 1 {
			of = " of " + classes[k]
		}
		s.describeBoundary(c, of, weights, m.Intercept[k])
	}
	c.row("", "objective", numbers(m.Objective)[0])
	c.verdict(m.Outcome)
	if err := d.score(c, m, x, s.class); err != nil || len(m.Classes) > 2 {
		return cmp.Or(err, d.drawRegions(p, m, m.Classes))
	}

	logOdds := func(x []float64) float64 { return m.Intercept[0] + floats.Dot(m.Coef[0], x) }
	grid := p.grid(flatGrid)
	p.drawSides(grid, grid.Sample(logOdds), m.Classes, -math.Log(9), math.Log(9))
	p.explain("level", "10% and 90%")
	margins := make([]float64, len(s.x))
	for i, class := range s.class {
		if margins[i] = logOdds(x.RawRowView(i)); class == m.Classes[0] {
			margins[i] = -margins[i]
		}
	}
	d.showMargins(s, "The log-loss of each point", margins, func(margin float64) float64 { return floats.LogSumExp([]float64{0, -margin}) })
	return nil
}
