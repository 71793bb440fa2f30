package formula

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/optmath/optmath"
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
	before, after := printable(e.Text[:e.Offset]), printable(e.Text[e.Offset:])
	if len(before) > shownEachSide {
		before = append([]rune("…"), before[len(before)-shownEachSide:]...)
	}
	if len(after) > shownEachSide {
		after = append(after[:shownEachSide], '…')
	}
	return fmt.Sprintf("%s\n  %s%s\n  %*s^", e.Reason, string(before), string(after), len(before), "")
}

// Unwrap returns [optmath.ErrBadInput].
func (e *SyntaxError) Unwrap() error { return optmath.ErrBadInput }

func mistake(text string, offset int, format string, args ...any) error {
	return &SyntaxError{Text: text, Offset: offset, Reason: fmt.Sprintf(format, args...)}
}

// printable keeps the text on one line and unable to control a terminal.
func printable(text string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		switch {
		case isSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
