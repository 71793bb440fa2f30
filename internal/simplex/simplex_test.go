package simplex

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/optmath/optmath/internal/fraction"
)

// randomProblem has small numbers and many zeros, so that ties are common.
func randomProblem(random *rand.Rand) *Problem {
	small := func() *big.Rat {
		return big.NewRat(int64(random.IntN(7)-3)*int64(random.IntN(3)), int64(1+random.IntN(2)))
	}
	p := &Problem{Offset: small()}
	for j := range 1 + random.IntN(4) {
		p.Variables, p.Cost = append(p.Variables, fmt.Sprint("x", j)), append(p.Cost, small())
		if random.IntN(4) > 0 {
			p.Constraints = append(p.Constraints, Constraint{[]Term{{j, big.NewRat(1, 1)}}, AtLeast, new(big.Rat)})
		}
	}
	for range random.IntN(6) {
		c := Constraint{Relation: []Relation{AtMost, AtMost, AtLeast, Equal}[random.IntN(4)], Constant: small()}
		for j := range p.Cost {
			if k := small(); k.Sign() != 0 {
				c.Terms = append(c.Terms, Term{j, k})
			}
		}
		if p.Constraints = append(p.Constraints, c); random.IntN(10) == 0 {
			p.Constraints = append(p.Constraints, c)
		}
	}
	return p
}

// solved returns a result whose certificate has been checked, which makes it a
// reference for the sensitivity.
func solved(t *testing.T, p *Problem) *Result {
	t.Helper()
	r := Solve(p, Options{Proceed: func(pivots, _ int) bool { return pivots < 100 }})
	if !r.Proves(p) {
		t.Fatalf("status %d is not proved for %+v", r.Status, p)
	}
	return r
}

func always(int) bool { return true }

func eachRandom(t *testing.T, status Status, check func(p *Problem, r *Result)) {
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 1500 {
		p := randomProblem(random)
		if r := solved(t, p); r.Status == status {
			found++
			check(p, r)
		}
	}
	if found < 100 {
		t.Fatalf("only %d problems have status %d", found, status)
	}
}

func (p *Problem) withConstant(k int, constant *big.Rat) *Problem {
	changed := *p
	changed.Constraints = slices.Clone(p.Constraints)
	changed.Constraints[k].Constant = constant
	return &changed
}

func (p *Problem) withCost(j int, cost *big.Rat) *Problem {
	changed := *p
	changed.Cost = slices.Clone(p.Cost)
	changed.Cost[j] = cost
	return &changed
}

func plus(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }

// slopeTo solves again with another constant, and returns the optimum's slope.
func slopeTo(t *testing.T, p *Problem, r *Result, k int, constant *big.Rat) fraction.Number {
	change := plus(constant, times(-1, p.Constraints[k].Constant))
	moved := solved(t, p.withConstant(k, constant))
	if moved.Status == Infeasible {
		return fraction.Number{Infinity: change.Sign()}
	}
	rise := plus(p.Objective(moved.X), times(-1, p.Objective(r.X)))
	return fraction.Of(rise.Quo(rise, change))
}

func TestPricesAreTheSlopesOfTheOptimumOnEachSide(t *testing.T) {
	eachRandom(t, Optimal, func(p *Problem, r *Result) {
		s := r.Analyze(always)
		for k, c := range p.Constraints {
			up := slopeTo(t, p, r, k, plus(c.Constant, big.NewRat(1, 1e9)))
			down := slopeTo(t, p, r, k, plus(c.Constant, big.NewRat(-1, 1e9)))
			if got, want := fmt.Sprint(s.Up[k], s.Down[k]), fmt.Sprint(up, down); got != want {
				t.Fatalf("constraint %d of %+v has prices %s, want %s", k, p, got, want)
			}
		}
	})
}

// within returns an end of a range, or a number far along it.
func within(end fraction.Number) *big.Rat {
	if end.Rat == nil {
		return big.NewRat(1e6*int64(end.Infinity), 1)
	}
	return end.Rat
}

