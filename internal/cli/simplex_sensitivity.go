package cli

import (
	"slices"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/tableau"
)

// vertexReport presents the exact optimum of a linear program, in the user's own sense.
type vertexReport struct {
	*constrained.Vertex // nil if there is none, and then nothing is reported
	maximize            bool
	variables           []string
	constraints         []string // those that are priced
}

func (r vertexReport) inUserSense(values []constrained.Fraction) (signed []constrained.Fraction) {
	for _, f := range values {
		signed = append(signed, tableau.Signed(f, r.maximize))
	}
	return signed
}

func (r vertexReport) costRange(j int) []constrained.Fraction {
	ends := r.inUserSense(r.Sensitivity.CostRanges[j][:])
	if r.maximize {
		slices.Reverse(ends)
	}
	return ends
}

func (r vertexReport) prices() (up, down []constrained.Fraction) {
	m := len(r.constraints)
	return r.inUserSense(r.Sensitivity.PricesUp[:m]), r.inUserSense(r.Sensitivity.PricesDown[:m])
}

// analyzed reports whether the prices are in this report.
func (r vertexReport) analyzed() bool { return r.Vertex != nil && r.Sensitivity != nil }

func (r vertexReport) print(inv *invocation) {
	if r.Vertex == nil || !inv.readable() {
		return
	}
	objective := tableau.Signed(r.F, r.maximize)
	if whole := func(f constrained.Fraction) bool { return f.Rat.IsInt() }; !r.Rounded && slices.ContainsFunc(append([]constrained.Fraction{objective}, r.X...),
		func(f constrained.Fraction) bool { return !whole(f) }) {
		inv.printf("\nExactly, %s, f = %s.\n", r.describePoint(r.X), shorten(objective.String()))
	}
	if r.Sensitivity == nil {
		return
	}
	printLongTable(inv, []string{"variable", "value", "cost from", "to"}, indices(0, len(r.X)), floatsOf(r.X), func(j int) []any {
		ends := r.costRange(j)
		return []any{shorten(r.variables[j]), tableau.Cell(r.X[j]), tableau.Cell(ends[0]), tableau.Cell(ends[1])}
	})
	up, down := r.prices()
	oneSided := !slices.EqualFunc(up, down, func(a, b constrained.Fraction) bool { return a.String() == b.String() })
	titles := []string{"constraint", "constant from", "to", "shadow price"}
	if oneSided {
		titles = append(titles[:len(titles)-1], "price as it rises", "as it falls")
	}
	printLongTable(inv, titles, indices(0, len(up)), floatsOf(up), func(i int) []any {
		ends := r.Sensitivity.ConstantRanges[i]
		return []any{shorten(r.constraints[i]), tableau.Cell(ends[0]), tableau.Cell(ends[1]), tableau.Cell(up[i]), tableau.Cell(down[i])}[:len(titles)]
	})
	inv.printf("\nThe basis stays optimal while one cost or one constant moves within its range.\n")
	if oneSided {
		inv.printf("The vertex is degenerate, so a price depends on the way that its constant moves.\n")
	}
	if slices.ContainsFunc(slices.Concat(up, down), func(f constrained.Fraction) bool { return f.Rat == nil }) {
		inv.printf("An infinite price means that any move that way leaves no feasible point.\n")
	}
	if other := r.Sensitivity.Other; other != nil {
		inv.printf("The optimum is not unique: another is %s, and so is every point between.\n", r.describeChange(other))
	} else {
		inv.printf("The optimum is unique.\n")
	}
}

func (r vertexReport) describePoint(x []constrained.Fraction) string {
	return list(len(x), func(j int) string { return r.variables[j] + " = " + shorten(x[j].String()) })
}

// describeChange writes another point. Of a long one, it writes what differs.
func (r vertexReport) describeChange(x []constrained.Fraction) string {
	shown, rest := indices(0, len(x)), ""
	if len(x) > mostShownVariables {
		if shown = slices.DeleteFunc(shown, func(j int) bool { return x[j].Rat.Cmp(r.X[j].Rat) == 0 }); len(shown) < len(x) {
			rest = " with the rest unchanged"
		}
	}
	return list(len(shown), func(k int) string { return r.variables[shown[k]] + " = " + string(tableau.Cell(x[shown[k]])) }) + rest
}

func (r vertexReport) setJSON(o *report.Object) {
	if r.Vertex != nil && !r.Rounded {
		var exact report.Object
		exact.Set("objective", tableau.Signed(r.F, r.maximize))
		exact.Set("x", r.X)
		o.Set("exact", exact)
	}
	if !r.analyzed() {
		return
	}
	if o.Set("unique", r.Sensitivity.Other == nil); r.Sensitivity.Other != nil {
		o.Set("other_optimum", floatsOf(r.Sensitivity.Other))
	}
	costs, constants := make([][]float64, len(r.X)), make([][]float64, len(r.constraints))
	for j := range costs {
		costs[j] = floatsOf(r.costRange(j))
	}
	for i := range constants {
		constants[i] = floatsOf(r.Sensitivity.ConstantRanges[i][:])
	}
	up, down := r.prices()
	o.Set("cost_ranges", costs)
	o.Set("rhs_ranges", constants)
	o.Set("shadow_prices", floatsOf(up))
	o.Set("shadow_prices_down", floatsOf(down))
}

func floatsOf(fractions []constrained.Fraction) []float64 {
	rounded := make([]float64, len(fractions))
	for i, f := range fractions {
		rounded[i] = f.Float64()
	}
	return rounded
}

func (p *problem) vertexReport(s *constrained.Solution) vertexReport {
	r := vertexReport{Vertex: s.Vertex, maximize: p.maximize, variables: p.Variables}
	for _, c := range p.Constraints {
		r.constraints = append(r.constraints, c.Name())
	}
	return r
}

func (r *qpReport) vertexReport() vertexReport {
	return vertexReport{r.Vertex, r.Maximize, r.QP.VarNames, r.QP.RowNames}
}
