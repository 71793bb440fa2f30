package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/chart"
)

// drawLinearDual draws what there is to see of a linear program, whose d(λ) is
// infinite nearly everywhere: the primal and the dual, each if it fits in a plane,
// and the optimum against its dearest constant. It returns nil if there is nothing.
func (inv *invocation) drawLinearDual(r *dualReport, dual *constrained.LinearDual) *chart.Figure {
	p := r.problem
	var figures []*chart.Figure
	add := func(name string, lp *problem) {
		if len(lp.Variables) > 2 {
			return
		}
		if s, _ := constrained.SolveFormula(inv.ctx, lp.Problem, make([]float64, len(lp.Variables)), nil); s != nil {
			picture := inv.pictureOf(lp)
			picture.Title = name + ": " + wordIf(lp.maximize, "maximize ", "minimize ") + lp.subscripted(lp.typed.String())
			if len(figures) > 0 || picture.View.Panels != nil {
				picture.View = chart.View{}
			}
			figures = append(figures, chart.Balance(picture, lp.forces(s)))
		}
	}
	add("Primal", p)
	if typed, err := formula.ParseProblem(dual.Objective, dual.Constraints...); err == nil && len(typed.Variables) > 0 {
		lp := &problem{Problem: typed, typed: typed.Objective, maximize: dual.Maximize, files: p.files}
		if lp.maximize {
			lp.Objective = lp.typed.Negate()
		}
		add("Dual", lp)
	}

	prices := p.allInUserSense(constrained.ShadowPrices(p.Problem, r.Dual.Lambda))
	dearest := slices.MaxFunc(dual.Prices, func(a, b int) int { return cmp.Compare(math.Abs(prices[a]), math.Abs(prices[b])) })
	if constants, minima, err := constrained.MinimumCurve(inv.ctx, p.Problem, dearest); err == nil && !math.IsInf(r.Primal, 0) {
		figures = append(figures, chart.Support(chart.Perturbation{
			Title: "The dual bounds the optimum", Constraint: p.subscripted(p.Constraints[dearest].Name()), Constants: constants, Optima: p.allInUserSense(minima),
			At: constants[len(constants)/2], Primal: p.inUserSense(r.Primal), Dual: p.inUserSense(r.Dual.D), Price: prices[dearest],
		}))
	}
	if figures == nil {
		return nil
	}
	return chart.Beside(p.title(), figures...)
}
