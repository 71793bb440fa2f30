package dataset

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is the shape of a table, as its sample shows it.
type layout struct {
	notation
	names     []string // one for each column
	numeric   []bool   // whether the sample shows a column to hold numbers
	hasHeader bool
	hasIndex  bool // the first column numbers the rows, and has no name
	offset    int  // where the data starts in the file's text
	line      int  // the number of that line
	rowBytes  int  // the usual length of a row
	notes     []string
}

func findLayout(s *sample, o *Options) (*layout, error) {
	l := &layout{notation: notation{separator: separatorsByName[o.Separator], missing: o.Missing}}
	if l.separator == 0 {
		l.separator = s.separator()
	}
	records, err := s.records(l.separator)
	if err != nil && len(records) < 2 {
		return nil, err // a later fault may be only the end of the sample; the full pass judges it
	}
	if len(records) == 0 {
		return nil, errNoRows
	}
	top, hasHeader := l.findTop(records, o)
	if top > 0 {
		l.notef("skipped the lines above line %d, where the table starts", s.lineAt(records[top].start))
	}
	var header [][]byte
	data := records[top:]
	start := data[0].start
	if l.hasHeader = hasHeader; hasHeader {
		header, start, data = data[0].cells, data[0].end, data[1:]
	}
	if len(data) == 0 {
		return nil, errNoRows
	}
	l.offset, l.line = s.offset+start, s.lineAt(start)
	l.rowBytes = (data[len(data)-1].end - start) / len(data)
	if hasHeader && s.hasRowNames(header, data) {
		header = slices.Concat([][]byte{nil}, header)
	}
	l.nameColumns(header, data)
	l.numeric = l.numericColumns(data, len(l.names))
	l.findDecimal(data, o)
	return l, nil
}

// hasRowNames recognizes R's write.table, which starts each row with its quoted
// name and gives those no cell in the header.
func (s *sample) hasRowNames(header [][]byte, data []record) bool {
	names, overhangs := map[string]bool{}, false
	for _, r := range data[:max(len(data)-1, 1)] { // the sample may end within its last record
		if len(r.cells) != len(header)+1 || s.text[r.start] != '"' || names[string(r.cells[0])] {
			return false
		}
		names[string(r.cells[0])], overhangs = true, overhangs || len(r.cells[len(header)]) > 0
	}
	return overhangs && len(names) > 1
}

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layout) findDecimal(data []record, o *Options) {
	if o.Decimal != "" {
		l.decimal = o.Decimal[0]
		return
	}
	l.decimal = decimalMark(data)
	hasComma := func(r record) bool {
		return slices.ContainsFunc(r.cells, func(cell []byte) bool { return bytes.IndexByte(cell, ',') >= 0 && isNumber(cell) })
	}
	switch {
	case !slices.ContainsFunc(data, hasComma):
	case l.decimal == ',' || l.decimal == 0 && l.separator == ';':
		l.notef("read the commas in numbers as decimal marks (see --decimal)")
	default:
		l.notef("read the commas in numbers as marks between thousands (see --decimal)")
	}
}

// numericColumns reports which columns hold at least as many numbers as words.
func (l *layout) numericColumns(records []record, width int) []bool {
	numbers, words := make([]int, width), make([]int, width)
	for _, r := range records {
		for j, cell := range r.cells[:min(len(r.cells), width)] {
			switch {
			case l.isMissing(cell):
			case isNumber(cell):
				numbers[j]++
			default:
				words[j]++
			}
		}
	}
	numeric := make([]bool, width)
	for j := range numeric {
		numeric[j] = numbers[j] >= max(words[j], 1)
	}
	return numeric
}

// nameColumns names the columns, but not the empty ones that a trailing
// separator makes.
func (l *layout) nameColumns(header [][]byte, data []record) {
	width := usualWidth(data)
	if len(header) == width+1 && string(header[0]) == "#" {
		header = header[1:] // as NumPy writes a header
	}
	if l.hasHeader {
		width = len(header)
	}
	isUsed := func(r record) bool { return len(r.cells) >= width && len(r.cells[width-1]) > 0 }
	for width > 1 && !isUsed(record{cells: header}) && !slices.ContainsFunc(data, isUsed) {
		width--
	}
	l.names = make([]string, width)
	for j := range l.names {
		if l.hasHeader {
			l.names[j] = canonical(header[j])
		}
	}
	l.names[0] = strings.TrimPrefix(l.names[0], "# ")
	l.hasIndex = l.hasHeader && width > 1 && (l.names[0] == "" || l.names[0] == "Unnamed: 0")
	for j, name := range l.names {
		if name == "" {
			l.names[j] = "column" + strconv.Itoa(j+1)
		}
	}
}
