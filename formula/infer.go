package formula

import "github.com/optmath/optmath/formula/internal/syntax"

// inferrer finds the names that are vectors because a matrix multiplies them.
type inferrer struct {
	*translator
	settledLets map[string]bool
	learned     bool
}

// infer looks at all products until it learns no more, as y does in xᵀy from Ax.
func (t *translator) infer() {
	trees := []*syntax.Node{t.Objective}
	for _, let := range t.Lets {
		trees = append(trees, t.definitions[let.Name.Key()])
	}
	for _, c := range t.Constraints {
		trees = append(trees, c.Left, c.Right)
	}
	for in := (inferrer{translator: t, learned: true}); in.learned; {
		in.settledLets, in.learned = map[string]bool{}, false
		for _, tree := range trees {
			if tree != nil {
				tree.Walk(in.visit)
			}
		}
	}
}

func (in *inferrer) visit(n *syntax.Node) {
	if n.Kind == syntax.Call && n.Text == "dot" && len(n.Operands) == 2 {
		for k, o := range n.Operands {
			if s := in.shapeOf(n.Operands[1-k].Node); s.form == vector || s.form == row {
				in.mark(o.Node, s.size())
			}
		}
	}
	for i := 1; n.Kind == syntax.Product && i < len(n.Operands); i++ {
		left, right := n.Operands[i-1], n.Operands[i]
		if left.Inverse || right.Inverse || right.Entrywise {
			continue
		}
		transposed := left.Kind == syntax.Transpose || raisedToT(left.Node)
		if !transposed {
			if s := in.shapeOf(left.Node); s.form == matrix || s.form == row {
				in.mark(right.Node, s.cols)
			}
		} else if s := in.shapeOf(left.Operands[0].Node); s.form != scalar {
			in.mark(right.Node, s.rows)
		} else if s := in.shapeOf(right.Node); s.form == matrix || s.form == vector && (left.Kind == syntax.Transpose || right.Implied) {
			in.mark(left.Operands[0].Node, s.rows)
		}
	}
}

// open reports whether a name is a variable whose shape is not yet known.
func (in *inferrer) open(n *syntax.Node) bool {
	key := n.Key()
	return n.Kind == syntax.Name && in.names.Roles[key] == syntax.Undeclared && in.inferred[key] == 0 && in.definitions[key] == nil &&
		key != "pi" && key != "π" && (key != "e" || !in.names.Euler)
}

// settled reports whether an expression can be translated already.
func (in *inferrer) settled(tree *syntax.Node) bool {
	all := true
	tree.Walk(func(n *syntax.Node) {
		if n.Kind != syntax.Name || !all {
			return
		}
		key := n.Key()
		if _, seen := in.settledLets[key]; !seen && in.definitions[key] != nil {
			in.settledLets[key] = false // in case it is circular
			in.settledLets[key] = in.settled(in.definitions[key])
		}
		all = !in.open(n) && !in.names.Indices[key] && (in.definitions[key] == nil || in.settledLets[key])
	})
	return all
}

// shapeOf takes an expression that is not settled for a scalar.
func (in *inferrer) shapeOf(n *syntax.Node) shape {
	switch {
	case n.Kind == syntax.Number:
	case n.Kind == syntax.Negation:
		return in.shapeOf(n.Operands[0].Node)
	case in.settled(n):
		return in.translate(n).shape
	case n.Kind == syntax.Index && len(n.Operands) == 3: // a row or column, for any index
		for k, length := range in.shapeOf(n.Operands[0].Node).lengths() {
			if o := n.Operands[k+1]; o.Kind == syntax.Span && len(o.Operands) == 0 {
				return vectorOf(length)
			}
		}
	case n.Kind == syntax.Sum:
		for _, o := range n.Operands {
			if s := in.shapeOf(o.Node); s.form != scalar {
				return s
			}
		}
	}
	return scalarShape
}

// mark makes vectors of the open names in x, x − y, 2x and exp(x).
func (in *inferrer) mark(n *syntax.Node, length int) {
	switch n.Kind {
	case syntax.Name:
		if in.open(n) && !in.names.Indices[n.Key()] && !n.Quoted {
			in.inferred[n.Key()], in.learned = length, true
		}
	case syntax.Sum, syntax.Negation:
		for _, o := range n.Operands {
			in.mark(o.Node, length)
		}
	case syntax.Power:
		in.mark(n.Operands[0].Node, length)
	case syntax.Call:
		if functions[n.Text].reduces == nil && len(n.Operands) == 1 && n.Text != "norm" {
			in.mark(n.Operands[0].Node, length)
		}
	case syntax.Product:
		if first := n.Operands[0].Node; len(n.Operands) == 2 && in.settled(first) && in.shapeOf(first).form == scalar {
			in.mark(n.Operands[1].Node, length)
		}
	}
}
