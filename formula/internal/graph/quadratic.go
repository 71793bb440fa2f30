package graph

import (
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Quadratic returns an output of degree 2 or less as ½xᵀPx + qᵀx + c, with both
// triangles of P. It reports false if a coefficient is not finite, or they are too many.
func (p *Program) Quadratic(output int) (matrix *sparse.CSR, q []float64, c float64, ok bool) {
	q = make([]float64, p.variables)
	c = p.Gradient(q, make([]float64, p.variables), output)
	upper := p.quadraticForm(output)
	if upper == nil || !isFinite(c) || !kernel.AllFinite(q) {
		return nil, nil, 0, false
	}
	return mirrored(upper), q, c, true
}

// quadraticForm returns the non-zeros in the upper triangle of a constant Hessian, or
// nil if they are too many or not finite.
func (p *Program) quadraticForm(output int) *sparse.CSR {
	pattern := p.HessianPattern()
	if pattern == nil {
		return nil
	}
	entries := make([]float64, len(pattern.Index))
	if p.SparseHessian(entries, make([]float64, p.variables), output); !kernel.AllFinite(entries) {
		return nil
	}
	upper := &sparse.CSR{Rows: p.variables, Cols: p.variables, Start: make([]int, p.variables+1), Value: entries[:0]}
	for i := range p.variables {
		for k := pattern.Start[i]; k < pattern.Start[i+1]; k++ {
			if entries[k] != 0 {
				upper.Index, upper.Value = append(upper.Index, pattern.Index[k]), append(upper.Value, entries[k])
			}
		}
		upper.Start[i+1] = len(upper.Index)
	}
	return upper
}

// mirrored returns the symmetric matrix that has the given upper triangle.
func mirrored(upper *sparse.CSR) *sparse.CSR {
	lower, entries := upper.Transpose(), 2*len(upper.Index)
	full := &sparse.CSR{Rows: upper.Rows, Cols: upper.Cols, Start: make([]int, 1, upper.Rows+1), Index: make([]int32, 0, entries), Value: make([]float64, 0, entries)}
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
