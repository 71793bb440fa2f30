package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNumber
	tokenName
	tokenQuoted      // a name in backticks
	tokenSuperscript // a whole exponent, as in x²
	tokenFile
	tokenSymbol
)

type token struct {
	kind       tokenKind
	spaced     bool // whether a space comes before it
	startsLine bool
	hasRows    bool // of a bracket: whether it holds a semicolon of its own
	offset     int32
	text       string // of a symbol, its standard spelling
	value      float64
}

func (t token) is(symbols ...string) bool {
	return t.kind == tokenSymbol && slices.Contains(symbols, t.text)
}

func (t token) isWord(words ...string) bool {
	return t.kind == tokenName && slices.Contains(words, t.text)
}

func (t token) opens() bool { return t.is("(", "[", "{") }

func (t token) closes() bool { return t.is(")", "]", "}") }

func (t token) endsOperand() bool {
	return t.kind != tokenSymbol && !t.isWord("let", "var", "start") || t.closes()
}

func (t token) isRelation() bool { return t.is("≤", "≥", "=", "<", ">") }

func (t token) isOperator() bool { return t.is("+", "-", "*", "/", "^", ".*", ".^") }

// symbols gives the standard spelling of each way to write a symbol.
var symbols = map[string]string{
	"+": "+", "-": "-", "−": "-", "–": "-", "‐": "-",
	"*": "*", "·": "*", "⋅": "*", "∙": "*", "×": "*", "∗": "*", "@": "*", ".*": ".*", "⊙": ".*",
	"/": "/", "÷": "/", "∕": "/", "⁄": "/", "./": "/",
	"^": "^", "**": "^", ".^": ".^", "√": "√", "∑": "∑", fraction: fraction,
	"'": "'", "′": "'", "’": "'", "ᵀ": "'", "|": "|", "∣": "|", "‖": "‖", "∥": "‖", "_": "_",
	"(": "(", ")": ")", "[": "[", "]": "]", "{": "{", "}": "}",
	",": ",", "、": ",", ";": ";", ":": ":", "..": "..", "...": "..", "⋯": "..", "∈": "∈", "∀": "∀",
	"<=": "≤", "≤": "≤", "⩽": "≤", "≦": "≤", "=<": "≤", "⪯": "≤", "≼": "≤",
	">=": "≥", "≥": "≥", "⩾": "≥", "≧": "≥", "=>": "≥", "⪰": "≥", "≽": "≥",
	"=": "=", "==": "=", "<": "<", ">": ">",
}

var fractions = map[rune]float64{'½': 0.5, '⅓': 1.0 / 3, '⅔': 2.0 / 3, '¼': 0.25, '¾': 0.75}

// hints say what to write in place of a character that has no meaning here.
var hints = map[rune]string{
	'&': ": separate constraints with ;",
	'%': ": write 5% as 0.05, and start a comment with #",
	'`': ": a quoted name needs a closing `",
	'≠': ": a constraint has <=, >= or =",
}

var (
	subjectTo = regexp.MustCompile(`^(?i:s\. ?t\b\.?|subject\s+to\b|such\s+that\b)`)
	module    = regexp.MustCompile(`^(?:np|numpy|math|torch|jnp|cp)\.(?:linalg\.)?\pL`)
)

const (
	plainDigits       = "0123456789+-"
	superscriptDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
)

// Text is a text that has been split into tokens.
type Text struct {
	source *string
	tokens []token // the last is tokenEnd
}

func (t *Text) place(at token) Place { return Place{t.source, int(at.offset)} }

// Scan splits a text into tokens.
func Scan(source string) *Text {
	text, offsets := makePlain(source)
	t := &Text{source: &source, tokens: make([]token, 0, len(text)/2+2)}
	for position := 0; ; {
		space := leading(text[position:], isSpace)
		position += len(space)
		next, length, reason := firstToken(text[:position], text[position:])
		next.spaced, next.startsLine, next.offset = space != "", strings.ContainsFunc(space, isLineBreak), int32(position)
		if offsets != nil {
			next.offset = offsets[position]
		}
		if reason != "" {
			t.place(next).Fail("%s", reason)
		}
		if t.add(next); next.kind == tokenEnd {
			t.markRows()
			return t
		}
		position += length
	}
}

func (t *Text) markRows() {
	var open []int
	for i, current := range t.tokens {
		switch last := len(open) - 1; {
		case current.opens():
			open = append(open, i)
		case last >= 0 && current.closes():
			open = open[:last]
		case last >= 0 && current.is(";"):
			t.tokens[open[last]].hasRows = true
		}
	}
}

