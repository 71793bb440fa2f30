package cli

import (
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

const mostShownTerms = 40

// printEstimates shows a table of estimates, and with --verbose all its rows and digits.
func (inv *invocation) printEstimates(t *model.Table) {
	shown, digits := inv.shownTerms(len(t.Estimates)), 6
	if inv.verbose {
		digits = 16
	}
	inv.printf("\n%s", t.Format(shown, digits))
	inv.printHiddenTerms(len(t.Estimates) - shown)
}

// printMatrix shows a matrix with a row and a column for each estimate, such as their covariance.
func (inv *invocation) printMatrix(title string, t *model.Table, m mat.Symmetric) {
	shown, titles := inv.shownTerms(len(t.Estimates)), []string{title}
	for _, e := range t.Estimates[:shown] {
		titles = append(titles, e.Name)
	}
	var table report.Table
	table.Header(titles...)
	for i := range shown {
		cells := []any{titles[1+i]}
		for j := range shown {
			cells = append(cells, figure(m.At(i, j), 4))
		}
		table.Row(cells...)
	}
	inv.table(&table)
	inv.printHiddenTerms(len(t.Estimates) - shown)
}

func setEstimatesJSON(o *report.Object, t *model.Table) {
	for key, value := range t.Fields {
		o.Set(key, value)
	}
}

func (inv *invocation) shownTerms(count int) int {
	if inv.verbose {
		return count
	}
	return min(count, mostShownTerms)
}

func (inv *invocation) printHiddenTerms(count int) {
	if count > 0 {
		inv.printf("  and %s; --verbose shows all\n", report.Count(count, "more term"))
	}
}

func orNull(value any, known bool) any {
	if !known {
		return nil
	}
	return value
}
