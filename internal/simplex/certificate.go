package simplex

import (
	"math/big"
	"slices"

	"github.com/optmath/optmath/internal/fraction"
)

// Proves checks the certificate of a result on the problem itself, with no use
// of the tableau.
func (r *Result) Proves(p *Problem) bool {
	switch r.Status {
	case Optimal:
		bound := p.bound(r.Prices, p.Cost)
		return p.allows(r.X, false) && bound != nil && bound.Add(bound, p.Offset).Cmp(p.Objective(r.X)) == 0
	case Infeasible:
		bound := p.bound(r.Prices, fraction.Zeros(len(p.Cost)))
		return bound != nil && bound.Sign() > 0
	case Unbounded:
		return p.allows(r.X, false) && p.allows(r.Ray, true) && p.Objective(r.Ray).Cmp(p.Offset) < 0
	}
	return false
}

// allows reports whether a point meets every constraint, or a ray keeps them.
func (p *Problem) allows(x []*big.Rat, ray bool) bool {
	return !slices.ContainsFunc(p.Constraints, func(c Constraint) bool {
		excess := c.Value(x)
		if !ray {
			excess.Sub(excess, c.Constant)
		}
		return excess.Sign() != 0 && excess.Sign() != -int(c.Relation)
	})
}

// bound adds up the constraints with weights. If that gives cost·x ≥ b, it
// returns b, and otherwise nil.
func (p *Problem) bound(weights, cost []*big.Rat) *big.Rat {
	sum, bound, product := fraction.Zeros(len(cost)), new(big.Rat), new(big.Rat)
	for i, c := range p.Constraints {
		if weights[i].Sign() == 0 {
			continue
		}
		if weights[i].Sign() == int(c.Relation) {
			return nil
		}
		for _, term := range c.Terms {
			sum[term.Variable].Add(sum[term.Variable], product.Mul(weights[i], term.Coefficient))
		}
		bound.Add(bound, product.Mul(weights[i], c.Constant))
	}
	if !slices.EqualFunc(sum, cost, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
		return nil
	}
	return bound
}

// Conflict returns the constraints that have a weight in an infeasible result.
func (r *Result) Conflict() (constraints []int) {
	for i, weight := range r.Prices {
		if weight.Sign() != 0 {
			constraints = append(constraints, i)
		}
	}
	return constraints
}

// ShortenConflict drops each constraint from the proof of infeasibility that the
// others can do without, for as long as proceed, which is told the work, says yes.
func (r *Result) ShortenConflict(p *Problem, proceed func(work int) bool) {
	done := 0
	for _, dropped := range r.Conflict() {
		if r.Prices[dropped].Sign() == 0 || !proceed(done) {
			continue
		}
		kept := slices.DeleteFunc(r.Conflict(), func(i int) bool { return i == dropped })
		rest := Solve(p.only(kept), Options{Proceed: func(_, work int) bool { return proceed(done + work) }})
		if rest.Status == Infeasible {
			r.Prices = fraction.Zeros(len(r.Prices))
			for k, i := range kept {
				r.Prices[i] = rest.Prices[k]
			}
		}
		done += rest.last.work + len(kept)*rest.last.rhs
	}
}
