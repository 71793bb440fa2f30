package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

var (
	errNoRows         = errors.New("it has no rows of data")
	errNoCompleteRows = errors.New("every row misses a value in a used column; leave the emptiest columns out with Options.Drop")
)

// The faults of a cell. Each completes a sentence that starts with the cell.
var (
	errWord      = errors.New("is not a number")
	errInfinite  = errors.New("is not finite")
	errNegative  = errors.New("is a negative weight")
	errUnseen    = errors.New("is a category that was not seen in training")
	errOtherMark = errors.New("has another decimal mark than the rest of the file; correct it, or give Options.Decimal")
	errAmbiguous = errors.New("has a mark that may be decimal or stand between thousands; say which mark is decimal with Options.Decimal")
)

// cellFault is a cell that cannot be read.
type cellFault struct {
	cell           []byte
	column, offset int
	err            error
}

func (p *rowParser) explain(text []byte, fault *cellFault) error {
	hint := ""
	switch {
	case errors.Is(fault.err, errWord) && p.numbersOnly:
		hint = "; correct it, drop such rows with Options.Missing " + quote(fault.cell) + ", or see Options.Header"
	case errors.Is(fault.err, errWord):
		hint = "; correct it, drop such rows with Options.Missing " + quote(fault.cell) + ", or see Options.Categorical, Options.Drop and Options.Header"
	case errors.Is(fault.err, errUnseen):
		levels := slices.Sorted(maps.Keys(p.fields[fault.column].codes))
		hint = names.Hint(string(fault.cell), levels)
	}
	return errorAt(text, fault.offset, "column %s: %s %v%s", quote(p.names[fault.column]), quote(fault.cell), fault.err, hint)
}

func (p *rowParser) ragged(text []byte, start, cells int) error {
	return errorAt(text, start, "expected %d columns, but found %d in %s",
		len(p.fields), cells, quote(trim(text[start:nextLine(text, start)])))
}

// lineError is a fault at a line. A parser counts lines from 0 at the start of
// its chunk, and parseInOrder adds the rest.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// errorAt reports a fault in the line that holds text[offset].
func errorAt(text []byte, offset int, format string, args ...any) error {
	return &lineError{countLines(text[:offset]), fmt.Sprintf(format, args...)}
}

// below moves an error down by the lines that come before its text.
func below(lines int, err error) error {
	if inLine, ok := errors.AsType[*lineError](err); ok {
		inLine.line += lines
	}
	return err
}

// blame words an error as a fault of the named file.
func blame(name string, err error) error {
	var inLine *lineError
	var inPath *fs.PathError
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("reading %s: %w", name, err)
	case errors.As(err, &inLine):
		return check.BadInput("%s, %w", name, inLine)
	case errors.As(err, &inPath) && inPath.Path == name:
		return check.BadInput("%s: %w", name, inPath.Err)
	}
	return check.BadInput("%s: %w", name, err)
}

// quote shows a piece of a file in a message, shortened if need be.
func quote[T string | []byte](text T) string {
	const longestShown = 60
	if len(text) > longestShown && utf8.RuneCountInString(string(text)) > longestShown {
		return fmt.Sprintf("%.*q…", longestShown, text)
	}
	return fmt.Sprintf("%q", text)
}
