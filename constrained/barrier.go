package constrained

import (
	"math"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/nlp"
)

// solveByBarrier is the logarithmic barrier method. It minimizes
//
//	f(x) − μ·Σ log(−gᵢ(x))
//
// for μ = 1, 0.1, 0.01, …. The minima form the central path, which nears the
// solution from inside. On it λᵢ = μ/−gᵢ, and a convex problem's duality gap is μ
// for each inequality. Equalities get a quadratic penalty that grows as μ falls. See Fiacco
// and McCormick, Nonlinear Programming (1968).
func solveByBarrier(j job, start *nlp.Point) (nlp.Candidate, error) {
	x, inside := j.findInterior(start.X)
	if !inside {
		return j.withoutInterior(start)
	}
	start, _ = j.PointAt(x)
	s := newSequence(j, start)
	for rho := s.unit; s.another(rho); rho *= tightening {
		mu := s.unit * (s.unit / rho)
		s.round(mu, func(i int, g float64) (cost, slope, curvature float64) {
			if j.Constraints[i].Equality {
				return j.penalty(rho)(i, g)
			}
			return -mu * math.Log(-g), mu / -g, mu / (g * g)
		})
	}
	return s.result()
}

// findInterior is the first phase: it seeks a point where every inequality holds
// strictly, by asking for ever less room, gᵢ(x) ≤ −room.
func (j job) findInterior(x []float64) (_ []float64, inside bool) {
	const leastRoom = 1e-14
	if j.hasRoom(x, 0) {
		return x, true
	}
	for room := 1.0; room > leastRoom && !j.Canceled(); room /= tightening {
		result, _, err := j.minimizeCharged(0, func(i int, g float64) (cost, slope, curvature float64) {
			if !j.Constraints[i].Equality {
				return j.penalty(1)(i, g+room)
			}
			return 0, 0, 0
		}, x, judge.Roundoff*room*room)
		// A search for more room than there is can end far away, so it is discarded.
		if err == nil && j.hasRoom(result.X, room*(1-1.0/tightening)) {
			return result.X, true
		}
	}
	return x, false
}

func (j job) withoutInterior(start *nlp.Point) (nlp.Candidate, error) {
	if least := j.leastViolation(start); least.End != nlp.Settled {
		return least, nil
	}
	return nlp.Candidate{}, check.BadInput("the barrier method needs a point where every inequality holds strictly, and found none; start at one, or try %s", AugmentedLagrangian)
}

func (j job) hasRoom(x []float64, room float64) bool {
	for _, c := range j.Constraints {
		if !c.Equality && (j.Canceled() || c.Func(x) >= -room) {
			return false
		}
	}
	return true
}
