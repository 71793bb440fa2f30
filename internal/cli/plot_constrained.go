package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/sparse"
)

// plotBalance draws the terms of the Lagrangian's gradient at a solution, and any
// runs that led there.
func (inv *invocation) plotBalance(p *problem, s *constrained.Solution, histories ...*history) error {
	return inv.plot(func() (*chart.Figure, error) {
		picture := inv.pictureOf(p)
		if picture.Start = p.start; s.Method == constrained.Barrier && len(p.Variables) == 2 {
			picture.CentralPath = inv.centralPath(p, histories[0].path)
		}
		return chart.Balance(picture, p.forces(s), pathsOf(histories)...), nil
	})
}

// hasMultipliers reports whether a run's multipliers balance a gradient, or try to.
func hasMultipliers(status optmath.Status) bool {
	return status != optmath.Infeasible && status != optmath.Unbounded && status != optmath.Diverged
}

func (p *problem) forces(s *constrained.Solution) chart.Forces {
	forces := chart.Forces{At: s.X, Gradient: gradientAt(p.typed, s.X), Ray: s.Ray, Infeasible: s.Status == optmath.Infeasible}
	for i, multiplier := range s.Lambda {
		if multiplier != 0 && hasMultipliers(s.Status) {
			forces.AddPull(i, multiplier, gradientAt(p.Constraints[i].G, s.X))
		}
	}
	return forces
}

// centralPath follows the barrier's minima from its first iterate, both ways.
func (inv *invocation) centralPath(p *problem, run *chart.Path) (path []chart.Central) {
	const decades, pointsInEach = 4, 15
	first, ok := run.Stop(1)
	if !ok || !(first.Rate > 0) {
		return nil
	}
	from := math.Round(math.Log10(first.Rate))
	for _, to := range []float64{from + decades, from - decades} {
		slices.Reverse(path)
		mus := floats.LogSpan(make([]float64, decades*pointsInEach+1), math.Pow(10, from), math.Pow(10, to))
		for k, x := range constrained.CentralPath(inv.ctx, p.Problem, first.X, mus) {
			path = append(path, chart.Central{X: x, Mu: mus[k]})
		}
	}
	return path
}

// plotQP maps a problem of two variables, and otherwise draws the run's residuals.
func (inv *invocation) plotQP(r *qpReport, h *history) error {
	title := cmp.Or(r.Name, "qp")
	const mostDrawn = 200 // constraints, each of which is sampled over the frame
	if len(r.X) != 2 || len(r.Y) > mostDrawn || r.Status == optmath.NotConvex {
		return inv.plotConvergence(title, h)
	}
	return inv.plot(func() (*chart.Figure, error) {
		qp, curvature := &r.QP, mat.NewDense(2, 2, nil)
		linear := len(sparse.From(qp.P).Value) == 0
		if !linear {
			curvature.Copy(qp.P)
		}
		slope := func(x []float64, j int) float64 { return floats.Dot(curvature.RawRowView(j), x) + qp.Q[j] }
		picture := chart.Problem{Title: title, Variables: qp.VarNames, Maximize: r.Maximize, Linear: linear, View: inv.picture.view()}
		picture.Objective = func(x []float64) float64 {
			return r.inUserSense((x[0]*(slope(x, 0)+qp.Q[0])+x[1]*(slope(x, 1)+qp.Q[1]))/2 + qp.Constant)
		}
		forces := chart.Forces{At: r.X, Gradient: []float64{r.inUserSense(slope(r.X, 0)), r.inUserSense(slope(r.X, 1))},
			Ray: r.Ray, Infeasible: r.Status == optmath.Infeasible}
		for k, multiplier := range slices.Concat(r.Y, r.Z) {
			name, _, lower, upper := r.constraint(k)
			normal := make([]float64, 2)
			if k < len(r.Y) {
				mat.Row(normal, k, qp.A)
			} else {
				normal[k-len(r.Y)] = 1
			}
			side := func(relation string, sign, bound float64) {
				if math.IsInf(bound, 0) {
					return
				}
				if (sign*multiplier > 0 || lower == upper) && hasMultipliers(r.Status) {
					forces.AddPull(len(picture.Constraints), multiplier, normal)
				}
				picture.Constraints = append(picture.Constraints, chart.Constraint{
					Name: fmt.Sprint(name, relation, report.Number(bound)), Equality: lower == upper, Linear: true,
					G: func(x []float64) float64 { return sign * (floats.Dot(normal, x) - bound) },
				})
			}
			if side(wordIf(lower == upper, " = ", " ≤ "), 1, upper); lower != upper {
				side(" ≥ ", -1, lower)
			}
		}
		return chart.Balance(picture, forces, h.path), nil
	})
}
