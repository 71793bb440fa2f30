package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/report"
)

// conditionLines shows the four conditions, and where each that fails does so.
func conditionLines(p *problem, k constrained.KKT, tolerance float64) string {
	has := func(equality bool) bool {
		return slices.ContainsFunc(p.Constraints, func(c formula.Constraint) bool { return c.Equality == equality })
	}
	feasible, signed := "g ≤ 0", "λ ≥ 0"
	if has(true) && has(false) {
		feasible, signed = "g ≤ 0, g = 0", "λ ≥ 0 for ≤"
	} else if has(true) {
		feasible, signed = "g = 0", "any λ"
	}
	stationary := "∇f + λ∇g = 0"
	if p.maximize {
		stationary = "∇f − λ∇g = 0"
	}
	conditions := []struct {
		name     constrained.Condition
		equation string
		constrained.Residual
	}{
		{constrained.Stationarity, stationary, k.Stationarity},
		{constrained.PrimalFeasibility, feasible, k.PrimalFeasibility},
		{constrained.DualFeasibility, signed, k.DualFeasibility},
		{constrained.Complementarity, "λg = 0", k.Complementarity},
	}
	const digits = 3
	width := digits
	for _, c := range conditions {
		width = max(width, len(report.Digits(c.Absolute, digits)))
	}
	var lines strings.Builder
	for _, c := range conditions {
		verdict := "ok"
		if failed := !c.Within(tolerance); failed && c.name == constrained.Stationarity {
			verdict = "fails in " + p.Variables[c.Index]
		} else if failed {
			verdict = "fails for " + shorten(p.Constraints[c.Index].Name())
		}
		fmt.Fprintf(&lines, "  %-18s  %-12s  %*s   %s\n", c.name, c.equation, width, report.Digits(c.Absolute, digits), verdict)
	}
	return lines.String()
}

// constraintTable has a row for each constraint. Of many, it shows the first
// that are active or violated.
func constraintTable(p *problem, s *constrained.Solution, ambiguous ambiguity, verbose bool) *report.Table {
	var table report.Table
	titles := []string{"constraint", "g", "", "λ"}
	priced := s.Status == optmath.Converged && !p.vertexReport(s).analyzed()
	if priced {
		titles = append(titles, "shadow price")
	} else if s.Status == optmath.Unbounded {
		titles = titles[:len(titles)-1] // there are no multipliers
	}
	table.Header(titles...)
	prices, shown := shadowPrices(p, s), 0
	for i, c := range p.Constraints {
		state := "slack"
		if s.Active[i] {
			state = "active"
		} else if c.Equality || s.Values[i] > 0 {
			state = "violated"
		}
		if !verbose && len(p.Constraints) > mostRows && (state == "slack" || shown == mostRows) {
			continue
		}
		cells := []any{shorten(c.Name()), s.Values[i], state, s.Lambda[i], ambiguous.cell(i, prices[i])}
		table.Row(cells[:len(titles)]...)
		shown++
	}
	if hidden := len(p.Constraints) - shown; hidden > 0 {
		table.Row(fmt.Sprintf("⋮ %d more (--verbose)", hidden))
	}
	return &table
}

// shadowPrices are in the user's own sense of the objective.
func shadowPrices(p *problem, s *constrained.Solution) []float64 {
	return p.allInUserSense(constrained.ShadowPrices(p.Problem, s.Lambda))
}

func describeLICQ(s *constrained.Solution) string {
	if s.LICQ || s.FirstOrderOnly || s.Vertex != nil && s.Vertex.Sensitivity != nil {
		return ""
	}
	return "\nThe active constraints have dependent gradients (LICQ fails), so a minimum here may have many multipliers, or none.\n"
}

// describeOptimum says what is proved about a KKT point, in words that follow
// those on the conditions.
func describeOptimum(p *problem, s *constrained.Solution) string {
	wanted, opposite := "minimum", "maximum"
	if p.maximize {
		wanted, opposite = opposite, wanted
	}
	switch {
	case p.NoObjective:
		return ""
	case p.convex():
		return ". The problem is convex, so this is a global " + wanted
	case s.Kind == inspect.Minimum:
		return ". The second-order test shows a strict local " + wanted
	case s.Kind == inspect.Maximum:
		return ", but this is no " + wanted + ": the second-order test shows a local " + opposite
	case s.Kind == inspect.Saddle:
		return ", but this is no " + wanted + ": the second-order test shows a saddle point"
	}
	return ", but the second-order test cannot tell whether this is a " + wanted
}

func solutionJSON(p *problem, s *constrained.Solution, outcome optmath.Outcome, seconds, tolerance float64) report.Object {
	kind := cmp.Or(s.Kind, inspect.Inconclusive)
	if p.maximize {
		kind = kind.Negated()
	}
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", p.inUserSense(s.F))
	p.setPointJSON(&o, s.X)
	o.Set("gradient", p.allInUserSense(s.Gradient))
	o.Set("point", kind)
	o.Set("convex", p.convex())
	o.Set("lambda", s.Lambda)
	o.Set("constraints", p.constraintNames())
	p.solution = s
	o.Set("shadow_prices", shadowPrices(p, s))
	o.Set("constraint_values", s.Values)
	o.Set("active", s.Active)
	setKKTJSON(&o, s.KKT, s.KKT.Holds(tolerance) && s.Status != optmath.NotSatisfied)
	if !s.FirstOrderOnly {
		o.Set("licq", s.LICQ)
	}
	return o
}

// setKKTJSON sets the keys "kkt", "residual" and "satisfied".
func setKKTJSON(o *report.Object, k constrained.KKT, satisfied bool) {
	var residuals report.Object
	residuals.Set("stationarity", k.Stationarity.Absolute)
	residuals.Set("primal_feasibility", k.PrimalFeasibility.Absolute)
	residuals.Set("dual_feasibility", k.DualFeasibility.Absolute)
	residuals.Set("complementarity", k.Complementarity.Absolute)
	o.Set("kkt", residuals)
	o.Set("residual", k.Largest())
	o.Set("satisfied", satisfied)
}