// add appends a token. It shortens 1, 2, ..., n to 1..n, and reads a lone st as s.t.
func (t *Text) add(next token) {
	n := len(t.tokens)
	switch {
	case n > 1 && t.tokens[n-1].isWord("st", "ST") && t.tokens[n-1].spaced && t.tokens[n-2].endsOperand() && next.spaced && next.kind != tokenSymbol && next.kind != tokenEnd:
		t.tokens[n-1].kind, t.tokens[n-1].text = tokenSymbol, "s.t."
	case n > 0 && next.is(",") && t.tokens[n-1].is(".."):
		return
	case n > 0 && next.is("..") && t.tokens[n-1].is(","):
		n--
		if n >= 3 && t.tokens[n-2].is(",") && t.tokens[n-3].kind == tokenNumber && t.tokens[n-1].value == t.tokens[n-3].value+1 {
			n -= 2
		}
	}
	t.tokens = append(t.tokens[:n], next)
}

// firstToken returns the token that text begins with and its length in bytes,
// or the reason why there is none.
func firstToken(before, text string) (first token, length int, reason string) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return token{kind: tokenEnd}, 0, ""
	case isDigit(r) || r == '.' && len(text) > 1 && isDigit(rune(text[1])):
		digits := leadingNumber(text)
		first, reason = numeric(tokenNumber, digits)
		return first, len(digits), reason
	case r == 'π', r == '∞':
		return token{kind: tokenName, text: text[:size]}, size, ""
	case isLetter(r):
		first, length = firstWord(text)
		return first, length, ""
	case r < utf8.RuneSelf:
	case isSuperscript(r):
		raised := leading(text, isSuperscript)
		first, reason = numeric(tokenSuperscript, translate(raised, superscriptDigits, plainDigits))
		return first, len(raised), reason
	case isSubscript(r):
		return token{kind: tokenSymbol, text: "₀", value: float64(r - '₀')}, size, ""
	case fractions[r] != 0:
		return token{kind: tokenNumber, text: text[:size], value: fractions[r]}, size, ""
	}
	return firstSymbol(before, text)
}

func firstWord(text string) (first token, length int) {
	name := leading(text, isInName)
	rest := text[len(name):]
	if strings.HasPrefix(rest, ".") || len(name) > 3 && name[0]|0x20 == 's' {
		if match := subjectTo.FindString(text); match != "" {
			return token{kind: tokenSymbol, text: "s.t."}, len(match)
		}
		if match := module.FindString(text); match != "" {
			prefix := strings.LastIndexByte(match, '.') + 1
			name = leading(text[prefix:], isInName)
			if name == "e" {
				return token{kind: tokenNumber, text: "exp(1)", value: eulersNumber}, prefix + 1
			}
			return token{kind: tokenName, text: name}, prefix + len(name)
		}
	}
	if strings.HasPrefix(rest, "{") {
		name = strings.TrimRight(name, "_")
	}
	return token{kind: tokenName, text: name}, len(name)
}

func firstSymbol(before, text string) (first token, length int, reason string) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == '`':
		if name, _, closed := strings.Cut(text[1:], "`"); closed && name != "" {
			return token{kind: tokenQuoted, text: name}, len(name) + 2, ""
		}
	case r == '@' && precedesPath(before):
		path := leadingPath(text)
		return token{kind: tokenFile, text: strings.Trim(strings.TrimSpace(path[1:]), `"`)}, len(path), ""
	case r == '\\':
		return token{}, 0, "the LaTeX " + strconv.Quote(command.FindString(text)) + " has no meaning here"
	case strings.HasPrefix(text, ".T") && leading(text[1:], isInName) == "T":
		return token{kind: tokenSymbol, text: "'"}, 2, ""
	}
	for _, length := range [...]int{min(3, len(text)), min(2, len(text)), size} {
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
// 2exp(x) are products. It stops before the dots of a range.
func leadingNumber(text string) string {
	mantissa, _, isRange := strings.Cut(leading(text, func(r rune) bool { return isDigit(r) || r == '.' }), "..")
	if rest := text[len(mantissa):]; !isRange && rest != "" && rest[0]|0x20 == 'e' {
		marker := 1 + btoi(len(rest) > 1 && (rest[1] == '+' || rest[1] == '-'))
		if exponent := leading(rest[marker:], isDigit); exponent != "" {
			return text[:len(mantissa)+marker+len(exponent)]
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
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSubscript(r rune) bool { return '₀' <= r && r <= '₉' }

func isSuperscript(r rune) bool { return strings.ContainsRune(superscriptDigits, r) }

// isLetter leaves out raised letters, or eˣ would pass for a name.
func isLetter(r rune) bool {
	return unicode.IsLetter(r) && (r < utf8.RuneSelf || !unicode.Is(unicode.Lm, r) && r != 'π')
}

func isInName(r rune) bool { return isLetter(r) || isDigit(r) || isSubscript(r) || r == '_' }
