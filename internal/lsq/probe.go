package lsq

import (
	"math"
	"math/rand/v2"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
)

// Amplification estimates, from above, 1/λ for the least curvature λ of the loss
// in the units of GradientNorm. The distance to a solution is at most GradientNorm times it.
// Directions in which the columns are dependent do not count. It is +Inf if the
// estimate needs more products than the limit, or if the context ends.
//
// A small gradient says nothing of a direction that is nearly flat. So this
// solves a problem whose answer is known: from a random point, conjugate gradients
// go to 0. They must remove all of that point but a part that X takes to 0 as
// well (H. Avron, A. Druinsky and S. Toledo, "Spectral condition-number
// estimation of large sparse matrices", 2019).
func (l *Loss) Amplification(seed uint64, limit int, canceled func() bool) float64 {
	const (
		// A nearly flat direction is missed only if the random point has less than this of it.
		unlucky = 1e-5
		// A round ends before rounding in the gradient could pass for curvature.
		roundReduction = 1e-8
		productError   = 1e-15
	)
	random := rand.New(rand.NewPCG(seed, 1))
	point, grad, scaled := make([]float64, l.Unknowns), make([]float64, l.Unknowns), make([]float64, l.Unknowns)
	inverseSpreads := make([]float64, l.Unknowns)
	for j := range point {
		point[j], inverseSpreads[j] = random.NormFloat64(), 1/l.spreads[j]
	}
	curve := func(dst, v []float64) {
		kernel.Mul(scaled, v, inverseSpreads)
		l.HessianProduct(dst, scaled)
		kernel.Mul(dst, dst, inverseSpreads)
	}
	var cg lincg.Solver
	var sum float64 // of the reciprocals of the Ritz values, which is the slope of CG's polynomial at 0
	for previous := math.Inf(1); ; {
		curve(grad, point)
		length, image := kernel.Norm(point), math.Sqrt(math.Abs(kernel.Dot(point, grad)))
		switch {
		case length <= unlucky || image <= productError*length:
			return sum
		case !(image < previous/2):
			return math.Inf(1)
		}
		previous = image
		cg.Start(-1, grad)
		for goal, weight := roundReduction*roundReduction*cg.ResidualSquared, 1.0; cg.ResidualSquared > goal; limit-- {
			if limit == 0 || canceled() {
				return math.Inf(1)
			}
			before := cg.ResidualSquared
			if !cg.Step(curve) {
				break
			}
			sum += cg.Rate * weight
			weight = 1 + weight*cg.ResidualSquared/before
		}
		kernel.Add(point, point, cg.X)
	}
}
