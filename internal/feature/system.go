package feature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/lincg"
)

// system solves for Newton directions, in memory that it keeps between steps.
type system struct {
	intercept bool
	maxOrder  int // of a matrix that may be formed

	storage  []float64
	cholesky ldl.Cholesky
}

// zeros returns the system's matrix, resized and cleared.
func (s *system) zeros(order int) kernel.Matrix {
	s.storage = slices.Grow(s.storage[:0], order*order)[:order*order]
	clear(s.storage)
	return kernel.Matrix{Rows: order, Cols: order, Stride: order, Data: s.storage}
}

// solve overwrites rhs with A⁻¹rhs, given the upper half of A. Where rounding
// has made A singular, its diagonal grows by as small a fraction as will do.
func (s *system) solve(a kernel.Matrix, rhs []float64) {
	const firstGrowth, growthFactor = 1e-15, 30
	for growth := firstGrowth; !s.cholesky.Factorize(a, 0); growth *= growthFactor {
		if growth > 1 {
			clear(rhs)
			return
		}
		for i := range a.Rows {
			a.Row(i)[i] *= 1 + growth
		}
	}
	s.cholesky.Solve(rhs)
}

// sampleSystem gives the direction through the Gram matrix K of the free
// samples. By the Woodbury identity, dw = Σ uᵢxᵢ − g and db = β(Σ uᵢ − gb), where
//
//	(K + I/σ + β11ᵀ) u = (g·xᵢ) + β·gb
//
// β stands for a term db²/2β in the Newton model. That keeps b's curvature
// positive when no sample is free, and is too small to matter otherwise.
type sampleSystem struct {
	*system
	u               []float64 // the right-hand side, and then the solution
	sigma, beta, gb float64
}

// amongSamples takes the g·xᵢ in u, and the diagonal of K.
func (s *system) amongSamples(u, diagonal []float64, sigma, gb float64) sampleSystem {
	const freedom = 1e3
	beta := 0.0
	if s.intercept {
		beta = freedom * (kernel.Sum(diagonal)/float64(max(len(u), 1)) + 1/sigma)
	}
	kernel.Affine(u, 1, u, beta*gb)
	return sampleSystem{system: s, u: u, sigma: sigma, beta: beta, gb: gb}
}

func (s sampleSystem) db() float64 { return s.beta * (kernel.Sum(s.u) - s.gb) }

// solveDirectly factors the matrix, given the upper half of K.
func (s sampleSystem) solveDirectly(gram kernel.Matrix) (db float64) {
	for i := range s.u {
		row := gram.Row(i)[i:]
		kernel.Affine(row, 1, row, s.beta)
		row[0] += 1 / s.sigma
	}
	s.solve(gram, s.u)
	return s.db()
}

const (
	// Conjugate gradients end when the direction's error, in the Hessian's norm,
	// is proved to be within about a tenth of the direction.
	cgAccuracy  = 1e-2
	mostCGSteps = 2000
)

// solveIteratively runs conjugate gradients, with the matrix scaled to a unit
// diagonal. It needs only ‖g‖², and products with K.
func (s sampleSystem) solveIteratively(squaredGradient float64, diagonal []float64, multiply func(dst, v []float64)) (db float64) {
	scale, v := make([]float64, len(s.u)), make([]float64, len(s.u))
	for i, entry := range diagonal {
		scale[i] = 1 / math.Sqrt(entry+1/s.sigma)
	}
	multiplyScaled := func(dst, scaled []float64) {
		kernel.Mul(v, scale, scaled)
		multiply(dst, v)
		kernel.AddScaled(dst, 1/s.sigma, v)
		kernel.Affine(dst, 1, dst, s.beta*kernel.Sum(v))
		kernel.Mul(dst, dst, scale)
	}
	kernel.Mul(s.u, s.u, scale)
	var cg lincg.Solver
	cg.Start(1, s.u)
	// The Newton decrement is at most this, and each step lowers the bound.
	decrement := squaredGradient + s.beta*s.gb*s.gb
	rounding := 1e-14 * decrement
	for range mostCGSteps {
		before := cg.ResidualSquared
		if !cg.Step(multiplyScaled) {
			break
		}
		decrement -= cg.Rate * before
		floats.DivTo(v, cg.Residual, scale)
		if s.sigma*kernel.Dot(v, v) <= cgAccuracy*max(decrement, rounding) {
			break
		}
	}
	kernel.Mul(s.u, scale, cg.X)
	return s.db()
}

// assemble sets dw = Σ uᵢxᵢ − g, over the free samples.
func assemble(dw []float64, space Space, free []int, u, g []float64) {
	kernel.Scale(dw, -1, g)
	for k, i := range free {
		space.AddSample(dw, u[k], i)
	}
}
