package formula

import (
	"slices"
	"strings"

	"github.com/optmath/optmath/internal/names"
)

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// parser reads one text by recursive descent:
//
//	constraint = sum relation sum {relation sum}
//	sum        = product {("+" | "-") product}
//	product    = signed {("*" | "/") signed | power}
//	signed     = ("+" | "-" | "√") signed | power
//	power      = primary [superscript] ["^" signed]
//	primary    = number | name | name "(" sum {"," sum} ")" | "(" sum ")"
//
// After a mistake it sees only the end of the text, so that every rule returns.
type parser struct {
	*scope
	text   string
	tokens []token // those not yet read
	depth  int
	err    error // the first mistake
}

// comparison is one link of a constraint.
type comparison struct {
	left, right *node
	relation    string
}

func (p *parser) objective() (*node, error) {
	tree := p.sum()
	if p.atRelation() {
		p.fail(p.peek(), "unexpected %q: an objective has no relation; give constraints separately", p.peek().text)
	}
	p.expectEnd()
	return tree, p.err
}

func (p *parser) constraint() ([]comparison, error) {
	var chain []comparison
	for left := p.sum(); p.atRelation(); {
		relation := p.next()
		if relation.text == "<" || relation.text == ">" {
			p.fail(relation, "a strict %[1]s leaves out the boundary, where the minimum often lies: write %[1]s=", relation.text)
		}
		right := p.sum()
		chain = append(chain, comparison{left, right, relation.text})
		left = right
	}
	p.expectEnd()
	if chain == nil {
		p.fail(p.peek(), "a constraint needs a relation: expected <=, >= or =")
	}
	return chain, p.err
}

func (p *parser) sum() *node {
	terms := []operand{{node: p.product()}}
	for p.at("+", "-") {
		subtracted := p.next().text == "-"
		terms = append(terms, operand{p.product(), subtracted})
	}
	return chained(kindSum, terms)
}

func (p *parser) product() *node {
	factors := []operand{{node: p.signed()}}
	for p.at("*", "/", "(", "[", "{", "√") || p.peek().kind == tokenName {
		divides := p.at("*", "/") && p.next().text == "/"
		factors = append(factors, operand{p.signed(), divides})
	}
	return chained(kindProduct, factors)
}

func chained(k kind, operands []operand) *node {
	if len(operands) == 1 {
		return operands[0].node
	}
	return &node{kind: k, operands: operands}
}

// signed is on every path of the recursion, so it guards the depth.
func (p *parser) signed() *node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.fail(p.peek(), "the formula is nested too deep: the limit is %d levels", maxDepth)
	}
	switch {
	case p.accept("+"):
		return p.signed()
	case p.accept("-"):
		return negation(p.signed())
	case p.accept("√"):
		return call("sqrt", p.signed())
	}
	return p.power()
}

func (p *parser) power() *node {
	base := p.primary()
	if p.peek().kind == tokenSuperscript {
		base = apply(kindPower, base, number(p.next().value))
	}
	if p.accept("^") {
		return apply(kindPower, base, p.signed())
	}
	return base
}

func (p *parser) primary() *node {
	switch t := p.next(); {
	case t.kind == tokenNumber:
		return &node{kind: kindNumber, text: t.text, value: t.value}
	case t.kind == tokenName:
		return p.named(t)
	case closers[t.text] != "":
		inner := p.sum()
		p.expectCloser(t)
		return inner
	case t.kind == tokenEnd:
		p.fail(t, "the formula ends too soon: expected a number, a name or (")
	default:
		p.fail(t, "unexpected %q: expected a number, a name or (", t.text)
	}
	return number(0)
}

func (p *parser) named(name token) *node {
	if value, known := p.constants[name.text]; known {
		return &node{kind: kindNumber, text: name.text, value: value}
	}
	if !p.isVariable(name) {
		return p.arguments(name)
	}
	p.checkVariable(name)
	return p.nodes[plainSpelling(name.text)]
}

// checkVariable refuses a name that was hardly meant as a variable. Before a
// bracket, x(1-x) is a product, but sinn(x), f(x) and x[1] are not.
func (p *parser) checkVariable(name token) {
	switch lower := strings.ToLower(name.text); {
	case lower == "inf" || lower == "infinity" || lower == "nan":
		p.fail(name, "%s is not a finite number; leave out a bound that is infinite", name.text)
	case !p.at("(", "[", "{"):
	case name.text == "f" || name.text == "g" || name.text == "h":
		p.fail(name, "unknown function %[1]q: write out its formula, or %[1]s*( for a product", name.text)
	case shortName(name.text) != name.text:
		p.fail(name, "%v", names.Unknown("function", name.text, functionNames()))
	case p.tokens[1].kind == tokenNumber && p.tokens[2].text == closers[p.peek().text]:
		p.fail(name, "write %[1]s%[2]s for a numbered variable, or %[1]s*%[2]s for a product", name.text, p.tokens[1].text)
	}
}

func (p *parser) arguments(function token) *node {
	if !p.at("(", "[", "{") {
		p.fail(function, "%[1]s is a function and needs parentheses, as in %[1]s(x) or %[1]s(x)^2", function.text)
	}
	opener := p.next()
	arguments := []*node{p.sum()}
	for p.accept(",") {
		arguments = append(arguments, p.sum())
	}
	p.expectCloser(opener)
	if want := arity(function.text); len(arguments) != want {
		p.fail(function, "%s takes %d argument(s), but has %d", function.text, want, len(arguments))
	}
	return call(function.text, arguments...)
}

func call(function string, arguments ...*node) *node {
	n := apply(kindCall, arguments...)
	n.text = function
	return n
}

func (p *parser) expectCloser(opener token) {
	if closer := closers[opener.text]; !p.accept(closer) {
		p.fail(p.peek(), "expected %q to close the %q", closer, opener.text)
	}
}

func (p *parser) expectEnd() {
	switch t := p.peek(); {
	case t.kind == tokenEnd:
	case p.at(")", "]", "}"):
		p.fail(t, "this %q closes nothing", t.text)
	case p.at(","):
		p.fail(t, "unexpected comma: write decimals with a point, and give each constraint on its own")
	default:
		p.fail(t, "expected an operator such as * or ^ before this number")
	}
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) at(symbols ...string) bool {
	return p.peek().kind == tokenSymbol && slices.Contains(symbols, p.peek().text)
}

func (p *parser) atRelation() bool { return p.at("≤", "≥", "=", "<", ">") }

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = mistake(p.text, at.offset, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}
