package formula

import (
	"maps"
	"slices"
	"strings"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
)

// problem translates the source.
func (s *source) problem() *Problem {
	t := s.translator()
	objective := &group{scope: t.scope, lanes: 1, tree: syntax.NewNumber(0)}
	if s.Objective != nil {
		v := t.dense(t.translate(s.Objective))
		if v.size() > 1 {
			s.Objective.Fail("the objective must be one number, but is %s: add its entries with sum(…), or write a product as c'x", v.shape)
		}
		objective.term, objective.tree = v.Term, s.Objective
	}
	return t.finish(objective)
}

func (s *source) translator() *translator {
	t := newTranslator(s, newScope(s))
	if len(s.names.Roles) > 0 {
		t.infer()
	}
	return t
}

// finish adds the constraints and the start to an objective.
func (t *translator) finish(objective *group) *Problem {
	p := &Problem{Objective: &Expr{group: objective}, NoObjective: t.Objective == nil, source: t.source, scope: t.scope}
	if p.Maximize = t.Sense < 0 || t.maximize; p.Maximize {
		p.Objective = p.Objective.Negate()
	}
	var blocks []*block
	for _, c := range t.Constraints {
		t.within(c.Ranges, func() { blocks = append(blocks, t.block(c)) })
	}
	for _, v := range t.Vars {
		t.translate(v.Name)
	}
	if t.headings != nil && len(t.columns) == 0 {
		panic(refusal{check.BadInput("the problem names no column of the data, which has %s", listed(t.columnNames()))})
	}
	p.Shapes = t.placeVariables()
	p.Variables = slices.Clone(t.entries)
	t.addConstraints(p, blocks)
	t.checkUnusedLets()
	p.Start, p.started = make([]float64, len(p.Variables)), make([]bool, len(p.Variables))
	t.start(p, t.Starts)
	return p
}

// checkUnusedLets finds their mistakes, but keeps their variables out of the problem.
func (t *translator) checkUnusedLets() {
	var trial *translator
	for _, let := range t.Lets {
		if _, used := t.values[let.Name.Key()]; used || let.Value == t.Objective {
			continue
		}
		if trial == nil {
			copied := *t.scope
			copied.values, copied.variables, copied.entries = maps.Clone(t.values), maps.Clone(t.variables), nil
			trial = newTranslator(t.source, &copied)
		}
		trial.translate(let.Name)
	}
}

// placeVariables orders the variables naturally, and names each entry of a point.
func (t *translator) placeVariables() (shapes []Shape) {
	keys, count := slices.SortedFunc(maps.Keys(t.variables), syntax.CompareNaturally), 0
	for _, key := range keys {
		v := t.variables[key]
		v.array.Offset, count = count, count+v.size()
		shapes = append(shapes, Shape{Name: v.name, Key: key, Offset: v.array.Offset, Lengths: v.lengths(), First: [2]int{v.first[0] + 1, v.first[1] + 1}})
	}
	t.entries = make([]string, 0, count)
	for _, key := range keys {
		v := t.variables[key]
		if v.form == scalar {
			t.entries = append(t.entries, v.name)
			continue
		}
		name := []byte(v.name + "[")
		for entry := range v.size() {
			name = append(v.appendIndices(name[:len(v.name)+1], entry), ']')
			t.entries = append(t.entries, string(name))
		}
	}
	return shapes
}

func listed(names []string) string {
	const most = 24
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return strings.Join(names, ", ")
}

// block translates a comparison in the frame of its ranges.
func (t *translator) block(c syntax.Comparison) *block {
	left, right := t.translate(c.Left), t.translate(c.Right)
	at := &syntax.Node{Place: c.Place}
	b := &block{Comparison: c, frame: t.frame, shape: common(at, left, right).shape}
	if c.Label != "" {
		b.name = t.labelled(b)
	} else {
		b.name = t.unlabelled(b, [2]shape{left.shape, right.shape})
	}
	constantOnLeft := right.Degree() > 0 && left.Degree() == 0
	b.loosens = constantOnLeft == (c.Relation == "≥")
	smaller, larger := c.Left, c.Right
	if c.Relation == "≥" {
		smaller, larger, left, right = larger, smaller, right, left
	}
	t.at = at
	b.group = group{scope: t.scope, tree: syntax.Difference(smaller, larger), lanes: counted(at, float64(t.frame.count)*float64(b.size()))}
	b.term, b.block = t.difference(t.spread(left, t.frame, b.size()), t.spread(right, t.frame, b.size())), b
	return b
}

// difference continues the sum a, as the typed a − b would.
func (t *translator) difference(a, b graph.Term) graph.Term {
	switch zero := graph.Constant(0); {
	case b == zero:
		return a
	case a == zero:
		return b.Negated()
	case a.Weight == 1 && a.Vertex != nil && a.Vertex.Op == graph.OpSum:
		return t.Sum(append(slices.Clip(a.Vertex.Terms), b.Negated())...)
	}
	return t.Sum(a, b.Negated())
}

func (t *translator) addConstraints(p *Problem, blocks []*block) {
	const bytesPerRow, bytesPerSlope = 96, 24
	count := 0
	for _, b := range blocks {
		t.at, count = &syntax.Node{Place: b.Place}, count+b.lanes
		t.Spend((b.lanes - 1) * (bytesPerRow + bytesPerSlope*int(min(b.term.Reach(), float64(len(t.entries))))))
	}
	if count > 0 {
		p.Constraints = make([]Constraint, 0, count)
	}
	for _, b := range blocks {
		p.Constraints = b.appendRows(p.Constraints, b.text(), b.Relation == "=", b.loosens)
	}
}
