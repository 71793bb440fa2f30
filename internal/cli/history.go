package cli

import (
	"cmp"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/report"
)

// column is one measure of an iteration, in the table and in the trace.
type column struct {
	key   string                          // in the trace
	title string                          // in the table; "" leaves it to the trace
	value func(optmath.Iteration) float64 // nil leaves it to the table
	text  func(optmath.Iteration) string  // if set, what the table shows
}

var (
	objectiveColumn     = column{key: "objective", title: "f", value: func(it optmath.Iteration) float64 { return it.F }}
	gradNormColumn      = column{key: "gradient_norm", title: "‖∇f‖", value: func(it optmath.Iteration) float64 { return it.GradNorm }}
	stepColumn          = column{key: "step_length", title: "‖Δx‖", value: func(it optmath.Iteration) float64 { return it.StepLength }}
	rateColumn          = column{key: "rate", title: "rate", value: func(it optmath.Iteration) float64 { return it.Rate }}
	infeasibilityColumn = column{key: "infeasibility", title: "violation", value: func(it optmath.Iteration) float64 { return it.Infeasibility }}
	gapColumn           = column{key: "gap", title: "gap", value: func(it optmath.Iteration) float64 { return it.Gap }}
)

// titled returns the column under another title.
func (c column) titled(title string) column {
	c.title = title
	return c
}

const (
	mostShownVariables = 4
	// A table of more than mostRows shows only its ends.
	mostRows, firstRows, lastRows = 24, 8, 4
)

// history watches one run. It feeds the trace and the progress line as the run
// goes, and keeps what the table and the plot need, in bounded memory.
type history struct {
	inv       *invocation
	method    string
	variables []string
	columns   []column

	head, tail []historyRow // tail is a ring of the latest rows
	seen       int
	notes      int
	path       *chart.Path // for the plot
}

type historyRow struct {
	index  int
	values []float64 // the shown variables, then the columns
	texts  []string  // of the columns that have them
	note   string
}

// watch returns a history for inv.settings. Without variables, x is left out.
func (inv *invocation) watch(method string, variables []string, columns ...column) *history {
	return &history{inv: inv, method: method, variables: variables, columns: columns,
		tail: make([]historyRow, lastRows), path: &chart.Path{Name: method}}
}

func (h *history) shownVariables() []string {
	if len(h.variables) > mostShownVariables {
		return nil
	}
	return h.variables
}

func (h *history) observe(it optmath.Iteration) {
	h.method = cmp.Or(it.Method, h.method)
	row := &h.tail[h.seen%lastRows]
	row.index, row.note, row.values = it.Index, it.Note, row.values[:0]
	row.values = append(row.values, it.X[:len(h.shownVariables())]...)
	row.texts = row.texts[:0]
	for _, c := range h.columns {
		if c.value != nil {
			row.values = append(row.values, c.value(it))
		}
		if c.text != nil && h.inv.readable() {
			row.texts = append(row.texts, c.text(it))
		}
	}
	if h.seen < mostRows || h.inv.verbose && h.inv.readable() {
		h.head = append(h.head, historyRow{row.index, slices.Clone(row.values), slices.Clone(row.texts), row.note})
	}
	if it.Note != "" {
		h.notes++
	}
	if h.inv.plotPath != "" {
		h.path.Record(it)
	}
	if h.inv.trace != nil {
		h.inv.trace.write(h, it, row.values[len(h.shownVariables()):])
	}
	h.inv.progress.iterate(h.method, it)
	h.seen++
}

func (h *history) cells(row historyRow) []any {
	cells, shown := []any{row.index}, len(h.shownVariables())
	for _, value := range row.values[:shown] {
		cells = append(cells, value)
	}
	values, texts := row.values[shown:], row.texts
	for _, c := range h.columns {
		var cell any
		if c.value != nil {
			cell, values = values[0], values[1:]
		}
		if c.text != nil {
			cell, texts = report.Numeral(texts[0]), texts[1:]
		}
		if c.title != "" {
			cells = append(cells, cell)
		}
	}
	return append(cells, row.note)
}

// print shows the run as a table. The counter is its first title, such as "step".
func (h *history) print(counter string) {
	if h.seen == 0 || !h.inv.readable() {
		return
	}
	titles := append([]string{counter}, h.shownVariables()...)
	for _, c := range h.columns {
		titles = append(titles, c.title)
	}
	var table report.Table
	table.Header(slices.DeleteFunc(slices.Clone(titles), func(title string) bool { return title == "" })...)
	hiddenNotes := h.notes
	add := func(row historyRow) {
		table.Row(h.cells(row)...)
		if row.note != "" {
			hiddenNotes--
		}
	}
	whole := len(h.head) == h.seen
	for i, row := range h.head {
		if whole || i < firstRows {
			add(row)
		}
	}
	if !whole {
		table.Row("⋮")
		for i := h.seen - lastRows; i < h.seen; i++ {
			add(h.tail[i%lastRows])
		}
	}
	h.inv.table(&table)
	if hiddenNotes > 0 {
		h.inv.printf("  A safeguard acted in %s not shown; --verbose shows all.\n", report.Count(hiddenNotes, "row"))
	}
}
