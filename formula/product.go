package formula

import (
	"slices"

	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/kernel"
)

type factor struct {
	value
	syntax.Operand
}

// product multiplies from left to right, but a matrix takes the vector after it first.
// That spares AᵀA in AᵀAx, and makes y*A x the product of two vectors.
func (t *translator) product(n *syntax.Node) value {
	factors := make([]factor, 0, 4)
	for i, o := range n.Operands {
		if o.Kind == syntax.Power && i+1 < len(n.Operands) {
			factors = append(factors, factor{t.power(o.Node, &n.Operands[i+1]), o})
		} else {
			factors = append(factors, factor{t.translate(o.Node), o})
		}
	}
	for i := len(factors) - 2; i >= 0; i-- {
		left, right := &factors[i], factors[i+1]
		ofMatrices := left.Entrywise && i > 0 && factors[i-1].form == matrix
		if left.form == matrix && right.form == vector && !left.Inverse && !right.Inverse && !right.Entrywise && !ofMatrices {
			left.value = t.matrixProduct(right.Node, left.value, right.value)
			factors = slices.Delete(factors, i+1, i+2)
		}
	}
	result := factors[0].value
	for _, f := range factors[1:] {
		result = t.multiply(result, f)
	}
	return result
}

func (t *translator) multiply(a value, b factor) value {
	switch {
	case b.Inverse:
		return t.entrywise(b.Node, a, b.value, t.Divide)
	case a.form == scalar && a.Vertex == nil && b.sparse != nil:
		b.Weight *= a.Weight
		return b.value
	case a.form == vector && b.form == vector && a.rowOfMatrix && !b.rowOfMatrix && t.reducing == 0 && !b.Entrywise:
		b.Fail("write dot(A[i, :], x) for the product of a row with a vector, or .* to go entry by entry")
	case a.form == row && a.size() == 1 && b.form == vector: // 1ᵀx
		return t.total(t.entrywise(b.Node, a, b.value, t.Multiply))
	case b.Entrywise, a.form == scalar, b.form == scalar && a.form != row, a.form == b.form && a.form != matrix:
	case b.form == scalar && b.Kind == syntax.Number && b.Node.Value == 1: // xᵀ1
		return t.total(a)
	case b.form != scalar:
		return t.matrixProduct(b.Node, a, b.value)
	}
	return t.entrywise(b.Node, a, b.value, t.Multiply)
}

// total adds up the entries of v.
func (t *translator) total(v value) value {
	return value{Term: t.Collect(v.frame.count, t.entriesOf(v)), shape: scalarShape, frame: v.frame}
}

// entriesOf sends the entries of v to their combination.
func (t *translator) entriesOf(v value) graph.Part {
	p, size := graph.Part{Term: t.dense(v).Term, Lanes: v.lanes()}, v.size()
	if v.frame.count > 1 {
		p.To = t.Indices(p.Lanes, func(lane int) int { return lane / size })
	}
	return p
}

func (t *translator) matrixProduct(at *syntax.Node, a, b value) value {
	if a.cols != b.rows {
		at.Fail("cannot multiply %s by %s: %d column(s) meet %d row(s)", a.shape, b.shape, a.cols, b.rows)
	}
	result := value{shape: matrixOf(a.rows, b.cols), frame: innerOf(a.frame, b.frame)}
	switch {
	case a.form == row && b.form == vector:
		return t.total(t.entrywise(at, a, b, t.Multiply))
	case b.form == vector:
		result.form = vector
	case a.form == row: // xᵀA is (Aᵀx)ᵀ
		a.shape = a.transposed()
		result = t.matrixProduct(at, t.transpose(syntax.Apply(syntax.Transpose, at), b), a)
		result.shape = result.transposed()
		return result
	}
	var done bool
	if result.frame.count == 1 && a.Degree() == 0 {
		result.Term, done = t.constantMatrixTimes(a, t.dense(b))
	}
	if !done { // a lane for each term aᵢₖbₖⱼ
		inner, terms := a.cols, counted(at, float64(result.size())*float64(a.cols))
		left := t.pick(a, result.frame, terms, func(_, term int) int { return term/inner/b.cols*inner + term%inner })
		right := t.pick(b, result.frame, terms, func(_, term int) int { return term%inner*b.cols + term/inner%b.cols })
		lanes := terms * result.frame.count
		to := t.Indices(lanes, func(lane int) int { return lane / inner })
		result.Term = t.Collect(result.lanes(), graph.Part{Term: t.Multiply(left, right), Lanes: lanes, To: to})
	}
	return result
}

// constantMatrixTimes takes the products that have a kernel, or only need the non-zeros.
func (t *translator) constantMatrixTimes(a, b value) (product graph.Term, done bool) {
	weight := graph.Constant(a.Weight)
	switch {
	case a.sparse != nil && b.form == vector:
		m, count := a.sparse, len(a.sparse.Index)
		if count == 0 {
			return graph.Constant(0), true
		}
		rows := make([]int32, 0, count)
		m.DoNonZero(func(i, _ int, _ float64) { rows = append(rows, int32(i)) })
		picked := t.Gather(b.Term, t.Indices(count, func(k int) int { return int(m.Index[k]) }), count)
		to := t.Indices(count, func(k int) int { return int(rows[k]) })
		return t.Multiply(weight, t.Collect(a.rows, graph.Part{Term: t.Multiply(graph.Column(m.Value), picked), Lanes: count, To: to})), true
	case a.Vertex == nil:
		return product, false
	}
	m := kernel.Matrix{Rows: a.rows, Cols: a.cols, Stride: a.cols, Data: a.Vertex.Data}
	switch {
	case b.form == vector:
		product, done = t.MatrixTimes(m, b.Term)
	case b.Degree() == 0:
		c := kernel.Matrix{Rows: a.rows, Cols: b.cols, Stride: b.cols, Data: t.Floats(counted(t.at, float64(a.rows)*float64(b.cols)))}
		kernel.AddProduct(c, 1, m, kernel.Matrix{Rows: b.rows, Cols: b.cols, Stride: b.cols, Data: b.Values(b.size())})
		product, done = graph.Column(c.Data), true
	}
	return t.Multiply(weight, product), done
}
