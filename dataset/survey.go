package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const mostLevels = 1000

// census is what a pass has learnt of a column that the sample left in doubt.
type census struct {
	name           string
	forced         bool // it is to be categories, whatever it holds
	numbers, words int
	levels         map[string]bool // of the complete rows
	rows           int             // that are complete
}

// survey reads the whole file for the levels of its text columns. It is not
// needed, and not made, if the sample shows numbers in every used column.
// The result has a census for each column in doubt, by position.
func (f *File) survey(ctx context.Context, s selection, categorical []int) (map[int]*census, error) {
	parser := newRowParser(f.layout, s.all())
	parser.keepIncomplete = true
	doubtful := map[int]*census{}
	for _, j := range s.all() {
		if forced := slices.Contains(categorical, j); j != s.weights && (forced || !f.layout.numeric[j]) {
			parser.fields[j].treatment = collect
			doubtful[j] = &census{name: f.layout.names[j], forced: forced, levels: map[string]bool{}}
		}
	}
	if len(doubtful) == 0 {
		return nil, nil
	}
	inOrder := slices.Sorted(maps.Keys(doubtful))
	return doubtful, f.parseRows(ctx, parser, func(rows *parsedRows) error {
		complete := completeRows(rows, parser, doubtful)
		for _, j := range inOrder {
			c := doubtful[j]
			if c.add(rows, parser.fields[j].slot, complete); len(c.levels) > mostLevels && c.isText() {
				return c.tooManyLevels(j == s.target)
			}
		}
		return nil
	})
}

// completeRows marks the rows that miss no cell. Columns that have had no value
// so far do not count, since they may turn out to be empty and be left out.
func completeRows(rows *parsedRows, p *rowParser, doubtful map[int]*census) []bool {
	excused := make([]bool, p.width)
	for j, c := range doubtful {
		slot := p.fields[j].slot
		excused[slot] = c.isEmpty() && (rows.words == nil || len(rows.words[slot]) == 0)
	}
	complete := make([]bool, 0, len(rows.values)/p.width)
	for row := range slices.Chunk(rows.values, p.width) {
		whole := true
		for slot, value := range row {
			whole = whole && (!math.IsNaN(value) || excused[slot])
		}
		complete = append(complete, whole)
	}
	for j, c := range doubtful {
		if c.isEmpty() && !excused[p.fields[j].slot] {
			forgetLevels(doubtful) // the column is not empty, so all earlier rows were incomplete
		}
	}
	return complete
}

func forgetLevels(doubtful map[int]*census) {
	for _, c := range doubtful {
		clear(c.levels)
		c.rows = 0
	}
}

// add counts the cells that a chunk has in one slot.
func (c *census) add(rows *parsedRows, slot int, complete []bool) {
	if rows.words == nil {
		return
	}
	words, width := rows.words[slot], len(rows.words)
	all, kept := make([]int, len(words)), make([]int, len(words))
	for i, isComplete := range complete {
		if code := rows.values[i*width+slot]; !math.IsNaN(code) {
			if all[int(code)]++; isComplete {
				kept[int(code)]++
			}
		}
	}
	for word, code := range words {
		if isNumber([]byte(word)) {
			c.numbers += all[code]
		} else {
			c.words += all[code]
		}
		if c.rows += kept[code]; kept[code] > 0 && len(c.levels) <= mostLevels {
			c.levels[canonical([]byte(word))] = true
		}
	}
}

func (c *census) isEmpty() bool { return c.numbers+c.words == 0 }
func (c *census) isText() bool  { return c.forced || c.words > c.numbers }

func (c *census) tooManyLevels(isTarget bool) error {
	advice := "leave it out with --drop " + quote(c.name)
	if isTarget {
		advice = "choose another column with --target"
	}
	return fmt.Errorf("column %s has more than %d different texts, which is the limit; %s", quote(c.name), mostLevels, advice)
}

// settle makes the schema from the survey, and takes the columns that tell
// nothing out of the selection.
func (l *layout) settle(s *selection, doubtful map[int]*census, labels bool) (*Schema, error) {
	schema := &Schema{Target: l.column(s.target, doubtful), Columns: l.names}
	if c := doubtful[s.target]; c != nil && c.isEmpty() {
		return nil, fmt.Errorf("the target %s has no values; choose another column with --target", quote(c.name))
	}
	if schema.Target.isText() && !labels {
		return nil, fmt.Errorf("the target %s holds text, such as %s, but must hold numbers; choose another column with --target",
			quote(schema.Target.Name), quote(schema.Target.Levels[0]))
	}
	var kept []int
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
		}
		kept, schema.Features = append(kept, j), append(schema.Features, column)
	}
	if s.features = kept; schema.Width() == 0 {
		return nil, fmt.Errorf("it has no column to predict %s from; see --separator, --features and --drop", quote(schema.Target.Name))
	}
	return schema, nil
}

func (l *layout) column(j int, doubtful map[int]*census) Column {
	column := Column{Name: l.names[j]}
	if c := doubtful[j]; c != nil && c.isText() {
		column.Levels = slices.Sorted(maps.Keys(c.levels))
		if first, second, found := lookAlikes(column.Levels); found {
			l.notef("column %s has both %s and %s, which are read as different categories",
				quote(column.Name), quote(first), quote(second))
		}
	}
	return column
}

var errNoCompleteRows = errors.New("every row misses a value in a used column; leave the emptiest columns out with --drop")

// checkCategories refuses text that is unlikely to be meant as categories.
func (c *census) checkCategories(levels []string) error {
	const fewestTelling, manyLevels = 3, 10
	advice := fmt.Sprintf("leave it out with --drop %s, or encode it as it is with --categorical %[1]s", quote(c.name))
	switch n := len(levels); {
	case n == 0:
		return errNoCompleteRows
	case c.forced || n < fewestTelling:
		return nil
	case shareUnit(levels):
		return fmt.Errorf("column %s holds numbers with a unit, such as %s; remove the unit, %s", quote(c.name), quote(levels[0]), advice)
	case n == c.rows || n >= manyLevels && 2*n > c.rows:
		return fmt.Errorf("column %s looks like names or IDs, with %d different texts in %d rows, such as %s; %s",
			quote(c.name), n, c.rows, quote(levels[0]), advice)
	}
	return nil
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

// lookAlikes finds two levels that differ only in case, width or a last period.
func lookAlikes(levels []string) (first, second string, found bool) {
	seen := map[string]string{}
	for _, level := range levels {
		folded := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(level), "."))
		if earlier, repeated := seen[folded]; repeated {
			return earlier, level, true
		}
		seen[folded] = level
	}
	return "", "", false
}
