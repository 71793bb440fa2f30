package syntax

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A book leaves out spaces and signs that a scanner needs, so that xy, Ax, lnx
// and xe^x each arrive as one name. Respelling takes such names apart where their
// meaning is plain, and refuses them where it is in doubt.

// longestRespelled bounds the work on one name, in bytes.
const longestRespelled = 256

// Cyrillic and Greek letters that look like Latin ones.
const lookAlikes, latinTwins = "аеорсухАВЕКМНОРСТХοΑΒΕΚΜΝΟΡΤΧ", "aeopcyxABEKMHOPCTXoABEKMNOPTX"

// words begin with the name of a function, but are names of their own.
var words = []string{"cost", "sink", "sine", "sins", "tank", "logs", "expo", "maxx", "mint", "mins", "mine"}

// respeller knows the names that a problem's texts hold.
type respeller struct {
	*Names
	alone map[string]bool // the names that occur, other than raised to a power that e might be
}

// Respell replaces each name that stands for several by those, in place.
func (n *Names) Respell(texts []*Text) {
	r := respeller{Names: n, alone: map[string]bool{}}
	for _, t := range texts {
		for i, current := range t.tokens {
			if current.kind == tokenName && (len(current.text) == 1 || !strings.HasSuffix(current.text, "e") || !raisedLikeE(t.tokens[i+1:])) {
				r.alone[plainSpelling(current.text)] = true
			}
		}
	}
	first := map[string]string{} // spelling of each name
	for _, t := range texts {
		r.respell(t)
		for i, current := range t.tokens {
			if key := plainSpelling(current.text); current.kind == tokenName && first[key] == "" {
				first[key] = current.text
			} else if current.kind == tokenName {
				t.tokens[i].text = first[key]
			}
			n.Euler = n.Euler || current.isWord("e") && raisedLikeE(t.tokens[i+1:])
		}
	}
}

// raisedLikeE tells e^x, where e is Euler's number, from e^2, where it is the
// variable after d.
func raisedLikeE(after []token) bool {
	return after[0].is("^") && (after[1].kind != tokenNumber || after[1].value != math.Trunc(after[1].value))
}

func (r *respeller) respell(t *Text) {
	var split []token // nil until a name changes
	for i, current := range t.tokens {
		var parts []string
		if current.kind == tokenName {
			parts = r.parts(t, i)
		}
		if parts == nil {
			if split != nil {
				split = append(split, current)
			}
			continue
		}
		if split == nil {
			split = slices.Clone(t.tokens[:i])
		}
		for _, part := range parts {
			current.text = part
			split = append(split, current)
			current.spaced, current.startsLine = false, false
		}
	}
	if split != nil {
		t.tokens = split
	}
}

// parts returns the names that token i stands for, or nil if it is one name.
func (r *respeller) parts(t *Text, i int) []string {
	name, after, place := t.tokens[i].text, t.tokens[i+1:], t.place(t.tokens[i])
	key := plainSpelling(name)
	if len(name) == 1 || len(name) > longestRespelled || r.known(key) || r.isFunction(t.tokens[i], after[0]) || after[0].is(":") || isKeyword(name) {
		return nil
	}
	if latin := translate(key, lookAlikes, latinTwins); latin != key && r.occurs(latin) {
		return []string{latin}
	}
	if strings.HasPrefix(name, "Σ") && r.Roles["Σ"] == Undeclared && !after[0].is("_") {
		place.Fail("write a sum as sum(i = 1..n, x[i]) or sum(x), with var x[n] before it; a matrix Σ needs let")
	}
	if shortName(name) == name {
		return nil
	}
	if rest, found := strings.CutPrefix(name, "T"); found && i > 0 && t.tokens[i-1].is("^") {
		if factors := r.factors(rest); factors != nil {
			return append([]string{"T"}, factors...)
		}
	}
	if stem, found := strings.CutSuffix(name, "e"); found && !r.alone[key] && raisedLikeE(after) {
		if factors := r.factors(stem); factors != nil {
			return append(factors, "e")
		} else if shortName(stem) == stem && after[1].kind != tokenNumber {
			place.Fail("write %[1]s*exp(…) for %[1]s times a power of e, or declare var %[2]s", stem, name)
		}
	}
	if factors := r.factors(name); len(factors) > 1 {
		return factors
	}
	return r.aroundFunction(name, after[0], place)
}

func (r *respeller) occurs(key string) bool { return r.alone[key] || r.Roles[key] != Undeclared }

// isUnknown holds for the letters that books keep for unknowns.
func isUnknown(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return shortName(name) == name && strings.ContainsRune("xyzθ", first)
}

// factors returns the short names of a product: each occurs elsewhere, or each is
// numbered, as in x1x2, or they are a constant and an unknown, as in Ax, or xy.
func (r *respeller) factors(name string) []string {
	var factors []string
	occur, numbered := true, true
	for rest := name; rest != ""; {
		factor := r.subscripted(rest)
		if factor == "" {
			factor = shortName(rest)
			key := plainSpelling(factor)
			occur = occur && r.occurs(key) && !r.Indices[key]
		}
		numbered = numbered && utf8.RuneCountInString(factor) > 1 && !strings.HasSuffix(factor, "_")
		factors, rest = append(factors, factor), rest[len(factor):]
	}
	if occur || numbered || name == "xy" || name == "xz" || name == "yz" || name == "xyz" || isUnknown(name) {
		return factors
	}
	if len(factors) == 2 && r.Roles[plainSpelling(factors[0])] == Constant {
		first, _ := utf8.DecodeRuneInString(name)
		if isUnknown(factors[1]) || unicode.IsUpper(first) && slices.Contains([]string{"u", "v", "w", "β"}, factors[1]) {
			return factors
		}
	}
	return nil
}

// subscripted returns the x_ij that name starts with, if i and j are indices.
func (r *respeller) subscripted(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	rest, found := strings.CutPrefix(name[size:], "_")
	indices := leading(rest, func(letter rune) bool { return r.Indices[string(letter)] })
	if !found || indices == "" {
		return ""
	}
	return name[:size+1+len(indices)]
}

// aroundFunction takes apart a name that holds a function, as lnx and xsin(x) do.
func (r *respeller) aroundFunction(name string, next token, place Place) []string {
	if slices.Contains(words, name) {
		return nil
	}
	for start := range name {
		for _, function := range [...]string{"sinh", "cosh", "tanh", "sin", "cos", "tan", "exp", "log", "ln", "sqrt"} {
			argument, found := strings.CutPrefix(name[start:], function)
			before := r.factors(name[:start])
			switch digits := leading(argument, isDigit); {
			case !found || start > 0 && before == nil:
			case argument == "" && (next.opens() || next.kind == tokenName):
				return append(before, function)
			case isUnknown(argument):
				return append(before, function, argument)
			case argument == "" || function == "exp" && digits == argument:
			case digits == argument, isUnknown(argument[len(digits):]), shortName(argument) == argument && r.occurs(plainSpelling(argument)):
				place.Fail("write %s(%s) for the function, or declare var %s", function, argument, name)
			}
		}
	}
	return nil
}
