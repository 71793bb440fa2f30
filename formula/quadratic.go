package formula

import (
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

// degree is that of a polynomial as written, or beyondQuadratic.
type degree uint8

const beyondQuadratic degree = 3

// maxQuadraticEntries keeps P, while it is assembled, to about a gigabyte.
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
	p = t.quadraticForm(t.curved, t.weights(), n)
	if p == nil || !run.Finite(c) || !kernel.AllFinite(q) {
		return nil, nil, 0, false
	}
	return p, q, c, true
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

// quadraticForm returns the n × n Hessian of a weighted sum of steps that each
// multiply two affine operands, or nil if it is too large or not finite.
func (t *tape) quadraticForm(products []step, weights []float64, n int) *sparse.CSR {
	plan := planHessian(t, products, maxQuadraticEntries)
	if plan == nil {
		return nil
	}
	entries := plan.fillGradients(nil, len(t.inputs), t.edges)
	var builder sparse.Builder
	for _, s := range products {
		u, v := plan.gradient(entries, s.u), plan.gradient(entries, s.v)
		for k, i := range u.index {
			for l, j := range v.index {
				entry := weights[s.out] * (u.value[k] * v.value[l])
				builder.Add(int(i), int(j), entry)
				builder.Add(int(j), int(i), entry)
			}
		}
	}
	if form := builder.Build(n, n); kernel.AllFinite(form.Value) {
		return form
	}
	return nil
}
