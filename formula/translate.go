package formula

import (
	"cmp"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// translator turns syntax into a graph. It gives names their meaning, and checks shapes
// and indices.
type translator struct {
	*source
	*graph.Builder
	*scope
	frame    *frame       // that of the expression at hand
	at       *syntax.Node // the last one entered, for messages
	reducing int          // how many sums enclose it
}

func newTranslator(s *source, names *scope) *translator {
	t := &translator{source: s, Builder: graph.NewBuilder(), scope: names, frame: names.outermost, at: &syntax.Node{}}
	limit, spent := cmp.Or(s.maxMemory, optmath.DefaultMaxMemory), int64(0)
	t.Spend = func(bytes int) {
		if spent += int64(bytes); spent > limit {
			t.at.Fail("the problem expands to more than the %.3g MB that Options.MaxMemory allows", float64(limit)/1e6)
		}
	}
	return t
}

func (t *translator) translate(n *syntax.Node) value {
	t.at = n
	switch n.Kind {
	case syntax.Number:
		return t.scalar(graph.Constant(n.Value))
	case syntax.Name:
		return t.named(n)
	case syntax.File:
		if t.files[n.Text] == nil {
			n.Fail("a file is read by a statement of its own, as in let A = @%s", n.Text)
		}
		return t.fromGo(n.Text, t.files[n.Text], true)
	case syntax.Negation:
		v := t.translate(n.Operands[0].Node)
		v.Term = v.Negated()
		return v
	case syntax.Sum:
		return t.sum(n)
	case syntax.Product:
		return t.product(n)
	case syntax.Power:
		return t.power(n, nil)
	case syntax.Transpose:
		return t.transpose(n, t.translate(n.Operands[0].Node))
	case syntax.Index:
		return t.index(n)
	case syntax.List:
		return t.list(n)
	case syntax.Rows:
		return t.rows(n)
	default:
		return t.call(n)
	}
}

func (t *translator) sum(n *syntax.Node) value {
	values := make([]value, 0, 4)
	result := t.scalar(graph.Term{})
	for _, o := range n.Operands {
		v := t.translate(o.Node)
		if o.Inverse {
			v.Term = v.Negated()
		}
		values, result = append(values, v), common(o.Node, result, v)
	}
	terms := make([]graph.Term, len(values))
	for i, v := range values {
		terms[i] = t.spread(v, result.frame, result.size())
	}
	result.Term = t.Sum(terms...)
	return result
}

// power reads ^T as a transpose where its base is no scalar and it is used as one.
func (t *translator) power(n *syntax.Node, next *syntax.Operand) value {
	base := t.translate(n.Operands[0].Node)
	if raisedToT(n) {
		declared, multiplies := t.names.Roles["T"] != syntax.Undeclared, next != nil && !next.Inverse
		if base.form != scalar && (multiplies || base.form == matrix || !declared && base.Degree() > 0) {
			return t.transpose(n, base)
		}
		if b := n.Operands[0]; base.form == scalar && multiplies && next.Implied && !declared &&
			(b.Text == "1" || !slices.ContainsFunc(b.Operands, func(o syntax.Operand) bool { return o.Kind == syntax.Number }) && base.Degree() > 0) {
			return t.transpose(n, base)
		}
	}
	exponent := t.translate(n.Operands[1].Node)
	if base.form == matrix && base.rows == base.cols && base.Degree() == 0 && !n.Entrywise {
		n.Fail("a square matrix has no powers or inverse here: write A A for a product, or A.^2 entry by entry")
	}
	t.Label = n
	return t.entrywise(n, base, exponent, t.Power)
}

func raisedToT(n *syntax.Node) bool {
	return n.Kind == syntax.Power && n.Operands[1].Kind == syntax.Name && n.Operands[1].Text == "T"
}

func (t *translator) transpose(n *syntax.Node, v value) value {
	switch base := n.Operands[0]; {
	case v.form == scalar && base.Kind == syntax.Number: // 1ᵀx
		v.form = row
		return v
	case v.form == scalar:
		n.Fail("%s is a scalar, so it has no transpose: give a matrix with let A = [1 2; 3 4], or a vector its length with var x[n]", base)
	case v.sparse != nil:
		v.sparse = v.sparse.Transpose()
	case v.form == matrix:
		v.Term = t.pick(v, v.frame, v.size(), func(_, entry int) int { return entry%v.rows*v.cols + entry/v.rows })
	}
	v.shape = v.transposed()
	return v
}

// list joins scalars and vectors end to end.
func (t *translator) list(n *syntax.Node) value {
	entries := make([]value, len(n.Operands))
	for i, o := range n.Operands {
		if entries[i] = t.translate(o.Node); entries[i].form == matrix && len(entries) > 1 {
			o.Fail("a vector cannot hold %s; stack rows with ;", entries[i].shape)
		}
	}
	if entries[0].form == matrix {
		return entries[0]
	}
	return t.join(entries)
}

func (t *translator) join(entries []value) value {
	result, size := t.scalar(graph.Term{}), 0
	for _, v := range entries {
		result.frame, size = innerOf(result.frame, v.frame), size+v.size()
	}
	lanes := counted(t.at, float64(size)*float64(result.frame.count))
	parts, offset := make([]graph.Part, len(entries)), 0
	for i, v := range entries {
		own := v.size()
		parts[i] = graph.Part{Term: t.spread(v, result.frame, own), Lanes: own * result.frame.count}
		parts[i].To = t.Indices(parts[i].Lanes, func(lane int) int { return lane/own*size + offset + lane%own })
		offset += own
	}
	result.Term, result.shape = t.Collect(lanes, parts...), vectorOf(size)
	return result
}

// rows stacks the rows of a matrix, or joins the vectors of [x; y].
func (t *translator) rows(n *syntax.Node) value {
	rows := make([]value, len(n.Operands))
	width, stacked := 0, true
	for i, o := range n.Operands {
		rows[i] = t.translate(o.Node)
		stacked = stacked && len(o.Operands) == 1 && rows[i].form != matrix && (o.Operands[0].Kind != syntax.Transpose)
	}
	for i, v := range rows {
		own := v.size()
		if v.form == matrix {
			own = v.cols
		}
		if width = cmp.Or(width, own); own != width && !stacked {
			n.Operands[i].Fail("this row has %d entries, but the first has %d", own, width)
		}
	}
	result := t.join(rows)
	if !stacked && width > 1 {
		result.shape = matrixOf(result.size()/width, width)
	}
	return result
}
