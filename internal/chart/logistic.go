package chart

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// margins returns the decision values, on either side of the boundary, that are drawn as thin lines.
func (c Classifier) margins() (name string, level float64) {
	if c.LogOdds {
		return "p = 0.25 and 0.75", math.Log(3)
	}
	return "margins", 1
}

// probabilityPanel draws the logistic curve between the rows of two classes: over
// the one feature, or else over the log-odds.
func (c Classifier) probabilityPanel() (*panel, error) {
	const padding, steps = 0.06, 200
	p := &panel{x: axis{label: "log-odds"}, y: axis{label: "probability of " + c.Classes[1], span: spanOf(0, 1)}}
	place := func(i int) point { return point{c.Rows[i].Decision, float64(c.Rows[i].Class)} }
	if len(c.Features) == 1 {
		p.x.label, place = c.Features[0], func(i int) point { return point{c.Rows[i].X[0], float64(c.Rows[i].Class)} }
	}
	for i := range c.Rows {
		p.frame(place(i))
	}
	p.pad(padding)
	xs := make([]float64, steps+1)
	for k := range xs {
		xs[k] = p.x.at(float64(k) / steps)
	}
	points := zip(xs, xs)
	if len(c.Features) == 1 {
		logOdds, err := c.Decide(mat.NewDense(len(xs), 1, xs))
		if err != nil {
			return nil, err
		}
		points = zip(xs, logOdds)
	}
	for k := range points {
		points[k].y = 1 / (1 + math.Exp(-points[k].y))
	}
	p.level(boundaryName, marginStyle, 0.5)
	p.plot("fitted probability", stroke(ink, bold), points...)
	c.drawRows(p, place)
	return p, nil
}
