package syntax

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"
)

const eulersNumber = math.E

// Role is what a name has been declared to be.
type Role uint8

// A name with no role is a variable, whose shape follows from its use.
const (
	Undeclared Role = iota
	Constant        // named by let
	Variable        // named by var
	Column          // of the data
)

// Names is what must be known of a problem's names before it can be parsed.
type Names struct {
	Roles   map[string]Role // by Key
	Indices map[string]bool // of sums and of for
	// Functions tells, for the name of each function, whether it is reserved. If
	// not, as for mean, it is a function only before a bracket.
	Functions map[string]bool
	// Euler says that e is Euler's number, unless it has a role.
	Euler bool
	// DataFiles are the files that data statements name.
	DataFiles []*Node
}

// Survey notes the names that a text declares or uses as indices.
func (n *Names) Survey(t *Text) {
	declaring, depth := false, 0
	for i, current := range t.tokens[:len(t.tokens)-1] {
		next, starts := t.tokens[i+1], i == 0 || current.startsLine || t.tokens[i-1].is(";")
		switch {
		case current.opens():
			depth++
		case current.closes():
			depth--
		case current.isRelation(), current.is(";"), starts && i > 0 && !t.tokens[i-1].is(","):
			declaring = declaring && depth > 0
		}
		switch {
		case starts && current.isWord("let") && next.kind == tokenName:
			n.Roles[plainSpelling(next.text)] = Constant
		case starts && current.isWord("var") && next.kind == tokenName, declaring && depth == 0 && current.is(","):
			n.Roles[plainSpelling(next.text)], declaring = Variable, true
		case starts && current.isWord("data") && next.kind == tokenFile:
			n.DataFiles = append(n.DataFiles, &Node{Kind: File, Text: next.text, Place: t.place(next)})
		case startsRange(t.tokens[i:]), i > 1 && t.tokens[i-2].is("_") && t.tokens[i-1].is("{") && next.is("="):
			n.Indices[plainSpelling(current.text)] = true
		}
	}
}

// startsRange reports whether the tokens begin with i = a..b or i in a..b.
func startsRange(tokens []token) bool {
	if tokens[0].kind != tokenName || !tokens[1].is("=", "∈") && !tokens[1].isWord("in") {
		return false
	}
	depth := 0
	for _, t := range tokens[2:] {
		switch {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case depth == 0 && t.is(".."):
			return true
		}
		if depth < 0 || t.isRelation() || t.is("∈") || t.isWord("in") || depth == 0 && (t.is(",", ";") || t.startsLine) {
			break
		}
	}
	return false
}

// known reports whether a name is declared, or is an index.
func (n *Names) known(key string) bool { return n.Roles[key] != Undeclared || n.Indices[key] }

// isFunction reports whether a name, with the token that follows it, is a function.
func (n *Names) isFunction(name, next token) bool {
	if name.kind != tokenName {
		return false
	}
	key := plainSpelling(name.text)
	reserved, found := n.Functions[key]
	return found && (next.is("(") || n.Roles[key] == Undeclared && (reserved || next.opens() || next.is("_")))
}

// Uses reports which of the names with a role the texts mention.
func (n *Names) Uses(texts []*Text) map[string]bool {
	used := map[string]bool{}
	for _, t := range texts {
		for i, current := range t.tokens {
			switch current.kind {
			case tokenQuoted:
				used[Key(current.text)] = true
			case tokenName:
				key := plainSpelling(current.text)
				if stem, _, _ := strings.Cut(key, "_"); n.Roles[key] == Undeclared {
					key = stem
				}
				if stem, _ := Numbered(key); n.Roles[key] == Undeclared && n.Roles[stem] == Constant {
					key = stem
				}
				if n.Roles[key] != Undeclared && !n.isFunction(current, t.tokens[i+1]) {
					used[key] = true
				}
			}
		}
	}
	return used
}

// shortName returns the first letter of name with its number, if it has one.
func shortName(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return name[:size+len(leading(name[size:], func(r rune) bool { return !isLetter(r) }))]
}

// plainSpelling makes one name of x1, x_1 and x₁.
func plainSpelling(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r == '_' || isSubscript(r) }) {
		return name
	}
	name = strings.Map(func(r rune) rune {
		if isSubscript(r) {
			return r - '₀' + '0'
		}
		return r
	}, name)
	stem := strings.TrimRightFunc(name, isDigit)
	if stem != name && strings.HasSuffix(stem, "_") {
		return stem[:len(stem)-1] + name[len(stem):]
	}
	return name
}

// Numbered splits a name such as x12 into x and 12.
func Numbered(key string) (stem, digits string) {
	stem = strings.TrimRightFunc(key, isDigit)
	return stem, key[len(stem):]
}

// CompareNaturally orders names as text, but runs of digits by their value.
func CompareNaturally(a, b string) int {
	restA, restB := a, b
	for restA != "" && restB != "" {
		order, lengthA, lengthB := cmp.Compare(restA[0], restB[0]), 1, 1
		if isDigit(rune(restA[0])) && isDigit(rune(restB[0])) {
			x, y := leading(restA, isDigit), leading(restB, isDigit)
			lengthA, lengthB = len(x), len(y)
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}
		if order != 0 {
			return order
		}
		restA, restB = restA[lengthA:], restB[lengthB:]
	}
	return cmp.Or(cmp.Compare(len(restA), len(restB)), strings.Compare(a, b))
}
