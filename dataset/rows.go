package dataset

import (
	"errors"
	"math"
	"slices"
)

// treatment is what a pass does with the cells of a column.
type treatment uint8

const (
	ignore   treatment = iota
	asNumber           // parse it
	asWeight           // parse it, and refuse a negative one
	asLevel            // look it up among the known levels
	asLabel            // the same, but an unknown one is -1
	collect            // number the distinct cells of the chunk
)

// field is a column of the file, as a pass treats it.
type field struct {
	treatment
	slot           int // its place in a parsed row
	codes, respelt map[string]int
}

// rowParser turns text into rows that hold one number for each used column.
type rowParser struct {
	*layout
	fields         []field
	width          int // of a parsed row
	keepIncomplete bool
	slow           bool // the fast path does not apply
}

// parsedRows is what a chunk holds. A missing cell is NaN.
type parsedRows struct {
	values            []float64
	dropped, comments int
	words             []map[string]int // by slot, the collected cells and their numbers
}

func newRowParser(l *layout, used []int) *rowParser {
	p := &rowParser{layout: l, fields: make([]field, len(l.names)), width: len(used)}
	// The fast path knows neither a mark that needs quotes, nor -999 for a missing cell.
	p.slow = l.decimal == l.separator || l.undecided || slices.ContainsFunc(l.missing, func(word string) bool { return isNumber([]byte(word)) })
	for slot, j := range used {
		p.fields[j] = field{treatment: asNumber, slot: slot}
	}
	return p
}

func (p *rowParser) parse(text []byte, out *parsedRows) error {
	out.values, out.dropped, out.comments = out.values[:0], 0, 0
	clear(out.words)
	for c := (cursor{text: text, separator: p.separator}); c.at < len(text); {
		if text[c.at] == '#' && p.skipComment(&c) {
			out.comments++
			continue
		}
		filled := len(out.values)
		out.values = slices.Grow(out.values, p.width)
		missing, empty, err := p.parseRow(&c, out.values[filled:filled+p.width], out)
		switch {
		case err != nil:
			return err
		case empty:
		case missing && !p.keepIncomplete:
			out.dropped++
		default:
			out.values = out.values[:filled+p.width]
		}
	}
	return nil
}

// parseRow reads one record into row. It reports whether a used cell is missing,
// and whether all cells are empty.
func (p *rowParser) parseRow(c *cursor, row []float64, out *parsedRows) (missing, empty bool, err error) {
	start, cells, filled := c.at, 0, 0
	var fault *cellFault // waits, as a wrong number of cells is the better explanation
	for more := true; more; more = c.advance() {
		if p.isQuick(cells) {
			if quick := p.parsePlainNumbers(c, row, cells); quick > cells {
				cells, filled = quick, quick
				continue
			}
		}
		cell, err := c.cell()
		if err != nil {
			return false, false, err
		}
		j := cells
		if cells++; len(cell) > 0 {
			filled = cells
		}
		if j >= len(p.fields) || p.fields[j].treatment == ignore {
			continue
		}
		slot := p.fields[j].slot
		if p.isMissing(cell) {
			row[slot], missing = math.NaN(), true
		} else if row[slot], err = p.value(j, cell, out); err != nil && (fault == nil || errors.Is(fault.err, errUnseen)) {
			fault = &cellFault{cell, j, c.at, err}
		}
	}
	switch {
	case cells == 1 && isFence(c.text[start:]):
		return false, true, nil
	case filled > 0 && (cells < len(p.fields) || filled > len(p.fields)):
		return false, false, p.ragged(c.text, start, min(cells, max(filled, len(p.fields))))
	case fault == nil, errors.Is(fault.err, errUnseen) && missing && !p.keepIncomplete: // a dropped row may have any level
		return missing, filled == 0, nil
	}
	return false, false, p.explain(c.text, fault)
}

// isQuick reports whether the fast path may start at column j.
func (p *rowParser) isQuick(j int) bool {
	return j < len(p.fields) && p.fields[j].treatment == asNumber && !p.slow
}

// parsePlainNumbers is the fast path. It reads cells from column j on while they
// are plain numbers, stops at the end of the last, and returns the next column.
func (p *rowParser) parsePlainNumbers(c *cursor, row []float64, j int) int {
	text, separator, point := c.text, c.separator, p.likelyDecimal()
	for at := c.at; j < len(p.fields) && p.fields[j].treatment == asNumber; {
		value, end, ok := scanDecimal(text, at, point)
		if !ok {
			value, end, ok = scanWrapped(text, at, point)
		}
		if !ok || end == len(text) || text[end] != separator && !isLineEnd(text[end]) {
			break
		}
		row[p.fields[j].slot], c.at = value, end
		if j++; text[end] != separator {
			break
		}
		at = end + 1
	}
	return j
}

// scanWrapped is scanDecimal for a number after a space, or in quotes.
func scanWrapped(text []byte, at int, point byte) (value float64, end int, ok bool) {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	if at == len(text) || text[at] != '"' {
		return scanDecimal(text, at, point)
	}
	value, end, ok = scanDecimal(text, at+1, point)
	return value, end + 1, ok && end < len(text) && text[end] == '"'
}

// value reads a cell of column j that is not missing.
func (p *rowParser) value(j int, cell []byte, out *parsedRows) (float64, error) {
	f := &p.fields[j]
	switch f.treatment {
	case collect:
		return float64(out.collect(f.slot, p.width, cell)), nil
	case asLevel, asLabel:
		return f.level(cell)
	}
	value, err := p.number(cell)
	if f.treatment == asWeight && value < 0 {
		return 0, errNegative
	}
	return value, err
}

func (f *field) level(cell []byte) (float64, error) {
	code, known := f.codes[string(cell)]
	if !known {
		code, known = f.codes[canonical(cell)]
	}
	if !known {
		code, known = f.respelt[spelling(string(cell))]
	}
	if known {
		return float64(code), nil
	}
	if f.treatment == asLabel {
		return -1, nil
	}
	return 0, errUnseen
}

// collect returns the number of a cell among the distinct cells of its slot.
func (r *parsedRows) collect(slot, width int, cell []byte) int {
	if r.words == nil {
		r.words = make([]map[string]int, width)
	}
	if r.words[slot] == nil {
		r.words[slot] = map[string]int{}
	}
	words := r.words[slot]
	code, known := words[string(cell)]
	if !known {
		code = len(words)
		words[string(cell)] = code
	}
	return code
}
