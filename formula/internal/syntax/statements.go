package syntax

import "slices"

// Program is the statements of a problem, each kind in the order typed.
type Program struct {
	Objective       *Node // nil if there is none
	Sense           int   // 1 after min, −1 after max, and otherwise 0
	Model, Response *Node // the right and the left side of a model
	Lets            []Let
	Vars            []Var
	Constraints     []Comparison
	Starts          []Start
}

// Let names a constant or an expression.
type Let struct{ Name, Value *Node }

// Var declares a variable. Each size is a length or a [Span].
type Var struct {
	Name  *Node
	Sizes []*Node
}

// Comparison is one link of a constraint, such as the 0 ≤ x of 0 ≤ x ≤ 1.
type Comparison struct {
	Label       string // the constraint's name, if it has one
	Left, Right *Node
	Relation    string // ≤, ≥ or =
	Ranges      []Range
	Place
}

// Start gives a variable, or some of its entries, a first value. With no Target, the
// value is for the variables in their order.
type Start struct {
	Target, Value *Node
	Ranges        []Range
}

func (n *Names) parser(t *Text, tokens []token) *parser {
	end := cap(t.tokens) - cap(tokens) + len(tokens)
	return &parser{Names: n, text: t, tokens: tokens, end: token{kind: tokenEnd, offset: t.tokens[min(end, len(t.tokens)-1)].offset}}
}

func (n *Names) whole(t *Text) *parser { return n.parser(t, t.tokens[:len(t.tokens)-1]) }

// ReadProblem adds the statements of a text. Unless the sense is expected, a text
// with no keyword is one formula, and so is the first statement with no relation.
func (n *Names) ReadProblem(program *Program, t *Text, senseExpected bool) {
	statements := t.split()
	hasKeyword := slices.ContainsFunc(statements, func(s []token) bool { return declares(s) || statesSense(s, false) || s[0].is("s.t.") })
	if !senseExpected && !hasKeyword {
		n.whole(t).objective(program)
		return
	}
	constraining := false
	for _, tokens := range statements {
		p := n.parser(t, tokens)
		awaited := program.Objective == nil && !constraining
		switch {
		case p.at("s.t."):
			constraining = true
		case declares(tokens):
			p.declaration(program)
		case statesSense(tokens, senseExpected && awaited) && (program.Objective == nil || !holds(tokens, token.isRelation) || len(tokens[0].text) > 3):
			p.sense(program)
			p.objective(program)
		case awaited && !senseExpected && (!holds(tokens, token.isRelation) || p.titleLength(false) > 0):
			p.objective(program)
		case awaited && !holds(tokens, token.isRelation):
			p.sum()
			p.expectEnd()
			p.fail(tokens[0], "write min or max before the objective; a constraint needs <=, >= or =")
		default:
			p.constraints(program)
		}
	}
}

// ReadModel adds the statements of a text whose first formula is a model.
func (n *Names) ReadModel(program *Program, t *Text) {
	for _, tokens := range t.split() {
		switch p := n.parser(t, tokens); {
		case p.at("s.t."):
		case declares(tokens):
			p.declaration(program)
		case program.Model != nil:
			p.constraints(program)
		default:
			if program.Model = p.sum(); p.accept("=") {
				program.Response, program.Model = program.Model, p.sum()
			}
			p.expectEnd()
		}
	}
}

// ReadConstraints adds the constraints of a text, whose lines continue each other.
func (n *Names) ReadConstraints(program *Program, t *Text) {
	for p := n.whole(t); ; {
		if p.constraints(program); p.peek().kind == tokenEnd {
			return
		}
	}
}

// ReadValue reads a text that is the value of a constant.
func (n *Names) ReadValue(t *Text) *Node {
	p := n.whole(t)
	p.inLet = true
	entries := p.list()
	if p.expectEnd(); len(entries) == 1 {
		return entries[0]
	}
	return Apply(List, entries...)
}

// ReadStart reads a point: values in order, or by name.
func (n *Names) ReadStart(t *Text) []Start {
	p := n.whole(t)
	if holds(p.tokens, token.isRelation) {
		return p.starts()
	}
	return []Start{{Value: n.ReadValue(t)}}
}

func (p *parser) list() (entries []*Node) {
	for more := true; more; more = p.accept(",") {
		entries = append(entries, p.sum())
	}
	return entries
}

