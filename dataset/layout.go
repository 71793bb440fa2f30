package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// layout is the shape of a table, as its sample shows it.
type layout struct {
	notation
	names        []string // one for each column
	numeric      []bool   // whether the sample shows a column to hold numbers
	hasHeader    bool
	unnamedFirst bool // the header has no name for the first column
	offset       int  // where the data starts in the file's text
	line         int  // the number of that line
	rowBytes     int  // the usual length of a row
	notes        []string
	sampled      []record // the first rows of data, until the columns are chosen

	numbersOnly bool // no column can be encoded or dropped, as under ReadNumbers
}

func findLayout(s *sample, o *Options) (*layout, error) {
	l := &layout{notation: notation{separator: separatorsByName[o.Separator], missing: o.Missing}}
	if l.separator == 0 {
		if l.separator = s.separator(); l.separator == ',' && o.Schema != nil && s.isColumnOfDecimalCommas(o.Schema) {
			l.separator = ';'
		}
	}
	records, err := s.records(l.separator)
	if err != nil && len(records) < 2 {
		return nil, err // a later fault may be only the end of the sample; the full pass judges it
	}
	if len(records) == 0 {
		return nil, errNoRows
	}
	records, numeric := l.withoutComments(s, records)
	top, verdict := l.findTop(records, numeric, o)
	var header [][]byte
	data := records[top:]
	start := data[0].start
	if top > 0 {
		l.notef("skipped the lines above line %d, where the table starts", s.lineAt(start))
	}
	if o.Header != NoHeader && (verdict != isHeader || l.anyData(data[:1], numeric)) {
		header = l.commentedHeader(s.text[:start], numeric, o.knownNames())
	}
	if header != nil && o.Schema != nil && !o.Schema.knowsAny(header) {
		header = nil // it is just a comment of as many words
	}
	switch {
	case header != nil:
	case verdict == inDoubt:
		return nil, below(s.line, errorAt(s.text, start, "%s may be the header or a row of data; say which with Options.Header yes or no",
			quote(trim(s.text[start:data[0].end]))))
	case verdict == isHeader:
		if numbers, words := l.tally(data[0], numeric); o.Header == "" && numbers >= max(words, 1) {
			l.notef("took the numbers in line %d for the names of the columns (see Options.Header)", s.lineAt(start))
		}
		header, start, data = data[0].cells, data[0].end, data[1:]
	}
	l.hasHeader = header != nil
	if len(data) == 0 {
		return nil, errNoRows
	}
	l.offset, l.line = s.offset+start, s.lineAt(start)
	l.rowBytes = (data[len(data)-1].end - start) / len(data)
	if l.hasHeader && s.hasRowNames(header, data, l.separator) {
		header = slices.Concat([][]byte{nil}, header)
	}
	l.nameColumns(header, data)
	l.numeric = l.numericColumns(data, len(l.names))
	l.findDecimal(data, o)
	l.sampled = data
	return l, nil
}

// withoutComments drops the records that are comments, and returns which columns
// hold numbers. The lower half of the sample is taken to be data, and shows that.
func (l *layout) withoutComments(s *sample, records []record) (_ []record, numeric []bool) {
	shape := func(records []record) []bool {
		body := records[len(records)/2:]
		return l.numericColumns(body, usualWidth(body))
	}
	hashed := func(r record) bool { return s.text[r.start] == '#' }
	plain := slices.DeleteFunc(slices.Clone(records), hashed)
	if len(plain) > 0 && len(plain) < len(records) {
		numeric = shape(plain)
		records = slices.DeleteFunc(records, func(r record) bool { return hashed(r) && isComment(r.cells, numeric) })
	}
	return records, shape(records)
}

// hasRowNames recognizes R's write.table, which starts each row with its name and
// gives those no cell in the header. Between commas, a bare number is no name: a
// decimal comma is the likelier cause of one more cell.
func (s *sample) hasRowNames(header [][]byte, data []record, separator byte) bool {
	isName := func(r record) bool {
		_, whole := wholeNumber(r.cells[0])
		return s.text[r.start] == '"' || !isNumber(r.cells[0]) || whole && separator != ','
	}
	names, overhangs := map[string]bool{}, false
	for _, r := range data[:max(len(data)-1, min(len(data), 2))] { // the sample may end within its last record
		if len(r.cells) != len(header)+1 || !isName(r) || names[string(r.cells[0])] {
			return false
		}
		names[string(r.cells[0])], overhangs = true, overhangs || len(r.cells[len(header)]) > 0
	}
	return overhangs && len(names) > 1
}

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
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
	if l.separator == ' ' && len(l.names[0]) > 1 {
		l.names[0] = strings.TrimPrefix(l.names[0], "#") // as gnuplot's files have it
	}
	l.unnamedFirst = l.hasHeader && width > 1 && l.names[0] == ""
	for j, name := range l.names {
		if name == "" {
			l.names[j] = "column" + strconv.Itoa(j+1)
		}
	}
}

// indexName is what pandas and R's readr call a column of row numbers that they read back.
var indexName = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|\.\.\.1)$`)
