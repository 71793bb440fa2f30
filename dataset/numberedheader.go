package dataset

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// verdict is the answer to whether a row is a header.
type verdict int

const (
	isData verdict = iota
	isHeader
	inDoubt
)

// fewestCompared rows have to lie below a cell before it can stand out from them.
const fewestCompared = 3

// judgeNumberedTop judges a first row that has numbers where the data has them.
// It is a header all the same if they count the columns, as in pandas' 0, 1,
// target or in a row of years, and the rows below look different.
func (l *layout) judgeNumberedTop(first record, rest []record, numeric []bool) verdict {
	const (
		fewestConvincing = 5 // counted columns that need no other evidence
		fewestLikely     = 3
		earliestYear     = 1000
	)
	var counted []int
	strangers, floats, newLevel := 0, 0, false
	for j, cell := range first.cells[:min(len(first.cells), len(numeric))] {
		below := l.columnOf(rest, j)
		if !numeric[j] {
			newLevel = newLevel || !l.isMissing(cell) && isNewLevel(cell, below)
		} else if isNumber(cell) {
			value, whole := wholeNumber(cell)
			if !whole || len(counted) > 0 && value != counted[len(counted)-1]+1 {
				return isData
			}
			counted = append(counted, value)
			if standsOut(value, below) {
				strangers++
				floats += countFunc(below, isPrintedFloat)
			}
		}
	}
	n := len(counted)
	if n == 0 {
		return isData
	}
	_, words := l.tally(first, numeric)
	fromZero, afterIndex := counted[0] == 0, len(first.cells[0]) == 0
	switch {
	case words > 0 && (fromZero || n > 1):
		return isHeader
	case fromZero && (n >= fewestConvincing || n > 1 && (afterIndex || newLevel) || n >= fewestLikely && strangers > 0):
		return isHeader
	case newLevel && (fromZero || n > 1):
		return inDoubt
	case fromZero && n > 1 && (n >= fewestLikely || strangers == n || floats > 0):
		return inDoubt
	case strangers == n && (n >= fewestLikely || n > 1 && counted[0] > earliestYear):
		return inDoubt
	}
	return isData
}

// columnOf returns the cells of column j that are not missing.
func (l *layout) columnOf(records []record, j int) (cells [][]byte) {
	for _, r := range records {
		if j < len(r.cells) && !l.isMissing(r.cells[j]) {
			cells = append(cells, r.cells[j])
		}
	}
	return cells
}

// wholeNumber reads a number that is written with digits alone.
func wholeNumber(cell []byte) (int, bool) {
	value, err := strconv.Atoi(string(cell))
	return value, err == nil
}

// isNewLevel reports whether a word is the only one of its column that does not come again.
func isNewLevel(word []byte, below [][]byte) bool {
	counts := map[string]int{}
	for _, cell := range below {
		counts[string(cell)]++
	}
	for _, count := range counts {
		if count == 1 {
			return false
		}
	}
	return counts[string(word)] == 0 && len(counts) > 1
}

// standsOut reports whether a whole number is the only one of its column, or lies
// further from the others than they do from each other.
func standsOut(value int, below [][]byte) bool {
	if len(below) < fewestCompared {
		return false
	}
	if !slices.ContainsFunc(below, func(cell []byte) bool { _, whole := wholeNumber(cell); return whole }) {
		return true
	}
	least, most := math.Inf(1), math.Inf(-1)
	for _, cell := range below {
		if v, ok := parseNumber(cell, '.'); ok {
			least, most = min(least, v), max(most, v)
		}
	}
	span := most - least
	return span > 0 && (float64(value) < least-span || float64(value) > most+span)
}

// isPrintedFloat recognizes a number from a program that writes 1 as 1.0.
func isPrintedFloat(cell []byte) bool {
	const fullPrecision = 16
	return len(cell) >= fullPrecision || bytes.HasSuffix(cell, []byte(".0")) || bytes.HasSuffix(cell, []byte(",0"))
}