// sense reads min or max, with the variables that may stand under it.
func (p *parser) sense(program *Program) {
	word := p.next()
	if program.Objective != nil {
		p.fail(word, "the problem has an objective already")
	}
	program.Sense = sense(word.text)
	if p.accept("_") {
		braced := p.accept("{")
		for more := true; more; more = braced && p.accept(",") {
			if p.next().kind != tokenName {
				p.fail(word, "expected the names of variables under %s", word.text)
			}
		}
		if braced {
			p.expect("}", "after the variables; write their constraints after s.t.")
		}
	}
	p.accept(":")
}

// titleLength counts the tokens of an f(x) = or, if allowed, of a z = or z:.
func (p *parser) titleLength(bareAllowed bool) int {
	if p.peek().kind != tokenName || p.isFunction(p.peek(), p.ahead(1)) {
		return 0
	}
	length := 1
	if p.ahead(1).is("(") {
		for length = 2; p.ahead(length).kind == tokenName || p.ahead(length).is(",", ".."); {
			length++
		}
		if length++; !p.ahead(length - 1).is(")") {
			return 0
		}
	}
	if p.ahead(length).is("=", ":") && (bareAllowed || length > 1) {
		return length + 1
	}
	return 0
}

func (p *parser) objective(program *Program) {
	title, length := p.peek(), p.titleLength(program.Sense != 0)
	p.tokens = p.tokens[length:]
	program.Objective = p.sum()
	if t := p.peek(); t.isRelation() || t.is(";") {
		p.fail(t, "unexpected %q: an objective has no relation; write min before it, and s.t. before the constraints", t.text)
	}
	if len(p.tokens) == 1 {
		p.accept(",")
	}
	p.expectEnd()
	// A constraint may speak of the z of "max z = …".
	ownName := false
	if length == 2 && !p.known(plainSpelling(title.text)) {
		program.Objective.Walk(func(n *Node) { ownName = ownName || n.Kind == Name && n.Key() == plainSpelling(title.text) })
		if !ownName {
			program.Lets = append(program.Lets, Let{p.name(title), program.Objective})
		}
	}
}

func (p *parser) declaration(program *Program) {
	switch keyword := p.next(); keyword.text {
	case "let":
		name := p.name(p.next())
		p.expect("=", "after the name, as in let n = 10")
		p.inLet = true
		program.Lets = append(program.Lets, Let{name, p.sum()})
	case "var":
		p.variables(program)
	case "start":
		program.Starts = append(program.Starts, p.starts()...)
	default:
		if p.next().kind != tokenFile {
			p.fail(keyword, "write data @FILE")
		}
	}
	p.expectEnd()
}

// variables reads "x[n], y >= 0", whose bounds hold for each variable.
func (p *parser) variables(program *Program) {
	var declared []*Node
	for more := true; more; more = p.accept(",") {
		if p.peek().kind != tokenName {
			p.fail(p.peek(), "expected the name of a variable")
		}
		v := Var{Name: p.name(p.next())}
		if p.at("[") {
			p.enclosed(p.next(), enclosure{}, func() { v.Sizes = p.indices() })
		}
		program.Vars, declared = append(program.Vars, v), append(declared, v.Name)
	}
	for p.peek().isRelation() {
		relation := p.relation()
		bound := p.sum()
		for _, name := range declared {
			program.Constraints = append(program.Constraints, Comparison{Left: name, Right: bound, Relation: relation.text, Place: p.text.place(relation)})
		}
		if p.at(",") && p.ahead(1).isRelation() {
			p.next()
		}
	}
}

func (p *parser) starts() (starts []Start) {
	p.inLet = true
	for more := true; more; more = p.accept(",") || p.accept(";") {
		target := p.primary()
		if target.Kind != Name && target.Kind != Index {
			target.Fail("expected the name of a variable, as in x = 1")
		}
		p.expect("=", "after the variable, as in x = 1; give all values by name, or all in order")
		start := Start{Target: target, Value: p.sum()}
		if p.atFor() {
			start.Ranges = p.forRanges()
		}
		starts = append(starts, start)
	}
	p.expectEnd()
	return starts
}

func (p *parser) relation() token {
	relation := p.next()
	if relation.is("<", ">") {
		p.fail(relation, "a strict %[1]s leaves out the boundary, where the minimum often lies: write %[1]s=", relation.text)
	}
	return relation
}
