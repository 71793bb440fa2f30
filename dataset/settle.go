package dataset

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	fewestTelling = 3  // fewer levels say nothing about what a column is
	manyLevels    = 10 // fewer may be categories even if most occur once
)

// settle makes the schema from the survey, and takes the columns that tell
// nothing out of the selection.
func (l *layout) settle(s *selection, doubtful map[int]*census, o *Options) (*Schema, error) {
	schema := &Schema{Target: l.column(s.target, doubtful), Columns: l.names}
	if c := doubtful[s.target]; c != nil {
		if err := c.checkTarget(schema.Target.Levels, o.Labels); err != nil {
			return nil, err
		}
	}
	if l.decimal != 0 {
		schema.Decimal, schema.Separator = string(l.decimal), string(l.separator)
	}
	var kept []int
	noBaseline := o.NoBaseline
	for _, j := range s.features {
		column, c := l.column(j, doubtful), doubtful[j]
		if c != nil && c.isEmpty() {
			l.notef("left out column %s, which is empty", quote(column.Name))
			continue
		}
		if c != nil && c.isText() {
			if err := c.checkCategories(column.Levels); err != nil {
				return nil, err
			}
			column.NoBaseline, noBaseline = noBaseline, false
		}
		kept, schema.Features = append(kept, j), append(schema.Features, column)
	}
	if s.features = kept; schema.Width() == 0 {
		return nil, fmt.Errorf("it has no column to predict %s from; see Options.Separator, Options.Features and Options.Drop", quote(schema.Target.Name))
	}
	return schema, nil
}

func (l *layout) column(j int, doubtful map[int]*census) Column {
	column := Column{Name: l.names[j]}
	if c := doubtful[j]; c != nil && c.isText() {
		column.Levels = slices.Sorted(maps.Keys(c.levels))
	}
	return column
}

func (c *census) checkTarget(levels []string, labels bool) error {
	if err := c.checkSpelling(levels); err != nil && labels {
		return err
	}
	var fault string
	switch {
	case c.isEmpty():
		fault = "has no values"
	case len(levels) > 0 && !labels:
		fault = fmt.Sprintf("holds text, such as %s, but must hold numbers", quote(levels[0]))
	case len(levels) >= manyLevels && len(levels) == c.rows:
		fault = fmt.Sprintf("has another text in every row, such as %s, so it holds no classes", quote(levels[0]))
	case len(levels) == 0 && c.isText():
		return errNoCompleteRows
	default:
		return nil
	}
	return fmt.Errorf("the target %s %s; choose another column with Options.Target", quote(c.name), fault)
}

// checkCategories refuses text that is unlikely to be meant as categories.
func (c *census) checkCategories(levels []string) error {
	advice := fmt.Sprintf("leave it out with Options.Drop %s, or encode it as it is with Options.Categorical %[1]s", quote(c.name))
	switch n := len(levels); {
	case n == 0:
		return errNoCompleteRows
	case c.forced:
		return nil
	case n < fewestTelling:
	case shareUnit(levels):
		return fmt.Errorf("column %s holds numbers with a unit, such as %s; remove the unit, %s", quote(c.name), quote(levels[0]), advice)
	case n == c.rows || n >= manyLevels && 2*n > c.rows:
		return fmt.Errorf("column %s looks like names or IDs, with %d different texts in %d rows, such as %s; %s",
			quote(c.name), n, c.rows, quote(levels[0]), advice)
	}
	return c.checkSpelling(levels)
}

// shareUnit reports whether the levels are numbers with one currency sign before
// them, or one unit after them.
func shareUnit(levels []string) bool {
	isCurrency := func(r rune) bool { return unicode.Is(unicode.Sc, r) }
	units := map[string]bool{}
	for _, level := range levels {
		end := strings.LastIndexFunc(level, func(r rune) bool { return r >= '0' && r <= '9' }) + 1
		number := bytes.TrimSpace(bytes.TrimLeftFunc([]byte(strings.TrimPrefix(level[:end], "-")), isCurrency))
		if units[level[end:]] = true; !isNumber(number) {
			return false
		}
	}
	return len(units) == 1
}

// checkSpelling refuses two levels that may be one category, spelt in two ways.
func (c *census) checkSpelling(levels []string) error {
	seen := map[string]string{}
	for _, level := range levels {
		if earlier, repeated := seen[spelling(level)]; repeated && !c.forced {
			return fmt.Errorf("column %s has both %s and %s; spell them alike, or keep them apart with Options.Categorical %[1]s",
				quote(c.name), quote(earlier), quote(level))
		}
		seen[spelling(level)] = level
	}
	return nil
}

// spelling forgets a level's case, the width of its letters and a last period.
func spelling(level string) string {
	return strings.ToLower(strings.TrimSuffix(norm.NFKC.String(level), "."))
}

// respellings maps the spelling of each level to its code, for a later file that
// has "Yes." for "yes". It leaves out short codes among many, in which case often has a meaning,
// and is nil if the levels themselves differ only in spelling.
func respellings(levels []string) map[string]int {
	const shortestWord = 3
	codes := map[string]int{}
	for code, level := range levels {
		if _, repeated := codes[spelling(level)]; repeated {
			return nil
		}
		codes[spelling(level)] = code
	}
	maps.DeleteFunc(codes, func(word string, _ int) bool { return len(word) < shortestWord && len(levels) > 2 })
	return codes
}
