package syntax

import (
	"slices"
	"strings"
)

// sense returns 1 for a word that asks for a minimum, −1 for a maximum, and else 0.
func sense(word string) int {
	word, _, _ = strings.Cut(word, "_") // min_x
	switch strings.ToLower(word) {
	case "min", "minimize", "minimise":
		return 1
	case "max", "maximize", "maximise":
		return -1
	}
	return 0
}

func isKeyword(word string) bool {
	return sense(word) != 0 || slices.Contains([]string{"let", "var", "data", "start", "for", "in", "and", "pi", "inf"}, word)
}

// declares reports whether a statement begins with let, var, data or start.
func declares(tokens []token) bool {
	return len(tokens) > 1 && tokens[0].isWord("let", "var", "data", "start") &&
		(tokens[1].kind == tokenName || tokens[1].kind == tokenFile)
}

// statesSense reports whether a statement begins with the sense of an objective, and
// not with the function min or max, or a variable of such a name.
func statesSense(tokens []token, expected bool) bool {
	if len(tokens) < 2 || tokens[0].kind != tokenName || sense(tokens[0].text) == 0 {
		return false
	}
	switch word, next := tokens[0].text, tokens[1]; {
	case next.opens() && (word == "min" || word == "max"):
		isCall := next.is("(") && !next.spaced || holds(tokens[2:], func(t token) bool { return t.is(",") })
		return !isCall || expected && !holds(tokens, token.isRelation)
	case word == "min" || word == "max":
		return true
	case next.isOperator():
		return (expected || len(word) >= len("minimize")) && next.is("+", "-") && !strings.Contains(word, "_")
	default:
		return next.kind != tokenEnd && !next.isRelation() && !next.is(",")
	}
}

// split divides a text at its semicolons, before and after "subject to", and at the
// line breaks that do not continue a statement.
func (t *Text) split() (statements [][]token) {
	start, depth, related := 0, 0, false
	cut := func(end, next int) {
		if end > start {
			statements = append(statements, t.tokens[start:end])
		}
		start, related = next, false
	}
	for i, current := range t.tokens {
		if depth <= 0 && current.startsLine && i > start && !continues(t.tokens[start:i], t.tokens[i:], related) {
			cut(i, i)
		}
		switch {
		case current.kind == tokenEnd, depth <= 0 && current.is(";"):
			cut(i, i+1)
		case current.is("s.t."):
			cut(i, i)
			cut(i+1, i+1)
		case current.opens():
			depth++
		case current.closes():
			depth--
		case depth <= 0 && current.isRelation():
			related = true
		}
	}
	return statements
}

// continues reports whether a line goes on with the statement before it, which may
// have a relation already.
func continues(before, line []token, related bool) bool {
	last, first := before[len(before)-1], line[0]
	switch {
	case declares(line):
		return false
	case last.isOperator(), last.isRelation(), last.is(",", ":"), first.isRelation(), first.is("∀"), first.isWord("for"):
		return true
	case len(before) == 1 && sense(last.text) != 0:
		return true
	case !first.isOperator():
		return false
	case !related && !declares(before) && !statesSense(before, true):
		return true // it is no constraint yet
	}
	end := slices.IndexFunc(line[1:], func(t token) bool { return t.startsLine || t.is(";", "s.t.") || t.kind == tokenEnd })
	return !holds(line[:1+end], token.isRelation)
}
