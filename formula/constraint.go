package formula

import (
	"slices"
	"strconv"
	"strings"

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
	shape            // of the comparison in each combination
	sides   [2]shape // of its left and right
	loosens bool
}

func (g *group) appendRows(constraints []Constraint, text string, equality, loosens bool) []Constraint {
	rows := make([]Expr, g.lanes)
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
	if c.G == nil || c.G.block == nil {
		return c.Text
	}
	b := c.G.block
	names, values := b.frame.indicesAt(c.G.output / b.size())
	var indices []string
	for _, value := range values {
		indices = append(indices, wholeText(value))
	}
	entry := string(b.appendIndices(nil, c.G.output%b.size()))
	if b.form != scalar {
		indices = append(indices, entry)
	}
	if b.Label != "" && indices == nil {
		return b.Label
	} else if b.Label != "" {
		return b.Label + "[" + strings.Join(indices, ",") + "]"
	}
	at := exact{scope: b.scope, indexNames: names, indexValues: values}
	var sides [2]string
	plain := true
	for k, side := range [...]*syntax.Node{b.Left, b.Right} {
		if sides[k] = side.Write(at.filledIn); b.sides[k].form != scalar {
			plain = plain && side.Kind == syntax.Name
		}
	}
	if !plain {
		return "(" + sides[0] + " " + b.Relation + " " + sides[1] + ")[" + entry + "]"
	}
	for k, s := range b.sides {
		if s.form != scalar {
			sides[k] += "[" + string(s.appendIndices(nil, c.G.output%s.size())) + "]"
		}
	}
	return sides[0] + " " + b.Relation + " " + sides[1]
}

// filledIn returns the value of an index such as t + 1, and "" for any other part.
func (e exact) filledIn(n *syntax.Node) string {
	indexed := false
	if n.Kind == syntax.Name || n.Kind == syntax.Sum || n.Kind == syntax.Product {
		n.Walk(func(part *syntax.Node) {
			indexed = indexed || part.Kind == syntax.Name && slices.Contains(e.indexNames, part.Key())
		})
	}
	if !indexed {
		return ""
	}
	if value := e.constant(n); value != nil && value.IsInt() && (value.Sign() >= 0 || n.Kind == syntax.Name) {
		return value.Num().String()
	}
	return ""
}

func wholeText(value float64) string { return strconv.FormatFloat(value, 'f', 0, 64) }
