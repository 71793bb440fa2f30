package dataset

import (
	"bytes"
	"slices"
)

// findTop returns the record at which the table starts, below any titles, and
// whether that record is a header.
func (l *layout) findTop(records []record, numeric []bool, o *Options) (top int, _ verdict) {
	switch o.Header {
	case WithHeader:
		return 0, isHeader
	case NoHeader:
		return 0, isData
	}
	width := len(numeric)
	if top = slices.IndexFunc(records, namesAll(o.knownNames())); top >= 0 && !l.anyData(records[:top], numeric) {
		return top, isHeader
	}
	if top = l.bestHeading(records, numeric); top >= 0 {
		return top, isHeader
	}
	isTitle := func(r record) bool {
		return width > 1 && r.filled() == 1 && len(r.cells[0]) > 0 && !isNumber(r.cells[0]) &&
			!slices.ContainsFunc(bytes.Fields(r.cells[0]), isNumber) && (numeric[0] || len(r.cells) < width)
	}
	top = max(0, slices.IndexFunc(records, func(r record) bool { return !isTitle(r) }))
	first, rest := records[top], records[top+1:]
	switch hasNumbers := slices.Contains(numeric, true); {
	case !hasNumbers && headsText(first, rest), o.Schema != nil && o.Schema.isHeadedBy(first):
		return top, isHeader
	case !hasNumbers:
		return top, isData
	}
	return top, l.judgeNumberedTop(first, rest, numeric)
}

// isHeadedBy reports whether a record names all the features, if they are several.
func (s *Schema) isHeadedBy(r record) bool {
	return len(s.Features) > 1 && namesAll(s.featureNames())(r)
}

// knowsAny reports whether one of the cells names a column of the schema's own file.
func (s *Schema) knowsAny(cells [][]byte) bool {
	columns := newFinder(append(s.featureNames(), s.Columns...))
	return slices.ContainsFunc(cells, func(cell []byte) bool { return columns.folded[fold(canonical(cell))] != nil })
}

func (s *Schema) featureNames() (names []string) {
	for _, feature := range s.Features {
		names = append(names, feature.Name)
	}
	return names
}

// knownNames are those that the header must hold, if there is one.
func (o *Options) knownNames() []string {
	if o.Schema == nil {
		names := append(slices.Clone(o.Features), o.Target)
		return slices.DeleteFunc(names, func(name string) bool { return name == "" || isNumber([]byte(name)) })
	}
	names := o.Schema.featureNames()
	if !slices.ContainsFunc(names, func(name string) bool { return !isNumber([]byte(name)) }) {
		names = append(names, o.Schema.Target.Name) // numbers alone could be a row of data
	}
	return names
}

func namesAll(names []string) func(record) bool {
	return func(r record) bool {
		if len(names) == 0 || !slices.ContainsFunc(r.cells, func(cell []byte) bool { return string(cell) == names[0] }) {
			return false
		}
		cells := map[string]bool{}
		for _, cell := range r.cells {
			cells[string(cell)] = true
		}
		return !slices.ContainsFunc(names, func(name string) bool { return !cells[name] })
	}
}

// tally counts what a record has where the data has numbers.
func (l *layout) tally(r record, numeric []bool) (numbers, words int) {
	for j, cell := range r.cells[:min(len(r.cells), len(numeric))] {
		switch {
		case !numeric[j] || l.isMissing(cell):
		case isNumber(cell):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

// anyData reports whether one of the records is plainly a row of data.
func (l *layout) anyData(records []record, numeric []bool) bool {
	return slices.ContainsFunc(records, func(r record) bool {
		numbers, words := l.tally(r, numeric)
		return numbers > 0 && words == 0 && 2*r.filled() > len(numeric)
	})
}

// bestHeading looks above the data for records that have words where the data
// has numbers, and returns the fullest, or -1. Of equals it takes the first that
// follows a gap, so a bad first row of data is never taken for the header.
func (l *layout) bestHeading(records []record, numeric []bool) int {
	best, mostFilled := -1, 0
	for i, r := range records {
		if l.anyData(records[i:i+1], numeric) {
			break
		}
		numbers, words := l.tally(r, numeric)
		filled := r.filled()
		isTitle := filled == 1 && len(r.cells[0]) > 0 && records[len(records)-1].filled() > 1
		if words > numbers && !isTitle && (filled > mostFilled || filled == mostFilled && r.afterGap) {
			best, mostFilled = i, filled
		}
	}
	return best
}

// headsText judges the first record of a table without numbers: a name, unlike
// a level, does not come again in its column.
func headsText(first record, rest []record) bool {
	for _, r := range rest {
		for j, cell := range r.cells[:min(len(r.cells), len(first.cells))] {
			if len(cell) > 0 && bytes.Equal(cell, first.cells[j]) {
				return false
			}
		}
	}
	return true
}