func TestRangesHoldToTheirEndsAndNoFurther(t *testing.T) {
	eachRandom(t, Optimal, func(p *Problem, r *Result) {
		s := r.Analyze(always)
		regular := !r.Degenerate && s.Other == nil
		for side, beyond := range []*big.Rat{big.NewRat(-1, 1000), big.NewRat(1, 1000)} {
			for j, ends := range s.Costs {
				staysOptimal := func(cost *big.Rat) bool {
					changed := p.withCost(j, cost)
					again := solved(t, changed)
					return again.Status == Optimal && changed.Objective(again.X).Cmp(changed.Objective(r.X)) == 0
				}
				if end := ends[side]; !staysOptimal(within(end)) || regular && end.Rat != nil && staysOptimal(plus(end.Rat, beyond)) {
					t.Fatalf("cost %d of %+v has the wrong range %v", j, p, ends)
				}
			}
			for k, ends := range s.Constants {
				keepsPrice := func(constant *big.Rat) bool {
					return constant.Cmp(p.Constraints[k].Constant) == 0 || slopeTo(t, p, r, k, constant).String() == r.Prices[k].RatString()
				}
				if end := ends[side]; !keepsPrice(within(end)) {
					t.Fatalf("constant %d of %+v has the wrong range %v", k, p, ends)
				}
			}
		}
	})
}

func TestAnOptimumIsUniqueIfNoVariableCanMoveAmongOptima(t *testing.T) {
	eachRandom(t, Optimal, func(p *Problem, r *Result) {
		level := Constraint{Relation: Equal, Constant: plus(p.Objective(r.X), times(-1, p.Offset))}
		for j, cost := range p.Cost {
			if cost.Sign() != 0 {
				level.Terms = append(level.Terms, Term{j, cost})
			}
		}
		optima := &Problem{p.Variables, fraction.Zeros(len(p.Cost)), p.Offset, append(slices.Clone(p.Constraints), level)}
		moves := false
		for j := range p.Cost {
			for _, sign := range []int64{-1, 1} {
				furthest := solved(t, optima.withCost(j, big.NewRat(sign, 1)))
				moves = moves || furthest.Status == Unbounded || furthest.X[j].Cmp(r.X[j]) != 0
			}
		}
		other := r.Analyze(always).Other
		if moves != (other != nil) || moves && (!optima.allows(other, false) || fmt.Sprint(other) == fmt.Sprint(r.X)) {
			t.Fatalf("%+v: the optimum %v can move: %t, but the other is %v", p, r.X, moves, other)
		}
	})
}

func TestTheDualHasTheSameOptimum(t *testing.T) {
	eachRandom(t, Optimal, func(p *Problem, r *Result) {
		for _, maximize := range []bool{false, true} {
			dual, _ := p.Dual(maximize)
			if best := solved(t, dual); best.Status != Optimal || plus(dual.Objective(best.X), p.Objective(r.X)).Sign() != 0 {
				t.Fatalf("the dual of %+v is not %+v", p, dual)
			}
		}
	})
}

func TestAShortenedConflictNeedsEachOfItsConstraints(t *testing.T) {
	eachRandom(t, Infeasible, func(p *Problem, r *Result) {
		if r.ShortenConflict(p, always); !r.Proves(p) {
			t.Fatalf("the proof for %+v is lost", p)
		}
		for k := range r.Conflict() {
			if solved(t, p.only(slices.Delete(r.Conflict(), k, k+1))).Status == Infeasible {
				t.Fatalf("the conflict %v of %+v can do without its entry %d", r.Conflict(), p, k)
			}
		}
	})
}

func TestAnUnboundedProblemHasNoFeasibleDual(t *testing.T) {
	eachRandom(t, Unbounded, func(p *Problem, _ *Result) {
		if dual, _ := p.Dual(false); solved(t, dual).Status != Infeasible {
			t.Fatalf("the dual of %+v is feasible", p)
		}
	})
}

func TestAWrongAnswerProvesNothing(t *testing.T) {
	eachRandom(t, Optimal, func(p *Problem, r *Result) {
		for _, status := range []Status{Infeasible, Unbounded} {
			if forged := (Result{Status: status, X: r.X, Prices: r.Prices, Ray: r.X}); forged.Proves(p) {
				t.Fatalf("%+v has an optimum, but status %d passes", p, status)
			}
		}
		if r.Proves(p.withCost(0, plus(p.Cost[0], big.NewRat(1, 1e15)))) {
			t.Fatalf("the prices of %+v pass for another cost", p)
		}
	})
}
