package formula

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// SyntaxError is a mistake in a formula. It matches [optmath.ErrBadInput].
type SyntaxError struct {
	Text   string // the formula or constraint
	Offset int    // where the mistake is, in bytes
	Reason string
}

// Error gives the reason, then the text near the mistake with a caret under it.
func (e *SyntaxError) Error() string {
	const shownEachSide = 36
	start := strings.LastIndexAny(e.Text[:e.Offset], "\r\n") + 1
	line, _, _ := strings.Cut(strings.ReplaceAll(e.Text[e.Offset:], "\r", "\n"), "\n")
	before, after := printable(e.Text[start:e.Offset]), printable(line)
	if len(before) > shownEachSide {
		before = append([]rune("…"), before[len(before)-shownEachSide:]...)
	}
	if len(after) > shownEachSide {
		after = append(after[:shownEachSide], '…')
	}
	reason := shortened(printable(e.Reason))
	if strings.ContainsAny(strings.TrimSpace(e.Text), "\r\n") {
		breaks := max(strings.Count(e.Text[:start], "\n"), strings.Count(e.Text[:start], "\r"))
		reason = fmt.Sprintf("line %d: %s", breaks+1, reason)
	}
	return fmt.Sprintf("%s\n  %s%s\n  %*s^", reason, string(before), string(after), uniseg.StringWidth(string(before)), "")
}

// shortened cuts the middle out of a reason that quotes a long formula.
func shortened(reason []rune) string {
	const keptEachSide = 250
	if len(reason) > 2*keptEachSide {
		return string(reason[:keptEachSide]) + "…" + string(reason[len(reason)-keptEachSide:])
	}
	return string(reason)
}

// Unwrap returns [optmath.ErrBadInput].
func (e *SyntaxError) Unwrap() error { return optmath.ErrBadInput }

// refusal is a panic with an error that has no place in a text.
type refusal struct{ err error }

// catch turns the panic with which a mistake ends the reading back into an error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *syntax.Mistake:
		*err = (*SyntaxError)(cause)
	case refusal:
		*err = cause.err
	default:
		panic(cause)
	}
}

// printable keeps the text on one line and unable to control a terminal.
func printable(text string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), unicode.Is(unicode.Cf, r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
