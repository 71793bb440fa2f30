// Package tableau sets out the tables of the simplex method as a textbook does.
package tableau

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/report"
)

// Table lays out a tableau with its pivot in brackets, and the ratio test beside it.
func Table(tableau *constrained.Tableau, maximize bool) *report.Table {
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
			cells = append(cells, Cell(fraction.Of(entry)))
		}
		if i == tableau.Leaving {
			cells[1+entering] = "[" + Cell(fraction.Of(row[entering])) + "]"
		}
		if tableau.Leaving >= 0 && row[entering].Sign() > 0 {
			cells = append(cells, Cell(fraction.Of(new(big.Rat).Quo(row[rhs], row[entering]))))
		}
		table.Row(cells...)
	}
	cells := []any{"z"}
	if tableau.Phase == 1 {
		cells[0] = "w"
	}
	for _, entry := range tableau.Objective {
		cells = append(cells, Cell(Signed(fraction.Of(entry), maximize && tableau.Phase == 2)))
	}
	table.Row(cells...)
	return &table
}

// DescribePivot says what happens next to a tableau, or why nothing does.
func DescribePivot(t *constrained.Tableau) string {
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

// Cell writes a fraction, or a decimal where that would be too long to read.
func Cell(f constrained.Fraction) report.Numeral {
	const longest = 13
	if text := f.String(); f.Rat != nil && len(text) <= longest {
		return report.Numeral(text)
	}
	return report.Numeral(report.Number(f.Float64()))
}

// Signed returns a fraction, or its negative.
func Signed(f constrained.Fraction, negate bool) constrained.Fraction {
	if negate {
		return f.Neg()
	}
	return f
}
