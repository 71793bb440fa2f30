package formula

import (
	"slices"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
)

// reduce applies a function to all entries of a term, in all combinations of its ranges.
func (t *translator) reduce(n *syntax.Node, f function) value {
	ranges, term := t.withSliceAsRange(n)
	if n.Text == "sum" {
		t.reducing++
		defer func() { t.reducing-- }()
	}
	result := value{shape: scalarShape, frame: t.frame}
	ran := t.within(ranges, func() {
		v := t.translate(term)
		if ranges == nil {
			t.checkReducible(n, v)
			t.Label, result.frame = n, v.frame
			result.Term = f.reduces(t, t.entriesOf(v), v.frame.count)
			return
		}
		// Over a range, a vector term gives a vector.
		size, up := v.size(), t.up(t.frame, result.frame)
		terms := graph.Part{Term: t.spread(v, t.frame, size), Lanes: counted(n, float64(t.frame.count)*float64(size)), To: up}
		if size > 1 {
			terms.To = t.Indices(terms.Lanes, func(lane int) int { return up.At(lane/size)*size + lane%size })
		}
		t.Label, result.shape = n, v.shape
		if n.Text != "sum" && slices.Contains(countsOf(terms, result.lanes()), 0) {
			n.Fail("the range of this %s is empty for some index", n.Text)
		}
		result.Term = f.reduces(t, terms, result.lanes())
	})
	if !ran && n.Text != "sum" {
		n.Fail("the range of this %s is empty", n.Text)
	}
	return result
}

// checkReducible refuses sum(x) and max(x) of a lone scalar variable.
func (t *translator) checkReducible(n *syntax.Node, v value) {
	if v.form == scalar && v.Degree() > 0 {
		if n.Text == "max" || n.Text == "min" {
			n.Fail("%s takes 2 or more scalars, or one vector, but %s is a scalar", n.Text, n.Operands[0])
		}
		n.Fail("%s runs over a vector, but %s is a scalar: declare a vector with var x[n], name a column of the data, or give a range as in %[1]s(i = 1..n, …)", n.Text, n.Operands[0])
	}
}

// withSliceAsRange reads sum(x[1..t]), whose slices differ in length, as sum(j = 1..t, x[j]).
func (t *translator) withSliceAsRange(n *syntax.Node) ([]syntax.Range, *syntax.Node) {
	term := n.Operands[0].Node
	if len(n.Operands) > 1 {
		return nil, &syntax.Node{Kind: syntax.List, Operands: n.Operands, Place: n.Place}
	}
	if n.Ranges == nil && term.Kind == syntax.Index && len(term.Operands) == 2 && term.Operands[1].Kind == syntax.Span {
		if span := term.Operands[1].Node; len(span.Operands) == 2 {
			if length, constant := t.spanLength(span); !constant || length < 1 {
				j := &syntax.Node{Kind: syntax.Name, Text: "the entry", Place: span.Place}
				return []syntax.Range{{Index: j, From: span.Operands[0].Node, To: span.Operands[1].Node}}, syntax.Apply(syntax.Index, term.Operands[0].Node, j)
			}
		}
	}
	return n.Ranges, term
}

func countsOf(terms graph.Part, count int) []float64 {
	counts := make([]float64, count)
	for lane := range terms.Lanes {
		counts[terms.To.At(lane)]++
	}
	return counts
}

func (t *translator) mean(terms graph.Part, count int) graph.Term {
	return t.Divide(t.Collect(count, terms), graph.Column(countsOf(terms, count)))
}

// prod writes a product out, since the Hessian of its factors is full in any case.
func (t *translator) prod(terms graph.Part, count int) graph.Term {
	const mostFactors = 2000
	factors := make([][]int, count)
	for lane := range terms.Lanes {
		factors[terms.To.At(lane)] = append(factors[terms.To.At(lane)], lane)
	}
	if slices.ContainsFunc(factors, func(f []int) bool { return len(f) != len(factors[0]) || len(f) > mostFactors }) {
		t.at.Fail("prod takes up to %d factors, and equally many for each index: write exp(sum(log(…)))", mostFactors)
	}
	product := graph.Constant(1)
	for k := range factors[0] {
		product = t.Multiply(product, t.Gather(terms.Term, t.Indices(count, func(i int) int { return factors[i][k] }), count))
	}
	return product
}
