package dataset

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

const (
	sampleRecords = 500     // the layout is judged on this many records
	fewestLines   = 32      // and on this many, even if they are long
	largestSample = 8 << 20 // bytes, unless one line is longer
	mostColumns   = 1_000_000
	zipMark       = "PK\x03\x04" // starts .xlsx and .ods files too
)

// sample is the top of a file, after the lines that the user skips.
type sample struct {
	text   []byte
	offset int // where text starts in the file's text
	line   int // the number of its first line
}

func readSample(ctx context.Context, text io.Reader, o *Options) (*sample, error) {
	chunks := chunker{text: text, whole: wholeLines}
	s := &sample{line: 1}
	for !chunks.ended && len(s.text) < largestSample && countLines(s.text) < fewestLines {
		chunk, err := chunks.next(nil)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, below(s.line+countLines(s.text), err)
		}
		s.text = append(s.text, chunk...)
		for s.line <= o.Skip && len(s.text) > 0 {
			s.skip(nextLine(s.text, 0))
		}
		blanks := len(s.text) - len(bytes.TrimLeft(s.text, " \t\r\n"))
		s.skip(bytes.LastIndexAny(s.text[:blanks], "\r\n") + 1)
	}
	if bytes.HasPrefix(s.text, []byte(zipMark)) {
		return nil, errors.New("it is a workbook or a zip archive, not text; save the table as CSV")
	}
	if err := checkDecoded(s.text, o.Encoding); err != nil {
		return nil, below(s.line, err)
	}
	if 3*bytes.Count(s.text, []byte{0}) > len(s.text) {
		return nil, errors.New("it is full of NUL bytes, so it is not UTF-8 text; name its encoding with Options.Encoding")
	}
	if len(trim(s.text)) == 0 {
		return nil, errors.New("it is empty")
	}
	return s, nil
}

func (s *sample) skip(length int) {
	s.text, s.offset, s.line = s.text[length:], s.offset+length, s.lineAt(length)
}

func (s *sample) lineAt(offset int) int { return s.line + countLines(s.text[:offset]) }

// record is a row of the sample that is not empty.
type record struct {
	cells      [][]byte
	start, end int  // in the sample's text
	afterGap   bool // an empty row comes before it
}

// filled counts the cells that are not empty.
func (r record) filled() int {
	return countFunc(r.cells, func(cell []byte) bool { return len(cell) > 0 })
}

// records splits the sample, less its remarks. With an error, it returns the records before the fault.
func (s *sample) records(separator byte) ([]record, error) {
	var records []record
	c := cursor{text: s.text, separator: separator}
	for gap, width := false, 0; c.at < len(c.text) && len(records) < sampleRecords; {
		if isRemark(c.text[c.at:], separator) {
			c.at = nextLine(c.text, c.at)
			continue
		}
		r := record{cells: make([][]byte, 0, width), start: c.at, afterGap: gap}
		for more := true; more; more = c.advance() {
			cell, err := c.cell()
			if err != nil {
				return records, below(s.line, err)
			}
			if r.cells = append(r.cells, cell); len(r.cells) > mostColumns {
				return records, below(s.line, errorAt(c.text, r.start, "it has more than %d columns", mostColumns))
			}
		}
		r.end, width = c.at, len(r.cells)
		if gap = r.filled() == 0 || isFence(r.cells[0]); !gap {
			records = append(records, r)
		}
	}
	return records, nil
}

// separator finds what splits the sample most evenly, and into the most numbers.
// Spaces are common in text, so they count only where nothing else does.
func (s *sample) separator() byte {
	if line := bytes.Trim(s.text[:nextLine(s.text, 0)], "\"\r\n"); len(line) == len("sep=;") &&
		bytes.HasPrefix(line, []byte("sep=")) && separatorsByName[string(line[len(line)-1:])] != 0 {
		s.skip(nextLine(s.text, 0)) // Excel's own way to say it
		return line[len(line)-1]
	}
	best, bestScore := byte(','), 0.0
	for _, separator := range []byte("\t;|,") {
		if score := s.evenness(separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	const convincing = 0.5
	if bestScore < convincing && s.evenness(' ') > 1 {
		return ' '
	}
	return best
}

// evenness is the share of records that have the usual number of cells, plus
// the share of numbers in them. One cell a record counts for nothing.
func (s *sample) evenness(separator byte) float64 {
	if bytes.IndexByte(s.text, separator) < 0 {
		return 0
	}
	records, _ := s.records(separator) // a wrong separator may well break the quoting
	width, score := usualWidth(records), 0.0
	for _, r := range records {
		if len(r.cells) == width && width > 1 {
			score += 1 + float64(countFunc(r.cells, isNumber))/float64(width)
		}
	}
	return score / float64(max(len(records), 1))
}

// usualWidth is the commonest number of cells. The greater wins a tie, as titles
// are narrower than tables.
func usualWidth(records []record) int {
	counts, usual := map[int]int{}, 0
	for _, r := range records {
		width := len(r.cells)
		counts[width]++
		if slices.Compare([]int{counts[width], width}, []int{counts[usual], usual}) > 0 {
			usual = width
		}
	}
	return usual
}

func countFunc[T any](values []T, counts func(T) bool) (count int) {
	for _, value := range values {
		if counts(value) {
			count++
		}
	}
	return count
}
