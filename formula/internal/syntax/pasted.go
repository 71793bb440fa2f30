package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fraction stands for LaTeX's \frac in plain text. It is a character for private use.
const fraction = "\uf8f0"

// commands gives the plain text for each LaTeX command that has one.
var commands = func() map[string]string {
	plain := map[string]string{`\`: "\n", "{": "{", "}": "}", "|": "‖"}
	for text, names := range map[string]string{
		"":  `left right big Big bigl bigr Bigl Bigr bigg Bigg displaystyle limits quad qquad nonumber , ; : ! ( ) [ ]`,
		"≤": "le leq leqslant preceq", "≥": "ge geq geqslant succeq", "<": "lt", ">": "gt", "*": "cdot times ast", "/": "div",
		"‖": "lVert rVert Vert", "|": "lvert rvert vert", "..": "dots ldots cdots", "∞": "infty", "∈": "in", "∀": "forall",
		"∑": "sum", ".*": "odot", fraction: "frac dfrac tfrac", "T": "top intercal", "ε": "varepsilon", "φ": "varphi",
	} {
		for name := range strings.FieldsSeq(names) {
			plain[name] = text
		}
	}
	for name := range strings.FieldsSeq("min max exp log ln sqrt sin cos tan arcsin arccos arctan sinh cosh tanh") {
		plain[name] = name
	}
	greek := []rune("αβγδεζηθικλμνξπρστφχψωΓΔΘΛΣΦΨΩ")
	for i, name := range strings.Fields("alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau " +
		"phi chi psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega") {
		plain[name] = string(greek[i])
	}
	plain[" "] = ""
	return plain
}()

// rewrites turn the start of a piece of LaTeX into plain text.
var rewrites = []struct {
	pattern *regexp.Regexp
	plain   string
}{
	{regexp.MustCompile(`^\\(?:begin|end)\{(?:align|aligned|equation|gather|split|cases)\*?\}`), "\n"},
	{regexp.MustCompile(`^\\begin\{array\}\{[lcr]*\}|^\\end\{array\}`), "\n"},
	{regexp.MustCompile(`^\\(?:text|mbox|textrm|mathrm|mathbf|mathit|mathsf|boldsymbol|bm|vec|operatorname\*?)\{([^{}\\]*)\}`), "$1"},
	{regexp.MustCompile(`^\\log_(?:\{(2|10)\}|(2))`), "log$1$2"},
	{regexp.MustCompile(`^\\sqrt\[3\]`), "cbrt"},
}

var (
	command   = regexp.MustCompile(`^\\([a-zA-Z]+|.)`)
	subscript = regexp.MustCompile(`^_\{([\pL\d]+)\}`)
)

// lowered are the letters that Unicode has as subscripts, as in xᵢ.
const lowered = "ᵢⱼₖₙₜ"

// plainText is a text without its comments, LaTeX and look-alike characters.
type plainText struct {
	strings.Builder
	offsets []int32 // in the original, of each byte
}

// makePlain leaves what it does not know for the scanner to refuse.
func makePlain(text string) (plain string, offsets []int32) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune(`\#$_`, r) }) {
		return text, nil
	}
	var p plainText
	hasLaTeX := strings.Contains(text, `\`)
	for offset := 0; offset < len(text); {
		piece, length := p.next(text[offset:], hasLaTeX)
		p.WriteString(piece)
		for i := range len(piece) {
			p.offsets = append(p.offsets, int32(offset+min(i, length-1)*btoi(piece == text[offset:offset+length])))
		}
		offset += length
	}
	return p.String(), append(p.offsets, int32(len(text)))
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// next returns the plain form of the start of rest, and the length of that start.
func (p *plainText) next(rest string, hasLaTeX bool) (piece string, length int) {
	r, size := utf8.DecodeRuneInString(rest)
	last, _ := utf8.DecodeLastRuneInString(p.String())
	switch {
	case r == '#':
		return "", len(leading(rest, func(r rune) bool { return !isLineBreak(r) }))
	case r == '`':
		size += strings.IndexByte(rest[1:], '`') + 1
	case r == '@' && precedesPath(p.String()):
		size = len(leadingPath(rest))
	case r == '$', r == '&' && hasLaTeX:
		return " ", size
	case r == '\\':
		return plainCommand(rest)
	case r == '_' && isInName(last):
		if match := subscript.FindStringSubmatch(rest); match != nil {
			return "_" + match[1] + " ", len(match[0])
		}
	case strings.ContainsRune(lowered, r):
		letters := leading(rest, func(r rune) bool { return strings.ContainsRune(lowered, r) })
		return "_" + norm.NFKC.String(letters) + " ", len(letters)
	case r >= utf8.RuneSelf:
		return fold(rest[:size]), size
	}
	return rest[:size], size
}

// plainCommand sets a command apart from its neighbours, but not a letter from its subscript.
func plainCommand(rest string) (piece string, length int) {
	for _, rewrite := range rewrites {
		if match := rewrite.pattern.FindString(rest); match != "" {
			piece, length = rewrite.pattern.ReplaceAllString(match, rewrite.plain), len(match)
		}
	}
	if length == 0 {
		match := command.FindStringSubmatch(rest)
		if match == nil {
			return `\`, 1
		}
		plain, known := commands[match[1]]
		if !known || strings.HasPrefix(rest, `\sqrt[`) {
			return match[0], len(match[0])
		}
		piece, length = plain, len(match[0])
	}
	if utf8.RuneCountInString(piece) == 1 && strings.HasPrefix(rest[length:], "_") {
		return " " + piece, length
	}
	return " " + piece + " ", length
}

// fold replaces a character by the ordinary one that it is a variant of, as ｘ and 𝑥
// are of x. Raised and lowered characters and fractions mean more, and are kept.
func fold(character string) string {
	r, _ := utf8.DecodeRuneInString(character)
	if unicode.In(r, unicode.No, unicode.Lm) || isSuperscript(r) || strings.ContainsRune("ªº⁽⁾⁼₊₋₌₍₎", r) {
		return character
	}
	return norm.NFKC.String(character)
}

// Key returns the spelling by which a formula knows a name from outside it.
func Key(name string) string {
	var folded strings.Builder
	for _, r := range name {
		folded.WriteString(fold(string(r)))
	}
	return plainSpelling(folded.String())
}

// precedesPath tells the @ of a file from Python's product.
func precedesPath(before string) bool {
	before = strings.TrimRightFunc(before, isSpace)
	stem := strings.TrimRightFunc(before, isInName)
	return before == "" || strings.HasSuffix(before, "=") || before[len(stem):] == "data"
}

// leadingPath returns an @ with the rest of its statement.
func leadingPath(text string) string {
	return leading(text, func(r rune) bool { return !isLineBreak(r) && r != ';' && r != '#' })
}
