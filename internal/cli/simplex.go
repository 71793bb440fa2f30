package cli

import (
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/tableau"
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

// The simplex method has no gap on its way, and measures its slope by the best reduced cost.
var simplexTitles = map[string]string{gapColumn.key: "", gradNormColumn.key: "best gain"}

// print shows the tableaus, or if there are none the table of iterations.
func (t *tableaus) print(inv *invocation, h *history) {
	if len(t.kept) == 0 {
		for i, c := range h.columns {
			if title, differs := simplexTitles[c.key]; differs && h.method == string(constrained.Simplex) {
				h.columns[i].title = title
			}
		}
		h.print("iteration")
		return
	}
	for k, step := range t.kept {
		if k == len(t.kept)-1 && t.hidden > 0 {
			inv.printf("\n  ⋮ %d more (--verbose)\n", t.hidden)
		}
		switch {
		case k == 0 && step.Phase == 1:
			inv.printf("\nPhase 1: minimize w, the sum of the artificial variables.\n")
		case k > 0 && t.kept[k-1].Phase != step.Phase:
			inv.printf("\nPhase 2: the objective itself, from that feasible basis.\n")
		}
		inv.table(tableau.Table(step, t.maximize))
		inv.printf("  %s\n", tableau.DescribePivot(step))
	}
}
