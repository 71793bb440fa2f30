package newton

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/run"
)

// TrustRegion is Newton's method within a region where the quadratic model is
// trusted. Each step minimizes the model over that region, whatever the signs of
// the Hessian, so the method leaves saddle points and maxima. The region grows
// or shrinks by how well the model foretold the change in f (Nocedal and Wright,
// Numerical Optimization, Algorithm 4.1).
type TrustRegion struct {
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Limits on the ratio of the actual to the predicted change in f.
const acceptable, poor, good = 1e-4, 0.25, 0.75

// Minimize implements [optmath.Method].
func (m TrustRegion) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	var hessian deriv.Hessian
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Steps: m.Steps, Hessian: &hessian})
	if err != nil {
		return nil, err
	}
	model := newSubproblem(ctx, &hessian, len(x0))
	var radius float64
	for d.Continue() {
		hessian.Update(d.Objective, &d.Point)
		hessian.Weigh(d.Grad, reach)
		if d.Diverted() || d.Iterations == 0 {
			radius = model.dualNorm(d.Grad)
		}
		radius = takeStep(d, model, radius)
	}
	return d.Result()
}

// takeStep shrinks the region until its step is acceptable or negligible, and
// returns the next radius.
func takeStep(d *run.Descent, model *subproblem, radius float64) float64 {
	for rejected := false; !d.Canceled(); rejected = true {
		step := model.solve(d.Direction, d.Grad, radius)
		if !(step.change < 0) || d.Negligible() {
			break
		}
		ratio := d.Try() / step.change
		d.Shown.Radius, d.Shown.Ratio = radius, ratio
		switch {
		case !(ratio >= poor):
			radius = min(radius, step.length) / 4
		case ratio > good:
			radius = max(radius, 2*step.length)
		}
		if ratio > acceptable {
			d.Note = step.note(rejected)
			d.Accept(1)
			break
		}
	}
	return radius
}
