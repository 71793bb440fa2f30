package syntax

import "strings"

// indexed reads the indices after a name, and returns nil if it has none.
func (p *parser) indexed(name *Node) *Node {
	declared := p.Roles[name.Key()] != Undeclared
	if stem, letters, found := strings.Cut(name.Text, "_"); found && !declared && !name.Quoted {
		return p.subscripted(name, stem, letters)
	}
	switch {
	case p.at("_") && p.ahead(1).is("{"):
		p.next()
	case !p.at("[") || p.peek().spaced && (declared || p.within.spacesSeparate):
		return nil
	case !declared && holds(p.tokens[1:], func(t token) bool { return t.kind == tokenName && !p.known(plainSpelling(t.text)) }):
		return nil // x[1 − y] is a product
	}
	operands := []*Node{name}
	for more := true; more; more = p.at("[") && !p.peek().spaced { // X[i][j]
		p.enclosed(p.next(), enclosure{}, func() { operands = append(operands, p.indices()...) })
	}
	return Apply(Index, operands...)
}

// subscripted reads x_ij as x[i, j], if i and j are indices.
func (p *parser) subscripted(name *Node, stem, letters string) *Node {
	operands := []*Node{{Kind: Name, Text: stem, Place: name.Place}}
	for _, letter := range letters {
		isLast := p.Roles[stem] != Undeclared && len(letters) == 1 && p.Roles[letters] == Constant // x_n
		if !p.Indices[string(letter)] && !isLast {
			return nil
		}
		operands = append(operands, &Node{Kind: Name, Text: string(letter), Place: name.Place})
	}
	if len(operands) == 1 {
		return nil
	}
	return Apply(Index, operands...)
}

func (p *parser) indices() (indices []*Node) {
	for more := true; more; more = p.accept(",") {
		if t := p.peek(); p.accept(":") {
			indices = append(indices, &Node{Kind: Span, Place: p.text.place(t)})
			continue
		}
		index := p.sum()
		if p.accept("..") {
			index = Apply(Span, index, p.sum())
		} else if p.at(":") {
			p.fail(p.peek(), "write a range as 1..n, which includes both ends")
		}
		indices = append(indices, index)
	}
	return indices
}

func (p *parser) atRange() bool {
	return p.peek().kind == tokenName && (p.ahead(1).is("=", "∈") || p.ahead(1).isWord("in"))
}

func (p *parser) atFor() bool {
	t := p.peek()
	return t.is("∀") || t.isWord("for") && p.ahead(1).kind == tokenName
}

// forRanges reads "for i = 1..m, j = 1..n".
func (p *parser) forRanges() (ranges []Range) {
	for p.atFor() || p.at(",") {
		if p.next(); p.peek().isWord("all", "each") && p.ahead(1).kind == tokenName {
			p.next()
		}
		ranges = append(ranges, p.indexRange())
	}
	return ranges
}

func (p *parser) indexRange() Range {
	if !p.atRange() {
		p.fail(p.peek(), "expected a range, such as i = 1..n")
	}
	r := Range{Index: p.name(p.next())}
	p.next()
	r.From = p.sum()
	p.expect("..", "in a range, such as i = 1..n")
	r.To = p.sum()
	return r
}
