package constrained

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/internal/nlp"
)

// solveByAugmentedLagrangian is the method of multipliers of Hestenes and
// Powell. It minimizes
//
//	f(x) + Σ λᵢgᵢ(x) + ρ/2·Σ gᵢ(x)²
//
// and then sets λᵢ ← λᵢ + ρ·gᵢ. An inequality's term is level where that would be
// negative. The multipliers do the work, so ρ grows only if the violation falls
// slowly. See Nocedal and Wright, Numerical Optimization, sections 17.3 and 17.4.
func solveByAugmentedLagrangian(j job, start *nlp.Point) (nlp.Candidate, error) {
	const enoughProgress = 0.25
	s := newSequence(j, start)
	for rho, lastChange := s.unit, math.Inf(1); s.another(rho); {
		lambda := s.lambda
		moved := s.round(rho, func(i int, g float64) (cost, slope, curvature float64) {
			if slope = lambda[i] + rho*g; !j.Constraints[i].Equality && slope <= 0 {
				return -lambda[i] * lambda[i] / (2 * rho), 0, 0
			}
			return lambda[i]*g + rho/2*g*g, slope, rho
		})
		// The change in λ over ρ measures violation and complementarity at once.
		change := floats.Distance(s.lambda, lambda, math.Inf(1)) / rho
		if !moved || change >= enoughProgress*lastChange {
			rho *= tightening
		}
		lastChange = change
	}
	return s.result()
}
