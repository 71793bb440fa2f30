package cli

import (
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
)

// linearDual returns the dual of a linear program, and nil for any other problem.
func (p *problem) linearDual() *constrained.LinearDual {
	dual, err := constrained.DualOf(p.Problem, p.maximize)
	if err != nil || len(dual.Variables) == 0 {
		return nil
	}
	return dual
}

func senseOf(dual *constrained.LinearDual) string {
	if dual.Maximize {
		return "maximize"
	}
	return "minimize"
}

// printLinearDual writes the dual out, each constraint beside the variable that it comes from.
func (inv *invocation) printLinearDual(p *problem, dual *constrained.LinearDual) {
	if dual == nil {
		return
	}
	var table report.Table
	table.Row(senseOf(dual), shorten(dual.Objective))
	word := "subject to"
	for i, c := range dual.Constraints {
		if i == mostRows && !inv.verbose {
			table.Row("", "⋮ "+report.Count(len(dual.Constraints)-i, "more constraint")+" (--verbose)")
			break
		}
		origin := ""
		if i < len(p.Variables) {
			origin = "for " + p.Variables[i]
		}
		table.Row(word, shorten(c), origin)
		word = ""
	}
	inv.printf("\nThe dual linear program is\n%swhere %s.\n", &table, list(len(dual.Variables), func(k int) string {
		return dual.Variables[k] + " prices " + shorten(p.Constraints[dual.Prices[k]].Name())
	}))
}

func setLinearDualJSON(o *report.Object, dual *constrained.LinearDual) {
	if dual == nil {
		return
	}
	var lp report.Object
	lp.Set("sense", senseOf(dual))
	lp.Set("objective", dual.Objective)
	lp.Set("constraints", dual.Constraints)
	lp.Set("variables", dual.Variables)
	o.Set("dual_problem", lp)
}
