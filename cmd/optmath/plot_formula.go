package main

import (
	"strings"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/kernel"
)

func (p *problem) title() string { return strings.Join(strings.Fields(p.describe()), " ") }

// picture describes the problem to a chart, in the user's own sense.
func (p *problem) picture() chart.Problem {
	picture := chart.Problem{Title: p.title(), Variables: p.Variables, Objective: p.typed.Function().Func, Maximize: p.maximize}
	for _, c := range p.Constraints {
		picture.Constraints = append(picture.Constraints, chart.Constraint{Name: c.Text, G: c.G.Function().Func, Equality: c.Equality})
	}
	return picture
}

// plotDescent draws runs on the problem's curve or contours.
func (inv *invocation) plotDescent(p *problem, histories ...*history) error {
	return inv.plot(func() (*chart.Figure, error) { return chart.Descent(p.picture(), pathsOf(histories)...), nil })
}

// plotNewton is plotDescent with, in one variable, the parabola of each step.
func (inv *invocation) plotNewton(p *problem, h *history) error {
	return inv.plot(func() (*chart.Figure, error) {
		picture, f := p.picture(), p.typed.Function()
		picture.Derivatives = func(x float64) (slope, curvature float64) {
			at, product := []float64{x}, []float64{0}
			f.HessVec(product, at, []float64{1})
			return gradientAt(p.typed, at)[0], product[0]
		}
		return chart.Descent(picture, h.path), nil
	})
}

// plotBalance draws the terms of the Lagrangian's gradient at x, and any runs
// that led there.
func (inv *invocation) plotBalance(p *problem, x, lambda []float64, histories ...*history) error {
	return inv.plot(func() (*chart.Figure, error) {
		forces := chart.Forces{At: x, Gradient: gradientAt(p.Objective, x)}
		for i, multiplier := range lambda {
			if multiplier != 0 {
				pull := gradientAt(p.Constraints[i].G, x)
				kernel.Scale(pull, multiplier, pull)
				forces.Pulls = append(forces.Pulls, chart.Pull{Constraint: i, Vector: pull})
			}
		}
		return chart.Balance(p.picture(), forces, pathsOf(histories)...), nil
	})
}

func gradientAt(e *formula.Expr, x []float64) []float64 {
	gradient := make([]float64, len(x))
	e.Function().Grad(gradient, x)
	return gradient
}
