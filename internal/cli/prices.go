package cli

import (
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/sparse"
)

// ambiguity marks the shadow prices that are one choice among many. It is nil if
// that is not known, or if the report gives the price on each side.
type ambiguity []bool

// ambiguityOf takes the gradients of the active constraints, and empty rows for the others.
func (inv *invocation) ambiguityOf(normals *sparse.CSR) ambiguity {
	marks, _ := constrained.AmbiguousPrices(inv.ctx, normals, int64(inv.maxMemory)) // the answer stands without them
	return marks
}

func (inv *invocation) typedAmbiguity(p *problem, s *constrained.Solution) ambiguity {
	const mostEntries = 1e7 // of the gradients, which come one by one
	m, n := len(p.Constraints), len(s.X)
	switch {
	case s.Status != optmath.Converged || p.vertexReport(s).analyzed():
		return nil
	case s.LICQ:
		return make(ambiguity, m)
	case m*n > mostEntries:
		return nil
	}
	var normals sparse.Builder
	for i, c := range p.Constraints {
		if !s.Active[i] {
			continue
		}
		for j, slope := range gradientAt(c.G, s.X) {
			if slope != 0 {
				normals.Add(i, j, slope)
			}
		}
	}
	return inv.ambiguityOf(normals.Build(m, n))
}

func (inv *invocation) qpAmbiguity(r *qpReport) ambiguity {
	if r.Status != optmath.Converged || r.vertexReport().analyzed() || inv.quiet && !inv.json {
		return nil
	}
	var normals sparse.Builder
	m, n := len(r.Y), len(r.X)
	sparse.From(r.QP.A).DoNonZero(func(i, j int, v float64) {
		if r.active[i] {
			normals.Add(i, j, v)
		}
	})
	for j := range n {
		if r.active[m+j] {
			normals.Add(m+j, j, 1)
		}
	}
	return inv.ambiguityOf(normals.Build(m+n, n))
}

// cell writes the price of constraint k.
func (a ambiguity) cell(k int, price float64) report.Numeral {
	return report.Numeral(wordIf(a != nil && a[k], "* ", "") + report.Number(price))
}

func (a ambiguity) printNote(inv *invocation) {
	if slices.Contains(a, true) {
		inv.printf("  * This price may not be unique: the optimum's slope can differ as the constant rises and as it falls.\n")
	}
}

// setJSON marks the first m constraints.
func (a ambiguity) setJSON(o *report.Object, m int) {
	if a != nil {
		o.Set("shadow_prices_ambiguous", a[:m])
	}
}
