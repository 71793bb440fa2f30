package formula

import (
	"math"
	"slices"
	"sync"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// function is one that is not elementary. Either it applies to its arguments, or it
// reduces the entries of one argument, or the terms of a range, to a number.
type function struct {
	least, most int // arguments
	applies     func(t *translator, n *syntax.Node) value
	reduces     func(t *translator, terms graph.Part, count int) graph.Term
}

var functions map[string]function

func init() { // the functions refer back to the table
	const many = math.MaxInt
	extreme := func(sign float64) function {
		return function{1, many, func(t *translator, n *syntax.Node) value { return t.extreme(n, sign) },
			func(t *translator, terms graph.Part, count int) graph.Term {
				terms.Term.Weight *= sign
				return t.Multiply(graph.Constant(sign), t.Largest(terms, count))
			}}
	}
	filled := func(entry float64) function {
		return function{least: 1, most: 2, applies: func(t *translator, n *syntax.Node) value { return t.filled(n, entry) }}
	}
	functions = map[string]function{
		"sum":       {1, 1, nil, func(t *translator, terms graph.Part, count int) graph.Term { return t.Collect(count, terms) }},
		"mean":      {1, 1, nil, (*translator).mean},
		"prod":      {1, 1, nil, (*translator).prod},
		"logsumexp": {1, many, nil, (*translator).LogSumExp},
		"max":       extreme(1), "min": extreme(-1), "maximum": extreme(1), "minimum": extreme(-1),
		"sqrt": {1, 1, func(t *translator, n *syntax.Node) value { return t.raised(n, t.argument(n, 0), 0.5) }, nil},
		"pow": {2, 2, func(t *translator, n *syntax.Node) value {
			return t.entrywise(n, t.argument(n, 0), t.argument(n, 1), t.Power)
		}, nil},
		"norm":  {1, 2, (*translator).norm, nil},
		"huber": {1, 2, (*translator).huber, nil},
		"dot":   {2, 2, (*translator).dot, nil},
		"diag":  {1, 1, (*translator).diag, nil},
		"trace": {1, 1, func(t *translator, n *syntax.Node) value { return t.total(t.diag(n)) }, nil},
		"length": {1, 1, func(t *translator, n *syntax.Node) value {
			return t.scalar(graph.Constant(float64(t.argument(n, 0).size())))
		}, nil},
		"eye":  {1, 1, func(t *translator, n *syntax.Node) value { return t.diagonal(n, t.filled(n, 1)) }, nil},
		"ones": filled(1), "zeros": filled(0),
	}
}

// functionNames says which names are reserved. The others may be variables too.
var functionNames = sync.OnceValue(func() map[string]bool {
	reserved := map[string]bool{}
	for name := range functions {
		reserved[name] = slices.Contains([]string{"sqrt", "pow", "max", "min"}, name)
	}
	for _, name := range graph.FunctionNames() {
		reserved[name] = true
	}
	return reserved
})

func (t *translator) call(n *syntax.Node) value {
	f, found := functions[n.Text]
	if !found {
		f = function{1, 1, (*translator).elementary, nil}
	}
	switch count := len(n.Operands); {
	case n.Ranges != nil && (f.reduces == nil || count > 1):
		n.Fail("only sum, mean, prod, max, min and logsumexp take a range, and then one term, as in sum(i = 1..n, x[i])")
	case count < f.least || count > f.most:
		n.Fail("%s takes %d argument(s), but has %d", n.Text, max(f.least, min(count, f.most)), count)
	case f.reduces != nil && (count == 1 || f.applies == nil):
		return t.reduce(n, f)
	}
	return f.applies(t, n)
}

// argument translates an argument, and names the kinks that follow after the call.
func (t *translator) argument(n *syntax.Node, k int) value {
	v := t.dense(t.translate(n.Operands[k].Node))
	t.Label = n
	return v
}

func (t *translator) elementary(n *syntax.Node) value {
	v := t.argument(n, 0)
	v.Term = t.Apply(graph.Function(n.Text), v.Term)
	return v
}

func (t *translator) raised(n *syntax.Node, v value, exponent float64) value {
	t.Label = n
	v.Term = t.Power(v.Term, graph.Constant(exponent))
	return v
}

func (t *translator) extreme(n *syntax.Node, sign float64) value {
	result := t.argument(n, 0)
	result.Weight *= sign
	for k := 1; k < len(n.Operands); k++ {
		next := t.argument(n, k)
		next.Weight *= sign
		result = t.entrywise(n.Operands[k].Node, result, next, t.Max)
	}
	result.Weight *= sign
	return result
}

func (t *translator) norm(n *syntax.Node) value {
	order, frobenius := 2.0, false
	if len(n.Operands) == 2 {
		switch given := n.Operands[1].Node; {
		case given.Kind == syntax.Number && given.Text == "fro":
			frobenius = true
		case given.Kind == syntax.Number:
			order = given.Value
		default:
			order = t.number(given, false)
		}
	}
	v := t.argument(n, 0)
	switch {
	case order < 1:
		n.Operands[1].Fail("the order of a norm is at least 1, but this is %g", order)
	case v.form == matrix && !frobenius:
		n.Fail("a matrix has many norms: write norm(X, fro) for Frobenius's, or sum(abs(X)) and max(abs(X))")
	case v.form == scalar && v.Degree() > 0 && len(t.names.Roles) == 0 && n.Operands[0].Kind == syntax.Name:
		n.Fail("%[1]s is a scalar here: declare the vector with var %[1]s[n], or write abs(%[1]s)", n.Operands[0])
	}
	if order != 2 || v.size() == 1 {
		v.Term = t.Abs(v.Term)
	}
	if math.IsInf(order, 1) || v.size() == 1 {
		return value{Term: t.Largest(t.entriesOf(v), v.frame.count), shape: scalarShape, frame: v.frame}
	}
	return t.raised(n, t.total(t.raised(n, v, order)), 1/order)
}

func (t *translator) huber(n *syntax.Node) value {
	k := 1.0
	if len(n.Operands) == 2 {
		if k = t.number(n.Operands[1].Node, false); k <= 0 {
			n.Operands[1].Fail("the width of huber must be positive, but is %g", k)
		}
	}
	v := t.argument(n, 0)
	v.Term = t.Huber(v.Term, k)
	return v
}

func (t *translator) dot(n *syntax.Node) value {
	a, b := t.argument(n, 0), t.argument(n, 1)
	switch {
	case a.form == matrix && b.form == vector:
		return t.matrixProduct(n, a, b)
	case a.size() != b.size():
		n.Fail("dot takes two vectors of one length, but has %s and %s", a.shape, b.shape)
	case a.form == scalar:
		n.Fail("dot takes vectors, but these are scalars: declare a vector with var x[n], or with let")
	}
	return t.total(t.entrywise(n, a, b, t.Multiply))
}

// diag takes the diagonal of a square matrix, or puts a vector on one.
func (t *translator) diag(n *syntax.Node) value { return t.diagonal(n, t.argument(n, 0)) }

func (t *translator) diagonal(n *syntax.Node, v value) value {
	result, size := value{frame: v.frame}, v.size()
	switch {
	case v.form == matrix && v.rows == v.cols:
		result.Term, result.shape = t.pick(v, v.frame, v.rows, func(_, i int) int { return i * (v.cols + 1) }), vectorOf(v.rows)
	case v.form == matrix || v.form == scalar || n.Text == "trace":
		n.Fail("%s needs a square matrix, but has %s", n.Text, v.shape)
	default:
		lanes := counted(n, float64(v.lanes())*float64(size))
		to := t.Indices(v.lanes(), func(lane int) int { return lane*size + lane%size })
		result.Term, result.shape = t.Collect(lanes, graph.Part{Term: v.Term, Lanes: v.lanes(), To: to}), matrixOf(size, size)
	}
	return result
}

func (t *translator) filled(n *syntax.Node, entry float64) value {
	v := t.scalar(graph.Constant(entry))
	var sizes []*syntax.Node
	for _, o := range n.Operands {
		sizes = append(sizes, o.Node)
	}
	v.shape = t.declaredShape(syntax.Var{Name: n, Sizes: sizes})
	return v
}
