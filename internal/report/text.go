// Package report formats results for people and for programs: numbers, tables,
// JSON, and users' text made harmless.
package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number formats v to six significant digits.
func Number(v float64) string { return Digits(v, 6) }

// Digits formats v to at most the given significant digits, as in 4.07e-10.
func Digits(v float64, digits int) string {
	switch {
	case v == 0:
		return "0"
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "-∞"
	}
	mantissa, exponent, found := strings.Cut(strconv.FormatFloat(v, 'g', digits, 64), "e")
	if !found {
		return mantissa
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}

// SmallAnswer is the most numbers of an answer that a report shows whole.
const SmallAnswer = 50

// Vector formats a point as 2 or (2, 3), and leaves out the middle of a long one.
func Vector(v []float64) string {
	const first = 6
	if len(v) == 1 {
		return Number(v[0])
	}
	var entries []string
	for i, entry := range v {
		if len(v) <= SmallAnswer || i < first || i == len(v)-1 {
			entries = append(entries, Number(entry))
		} else if i == first {
			entries = append(entries, "…")
		}
	}
	return "(" + strings.Join(entries, ", ") + ")"
}

// Count formats a count with its noun, as in "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Sentence gives a clause a full stop, and a capital if it starts with a plain word.
func Sentence(clause string) string {
	word, _, _ := strings.Cut(clause, " ")
	plain := word == "a" || len(word) > 1 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_:,;-'") == ""
	if plain {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return strings.TrimSuffix(clause, ".") + "."
}

// Line makes text safe to print within one line of a terminal: characters that
// would control the terminal or reorder the line become visible escapes.
func Line(text string) string { return escape(text, "") }

// Lines is Line for text whose line breaks and tabs are meant.
func Lines(text string) string { return escape(text, "\n\t") }

func escape(text, allowed string) string {
	isUnsafe := func(r rune) bool {
		return !isPlain(r) && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(allowed, r)
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// isPlain holds for the ASCII characters that fill one column of a terminal.
func isPlain(r rune) bool { return ' ' <= r && r <= '~' }

// Cell makes text safe for a CSV file: what a spreadsheet would run as a formula
// gets an apostrophe in front. A number such as -1 stays as it is.
func Cell(text string) string {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" || !strings.ContainsAny(trimmed[:1], "=+-@") {
		return text
	}
	if v, err := strconv.ParseFloat(trimmed, 64); err == nil && !math.IsInf(v, 0) {
		return text
	}
	return "'" + text
}
