package nls

import "github.com/optmath/optmath/internal/ldl"

// bend turns the step of the last solve, whose triangle is T, into that of TᵀT + S. It works
// with I + T⁻ᵀST⁻¹, which does not square T's condition. It leaves the step alone, and says so,
// unless that matrix is positive definite and the new step is within the bounds.
func (s *solver) bend() bool {
	c, d, n := &s.second, &s.passes.damped, s.Parameters
	if c.whiten(d); !c.factor.Factorize(c.whitened, 1) {
		return false
	}
	next := d.dots[:n]
	for j := range n {
		next[j] = -d.factor.At(j, n)
	}
	c.factor.Solve(next)
	ldl.SolveUpper(d.factor.Slice(0, n, 0, n), next)
	for j, step := range next {
		if s.held[j] {
			next[j] = s.step[j]
		} else if lower, upper := s.Bounds.At(j); !(lower <= s.at.x[j]+step && s.at.x[j]+step <= upper) {
			return false
		}
	}
	copy(s.step, next)
	return true
}

// whiten computes T⁻ᵀST⁻¹.
func (c *curvature) whiten(d *damped) {
	w := c.whitened
	copy(w.Data, c.matrix.Data)
	for range 2 {
		for i := range w.Rows {
			d.whiten(w.Row(i))
		}
		for i := range w.Rows {
			for j := range i {
				w.Row(i)[j], w.Row(j)[i] = w.At(j, i), w.At(i, j)
			}
		}
	}
}
