package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
)

// Table lays out rows in columns. A column with any number in it is aligned to
// the right, and others to the left. The zero value is an empty table.
type Table struct {
	rows    [][]string
	numeric map[int]bool
}

// Numeral is text that is aligned as a number is, such as "12 ms".
type Numeral string

// Header adds a row of titles.
func (t *Table) Header(titles ...string) { t.rows = append(t.rows, lines(titles)) }

// Row adds a row of float64, int, Numeral or text cells.
func (t *Table) Row(cells ...any) {
	if t.numeric == nil {
		t.numeric = map[int]bool{}
	}
	row := make([]string, len(cells))
	for j, cell := range cells {
		switch cell := cell.(type) {
		case float64:
			row[j], t.numeric[j] = Number(cell), true
		case int:
			row[j], t.numeric[j] = strconv.Itoa(cell), true
		case Numeral:
			row[j], t.numeric[j] = string(cell), true
		default:
			row[j] = Line(fmt.Sprint(cell))
		}
	}
	t.rows = append(t.rows, row)
}

func lines(texts []string) []string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = Line(text)
	}
	return safe
}

// String returns the table, indented, with a line break after each row.
func (t *Table) String() string {
	const widestAligned = 60 // a longer cell overflows, and does not pad every other row
	widths := map[int]int{}
	for _, row := range t.rows {
		for j, cell := range row {
			if width := uniseg.StringWidth(cell); width <= widestAligned {
				widths[j] = max(widths[j], width)
			}
		}
	}
	var text strings.Builder
	for _, row := range t.rows {
		var line strings.Builder
		for j, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[j]-uniseg.StringWidth(cell)))
			if t.numeric[j] {
				line.WriteString("  " + padding + cell)
			} else {
				line.WriteString("  " + cell + padding)
			}
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}
