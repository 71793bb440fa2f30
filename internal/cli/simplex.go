package cli

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/report"
)

// tableaus keeps the tables of a simplex run: the first of a long one, and the last.
type tableaus struct {
	all      bool
	maximize bool
	kept     []*constrained.Tableau
	hidden   int
}

// watchTableaus returns where a run of a linear program keeps its tableaus, and its
// callback. That is nil unless they were asked for, and a terminal can hold them.
func (inv *invocation) watchTableaus(method string, variables int, maximize bool) (*tableaus, func(*constrained.Tableau)) {
	const mostVariables = 24
	t := &tableaus{all: inv.verbose, maximize: maximize}
	if method != string(constrained.Simplex) || !inv.readable() || variables > mostVariables && !inv.verbose {
		return t, nil
	}
	return t, func(next *constrained.Tableau) {
		const mostTableaus = 16
		if len(t.kept) == mostTableaus && !t.all {
			t.kept, t.hidden = t.kept[:mostTableaus-1], t.hidden+1
		}
		t.kept = append(t.kept, next)
	}
}

// print shows the tableaus, or if there are none the table of iterations.
func (t *tableaus) print(inv *invocation, h *history) {
	if len(t.kept) == 0 {
		h.print("iteration")
		return
	}
	for k, tableau := range t.kept {
		if k == len(t.kept)-1 && t.hidden > 0 {
			inv.printf("\n  ⋮ %d more (--verbose)\n", t.hidden)
		}
		switch {
		case k == 0 && tableau.Phase == 1:
			inv.printf("\nPhase 1: minimize w, the sum of the artificial variables.\n")
		case k > 0 && t.kept[k-1].Phase != tableau.Phase:
			inv.printf("\nPhase 2: the objective itself, from that feasible basis.\n")
		}
		inv.table(t.table(tableau))
		inv.printf("  %s\n", describePivot(tableau))
	}
}

// table lays out a tableau with its pivot in brackets, and the ratio test beside it.
func (t *tableaus) table(tableau *constrained.Tableau) *report.Table {
	var table report.Table
	rhs, entering := len(tableau.Columns), tableau.Entering
	titles := slices.Concat([]string{"basis"}, tableau.Columns, []string{"rhs"})
	if tableau.Leaving >= 0 {
		titles = append(titles, "ratio")
	}
	table.Header(titles...)
	for i, row := range tableau.Rows {
		cells := []any{tableau.Columns[tableau.Basis[i]]}
		for _, entry := range row {
			cells = append(cells, fractionCell(fraction.Of(entry)))
		}
		if i == tableau.Leaving {
			cells[1+entering] = "[" + fractionCell(fraction.Of(row[entering])) + "]"
		}
		if tableau.Leaving >= 0 && row[entering].Sign() > 0 {
			cells = append(cells, fractionCell(fraction.Of(new(big.Rat).Quo(row[rhs], row[entering]))))
		}
		table.Row(cells...)
	}
	cells := []any{"z"}
	if tableau.Phase == 1 {
		cells[0] = "w"
	}
	for _, entry := range tableau.Objective {
		cells = append(cells, fractionCell(signedFraction(fraction.Of(entry), t.maximize && tableau.Phase == 2)))
	}
	table.Row(cells...)
	return &table
}

func describePivot(t *constrained.Tableau) string {
	switch {
	case t.Leaving >= 0:
		text := fmt.Sprintf("Pivot %d: %s enters and %s leaves", t.Pivots+1, t.Columns[t.Entering], t.Columns[t.Basis[t.Leaving]])
		if t.Reason != "" {
			text += " (" + t.Reason + ")"
		}
		if t.Rows[t.Leaving][len(t.Columns)].Sign() == 0 {
			text += "; the point does not move"
		}
		return text + "."
	case t.Entering >= 0:
		return t.Columns[t.Entering] + " would enter, but no row limits it."
	case t.Phase == 2:
		return "No column improves z, so this tableau is optimal."
	case t.Objective[len(t.Columns)].Sign() == 0:
		return "w is 0, so this basis is feasible."
	}
	return "No column lowers w, and it is above 0."
}

// fractionCell writes a fraction, or a decimal where that would be too long to read.
func fractionCell(f constrained.Fraction) report.Numeral {
	const longest = 13
	if text := f.String(); f.Rat != nil && len(text) <= longest {
		return report.Numeral(text)
	}
	return report.Numeral(report.Number(f.Float64()))
}

func signedFraction(f constrained.Fraction, negate bool) constrained.Fraction {
	if negate {
		return f.Neg()
	}
	return f
}
