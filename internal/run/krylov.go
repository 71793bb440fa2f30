package run

import (
	"math"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// krylovCurvature works from Hessian-vector products alone, by conjugate
// gradients, in four vectors of memory.
type krylovCurvature struct {
	descent *Descent
	cg      LinearCG
	pinned  []int32
	largest float64 // Rayleigh quotient seen
	size    float64 // of the largest variable
	softest float64 // quotient seen in a search, or 0
	left    float64 // the norm of the gradient that the Newton step leaves
	heeded  float64 // the softest quotient that it allowed for
	hurried bool    // whether a rough Newton step will do
	flat    bool    // whether CG met a direction that is not clearly curved upwards
}

const (
	krylovResidual = 1e-5  // relative, at which CG has solved its system
	krylovFlat     = 1e-13 // a Rayleigh quotient that counts as 0, relative to the largest
	// CG may take leastProducts, and a few more for each iteration of the method.
	leastProducts, productsPerIteration = 100, 2
	// searchProducts bounds the search for negative curvature.
	searchProducts  = 30
	hurriedProducts = 15
)

func (c *krylovCurvature) measure(d *Descent) {
	c.descent, c.largest, d.Objective.fitted = d, 0, false
	c.pinned = d.listPinned(c.pinned[:0])
	c.cg.X = d.Direction // which saves a vector
	c.size = max(kernel.MaxAbs(d.X), zeroScale*d.Objective.unit)
}

func (c *krylovCurvature) multiply(dst, v []float64) {
	c.descent.Objective.HessVec(dst, &c.descent.Point, v)
	c.dropPinned(dst)
}

func (c *krylovCurvature) dropPinned(v []float64) {
	for _, i := range c.pinned {
		v[i] = 0
	}
}

// solve runs CG on the system that has been started, until the residual is the given
// share of the first. It returns the lowest Rayleigh quotient on the way.
func (c *krylovCurvature) solve(products int, share float64) (softest float64) {
	c.flat, softest = false, math.Inf(1)
	goal := share * share * c.cg.ResidualSquared
	for ; c.cg.ResidualSquared > goal; products-- {
		if products == 0 || c.descent.Canceled() {
			return softest
		}
		squaredLength := kernel.Dot(c.cg.Direction, c.cg.Direction)
		stepped := c.cg.Step(c.multiply)
		quotient := c.cg.Curvature / squaredLength
		if quotient > c.largest {
			c.largest = quotient
		}
		if c.flat = !stepped || quotient < krylovFlat*c.largest; c.flat {
			return softest
		}
		softest = min(softest, quotient)
	}
	return softest
}

// harmless returns the gradient that is within the tolerance even if all of it lies
// along the softest direction known, and that direction in one variable.
func (c *krylovCurvature) harmless() float64 {
	return c.softest * c.descent.Tolerance * c.size
}

// overlooks reports whether a direction has since proved so soft that the gradient
// which the Newton step left, behind that of stiff directions, may matter.
func (c *krylovCurvature) overlooks() bool {
	const news = 100
	return c.softest > 0 && (c.heeded == 0 || news*c.softest < c.heeded) && c.left > c.harmless()
}

func (c *krylovCurvature) newtonStep(dst, grad []float64) bool {
	size := kernel.MaxAbs(grad)
	if c.left = 0; size < underflow {
		clear(dst)
		return true
	}
	c.cg.Start(-1/size, grad)
	products := leastProducts + productsPerIteration*c.descent.Iterations
	if c.hurried {
		products = hurriedProducts
	}
	first, share := math.Sqrt(c.cg.ResidualSquared), krylovResidual
	if c.heeded = c.softest; c.heeded > 0 {
		share = min(share, c.harmless()/(size*first))
	}
	c.solve(products, share)
	left := math.Sqrt(c.cg.ResidualSquared)
	solved := left <= krylovResidual*first
	c.left = size * left
	if c.flat && !(c.cg.Rate > 0) && check.Finite(c.cg.Curvature) {
		// Go downhill as far as the size of the curvature suggests.
		flattest := krylovFlat * c.largest * kernel.Dot(c.cg.Direction, c.cg.Direction)
		kernel.AddScaled(c.cg.X, c.cg.ResidualSquared/max(-c.cg.Curvature, flattest, underflow), c.cg.Direction)
	}
	kernel.Scale(dst, size, c.cg.X)
	return solved || c.flat && check.Finite(c.cg.Curvature)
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
	if found := k == 0 && (c.findsFlat(false) || c.descent.hasUnmoved() && c.findsFlat(true)); !found {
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
	c.dropPinned(start)
	if amongUnmoved {
		products = leastProducts
		for i := range start {
			if !d.Objective.unmoved(d.X, i) {
				start[i] = 0
			}
		}
	}
	c.cg.Start(1, start)
	if softest := c.solve(products, krylovResidual); !c.flat && check.Finite(softest) {
		c.softest = softest
	}
	return c.flat
}

// softDirection returns the solution of the search just made, in which the softest
// direction outweighs the rest, or nil if none is far softer than the stiffest.
func (c *krylovCurvature) softDirection() []float64 {
	const soft = 1e-6
	if !(c.softest > 0 && c.softest < soft*c.largest && kernel.MaxAbs(c.cg.X) > 0) {
		return nil
	}
	copy(c.cg.Direction, c.cg.X) // X is the descent's Direction, which a probe overwrites
	return c.cg.Direction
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
