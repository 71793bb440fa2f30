package dataset

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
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
			break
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

// isText is false for a column of numbers even if most of its cells are one or
// two words, such as "n/a": these are strays, and must not retype it.
func (c *census) isText() bool {
	if c.forced || c.words <= c.numbers {
		return c.forced
	}
	numbers := countFunc(slices.Collect(maps.Keys(c.levels)), func(level string) bool { return isNumber([]byte(level)) })
	return numbers <= 2*(len(c.levels)-numbers)
}

func (c *census) tooManyLevels(isTarget bool) error {
	advice := "leave it out with Options.Drop " + quote(c.name)
	if isTarget {
		advice = "choose another column with Options.Target"
	}
	return fmt.Errorf("column %s has more than %d different texts, which is the limit; %s", quote(c.name), mostLevels, advice)
}
