package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
)

const largestIndex = math.MaxInt32

// looksLikeLIBSVM reports whether most lines that have more than a label go on
// with index:value pairs.
func looksLikeLIBSVM(text []byte) bool {
	pairLines, otherLines := 0, 0
	for at := 0; at < len(text) && pairLines+otherLines < fewestLines; {
		start := at
		at = nextLine(text, start)
		const longestJudged = 1000
		line, _, _ := bytes.Cut(text[start:min(at, start+longestJudged)], []byte("#"))
		words := bytes.Fields(line)
		switch {
		case len(words) == 0, len(words) == 1 && isNumber(words[0]):
		case 2*countFunc(words[1:], isPair) >= len(words) && !bytes.ContainsAny(words[0], ";|") &&
			(isNumber(words[0]) || !bytes.ContainsAny(words[0], ",-/")):
			pairLines++
		default:
			otherLines++
		}
	}
	return pairLines >= max(otherLines, 1)
}

func isPair(word []byte) bool {
	return bytes.Count(word, []byte(":")) == 1 && !bytes.ContainsAny(word, ",;")
}

// parseLIBSVM reads lines of the form: label [qid:n] index:value … [# comment].
// Index holds the file's own indices, and Start the end of each row.
func parseLIBSVM(text []byte, out *sparseRows) error {
	out.labels, out.Start, out.Index, out.Value = out.labels[:0], out.Start[:0], out.Index[:0], out.Value[:0]
	for c := (cursor{text: text, separator: ' '}); c.at < len(text); c.at = nextLine(text, c.at) {
		if !c.atWord() {
			continue
		}
		if err := out.parseLine(&c); err != nil {
			return errorAt(text, c.at, "%v", err)
		}
	}
	return nil
}

// atWord moves to the next word of the line, if there is one before any comment.
func (c *cursor) atWord() bool {
	c.skipPadding()
	return c.at < len(c.text) && !isLineEnd(c.text[c.at]) && c.text[c.at] != '#'
}

// word reads up to the next blank or comment.
func (c *cursor) word() []byte {
	start := c.at
	for !c.endsWord(c.at) {
		c.at++
	}
	return c.text[start:c.at]
}

func (c *cursor) endsWord(at int) bool {
	return at == len(c.text) || c.endsCell(c.text[at]) || c.text[at] == '#'
}

// finiteNumber reads the rest of a word as a number.
func (c *cursor) finiteNumber() (float64, bool) {
	if value, end, ok := scanDecimal(c.text, c.at, '.'); ok && c.endsWord(end) {
		c.at = end
		return value, true
	}
	word := c.word()
	value, ok := parseNumber(word, '.')
	return value, ok && !math.IsInf(value, 0) && !bytes.Contains(word, []byte(","))
}

func (r *sparseRows) parseLine(c *cursor) error {
	start, first := c.at, len(r.Index)
	label, ok := c.finiteNumber()
	if !ok {
		return fmt.Errorf("the label %s is not a finite number, as LIBSVM format needs", quote(c.text[start:c.at]))
	}
	for c.atWord() {
		if err := r.parsePair(c); err != nil {
			return err
		}
	}
	r.labels, r.Start = append(r.labels, label), append(r.Start, len(r.Index))
	return sortPairs(r.Index[first:], r.Value[first:])
}

func (r *sparseRows) parsePair(c *cursor) error {
	start := c.at
	index, colon := scanDigits(c.text, start, 0)
	if colon == start || colon == len(c.text) || c.text[colon] != ':' {
		if word := c.word(); !bytes.HasPrefix(word, []byte("qid:")) {
			return fmt.Errorf("%s is not of the form index:value, with a whole index from 0", quote(word))
		}
		return nil
	}
	if index > largestIndex || colon-start > mostDigits {
		return fmt.Errorf("the index of %s is above the limit of %d", quote(c.word()), largestIndex)
	}
	c.at = colon + 1
	value, ok := c.finiteNumber()
	if !ok {
		return fmt.Errorf("the value of %s is not a finite number", quote(c.text[start:c.at]))
	}
	r.Index, r.Value = append(r.Index, int32(index)), append(r.Value, value)
	return nil
}

// sortPairs puts a row in order, and refuses a repeated index.
func sortPairs(indices []int32, values []float64) error {
	if ascending(indices) {
		return nil
	}
	type pair struct {
		index int32
		value float64
	}
	pairs := make([]pair, len(indices))
	for k := range pairs {
		pairs[k] = pair{indices[k], values[k]}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.index, b.index) })
	for k, p := range pairs {
		if indices[k], values[k] = p.index, p.value; k > 0 && p.index == indices[k-1] {
			return fmt.Errorf("the index %d is repeated", p.index)
		}
	}
	return nil
}

// checkIndexBase refuses a file whose indices count from 0 where training's count
// from 1, or the other way round, as scikit-learn's and LIBSVM's do. A rare first
// feature looks the same, but then moving the indices makes fewer of them known.
func (s *Schema) checkIndexBase(occurring []int) error {
	if len(occurring) == 0 {
		return nil
	}
	gain := func(shift int) (known int) {
		for _, index := range occurring {
			if _, found := slices.BinarySearch(s.Indices, index+shift); found {
				known++
			}
			if _, found := slices.BinarySearch(s.Indices, index); found {
				known--
			}
		}
		return known
	}
	const advice = "; give Options.IndexShift %d to move them, or 0 to read them as they are"
	switch hasZero, hadZero := occurring[0] == 0, s.Indices[0] == 0; {
	case hasZero && !hadZero && (gain(1) > 0 || gain(1) == 0 && s.FromOne):
		return fmt.Errorf("its indices start at 0, but the training file had no index 0"+advice, 1)
	case hadZero && !hasZero && gain(-1) > 0:
		return fmt.Errorf("its indices seem to start at 1, but the training file's start at index 0"+advice, -1)
	}
	return nil
}
