package constrained

import "github.com/optmath/optmath/internal/nlp"

// solveByPenalty is Courant's quadratic penalty method. It minimizes
//
//	f(x) + ρ/2·Σ violationᵢ(x)²
//
// for ρ = 1, 10, 100, …, and so nears the solution from outside. ρ·violationᵢ
// tends to λᵢ. See Nocedal and Wright, Numerical Optimization, section 17.1.
func solveByPenalty(j job, start *nlp.Point) (nlp.Candidate, error) {
	s := newSequence(j, start)
	for rho := s.unit; s.another(rho); rho *= tightening {
		s.round(rho, j.penalty(rho))
	}
	return s.result()
}

func (j job) penalty(rho float64) charge {
	return func(i int, g float64) (cost, slope, curvature float64) {
		if !j.Constraints[i].Equality && g <= 0 {
			return 0, 0, 0
		}
		return rho / 2 * g * g, rho * g, rho
	}
}
