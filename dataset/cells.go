package dataset

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cursor walks through the cells of delimited text. It reads RFC 4180, and
// also takes padding around quotes, quotes inside a bare cell, and CR line
// ends. Unlike encoding/csv, it lets a number be parsed where it lies, which
// is several times faster than splitting first.
type cursor struct {
	text      []byte
	at        int
	separator byte // a space stands for any run of blanks
}

func (c *cursor) isPadding(char byte) bool {
	return char == ' ' || char == '\t' && c.separator != '\t'
}

func (c *cursor) endsCell(char byte) bool {
	return char == c.separator || isLineEnd(char) || char == '\t' && c.separator == ' '
}

func (c *cursor) skipPadding() {
	for c.at < len(c.text) && c.isPadding(c.text[c.at]) {
		c.at++
	}
}

// cell reads a cell without its quotes and padding, and stops at what ends it.
func (c *cursor) cell() ([]byte, error) {
	c.skipPadding()
	start := c.at
	if start < len(c.text) && c.text[start] == '"' {
		return c.quotedCell()
	}
	c.skipToCellEnd()
	return trim(c.text[start:c.at]), nil
}

func (c *cursor) skipToCellEnd() {
	at, text, separator := c.at, c.text, c.separator
	for ; at < len(text); at++ {
		if char := text[at]; (char == separator || char <= '\r') && c.endsCell(char) { // the first test spares the second
			break
		}
	}
	c.at = at
}

func (c *cursor) quotedCell() ([]byte, error) {
	opening := c.at
	closing := closingQuote(c.text, opening)
	if closing < 0 {
		return nil, errorAt(c.text, opening, "a quote is opened here and never closed")
	}
	c.at = closing + 1
	c.skipToCellEnd()
	cell := c.text[opening+1 : closing]
	if c.at > closing+1 && len(trim(c.text[closing+1:c.at])) > 0 {
		if bytes.ContainsAny(cell, "\r\n") {
			return nil, errorAt(c.text, opening, "a quote is opened here and not closed at the end of a cell")
		}
		cell = c.text[opening:c.at] // the quotes are part of the text, as in: "Bud" Abbott
	}
	if bytes.IndexByte(cell, '"') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	return trim(cell), nil
}

// closingQuote finds the partner of the quote at text[opening], or returns -1.
func closingQuote(text []byte, opening int) int {
	for at := opening + 1; at < len(text); at++ {
		if text[at] != '"' {
			continue
		}
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at++ // a doubled quote stands for one
	}
	return -1
}

// advance steps from the end of a cell to the next one, and reports whether
// that belongs to the same record.
func (c *cursor) advance() bool {
	if c.separator == ' ' {
		c.skipPadding()
		if c.at < len(c.text) && !isLineEnd(c.text[c.at]) {
			return true
		}
	}
	if c.at == len(c.text) {
		return false
	}
	end := c.text[c.at]
	c.at++
	if end == '\r' && c.at < len(c.text) && c.text[c.at] == '\n' {
		c.at++
	}
	return end == c.separator
}

// wholeRecords returns the length of the records that are complete in text. It
// leaps from quote to quote, as only these can hide a line end.
func wholeRecords(text []byte, separator byte) int {
	c := cursor{text: text[:wholeLines(text)], separator: separator}
	whole := 0
	for {
		distance := bytes.IndexByte(c.text[c.at:], '"')
		if distance < 0 {
			return len(c.text)
		}
		opening := c.at + distance
		for at := opening; at > c.at; at-- {
			if isLineEnd(text[at-1]) {
				whole = at
				break
			}
		}
		c.at = opening + 1
		if isRemark(text[whole:], separator) {
			c.at = nextLine(c.text, opening)
			whole = c.at
		} else if c.startsCell(opening) {
			if c.at = closingQuote(c.text, opening) + 1; c.at == 0 {
				return whole
			}
		}
	}
}

// startsCell reports whether only padding comes before text[at] in its cell.
func (c *cursor) startsCell(at int) bool {
	for at > 0 && !c.endsCell(c.text[at-1]) {
		if at--; !c.isPadding(c.text[at]) {
			return false
		}
	}
	return true
}

// trim removes the spaces, and the NULs of fixed-width exports, around a cell.
func trim(cell []byte) []byte {
	visible := func(c byte) bool { return c > ' ' && c < utf8.RuneSelf }
	if len(cell) == 0 || visible(cell[0]) && visible(cell[len(cell)-1]) {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool { return r == 0 || unicode.IsSpace(r) })
}

// canonical spells text in one way, whether or not accents are typed apart and
// spaces are the no-break kind.
func canonical(cell []byte) string {
	return strings.ReplaceAll(norm.NFC.String(string(cell)), "\u00a0", " ")
}

// isFence recognizes the line that opens or closes a table copied from Markdown.
func isFence(line []byte) bool { return bytes.HasPrefix(line, []byte("```")) }
