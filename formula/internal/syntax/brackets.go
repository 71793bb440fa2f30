package syntax

import (
	"math"
	"slices"
)

var closers = map[string]string{"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}

// enclosed reads what lies between an opener, which has been read, and its closer.
func (p *parser) enclosed(opener token, within enclosure, read func()) {
	outer := p.within
	p.within = within
	read()
	if p.within = outer; !p.accept(closers[opener.text]) {
		p.fail(p.peek(), "expected %q to close the %q", closers[opener.text], opener.text)
	}
}

// holds reports whether a token in the brackets that have just opened, and not in
// any brackets within them, passes a test.
func holds(tokens []token, test func(token) bool) bool {
	depth := 0
	for _, t := range tokens {
		switch {
		case t.opens():
			depth++
		case t.closes() && depth == 0:
			return false
		case t.closes():
			depth--
		case depth == 0 && test(t):
			return true
		}
	}
	return false
}

// bracketed reads a group, a vector or a matrix.
func (p *parser) bracketed(opener token) *Node {
	within := enclosure{spacesSeparate: opener.is("[") && (p.inLet || opener.hasRows)}
	var entries []*Node
	var semicolons, lineBreaks []int // after how many entries each comes
	p.enclosed(opener, within, func() {
		for more := true; more; {
			entries = append(entries, p.sum())
			switch t := p.peek(); {
			case t.is(",") && !opener.is("[") && entries[len(entries)-1].Kind == Number && p.ahead(1).kind == tokenNumber && !p.ahead(1).spaced:
				p.fail(t, "unexpected comma: write decimals with a point, and a vector as [a, b]")
			case p.accept(","):
			case within.spacesSeparate && p.accept(";"):
				semicolons = append(semicolons, len(entries))
			case !within.spacesSeparate || !t.spaced || t.kind == tokenEnd:
				more = false
			case t.startsLine:
				lineBreaks = append(lineBreaks, len(entries))
			}
			more = more && !p.peek().closes()
		}
	})
	if len(entries) == 1 {
		return entries[0]
	}
	n := arrange(entries, semicolons, lineBreaks)
	n.Place = p.text.place(opener)
	return n
}

// arrange ends a row at each semicolon or, if there are none, at the ends of lines
// that are equally long. Entries that are all lists are rows too, as in Python.
func arrange(entries []*Node, semicolons, lineBreaks []int) *Node {
	ends := semicolons
	if ends == nil && lineBreaks != nil {
		ends = lineBreaks
		for i, end := range slices.Compact(append(lineBreaks, len(entries))) {
			if end != (i+1)*lineBreaks[0] {
				ends = nil
			}
		}
	}
	if ends == nil && slices.ContainsFunc(entries, func(n *Node) bool { return n.Kind != List }) {
		return Apply(List, entries...)
	} else if ends == nil {
		return Apply(Rows, entries...)
	}
	var rows []*Node
	start := 0
	for _, end := range slices.Compact(append(ends, len(entries))) {
		rows, start = append(rows, Apply(List, entries[start:end]...)), end
	}
	return Apply(Rows, rows...)
}

// barred reads |x|, or a norm with its subscript.
func (p *parser) barred(opener token) *Node {
	doubled := opener.is("|") && p.at("|") && !p.peek().spaced
	var inner *Node
	p.enclosed(opener, enclosure{bar: opener.text}, func() { inner = p.sum() })
	switch {
	case doubled && inner.Kind == Call && inner.Text == "abs":
		inner = inner.Operands[0].Node
	case opener.is("|"):
		return p.call(opener, "abs", inner)
	}
	switch t := p.peek(); {
	case t.is("₀"):
		return p.call(opener, "norm", inner, NewNumber(p.next().value))
	case t.isWord("∞"), p.accept("_"):
		braced := p.accept("{")
		order := p.order()
		if braced {
			p.expect("}", "after the norm's subscript")
		}
		return p.call(opener, "norm", inner, order)
	}
	return p.call(opener, "norm", inner)
}

// order reads which norm is meant. The Frobenius norm has the order 0.
func (p *parser) order() *Node {
	quoted := p.accept("'")
	defer func() { _ = quoted && p.accept("'") }()
	switch t := p.peek(); {
	case t.isWord("inf", "Inf", "infinity", "∞"):
		return &Node{Kind: Number, Text: "inf", Value: math.Inf(1), Place: p.text.place(p.next())}
	case t.isWord("F", "fro"):
		return &Node{Kind: Number, Text: "fro", Place: p.text.place(p.next())}
	case t.kind == tokenName:
		return p.name(p.next())
	}
	return p.primary()
}

// fraction reads the two groups of \frac.
func (p *parser) fraction(at token) *Node {
	var parts [2]Operand
	for i := range parts {
		if !p.at("{") {
			p.fail(at, `write a fraction as \frac{a}{b} or a/b`)
		}
		parts[i] = Operand{Node: p.bracketed(p.next()), Inverse: i == 1}
	}
	return Chain(Product, parts[:])
}

// summation reads ∑_{i=1}^{n} and the product that follows it.
func (p *parser) summation(at token) *Node {
	if !p.accept("_") || !p.accept("{") || p.peek().kind != tokenName || !p.ahead(1).is("=") {
		p.fail(at, `a sum needs its range: write sum(i = 1..n, x[i]), \sum_{i=1}^{n} x_i or sum(x)`)
	}
	r := Range{Index: p.name(p.next())}
	p.next()
	r.From = p.sum()
	p.expect("}", "after the sum's first index")
	if p.peek().kind == tokenSuperscript {
		r.To = NewNumber(p.next().value)
	} else if p.expect("^", "and the sum's last index"); p.peek().kind == tokenName {
		r.To = p.name(p.next())
	} else {
		r.To = p.primary()
	}
	n := p.call(at, "sum", p.product())
	n.Ranges = []Range{r}
	return n
}

// arguments reads the call of a function.
func (p *parser) arguments(function token) *Node {
	name := plainSpelling(function.text)
	if !p.peek().opens() {
		return p.call(function, name, p.bareArgument(function))
	}
	var arguments []*Node
	var ranges []Range
	opener := p.next()
	p.enclosed(opener, enclosure{}, func() {
		for more := true; more; more = p.accept(",") {
			switch {
			case p.atRange():
				ranges = append(ranges, p.indexRange())
			case name == "norm" && len(arguments) == 1:
				arguments = append(arguments, p.order())
			default:
				if arguments = append(arguments, p.sum()); p.atFor() {
					ranges = append(ranges, p.forRanges()...)
				}
			}
		}
	})
	if arguments == nil {
		p.fail(function, "%[1]s needs a term after its range, as in %[1]s(i = 1..n, x[i])", name)
	}
	n := p.call(function, name, arguments...)
	n.Ranges = ranges
	return n
}

// bareArgument reads the x of ln x or the 2x of sin 2x, if nothing after it could
// belong to it as well.
func (p *parser) bareArgument(function token) *Node {
	var factors []Operand
	if p.peek().kind == tokenNumber {
		factors = append(factors, Operand{Node: p.primary()})
	}
	if t := p.peek(); t.is("|") && p.within.bar != "|" || t.kind == tokenName && !p.isFunction(t, p.ahead(1)) && !p.atFor() {
		factors = append(factors, Operand{Node: p.primary()})
	}
	doubtful := p.at("^", "/", "'") || p.peek().kind == tokenSuperscript || p.atFactor() && !p.isFunction(p.peek(), p.ahead(1))
	if factors == nil || doubtful || function.isWord("min", "max") {
		p.fail(function, "%[1]s is a function and needs parentheses, as in %[1]s(x) or %[1]s(x)^2", function.text)
	}
	return Chain(Product, factors)
}
