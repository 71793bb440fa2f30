package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/optmath/optmath/internal/names"
)

// maxDepth is the nesting from which a formula is refused.
const maxDepth = 1000

// parser reads the tokens of one statement by recursive descent:
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/" | ".*") signed | power}
//	signed  = ("+" | "-" | "√") signed | power
//	power   = primary {"'" | superscript} ["^" signed]
//	primary = number | name | name "[" indices "]" | name "(" arguments ")"
//	        | "(" sum ")" | "[" entries "]" | "|" sum "|" | "‖" sum "‖"
type parser struct {
	*Names
	text   *Text
	tokens []token // those not yet read
	end    token   // what follows them
	depth  int
	inLet  bool
	within enclosure
}

// enclosure is what the innermost brackets change.
type enclosure struct {
	bar            string // the one that is open
	spacesSeparate bool
}

func (p *parser) sum() *Node {
	first := p.product()
	if !p.atTerm() {
		return first
	}
	terms := []Operand{{Node: first}}
	for p.atTerm() {
		subtracted := p.next().text == "-"
		terms = append(terms, Operand{Node: p.product(), Inverse: subtracted})
	}
	return Chain(Sum, terms)
}

// atTerm is false at the −1 of [3 -1].
func (p *parser) atTerm() bool {
	return p.at("+", "-") && (!p.within.spacesSeparate || !p.peek().spaced || p.ahead(1).spaced)
}

func (p *parser) product() *Node {
	first := p.signed()
	var factors []Operand
	for p.at("*", "/", ".*") || p.atFactor() {
		if factors == nil {
			factors = append(make([]Operand, 0, 2), Operand{Node: first})
		}
		factor := Operand{Inverse: p.at("/"), Entrywise: p.at(".*"), Implied: !p.at("*", "/", ".*")}
		if !factor.Implied {
			p.next()
		}
		factor.Node = p.signed()
		factors = append(factors, factor)
	}
	if factors == nil {
		return first
	}
	return Chain(Product, factors)
}

// atFactor reports whether a factor follows with no sign before it.
func (p *parser) atFactor() bool {
	switch t := p.peek(); {
	case p.within.spacesSeparate && t.spaced:
		return false
	case t.kind == tokenName:
		return !p.atFor() && !p.atPlainWord()
	default:
		return t.kind == tokenQuoted || t.opens() || t.is("√", "∑", fraction) || t.is("|", "‖") && t.text != p.within.bar
	}
}

// plainWords stand beside a formula in a book, and are no factors of it. Some have a reason to be refused.
var plainWords = map[string]string{
	"and": "", "free": "", "unrestricted": "", "urs": "",
	"or": "every constraint must hold; solve for each case apart", "if": "a formula has no cases; max, min and abs may serve",
	"where": "name a constant with let, before or after the formula", "in": "write bounds as 0 <= x <= 1",
	"integer": wholeNumbers, "integers": wholeNumbers, "binary": wholeNumbers,
}

const wholeNumbers = "variables are real numbers here, and cannot be kept whole"

func (p *parser) atPlainWord() bool {
	t := p.peek()
	_, isWord := plainWords[t.text]
	return isWord && t.spaced && !p.known(t.text)
}

// signed is on every path of the recursion, so it guards the depth.
func (p *parser) signed() (n *Node) {
	p.descend()
	switch t := p.peek(); {
	case p.accept("+"):
		n = p.signed()
	case p.accept("-"):
		n = Negate(p.signed())
	case p.accept("√"):
		n = p.call(t, "sqrt", p.signed())
	default:
		n = p.power()
	}
	p.depth--
	return n
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.peek(), "the formula is nested too deep: the limit is %d levels", maxDepth)
	}
}

func (p *parser) power() *Node {
	base := p.primary()
	if p.accept("'") {
		base = Apply(Transpose, base)
		if p.peek().kind == tokenNumber && p.peek().text == "1" { // xᵀ1
			return Apply(Product, base, p.primary())
		}
	}
	if p.peek().kind == tokenSuperscript {
		base = Apply(Power, base, NewNumber(p.next().value))
	}
	if entrywise := p.at(".^"); p.accept("^") || p.accept(".^") {
		var exponent *Node
		if t := p.peek(); t.isWord("T") && !p.ahead(1).is("^") {
			exponent = p.name(p.next()) // the bracket of x^T(y − z) is no argument of T
		} else {
			exponent = p.signed()
		}
		base = Apply(Power, base, exponent)
		base.Entrywise = entrywise
	}
	return base
}

