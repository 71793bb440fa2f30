package dataset

import (
	"bytes"
	"cmp"
	"slices"
)

// findDecimal settles the decimal mark: by the options, by the cells, or else as
// the schema's own file had it.
func (l *layout) findDecimal(data []record, o *Options) {
	if o.Decimal != "" {
		l.decimal = o.Decimal[0]
		return
	}
	if l.decimal = decimalMark(data); l.decimal == 0 && o.Schema != nil && o.Schema.Decimal != "" {
		l.inheritDecimal(o.Schema)
	}
	hasComma := func(r record) bool {
		return slices.ContainsFunc(r.cells, func(cell []byte) bool { return bytes.IndexByte(cell, ',') >= 0 && isNumber(cell) })
	}
	switch {
	case !slices.ContainsFunc(data, hasComma):
	case l.likelyDecimal() == ',':
		l.notef("read the commas in numbers as decimal marks (see Options.Decimal)")
	default:
		l.notef("read the commas in numbers as marks between thousands (see Options.Decimal)")
	}
}

// inheritDecimal takes the mark of the schema's own file, unless this one has
// another separator that speaks against it. Then only a cell can say.
func (l *layout) inheritDecimal(s *Schema) {
	mark, separator := s.Decimal[0], string(l.separator)
	hasSeparator := len(l.names) > 1 && (separator == "," || separator == ";")
	if l.undecided = hasSeparator && separator != s.Separator && l.likelyDecimal() != mark; !l.undecided {
		l.decimal = mark
	}
}

// isColumnOfDecimalCommas reports whether the sample is the one feature of a model
// whose own file had decimal commas. With one column, it shows no separator.
func (s *sample) isColumnOfDecimalCommas(schema *Schema) bool {
	if schema.Decimal != "," || len(schema.Features) != 1 {
		return false
	}
	records, _ := s.records(';')
	return !slices.ContainsFunc(records, func(r record) bool { return bytes.ContainsRune(r.cells[0], ',') && !isNumber(r.cells[0]) })
}

// likelyDecimal is the mark if it is known. Otherwise, semicolons are used where
// the comma is taken.
func (n *notation) likelyDecimal() byte {
	if n.decimal == 0 && n.separator == ';' {
		return ','
	}
	return cmp.Or(n.decimal, '.')
}

// decimalMark returns the mark that most cells need, or 0 if none needs either.
func decimalMark(records []record) byte {
	const decisiveLead = 200
	pointLead := 0
	for _, r := range records {
		if max(pointLead, -pointLead) >= decisiveLead {
			break
		}
		for _, cell := range r.cells {
			_, withPoint := parseNumber(cell, '.')
			_, withComma := parseNumber(cell, ',')
			if withPoint && !withComma {
				pointLead++
			} else if withComma && !withPoint {
				pointLead--
			}
		}
	}
	return [...]byte{',', 0, '.'}[1+cmp.Compare(pointLead, 0)]
}

// checkThousands doubts the usual reading of points if a used column speaks against it.
func (l *layout) checkThousands(s selection) {
	l.undecided = l.undecided || l.decimal == 0 && l.separator != ';' &&
		slices.ContainsFunc(s.all(), func(j int) bool { return l.numeric[j] && mixesHundredsAndPoints(l.columnOf(l.sampled, j)) })
}

// mixesHundredsAndPoints reports whether a column has numbers such as 840 beside
// ones such as 1.120, in which the point may well stand between thousands.
func mixesHundredsAndPoints(cells [][]byte) bool {
	return slices.ContainsFunc(cells, func(cell []byte) bool {
		value, whole := wholeNumber(cell)
		return whole && max(value, -value) >= 100 && max(value, -value) < 1000
	}) && slices.ContainsFunc(cells, func(cell []byte) bool { return bytes.IndexByte(cell, '.') >= 0 && isNumber(cell) })
}
