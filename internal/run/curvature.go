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

// krylovCurvature works from Hessian-vector products alone, by conjugate
// gradients, in four vectors of memory.
type krylovCurvature struct {
	descent *Descent
	cg      LinearCG
	largest float64 // Rayleigh quotient seen
	size    float64 // of the largest variable
	flat    bool    // whether CG met a direction that is not clearly curved upwards
}

const (
	krylovResidual = 1e-5  // relative, at which CG has solved its system
	krylovFlat     = 1e-13 // a Rayleigh quotient that counts as 0, relative to the largest
	// CG may take leastProducts, and a few more for each iteration of the method.
	leastProducts, productsPerIteration = 100, 2
	// searchProducts bounds the search for negative curvature.
	searchProducts = 30
)

func (c *krylovCurvature) measure(d *Descent) {
	c.descent, c.largest, d.Objective.fitted = d, 0, false
	c.cg.X = d.Direction // which saves a vector
	c.size = max(kernel.MaxAbs(d.X), zeroScale*d.Objective.unit)
}

func (c *krylovCurvature) multiply(dst, v []float64) {
	c.descent.Objective.HessVec(dst, &c.descent.Point, v)
	c.descent.dropPinned(dst)
}

// solve runs CG on the system that has been started, and reports whether it
// reached its residual.
func (c *krylovCurvature) solve(products int) bool {
	c.flat = false
	goal := krylovResidual * krylovResidual * c.cg.ResidualSquared
	for ; c.cg.ResidualSquared > goal; products-- {
		if products == 0 || c.descent.Canceled() {
			return false
		}
		squaredLength := kernel.Dot(c.cg.Direction, c.cg.Direction)
		stepped := c.cg.Step(c.multiply)
		quotient := c.cg.Curvature / squaredLength
		if quotient > c.largest {
			c.largest = quotient
		}
		if c.flat = !stepped || quotient < krylovFlat*c.largest; c.flat {
			return false
		}
	}
	return true
}

func (c *krylovCurvature) newtonStep(dst, grad []float64) bool {
	size := kernel.MaxAbs(grad)
	if size < underflow {
		clear(dst)
		return true
	}
	c.cg.Start(-1/size, grad)
	solved := c.solve(leastProducts + productsPerIteration*c.descent.Iterations)
	if c.flat && !(c.cg.Rate > 0) && Finite(c.cg.Curvature) {
		// Go downhill as far as the size of the curvature suggests.
		flattest := krylovFlat * c.largest * kernel.Dot(c.cg.Direction, c.cg.Direction)
		kernel.AddScaled(c.cg.X, c.cg.ResidualSquared/max(-c.cg.Curvature, flattest, underflow), c.cg.Direction)
	}
	kernel.Scale(dst, size, c.cg.X)
	return solved || c.flat && Finite(c.cg.Curvature)
}

func (c *krylovCurvature) stiffness(int) (diagonal, rowSum float64) {
	return c.largest, c.largest * c.size
}

func (c *krylovCurvature) terms() float64 {
	return c.largest * max(kernel.Dot(c.descent.X, c.descent.X), c.size*c.size)
}

// doubtful runs CG from a vector with no pattern: the gradient may have no part
// along the direction that leads off a saddle point. If that finds nothing, it
// searches the variables that have never moved, which a symmetry may be holding.
func (c *krylovCurvature) doubtful(k int) (v []float64, negative float64) {
	if k > 0 || !c.findsFlat(false) && !(c.descent.hasUnmoved() && c.findsFlat(true)) {
		return nil, 0
	}
	if c.cg.Curvature < clearlyNegative*c.largest*kernel.Dot(c.cg.Direction, c.cg.Direction) {
		negative = c.cg.Curvature
	}
	return c.cg.Direction, negative
}

func (c *krylovCurvature) findsFlat(amongUnmoved bool) bool {
	d, products := c.descent, searchProducts
	start := d.Previous.Grad
	Scatter(start)
	d.dropPinned(start)
	if amongUnmoved {
		products = leastProducts
		for i := range start {
			if !d.Objective.unmoved(d.X, i) {
				start[i] = 0
			}
		}
	}
	c.cg.Start(1, start)
	c.solve(products)
	return c.flat
}

// Scatter fills v with fixed numbers in (−½, ½) that share no symmetry of any
// likely problem.
func Scatter(v []float64) {
	const multiplier, increment = 6364136223846793005, 1442695040888963407 // Knuth's MMIX
	state := uint64(1)
	for i := range v {
		state = state*multiplier + increment
		v[i] = float64(int64(state)) * 0x1p-64
	}
}
