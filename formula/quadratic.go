package formula

import (
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// degree is that of a polynomial as written, or beyondQuadratic.
type degree uint8

const beyondQuadratic degree = 3

// maxQuadraticEntries keeps P to a few hundred megabytes.
const maxQuadraticEntries = 1 << 24

// Quadratic returns the formula as ½xᵀPx + qᵀx + c, with both triangles of P.
// It reports false unless the formula is written as a polynomial of degree two
// or less, with finite coefficients and at most some 16 million of them.
func (e *Expr) Quadratic() (p *sparse.CSR, q []float64, c float64, ok bool) {
	t, n := e.tape, len(e.variables)
	if t.degrees()[t.result] == beyondQuadratic {
		return nil, nil, 0, false
	}
	q = make([]float64, n)
	c = e.valueAndGradient(q, make([]float64, n))
	upper := t.quadraticForm(t.curved, t.weights(), n)
	if upper == nil || !check.Finite(c) || !kernel.AllFinite(q) {
		return nil, nil, 0, false
	}
	return mirrored(upper), q, c, true
}

func (t *tape) degrees() []degree {
	degrees := make([]degree, len(t.initial))
	for _, in := range t.inputs {
		degrees[in.slot] = 1
	}
	for _, s := range t.steps {
		switch {
		case s.linear():
			for _, e := range t.edges[s.first:s.end] {
				degrees[s.out] = max(degrees[s.out], degrees[e.from])
			}
		case (s.op == opSquare || s.op == opProduct) && degrees[s.u] == 1 && degrees[s.v] == 1:
			degrees[s.out] = 2
		default:
			degrees[s.out] = beyondQuadratic
		}
	}
	return degrees
}

// weights multiplies out the outermost sums. It returns the weight with which
// each slot enters the result through linear steps alone.
func (t *tape) weights() []float64 {
	weights := make([]float64, len(t.initial))
	weights[t.result] = 1
	sweepBack(t.edges, weights)
	return weights
}

// quadraticForm returns the upper triangle of the Hessian of a weighted sum of
// steps that each multiply two affine operands, or nil if it is too large or not
// finite. That is Σ weight·(uvᵀ + vuᵀ) over the operands' gradients, summed row by
// row (Gustavson, ACM TOMS 4, 1978), so that memory follows the result.
func (t *tape) quadraticForm(products []step, weights []float64, n int) *sparse.CSR {
	plan := planGradients(t, products, maxPlanEntries)
	if plan == nil {
		return nil
	}
	entries := plan.fillGradients(nil, len(t.inputs), t.edges)
	shares := make([][]rowShare, n)
	for _, s := range products {
		u, v := plan.gradient(entries, s.u), plan.gradient(entries, s.v)
		if len(u.index)*len(v.index) > maxQuadraticEntries {
			return nil
		}
		for k, i := range u.index {
			shares[i] = append(shares[i], rowShare{weights[s.out] * u.value[k], s.v})
		}
		for k, i := range v.index {
			shares[i] = append(shares[i], rowShare{weights[s.out] * v.value[k], s.u})
		}
	}
	upper := &sparse.CSR{Rows: n, Cols: n, Start: make([]int, 1, n+1)}
	row, met := make([]float64, n), make([]bool, n)
	var columns []int32
	for i := range int32(n) {
		columns = columns[:0]
		for _, share := range shares[i] {
			other := plan.gradient(entries, share.of).from(i)
			for l, j := range other.index {
				if row[j] += share.weight * other.value[l]; !met[j] {
					met[j], columns = true, append(columns, j)
				}
			}
		}
		slices.Sort(columns)
		for _, j := range columns {
			if row[j] != 0 {
				upper.Index, upper.Value = append(upper.Index, j), append(upper.Value, row[j])
			}
			row[j], met[j] = 0, false
		}
		if upper.Start = append(upper.Start, len(upper.Index)); 2*len(upper.Index) > maxQuadraticEntries {
			return nil
		}
	}
	if !kernel.AllFinite(upper.Value) {
		return nil
	}
	return upper
}

// rowShare is what one product adds to a row: weight times the gradient of a slot.
type rowShare struct {
	weight float64
	of     slot
}

// mirrored returns the symmetric matrix that has the given upper triangle.
func mirrored(upper *sparse.CSR) *sparse.CSR {
	lower, entries := upper.Transpose(), 2*len(upper.Index)
	full := &sparse.CSR{Rows: upper.Rows, Cols: upper.Cols, Start: []int{0}, Index: make([]int32, 0, entries), Value: make([]float64, 0, entries)}
	for i := range upper.Rows {
		var left, right sparseVector
		left.index, left.value = lower.Row(i)
		right.index, right.value = upper.Row(i)
		right = right.from(int32(i + 1)) // the diagonal is in both
		full.Index = append(append(full.Index, left.index...), right.index...)
		full.Value = append(append(full.Value, left.value...), right.value...)
		full.Start = append(full.Start, len(full.Index))
	}
	return full
}
