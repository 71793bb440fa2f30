package dataset

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// notation is how a table writes numbers and missing cells.
type notation struct {
	decimal   byte // 0 while no cell has shown which mark it is
	separator byte
	missing   []string
	undecided bool // the evidence conflicts, so no cell may have two readings
}

func (n *notation) isMissing(cell []byte) bool {
	switch string(cell) {
	case "", "NA", "NaN", "nan", "NAN", "?":
		return true
	}
	return len(n.missing) > 0 && slices.Contains(n.missing, string(cell))
}

// number reads a cell that is not missing.
func (n *notation) number(cell []byte) (float64, error) {
	mark := n.likelyDecimal()
	value, ok := parseNumber(cell, mark)
	if !ok || n.decimal == 0 && bytes.ContainsAny(cell, ".,") {
		other, otherOK := parseNumber(cell, otherMark(mark))
		switch {
		case !ok && !otherOK:
			return 0, errWord
		case n.decimal != 0:
			return 0, errOtherMark
		case !ok:
			value = other
		case otherOK && !n.goesWithoutSaying(cell):
			return 0, errAmbiguous
		}
	}
	if math.IsInf(value, 0) {
		return 0, errInfinite
	}
	return value, nil
}

// goesWithoutSaying reports whether a cell such as 1.234 or 1,234 has its usual
// reading, where no cell has shown the decimal mark.
func (n *notation) goesWithoutSaying(cell []byte) bool {
	hasLikelyMark := bytes.IndexByte(cell, n.likelyDecimal()) >= 0
	return !n.undecided && (hasLikelyMark || n.separator == ',')
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// isNumber reports whether a cell is a number with either decimal mark.
func isNumber(cell []byte) bool {
	_, ok := parseNumber(cell, '.')
	if !ok {
		_, ok = parseNumber(cell, ',')
	}
	return ok
}

// parseNumber reads a decimal number, whose thousands may be grouped.
func parseNumber(cell []byte, decimal byte) (float64, bool) {
	if len(cell) > longestNumber {
		return 0, false
	}
	if value, end, ok := scanDecimal(cell, 0, decimal); ok && end == len(cell) {
		return value, true
	}
	if len(cell) == 0 || isLetter(cell[0]) && cell[0]|0x20 != 'i' {
		return 0, false // no word but inf is a number
	}
	text := strings.ReplaceAll(string(cell), "−", "-")
	digits := strings.TrimLeft(text, "+-")
	sign := text[:len(text)-len(digits)]
	if !strings.EqualFold(digits, "inf") && !strings.EqualFold(digits, "infinity") {
		if digits == "" || digits[0]-'0' > 9 && digits[0] != decimal {
			return 0, false
		}
		digits = ungroup(digits, decimal)
		if strings.Trim(digits, "0123456789eE+-"+string(decimal)) != "" {
			return 0, false // strconv would take hexadecimal and underscores too
		}
	}
	value, err := strconv.ParseFloat(sign+strings.Replace(digits, ",", ".", 1), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// ungroup removes the marks between the thousands of an unsigned number, if they
// are all the same and stand three digits apart.
func ungroup(number string, decimal byte) string {
	const groupSize = 3
	lead := len(number) - len(strings.TrimLeft(number, "0123456789"))
	mark, _ := utf8.DecodeRuneInString(number[lead:])
	if lead == 0 || lead > groupSize || number[0] == '0' ||
		mark != rune(otherMark(decimal)) && !strings.ContainsRune(" \u00a0\u202f\u2009'’", mark) {
		return number
	}
	whole, _, _ := strings.Cut(number, string(decimal))
	groups := strings.Split(whole, string(mark))
	for _, group := range groups[1:] {
		if len(group) != groupSize {
			return number
		}
	}
	return strings.Join(groups, "") + number[len(whole):]
}
