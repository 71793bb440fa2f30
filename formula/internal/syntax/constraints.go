package syntax

import (
	"slices"
	"strconv"
)

// constraints reads up to the end or a semicolon: "wood: x <= 1, y, z >= 0 for i = 1..n".
func (p *parser) constraints(program *Program) {
	p.accept(":")
	if p.peek().kind == tokenEnd && len(p.text.tokens) > 1 {
		return
	}
	first := len(program.Constraints)
	for more := true; more; {
		p.chain(program)
		if p.at(",") && p.ahead(1).isWord("for", "and") {
			p.next()
		}
		if p.atFor() || p.at(",") && startsRange(append(slices.Clip(p.tokens[1:min(len(p.tokens), 64)]), p.end, p.end)) {
			ranges := p.forRanges()
			for i := range program.Constraints[first:] {
				program.Constraints[first+i].Ranges = ranges
			}
		}
		if more = p.at(",") || p.peek().isWord("and"); more {
			p.next()
		}
		more = more && p.peek().kind != tokenEnd
	}
	if !p.accept(";") {
		p.expectEnd()
	}
}

// label reads the wood: or the g(x) = that names a constraint.
func (p *parser) label() string {
	t, length := p.peek(), 0
	if stem, _ := Numbered(plainSpelling(t.text)); (stem == "g" || stem == "h") && !p.known(plainSpelling(t.text)) {
		length = p.titleLength(false)
	}
	if (t.kind == tokenName || t.kind == tokenQuoted) && p.ahead(1).is(":") {
		length = 2
	}
	if p.tokens = p.tokens[length:]; length == 0 {
		return ""
	}
	return t.text
}

func (p *parser) chain(program *Program) {
	label := p.label()
	start, lefts := p.peek(), p.subjects()
	if p.peek().isWord("free", "unrestricted", "urs") { // as every variable is
		p.next()
		return
	}
	if !p.peek().isRelation() {
		if start.kind == tokenNumber && !start.spaced && len(program.Constraints) > 0 {
			p.fail(start, "a constraint needs a relation; write decimals with a point")
		}
		p.expectEnd()
		p.fail(p.peek(), "a constraint needs a relation: expected <=, >= or =")
	}
	if len(lefts) > 1 && lefts[0].Kind == Number {
		p.fail(start, "unexpected comma after this number: write decimals with a point")
	}
	for p.peek().isRelation() {
		relation := p.relation()
		rights := []*Node{p.sum()}
		for len(lefts) == 1 && isNumber(lefts[0]) && relation.text != "=" && rights[0].Kind == Name && p.at(",") && p.ahead(1).kind == tokenName && p.ahead(2).is(",", relation.text) {
			p.next() // 0 ≤ x, y ≤ 1 bounds both
			rights = append(rights, p.sum())
		}
		for _, left := range lefts {
			for _, right := range rights {
				program.Constraints = append(program.Constraints,
					Comparison{Label: label, Left: left, Right: right, Relation: relation.text, Place: p.text.place(relation)})
			}
		}
		lefts = rights
	}
}

func isNumber(n *Node) bool {
	return n.Kind == Number || n.Kind == Negation && isNumber(n.Operands[0].Node)
}

// subjects reads the left side of a constraint, which may be x, y or x1, ..., x4.
func (p *parser) subjects() (subjects []*Node) {
	const most = 10_000
	for more := true; more; more = p.accept(",") {
		subjects = append(subjects, p.sum())
		if dots := p.peek(); p.accept("..") {
			from, to := subjects[len(subjects)-1], p.sum()
			stem, first := Numbered(from.Key())
			toStem, last := Numbered(to.Key())
			i, errFirst := strconv.Atoi(first)
			n, errLast := strconv.Atoi(last)
			if from.Kind != Name || to.Kind != Name || stem != toStem || errFirst != nil || errLast != nil || n <= i || n-i > most {
				p.fail(dots, "expected numbered names, as in x1, ..., x4; or write x[i] >= 0 for i = 1..n")
			}
			for i++; i <= n; i++ {
				subjects = append(subjects, &Node{Kind: Name, Text: stem + strconv.Itoa(i), Place: to.Place})
			}
		}
	}
	return subjects
}
