package dataset

import (
	"bytes"
	"slices"
	"unicode"
)

// isRemark reports whether a line is a comment in any table: its # stands apart
// from what follows, so it does not start a cell such as #N/A or #ff0000.
func isRemark(line []byte, separator byte) bool {
	if len(line) < 2 || line[0] != '#' {
		return string(line) == "#"
	}
	return line[1] == ' ' || line[1] == '#' || isLineEnd(line[1]) || line[1] == '\t' && separator != '\t'
}

// isComment judges the cells of a record that starts with a # and is no remark.
// It is a comment if it cannot be a row of the table, or is one that was commented out.
func isComment(cells [][]byte, numeric []bool) bool {
	if len(cells) == 1 && len(numeric) > 1 {
		return true
	}
	return numeric[0] && (len(cells) != len(numeric) || isNumber(cells[0][1:]))
}

// skipComment moves past the line at the cursor, which starts with a #, if it is a comment.
func (l *layout) skipComment(c *cursor) bool {
	end := nextLine(c.text, c.at)
	line := c.text[c.at:end]
	if !isRemark(line, l.separator) && !isComment(cellsOf(line, l.separator), l.numeric) {
		return false
	}
	c.at = end
	return true
}

// cellsOf splits one line. A quote that is never closed ends it.
func cellsOf(line []byte, separator byte) (cells [][]byte) {
	c := cursor{text: line, separator: separator}
	for more := true; more; more = c.advance() {
		cell, err := c.cell()
		if err != nil {
			break
		}
		cells = append(cells, cell)
	}
	return cells
}

// commentedHeader finds the columns' names among the comments above the data, as
// NumPy and gnuplot have them: the last line that fits, or one with the names that are asked for.
func (l *layout) commentedHeader(above []byte, numeric []bool, known []string) (header [][]byte) {
	for at := 0; at < len(above); at = nextLine(above, at) {
		if above[at] != '#' {
			continue
		}
		line := trim(bytes.TrimLeft(above[at:nextLine(above, at)], "#"))
		if label, rest, found := bytes.Cut(line, []byte(": ")); found && !bytes.ContainsAny(label, " \t,;|") {
			line = rest // as in "columns: x y"
		}
		for _, separator := range []byte{l.separator, '\t', ',', ' '} {
			r := record{cells: cellsOf(line, separator)}
			if separator == ' ' {
				r.cells = joinUnits(r.cells)
			}
			if len(r.cells) == len(numeric)+1 && len(r.cells[len(numeric)]) == 0 {
				r.cells = r.cells[:len(numeric)] // a trailing separator
			}
			if len(r.cells) != len(numeric) {
				continue
			}
			if namesAll(known)(r) {
				return r.cells
			}
			if numbers, words := l.tally(r, numeric); words > numbers && bytes.ContainsFunc(line, unicode.IsLetter) {
				header = r.cells
			}
			break
		}
	}
	return header
}

// joinUnits keeps a unit in brackets with its name, as in "x (m)".
func joinUnits(words [][]byte) (names [][]byte) {
	open := false
	for _, word := range words {
		if len(names) > 0 && (open || bytes.IndexAny(word, "([") == 0) {
			names[len(names)-1] = slices.Concat(names[len(names)-1], []byte(" "), word)
		} else {
			names = append(names, word)
		}
		name := names[len(names)-1]
		open = bytes.LastIndexAny(name, "([") > bytes.LastIndexAny(name, ")]")
	}
	return names
}
