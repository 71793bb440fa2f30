package formula

import (
	"maps"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// SetStart changes Start by a text: "1, 2" in the order of the variables, "b = sqrt(2),
// x = [1, 2]" by name, or one number for all. After an error, Start is as it was.
func (p *Problem) SetStart(text string) (err error) {
	defer catch(&err)
	if p.source == nil {
		return check.BadInput("only a problem that was read from a text takes a start as text")
	}
	own := *p.scope // others may be reading the problem's
	own.values, own.pending = maps.Clone(own.values), map[string]bool{}
	changed := Problem{Start: slices.Clone(p.Start), started: slices.Clone(p.started)}
	newTranslator(p.source, &own).start(&changed, p.source.names.ReadStart(scan(text)))
	p.Start, p.started = changed.Start, changed.started
	return nil
}

func (t *translator) start(p *Problem, starts []syntax.Start) {
	for _, s := range starts {
		if s.Target == nil {
			t.startInOrder(p, t.constant(s.Value))
			continue
		}
		t.within(s.Ranges, func() {
			target := t.target(s.Target)
			given := t.constant(s.Value)
			if common(s.Value, target, given).size() != target.size() {
				s.Value.Fail("%s is %s, but its start is %s", s.Target, target.shape, given.shape)
			}
			load, values := t.spread(target, t.frame, target.size()).Vertex, t.spread(given, t.frame, target.size())
			for lane := range t.frame.count * target.size() {
				j := load.Source.Offset + load.At.At(lane)
				p.Start[j], p.started[j] = values.Value(lane), true
			}
		})
	}
}

// target translates a variable, or some of its entries.
func (t *translator) target(n *syntax.Node) value {
	name := n
	if n.Kind == syntax.Index {
		name = n.Operands[0].Node
	}
	if stem, _ := syntax.Numbered(name.Key()); t.variables[name.Key()] == nil && (t.variables[stem] == nil || t.variables[stem].form == scalar) {
		name.Fail("%v", names.Unknown("variable", name.Text, slices.SortedFunc(maps.Keys(t.variables), syntax.CompareNaturally)))
	}
	v := t.translate(n)
	if v.Vertex == nil || v.Vertex.Op != graph.OpLoad || !v.Vertex.Source.IsVariable() {
		n.Fail("%s is no variable", n)
	}
	return v
}

func (t *translator) startInOrder(p *Problem, given value) {
	if given.size() > 1 && given.size() != len(t.entries) {
		panic(refusal{check.BadInput("it has %d numbers, but expected %d: one for each variable (%s)", given.size(), len(t.entries), listed(t.entries))})
	}
	for j := range p.Start {
		p.Start[j], p.started[j] = given.Value(j), true
	}
}

// Bounds returns what the affine constraints on single variables allow.
func (p *Problem) Bounds() optmath.Bounds {
	n := len(p.Variables)
	b := optmath.Bounds{Lower: slices.Repeat([]float64{math.Inf(-1)}, n), Upper: slices.Repeat([]float64{math.Inf(1)}, n)}
	simple := Problem{Objective: p.Objective}
	for _, run := range p.runs() {
		if run[0].G.Affine() && run[0].G.term.Reach() <= 2 {
			simple.Constraints = append(simple.Constraints, run...)
		}
	}
	g := simple.ConstraintFunction()
	origin, atZero, slopes := make([]float64, n), make([]float64, g.Outputs), make([]float64, len(g.JacobianPattern.Index))
	g.Jacobian(slopes, origin)
	g.Func(atZero, origin)
	for i, c := range simple.Constraints {
		k := g.JacobianPattern.Start[i]
		if g.JacobianPattern.Start[i+1] != k+1 || slopes[k] == 0 {
			continue
		}
		j, bound := g.JacobianPattern.Index[k], -atZero[i]/slopes[k]
		if slopes[k] < 0 || c.Equality {
			b.Lower[j] = max(b.Lower[j], bound)
		}
		if slopes[k] > 0 || c.Equality {
			b.Upper[j] = min(b.Upper[j], bound)
		}
	}
	return b
}
