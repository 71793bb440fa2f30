package ipm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/kernel"
)

// residuals are the parts of the optimality error (5), each in the ∞-norm.
type residuals struct {
	primal, dual float64
	least, most  float64 // of the products of a distance and its multiplier
	// Large multipliers bring large rounding errors, so they scale the errors down (6).
	dualScale, productScale float64
}

// measureResiduals measures an iterate at which the model is differentiated.
func (s *phase) measureResiduals(it *iterate) residuals {
	const usualMultiplier = 100
	r := residuals{primal: kernel.MaxAbs(it.residual), least: math.Inf(1)}
	s.objectiveGradient(s.slope, it.v)
	s.constraintPull(s.pull, it.y)
	kernel.Add(s.work, s.slope, s.pull)
	for k, z := range it.z {
		b := &s.bounds[k]
		s.work[b.index] -= b.sign * z
		product := z * b.distance(it.v)
		if product < r.least {
			r.least = product
		}
		// No variable can come nearer to its bound than the spacing of the numbers there.
		if product -= 4 * epsilon * z * math.Abs(b.at); product > r.most {
			r.most = product
		}
	}
	r.dual = kernel.MaxAbs(s.work)
	zSum := kernel.Sum(it.z)
	r.dualScale = max(1, (floats.Norm(it.y, 1)+zSum)/float64(max(1, len(it.y)+len(it.z)))/usualMultiplier)
	r.productScale = max(1, zSum/float64(max(1, len(it.z)))/usualMultiplier)
	if max(r.primal, r.dual/r.dualScale) <= nearlySolved {
		r.primal, r.dual = s.beyondRounding(it)
	}
	return r
}

// beyondRounding returns the primal and the dual residual, less what rounding x and their terms can leave in each
// entry. That grows with the problem where a variable is in every row, as a time step is, and no step removes it.
func (s *phase) beyondRounding(it *iterate) (primal, dual float64) {
	const rounding = 4 * epsilon
	terms, x := s.solution[:s.n], it.v
	for j := range terms {
		terms[j] = math.Abs(s.slope[j])
	}
	for i, y := range it.y {
		columns, slopes := s.matrix.Jacobian.Row(i)
		size := 0.0
		for k, j := range columns {
			size += math.Abs(slopes[k] * x[j])
			terms[j] += math.Abs(slopes[k] * y)
		}
		primal = max(primal, math.Abs(it.residual[i])-rounding*size)
	}
	s.matrix.Hessian.DoNonZero(func(i, j int, entry float64) {
		terms[i] += math.Abs(entry * x[j])
		terms[j] += math.Abs(entry * x[i])
	})
	dual = kernel.MaxAbs(s.work[s.n:])
	for j, size := range terms {
		dual = max(dual, math.Abs(s.work[j])-rounding*size)
	}
	return primal, dual
}

// errorAt is E_μ, the error in the conditions of the barrier problem.
func (r residuals) errorAt(mu float64) float64 {
	return max(r.primal, r.dual/r.dualScale, max(r.most-mu, mu-r.least)/r.productScale)
}

// isAccurate is the test of §2.1. It also limits the sum of the products, which is
// how far f is from its minimum. A constant objective asks only for feasibility.
func (s *phase) isAccurate() bool {
	if s.flat && !s.restoring() && kernel.MaxAbs(s.gradient) == 0 {
		return s.residuals.primal <= s.tolerance
	}
	return s.residuals.errorAt(0) <= s.tolerance && s.residuals.most <= 10*s.leastMu()
}

func (s *phase) leastMu() float64 { return s.tolerance / float64(10+len(s.bounds)) }

// updateBarrier lowers μ for as long as its barrier problem is solved (7). It
// reports whether it did.
func (s *phase) updateBarrier(solved bool) (lowered bool) {
	const leastSlack, linear, superlinear = 10, 0.2, 1.5
	// μ itself perturbs the conditions by μ√m in norm, for m bounds, so a smaller error gains nothing.
	slack := max(leastSlack, math.Sqrt(float64(len(s.bounds))))
	for s.mu > s.leastMu() && (solved || s.residuals.errorAt(s.mu) <= max(slack*s.mu, s.tolerance)) {
		s.mu = max(s.leastMu(), min(linear*s.mu, math.Pow(s.mu, superlinear)))
		solved, lowered = false, true
		s.filter.reset()
		if s.restoring() {
			s.residuals = s.measureResiduals(&s.iterate)
		}
	}
	return lowered
}

// fractionToBoundary is τ, how far a step may go towards a bound (8).
func (s *phase) fractionToBoundary() float64 { return min(max(0.99, 1-s.mu), 1-1e-12) }

// longestStep is α_max of (15a).
func (s *phase) longestStep(dv []float64) float64 {
	alpha, tau := 1.0, s.fractionToBoundary()
	for k := range s.bounds {
		b := &s.bounds[k]
		if room, approach := tau*b.distance(s.v), -b.sign*dv[b.index]; alpha*approach > room {
			alpha = room / approach
		}
	}
	return alpha
}

// advance moves to the trial point, which is α along d. The multipliers of the
// bounds take a step of their own (15b), and stay within a factor of μ/distance (16).
func (s *phase) advance(d direction, alpha float64) {
	const spread = 1e10
	alphaZ, tau := 1.0, s.fractionToBoundary()
	for k, z := range s.z {
		b := &s.bounds[k]
		s.dz[k] = (s.mu-z*b.sign*d.v[b.index])/b.distance(s.v) - z
		if -alphaZ*s.dz[k] > tau*z {
			alphaZ = -tau * z / s.dz[k]
		}
	}
	s.point, s.trial = s.trial, s.point
	kernel.AddScaled(s.y, alpha, d.y)
	for k, z := range s.z {
		z += alphaZ * s.dz[k]
		central := s.mu / s.bounds[k].distance(s.v)
		if z > spread*central {
			z = spread * central
		} else if z < central/spread {
			z = central / spread
		}
		s.z[k] = z
	}
	s.alpha = alpha
}