func (p *parser) primary() *Node {
	switch t := p.next(); {
	case t.kind == tokenNumber:
		return &Node{Kind: Number, Text: t.text, Value: t.value, Place: p.text.place(t)}
	case t.is("∑"), t.isWord("Σ", "sum") && p.at("_") && !p.known(t.text):
		return p.summation(t)
	case t.kind == tokenName && p.isFunction(t, p.peek()):
		return p.arguments(t)
	case t.kind == tokenName, t.kind == tokenQuoted:
		return p.named(t)
	case t.opens():
		return p.bracketed(t)
	case t.is("|", "‖"):
		return p.barred(t)
	case t.is(fraction):
		return p.fraction(t)
	case t.kind == tokenFile:
		return &Node{Kind: File, Text: t.text, Place: p.text.place(t)}
	case t.kind == tokenEnd:
		p.fail(t, "the formula ends too soon: expected a number, a name or (")
	default:
		p.fail(t, "unexpected %q: expected a number, a name or (", t.text)
	}
	return nil
}

func (p *parser) name(t token) *Node {
	return &Node{Kind: Name, Text: t.text, Quoted: t.kind == tokenQuoted, Place: p.text.place(t)}
}

// named reads a name with its indices. Before a bracket, x(1-x) is a product, but
// sinn(x), f(x) and x(1) are not.
func (p *parser) named(t token) *Node {
	n := p.name(t)
	if indexed := p.indexed(n); indexed != nil {
		return indexed
	}
	switch lower := strings.ToLower(t.text); {
	case n.Quoted || p.known(n.Key()) || t.text == "pi":
	case lower == "inf" || lower == "infinity" || lower == "nan" || lower == "∞":
		p.fail(t, "%s is not a finite number; leave out a bound that is infinite", t.text)
	case (strings.HasPrefix(t.text, "max_") || strings.HasPrefix(t.text, "min_") || strings.HasPrefix(t.text, "sum_")) && len(t.text) == 5 && p.atFactor():
		p.fail(t, "write %[1]s(x) for a vector, or %[1]s(%[2]s = 1..n, x[%[2]s])", t.text[:3], t.text[4:])
	case !p.peek().opens() || p.within.spacesSeparate && p.peek().spaced:
	case t.isWord("f", "g", "h"):
		p.fail(t, "unknown function %[1]q: write out its formula, or %[1]s*( for a product", t.text)
	case shortName(t.text) != t.text:
		p.fail(t, "%v", names.Unknown("function", t.text, slices.Sorted(maps.Keys(p.Functions))))
	case p.ahead(1).kind == tokenNumber && p.ahead(2).closes():
		p.fail(t, "write %[1]s%[2]s for a numbered variable, or %[1]s*%[2]s for a product", t.text, p.ahead(1).text)
	}
	return n
}

func (p *parser) call(at token, function string, arguments ...*Node) *Node {
	n := Apply(Call, arguments...)
	n.Text, n.Place = function, p.text.place(at)
	return n
}

func (p *parser) expectEnd() {
	switch t := p.peek(); {
	case t.kind == tokenEnd:
	case t.closes():
		p.fail(t, "this %q closes nothing", t.text)
	case t.is(","):
		p.fail(t, "unexpected comma: write decimals with a point, and a vector as [a, b]")
	case p.atFor():
		p.fail(t, "for repeats only a constraint or a start; write a sum as sum(i = 1..n, x[i])")
	case plainWords[t.text] != "":
		p.fail(t, "unexpected %q: %s", t.text, plainWords[t.text])
	case t.kind == tokenNumber || t.kind == tokenSuperscript:
		p.fail(t, "expected an operator such as * or ^ before this number")
	default:
		p.fail(t, "unexpected %q", t.text)
	}
}

func (p *parser) ahead(count int) token {
	if count < len(p.tokens) {
		return p.tokens[count]
	}
	return p.end
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) next() token {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) at(symbols ...string) bool { return len(p.tokens) > 0 && p.tokens[0].is(symbols...) }

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbol, purpose string) {
	if !p.accept(symbol) {
		p.fail(p.peek(), "expected %q %s", symbol, purpose)
	}
}

func (p *parser) fail(at token, format string, args ...any) { p.text.place(at).Fail(format, args...) }
