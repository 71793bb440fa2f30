package formula

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// scope gives the names of one problem their meaning.
type scope struct {
	variables []string         // in natural order, each as first spelled
	nodes     map[string]*node // of the variables, by plain spelling
	constants map[string]float64
}

// newScope finds the variables in the tokens of a problem's texts. It respells
// a name such as ab as a product, in place, if a and b are variables too.
func newScope(texts [][]token) *scope {
	s := &scope{nodes: map[string]*node{}, constants: map[string]float64{"pi": math.Pi, "π": math.Pi}}
	if slices.ContainsFunc(texts, hasExponential) {
		s.constants["e"] = math.E
	}
	spellings := s.spellings(texts)
	if products := productsAmong(spellings); len(products) > 0 {
		for i, tokens := range texts {
			texts[i] = splitProducts(tokens, products)
		}
		spellings = s.spellings(texts)
	}
	for i, name := range slices.SortedFunc(maps.Keys(spellings), compareNaturally) {
		s.nodes[name] = &node{kind: kindVariable, text: spellings[name], variable: i}
		s.variables = append(s.variables, spellings[name])
	}
	return s
}

// hasExponential tells e^x, where e is Euler's number, from e^2, where it is
// the variable after d.
func hasExponential(tokens []token) bool {
	for i, t := range tokens {
		if t.text == "e" && tokens[i+1].text == "^" {
			if exponent := tokens[i+2]; exponent.kind != tokenNumber || !isWhole(exponent.value) {
				return true
			}
		}
	}
	return false
}

func (s *scope) isVariable(t token) bool {
	return t.kind == tokenName && s.constants[t.text] == 0 && arity(t.text) == 0
}

// spellings maps each variable's plain spelling to the first one typed.
func (s *scope) spellings(texts [][]token) map[string]string {
	first := map[string]string{}
	for _, tokens := range texts {
		for _, t := range tokens {
			if s.isVariable(t) {
				if name := plainSpelling(t.text); first[name] == "" {
					first[name] = t.text
				}
			}
		}
	}
	return first
}

func productsAmong(variables map[string]string) map[string]bool {
	products := map[string]bool{}
	for name := range variables {
		if shortName(name) != name && isProduct(name, variables) {
			products[name] = true
		}
	}
	return products
}

func splitProducts(tokens []token, products map[string]bool) []token {
	split := make([]token, 0, len(tokens))
	for _, t := range tokens {
		if t.kind != tokenName || !products[plainSpelling(t.text)] {
			split = append(split, t)
			continue
		}
		for rest, offset := t.text, t.offset; rest != ""; {
			factor := shortName(rest)
			split = append(split, token{kind: tokenName, text: factor, offset: offset})
			rest, offset = rest[len(factor):], offset+len(factor)
		}
	}
	return split
}

// isProduct reports whether name is made of short names that are each a
// variable, or each numbered, as in x1x2, or is one of xy, xz, yz and xyz.
func isProduct(name string, variables map[string]string) bool {
	known, numbered := true, true
	for rest := name; rest != "" && (known || numbered); {
		factor := shortName(rest)
		known = known && variables[plainSpelling(factor)] != ""
		numbered = numbered && utf8.RuneCountInString(factor) > 1 && !strings.HasSuffix(factor, "_")
		rest = rest[len(factor):]
	}
	return known || numbered || name == "xy" || name == "xz" || name == "yz" || name == "xyz"
}

// shortName returns the first letter of name with its number, if it has one.
func shortName(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return name[:size+len(leading(name[size:], func(r rune) bool { return !isLetter(r) }))]
}

// plainSpelling makes one variable of x1, x_1 and x₁.
func plainSpelling(name string) string {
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

// compareNaturally orders names as text, but runs of digits by their value.
func compareNaturally(a, b string) int {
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
