package formula

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// Constraint requires G ≤ 0, or G = 0. Both a <= b and a = b give G = a − b,
// and a >= b gives G = b − a.
type Constraint struct {
	G        *Expr
	Equality bool
	// Loosens reports that raising the constant side lowers G, as in x ≤ 1 and
	// x = 1 but not x ≥ 1. It gives a shadow price its sign. The constant side is
	// the right one, unless only the left has no variables.
	Loosens bool
	// Text is the constraint as it was understood, such as "x ≥ 1". The entries of
	// a vector constraint, and the repeats of a for, share it.
	Text string
}

// block is the constraints that one comparison stands for.
type block struct {
	group
	syntax.Comparison
	frame   *frame
	shape              // of the comparison in each combination
	name    []namePart // nil if it is the text
	loosens bool
}

func (g *group) appendRows(constraints []Constraint, text string, equality, loosens bool) []Constraint {
	rows := make([]Expr, g.lanes)
	constraints = slices.Grow(constraints, g.lanes)
	for i := range rows {
		rows[i] = Expr{g, i}
		constraints = append(constraints, Constraint{G: &rows[i], Equality: equality, Loosens: loosens, Text: text})
	}
	return constraints
}

func (b *block) text() string {
	text := b.Left.String() + " " + b.Relation + " " + b.Right.String()
	for i, r := range b.Ranges {
		text += [...]string{" for ", ", "}[min(i, 1)] + r.String()
	}
	return text
}

// Label returns the name that the constraint's statement was given, if any.
func (c Constraint) Label() string {
	if c.G == nil || c.G.block == nil {
		return ""
	}
	return c.G.block.Label
}

// Name tells the constraint from the others: "wood" or "move[3]" if it has a label, and
// otherwise its text with the indices filled in, as in "x[3] ≥ 0".
func (c Constraint) Name() string {
	if c.G == nil || c.G.block == nil || c.G.block.name == nil {
		return c.Text
	}
	b, name := c.G.block, make([]byte, 0, 256)
	combination, entry := c.G.output/b.size(), c.G.output%b.size()
	for _, part := range b.name {
		if name = append(name, part.text...); part.entryOf.form != scalar {
			name = part.entryOf.appendIndices(name, entry%part.entryOf.size())
		} else if part.index != nil {
			name = strconv.AppendInt(name, int64(math.Round(part.index.Value(combination))), 10)
		}
	}
	return string(name)
}

// namePart is a text, and then the value of an index or the place of an entry in a shape.
type namePart struct {
	text    string
	index   *graph.Term
	entryOf shape
}

// labelled returns the name "move[t]", with the indices of the frame and of the entry.
func (t *translator) labelled(b *block) (name []namePart) {
	for _, r := range b.Ranges {
		index := t.spread(t.translate(r.Index), t.frame, 1)
		name = append(name, namePart{text: ",", index: &index})
	}
	if b.form != scalar {
		name = append(name, namePart{text: ",", entryOf: b.shape})
	}
	if name == nil {
		return []namePart{{text: b.Label}}
	}
	name[0].text = b.Label + "["
	return append(name, namePart{text: "]"})
}

// unlabelled returns the text of a comparison whose sides have the given shapes, with gaps
// for its indices.
func (t *translator) unlabelled(b *block, shapes [2]shape) (name []namePart) {
	const gap = "\x00"
	if b.Ranges == nil && b.form == scalar {
		return nil
	}
	sides, plain := [2]*syntax.Node{b.Left, b.Right}, true
	for k, side := range sides {
		plain = plain && (shapes[k].form == scalar || side.Kind == syntax.Name)
	}
	var texts [2]string
	for k, side := range sides {
		indices := map[*syntax.Node]bool{}
		side.Walk(func(n *syntax.Node) {
			for _, o := range n.Operands {
				indices[o.Node] = n.Kind == syntax.Index || n.Kind == syntax.Span
			}
		})
		texts[k] = side.Write(func(n *syntax.Node) string {
			if n.Kind == syntax.Span || !indices[n] && n.Kind != syntax.Name || !t.followsFromFrame(n) {
				return ""
			}
			index := t.spread(t.translate(n), t.frame, 1)
			name = append(name, namePart{index: &index})
			return gap
		})
		if plain && shapes[k].form != scalar {
			texts[k], name = texts[k]+"["+gap+"]", append(name, namePart{entryOf: shapes[k]})
		}
	}
	text := texts[0] + " " + b.Relation + " " + texts[1]
	if !plain {
		text, name = "("+text+")["+gap+"]", append(name, namePart{entryOf: b.shape})
	}
	name = append(name, namePart{})
	for k, piece := range strings.SplitN(text, gap, len(name)) {
		if name[k].text = piece; name[k].index != nil && strings.TrimRight(piece, "0123456789.") != piece && !strings.HasSuffix(piece, "..") {
			name[k].text += "·" // as in 10j
		}
	}
	return name
}

// followsFromFrame reports whether an expression has an index of the frame, and apart from
// those only numbers.
func (t *translator) followsFromFrame(tree *syntax.Node) bool {
	indexed, constant := false, true
	names, _ := t.frame.indicesAt(0)
	tree.Walk(func(n *syntax.Node) {
		if n.Kind == syntax.Name && slices.Contains(names, n.Key()) {
			indexed = true
		} else if v, known := t.values[n.Key()]; n.Kind == syntax.Name {
			constant = constant && known && v.form == scalar && v.Vertex == nil && !t.names.Indices[n.Key()]
		}
	})
	return indexed && constant
}

func wholeText(value float64) string { return strconv.FormatFloat(value, 'f', 0, 64) }

// Violation returns by how much a value of G breaks the constraint.
func (c Constraint) Violation(g float64) float64 {
	if c.Equality {
		return math.Abs(g)
	}
	return max(g, 0)
}
