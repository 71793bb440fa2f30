package formula

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/optmath/optmath/internal/check"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNumber
	tokenName
	tokenSuperscript // a whole exponent, as in x²
	tokenSymbol
)

type token struct {
	kind   tokenKind
	text   string // of a symbol, its standard spelling
	value  float64
	offset int
}

// symbols gives the standard spelling of each way to write a symbol.
var symbols = map[string]string{
	"+": "+", "-": "-", "−": "-", "–": "-",
	"*": "*", "·": "*", "⋅": "*", "∙": "*", "×": "*", "∗": "*",
	"/": "/", "÷": "/", "∕": "/", "⁄": "/",
	"^": "^", "**": "^", "√": "√", ",": ",",
	"(": "(", ")": ")", "[": "[", "]": "]", "{": "{", "}": "}",
	"<=": "≤", "≤": "≤", "⩽": "≤", "≦": "≤", "=<": "≤",
	">=": "≥", "≥": "≥", "⩾": "≥", "≧": "≥", "=>": "≥",
	"=": "=", "==": "=", "<": "<", ">": ">",
}

var fractions = map[rune]float64{'½': 0.5, '⅓': 1.0 / 3, '⅔': 2.0 / 3, '¼': 0.25, '¾': 0.75}

// hints say what to write in place of a character that has no meaning here.
var hints = map[rune]string{
	'|':  ": write abs(x) for |x|",
	'\\': ": write functions without a backslash, and fractions as a/b",
	';':  ": give each constraint on its own",
	'&':  ": give each constraint on its own",
}

const (
	plainDigits       = "0123456789+-"
	superscriptDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
)

// scan splits text into tokens, the last of which is tokenEnd.
func scan(text string) ([]token, error) {
	if len(text) >= MaxLength {
		return nil, check.BadInput("the formula is too long: it must be under 1 MB")
	}
	tokens := make([]token, 0, len(text)+1)
	for rest := text; ; {
		rest = strings.TrimLeftFunc(rest, isSpace)
		offset := len(text) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: tokenEnd, offset: offset}), nil
		}
		next, length, reason := firstToken(rest)
		if reason != "" {
			return nil, mistake(text, offset, "%s", reason)
		}
		next.offset = offset
		tokens = append(tokens, next)
		rest = rest[length:]
	}
}

// firstToken returns the token that text begins with and its length in bytes,
// or the reason why there is none.
func firstToken(text string) (first token, length int, reason string) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isDigit(r) || r == '.':
		digits := leadingNumber(text)
		first, reason = numeric(tokenNumber, digits)
		return first, len(digits), reason
	case isSuperscript(r):
		raised := leading(text, isSuperscript)
		first, reason = numeric(tokenSuperscript, translate(raised, superscriptDigits, plainDigits))
		return first, len(raised), reason
	case fractions[r] != 0:
		return token{kind: tokenNumber, text: text[:size], value: fractions[r]}, size, ""
	case r == 'π':
		return token{kind: tokenName, text: "π"}, size, ""
	case isLetter(r):
		name := leading(text, isInName)
		return token{kind: tokenName, text: name}, len(name), ""
	}
	for _, length := range []int{min(2, len(text)), size} {
		if symbol, known := symbols[text[:length]]; known {
			return token{kind: tokenSymbol, text: symbol}, length, ""
		}
	}
	return token{}, 0, "unexpected character " + strconv.Quote(text[:size]) + hints[r]
}

func numeric(kind tokenKind, digits string) (number token, reason string) {
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		reason = "this number is malformed or too large"
	}
	return token{kind: kind, text: digits, value: value}, reason
}

// leadingNumber takes an e as an exponent only before digits, so that 2e^x and
// 2exp(x) are products.
func leadingNumber(text string) string {
	mantissa := leading(text, func(r rune) bool { return isDigit(r) || r == '.' })
	for _, marker := range []string{"e", "E", "e-", "E-", "e+", "E+"} {
		if rest, found := strings.CutPrefix(text[len(mantissa):], marker); found {
			if exponent := leading(rest, isDigit); exponent != "" {
				return text[:len(mantissa)+len(marker)+len(exponent)]
			}
		}
	}
	return mantissa
}

// leading returns the longest start of text whose characters all belong.
func leading(text string, belongs func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, belongs))]
}

// translate replaces each character of from by the one at its place in to.
func translate(text, from, to string) string {
	return strings.Map(func(r rune) rune {
		if before, _, found := strings.Cut(from, string(r)); found {
			return []rune(to)[utf8.RuneCountInString(before)]
		}
		return r
	}, text)
}

// isSpace includes the invisible characters that come with pasted text.
func isSpace(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSubscript(r rune) bool { return '₀' <= r && r <= '₉' }

func isSuperscript(r rune) bool { return strings.ContainsRune(superscriptDigits, r) }

// isLetter leaves out raised letters, or eˣ would pass for a name.
func isLetter(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Lm, r) && r != 'π' }

func isInName(r rune) bool { return isLetter(r) || isDigit(r) || isSubscript(r) || r == '_' }
