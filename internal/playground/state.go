package playground

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/report"
)

// State is all that the user has chosen. The page keeps it in its address.
type State map[string]string

// keyError is a mistake in the value of one key.
type keyError struct {
	key string
	error
}

func (e keyError) Unwrap() error { return e.error }

func mistakeIn(key, format string, args ...any) error {
	return keyError{key, fmt.Errorf(format, args...)}
}

// mistakeOf words an error. One in a formula keeps its caret.
func mistakeOf(err error) *Mistake {
	blamed, _ := errors.AsType[keyError](err)
	text, caret, _ := strings.Cut(report.Lines(err.Error()), "\n")
	if _, inFormula := errors.AsType[*formula.SyntaxError](err); !inFormula {
		text = report.Sentence(text)
	}
	return &Mistake{Key: blamed.key, Text: withoutFields(text), Caret: caret}
}

var fieldPrefix = regexp.MustCompile(`\b(\w*Options|Settings)\.`)

// withoutFields turns the library's Options.Ridge into Ridge, as its control is labelled.
func withoutFields(message string) string { return fieldPrefix.ReplaceAllString(message, "") }

// number reads a key. If it cannot, it sets d.invalid.
func (d *drawing) number(key string) float64 {
	v, err := catalog.ParseNumber(d.State[key])
	if err != nil {
		d.invalid = cmp.Or(d.invalid, error(keyError{key, err}))
	}
	return v
}

// count reads a whole number from 1 to most. If it cannot, it sets d.invalid.
func (d *drawing) count(key string, most int) int {
	n, err := strconv.Atoi(strings.TrimSpace(d.State[key]))
	if err != nil || n < 1 || n > most {
		d.invalid = cmp.Or(d.invalid, mistakeIn(key, "expected a whole number from 1 to %d, got %q", most, d.State[key]))
	}
	return n
}

func (d *drawing) on(key string) bool { return d.State[key] == "yes" }

func parseNumbers(text string) (numbers []float64, err error) {
	for entry := range strings.SplitSeq(strings.Trim(text, " ()"), ",") {
		v, err := catalog.ParseNumber(entry)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, v)
	}
	return numbers, nil
}

// point reads a key as a value for each of one or two variables. A point that was
// meant for another formula is cut short, or filled up with ones.
func (d *drawing) point(key string, variables []string) ([]float64, error) {
	x, err := parseNumbers(d.State[key])
	if err != nil {
		return nil, keyError{key, err}
	}
	if len(x) != len(variables) {
		if d.Moved == key && !d.Dragged {
			return nil, mistakeIn(key, "expected a number for %s", strings.Join(variables, " and one for "))
		}
		x = append(x, 1)[:len(variables)]
		d.State[key] = exactly(x...)
	}
	return x, nil
}

// checkVariables refuses a problem that a flat picture cannot show.
func checkVariables(key string, variables []string) error {
	const mostNamed = 6
	switch n := len(variables); {
	case n == 0:
		return mistakeIn(key, "the formula has no variables")
	case n > 2:
		return mistakeIn(key, "a picture has room for two variables, and this has %d (%s); the Problem view takes any number",
			n, strings.Join(variables[:min(n, mostNamed)], ", "))
	}
	return nil
}

// exactly writes numbers so that they read back as they are.
func exactly(numbers ...float64) string {
	texts := make([]string, len(numbers))
	for i, v := range numbers {
		texts[i] = strconv.FormatFloat(v+0, 'g', -1, 64)
	}
	return strings.Join(texts, ",")
}

// rounded keeps so many digits of a scale, and no more of v.
func rounded(v, scale float64, digits int) float64 {
	decimals := digits - int(math.Ceil(math.Log10(scale)))
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'f', max(decimals, 0), 64), 64)
	return short + 0
}

// positive is number for a value of which the library would take 0 for its default.
func (d *drawing) positive(key string) float64 {
	v := d.number(key)
	if !(v > 0) {
		d.invalid = cmp.Or(d.invalid, mistakeIn(key, "expected a number above 0, got %q", d.State[key]))
	}
	return v
}
