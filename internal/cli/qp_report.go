package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/constrained/qps"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/sparse"
)

const objectiveDigits = 9 // enough to show a gap of 1e-6

// qpReport presents a solution. Its constraints are the rows, then each variable's bounds.
type qpReport struct {
	*qps.Model
	*constrained.QPSolution
	active    []bool
	ambiguous ambiguity
}

// inUserSense undoes the negation of a maximum. Adding 0 turns −0 into 0.
func (r *qpReport) inUserSense(v float64) float64 {
	if r.Maximize {
		v = -v
	}
	return v + 0
}

// prices returns the rate at which the optimum changes as each bound rises.
func (r *qpReport) prices(multipliers []float64) []float64 {
	prices := make([]float64, len(multipliers))
	for k, multiplier := range multipliers {
		prices[k] = r.inUserSense(-multiplier)
	}
	return prices
}

func (r *qpReport) describe() string {
	sense, kind := "minimize", "quadratic"
	if r.Maximize {
		sense = "maximize"
	}
	if len(sparse.From(r.QP.P).Value) == 0 {
		kind = "linear"
	}
	text := fmt.Sprintf("%s a %s function of %s subject to %s\n", sense, kind,
		report.Count(len(r.X), "variable"), report.Count(len(r.Y), "row"))
	if r.Name != "" {
		text = report.Line(r.Name) + "\n" + text
	}
	for _, note := range r.Notes {
		text += "note: " + note + "\n"
	}
	if r.Method != "" {
		text += fmt.Sprintf("by %s\n", r.Method)
	}
	return text
}

// constraint returns the name, value and bounds of constraint k.
func (r *qpReport) constraint(k int) (name string, value, lower, upper float64) {
	if j := k - len(r.Y); j >= 0 {
		lower, upper = r.QP.Vars.At(j)
		return r.QP.VarName(j), r.X[j] + 0, lower, upper
	}
	lower, upper = r.QP.Rows.At(k)
	return r.QP.RowName(k), r.RowValues[k] + 0, lower, upper
}

func (r *qpReport) print(inv *invocation) {
	m, multipliers := len(r.Y), slices.Concat(r.Y, r.Z)
	switch {
	case r.Status == optmath.NotConvex:
	case r.Conflict != nil:
		printLongTable(inv, []string{"in conflict", "lower", "upper", "weight"}, r.Conflict, multipliers, func(k int) []any {
			name, _, lower, upper := r.constraint(k)
			return []any{shorten(name), lower, upper, multipliers[k]}
		})
	case r.Ray != nil:
		printLongTable(inv, []string{"variable", "from", "along"}, indices(0, len(r.X)), r.Ray, func(j int) []any {
			return []any{shorten(r.QP.VarName(j)), r.X[j] + 0, r.Ray[j] + 0}
		})
	default:
		prices := r.prices(multipliers)
		line := func(k int) []any {
			name, value, _, _ := r.constraint(k)
			return []any{shorten(name), value, r.describeSide(k), r.ambiguous.cell(k, prices[k])}
		}
		inv.printf("\nobjective %s, dual %s\n",
			report.Digits(r.inUserSense(r.F), objectiveDigits), report.Digits(r.inUserSense(r.Dual), objectiveDigits))
		rowTitles := []string{"row", "value", "active", "shadow price"}
		if r.vertexReport().analyzed() { // which gives the price on each side
			rowTitles = rowTitles[:len(rowTitles)-1]
		}
		printLongTable(inv, []string{"variable", "value", "active", "shadow price"}, indices(m, m+len(r.X)), slices.Concat(r.RowValues, r.X), line)
		printLongTable(inv, rowTitles, indices(0, m), prices, func(k int) []any { return line(k)[:len(rowTitles)] })
		r.ambiguous.printNote(inv)
		inv.table(r.residuals())
	}
}

// describeSide writes the bound that an active constraint is at.
func (r *qpReport) describeSide(k int) string {
	_, value, lower, upper := r.constraint(k)
	switch {
	case !r.active[k]:
		return ""
	case lower == upper:
		return "= " + report.Number(lower)
	case value-lower < upper-value:
		return "≥ " + report.Number(lower)
	}
	return "≤ " + report.Number(upper)
}

func (r *qpReport) residuals() *report.Table {
	var table report.Table
	table.Header("condition", "residual", "relative")
	add := func(condition constrained.Condition, residual constrained.Residual) {
		const digits = 2
		table.Row(string(condition), report.Numeral(report.Digits(residual.Absolute, digits)), report.Numeral(report.Digits(residual.Relative, digits)))
	}
	add(constrained.Stationarity, r.KKT.Stationarity)
	add(constrained.PrimalFeasibility, r.KKT.PrimalFeasibility)
	add(constrained.DualFeasibility, r.KKT.DualFeasibility)
	add(constrained.Complementarity, r.KKT.Complementarity)
	return &table
}

func indices(from, to int) []int {
	all := make([]int, to-from)
	for k := range all {
		all[k] = from + k
	}
	return all
}

// printLongTable prints a line for each index. Of too many, it prints those of largest weight.
func printLongTable(inv *invocation, titles []string, shown []int, weight []float64, line func(int) []any) {
	total := len(shown)
	if total == 0 {
		return
	}
	if total > report.SmallAnswer && !inv.verbose {
		shown = slices.SortedStableFunc(slices.Values(shown), func(a, b int) int {
			return cmp.Compare(math.Abs(weight[b]), math.Abs(weight[a]))
		})[:firstRows+lastRows]
	}
	var table report.Table
	table.Header(titles...)
	for _, k := range shown {
		table.Row(line(k)...)
	}
	inv.table(&table)
	if len(shown) < total {
		inv.printf("  These are the largest %d of %d; --verbose shows all.\n", len(shown), total)
	}
}

func (r *qpReport) object(outcome optmath.Outcome, seconds, tolerance float64) report.Object {
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", r.inUserSense(r.F))
	o.Set("method", r.Method)
	o.Set("variables", r.QP.VarNames)
	o.Set("x", r.X)
	o.Set("rows", append([]string{}, r.QP.RowNames...))
	o.Set("row_values", r.RowValues)
	o.Set("lambda", r.Y)
	o.Set("bound_lambda", r.Z)
	switch {
	case r.Status == optmath.NotConvex:
	case r.Conflict != nil:
		o.Set("conflict", r.namesByKind(r.Conflict))
	case r.Ray != nil:
		o.Set("ray", r.Ray)
	default:
		o.Set("shadow_prices", r.prices(r.Y))
		o.Set("reduced_costs", r.prices(r.Z))
		o.Set("active", r.namesByKind(slices.DeleteFunc(indices(0, len(r.active)), func(k int) bool { return !r.active[k] })))
		r.vertexReport().setJSON(&o)
		r.ambiguous.setJSON(&o, len(r.Y))
		o.Set("dual", r.inUserSense(r.Dual))
		o.Set("relative_gap", r.Gap)
		setKKTJSON(&o, r.KKT, r.KKT.Holds(tolerance))
	}
	return o
}

// namesByKind keeps rows and variables apart, since one of each may share a name.
func (r *qpReport) namesByKind(constraints []int) (o report.Object) {
	rows, bounds := []string{}, []string{}
	for _, k := range constraints {
		if name, _, _, _ := r.constraint(k); k < len(r.Y) {
			rows = append(rows, name)
		} else {
			bounds = append(bounds, name)
		}
	}
	o.Set("rows", rows)
	o.Set("bounds", bounds)
	return o
}
