package run

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// curvature is what an audit knows of the true Hessian at the current point,
// over the variables that no bound holds.
type curvature interface {
	// measure prepares the other methods for the descent's current point.
	measure(d *Descent)
	// newtonStep stores −|H|⁻¹·grad in dst, and reports whether it is accurate.
	newtonStep(dst, grad []float64) bool
	// stiffness returns the size of H[i][i], and of entry i of |H|·scales.
	stiffness(i int) (diagonal, rowSum float64)
	// terms returns scalesᵀ·|H|·scales.
	terms() float64
	// doubtful returns the k-th direction v, from 0, along which the curvature is
	// not clearly positive, and vᵀHv if that is clearly negative. After the last
	// it returns nil.
	doubtful(k int) (v []float64, negative float64)
}

// Curvatures, relative to the Hessian's diagonal.
const (
	clearlyPositive = 1e-9
	clearlyNegative = -1e-6
)

// denseCurvature works from the whole Hessian: by Cholesky where that is
// clearly positive definite, and otherwise by its eigenvalues.
type denseCurvature struct {
	hessian  *Hessian
	definite bool
	Spectrum // if not definite
}

func (c *denseCurvature) measure(d *Descent) {
	h := c.hessian
	h.Update(d.Objective, &d.Point)
	for i := range d.X {
		if d.pinned(i) {
			for j := range d.X {
				h.SetSym(i, j, 0)
			}
			h.diagonal[i] = 0
		}
	}
	h.sumRows()
	for i := range d.X {
		if d.pinned(i) {
			h.diagonal[i] = 1 // stands apart, with no gradient to act on
		}
	}
	copy(h.Weights, h.diagonal)
	c.Spectrum, c.definite = Spectrum{}, h.Factorize(-clearlyPositive) && h.Factorize(0)
	if !c.definite {
		h.Weigh(d.Grad, 1/Epsilon)
		c.Spectrum = h.Spectrum(d.ctx)
	}
}

func (c *denseCurvature) newtonStep(dst, grad []float64) bool {
	if c.definite {
		c.hessian.Solve(dst, -1, grad)
		return true
	}
	c.NewtonStep(dst, grad)
	return c.Values != nil
}

func (c *denseCurvature) stiffness(i int) (diagonal, rowSum float64) {
	return math.Abs(c.hessian.diagonal[i]), c.hessian.rowSums[i]
}

func (c *denseCurvature) terms() float64 { return kernel.Dot(c.hessian.rowSums, c.hessian.scales) }

func (c *denseCurvature) doubtful(k int) (v []float64, negative float64) {
	if k >= len(c.Values) || c.Values[k] > clearlyPositive {
		return nil, 0
	}
	if c.Values[k] < clearlyNegative {
		negative = c.Values[k]
	}
	return c.Vectors.RawRowView(k), negative
}
