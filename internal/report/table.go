package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
)

// Table lays out rows in columns. A column with any number in it is aligned to
// the right, and others to the left. The zero value is an empty table.
type Table struct {
	rows    [][]string
	numeric []bool // of each column
}

// Numeral is text that is aligned as a number is, such as "12 ms".
type Numeral string

// Header adds a row of titles.
func (t *Table) Header(titles ...string) {
	row := t.add(len(titles))
	for j, title := range titles {
		row[j] = Line(title)
	}
}

// Row adds a row of float64, int, Numeral or text cells.
func (t *Table) Row(cells ...any) {
	row := t.add(len(cells))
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
}

// Cells returns the text of each row, for a layout other than that of String.
func (t *Table) Cells() [][]string { return t.rows }

// add returns the cells of a new row.
func (t *Table) add(cells int) []string {
	t.numeric = append(t.numeric, make([]bool, max(0, cells-len(t.numeric)))...)
	row := make([]string, cells)
	t.rows = append(t.rows, row)
	return row
}

// String returns the table, indented, with a line break after each row.
func (t *Table) String() string {
	const widestAligned = 60 // a longer cell overflows, and does not pad every other row
	widths := make([]int, len(t.numeric))
	for _, row := range t.rows {
		for j, cell := range row {
			if w := width(cell); w <= widestAligned {
				widths[j] = max(widths[j], w)
			}
		}
	}
	lineLength := len("\n")
	for _, w := range widths {
		lineLength += len("  ") + w
	}
	text := make([]byte, 0, len(t.rows)*lineLength)
	for _, row := range t.rows {
		for j, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[j]-width(cell)))
			left, right := cell, padding
			if t.numeric[j] {
				left, right = padding, cell
			}
			text = append(append(append(text, "  "...), left...), right...)
		}
		text = append(bytes.TrimRight(text, " "), '\n')
	}
	return string(text)
}

// width counts the columns that text fills in a terminal.
func width(text string) int {
	for _, r := range text {
		if !isPlain(r) {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}
