// Package interior is a proximal primal-dual interior-point method for convex
// quadratic programs, which may have second-order cones.
//
// Each finite side of an inequality gets a slack s > 0 and a multiplier z > 0.
// An iteration is a Newton step on the KKT conditions with sz = μ in place of
// sz = 0, by Mehrotra's predictor and corrector (SIAM J. Optim. 2, 1992). The
// proximal terms are centred on the current point, as in Friedlander and Orban
// (Math. Prog. Comp. 4, 2012), so they do not move the solution.
//
// A [Solver] takes steps. [Solve] drives it until the evidence on the problem
// as given is good enough, or a certificate shows that there is no solution.
package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/qp"
)

// Strategy is a set of choices that suits some problems better than others.
type Strategy int

const (
	// Bold is the faster on nearly every problem.
	Bold Strategy = iota
	// Cautious is for a second attempt. It scales less, eliminates in a sparse
	// order, centres more and takes equal primal and dual steps.
	Cautious
	// Balanced is Cautious in units that do not depend on those of the problem,
	// however long the chain of coefficients that links two variables.
	Balanced
)

const (
	mostCorrectors = 3
	// A step this many times the size of the data leaves the iterate no digits.
	divergedAbove = 1e16
)

// variables is an iterate, or a step from one.
type variables struct {
	point []float64 // x, then a multiplier for each row
	s, z  []float64 // for each side
	coneS []float64 // for each row of a cone, whose z is minus its multiplier
}

// lengths are the shares of a step that x and s take, and the multipliers.
type lengths struct{ primal, dual float64 }

// Solver holds the state of the method.
type Solver struct {
	*reduced
	problem    *qp.Problem
	strategy   Strategy
	system     *system
	sides      []side
	farthest   float64 // the largest bound of a side, or 1
	equalities []int32
	correctors int

	variables
	residuals
	progress

	step, trial      variables
	weight, inverseS []float64 // z/s and 1/s
	target           []float64 // the wanted change in each product sz
	rhs, scratch     []float64
	scaling          nesterovTodd
	coneTarget       []float64 // the change in s that would reach the target if z stood still
	coneScratch      []float64
	want             accuracy
	exacting         bool // asks that small equations be solved well beside large ones too
	needsRefining    bool // as the last step did
}

// New prepares to solve a problem. It fails if that needs too much memory.
func New(ctx context.Context, memory *arena.Arena, p *qp.Problem, strategy Strategy, maxMemory int64) (*Solver, error) {
	s := &Solver{reduced: reduce(p, memory), problem: p, strategy: strategy, correctors: mostCorrectors}
	b, err := newBackend(ctx, s.reduced, strategy, maxMemory, func() { s.equilibrate(ctx, strategy, maxMemory) })
	if err != nil {
		return nil, err
	}
	if strategy == Bold {
		// A corrector costs a solve, and saves a share of a factorization.
		const solvesPerCorrector = 4
		factorize, solve := b.costs()
		s.correctors = min(mostCorrectors, int(math.Log2(1+factorize/solve/solvesPerCorrector)))
	}
	s.system = newSystem(b, s.reduced)
	s.listSides()
	s.carve(s.size(), &s.point, &s.step.point, &s.trial.point, &s.product, &s.equation, &s.rhs, &s.scratch)
	s.carve(len(s.sides), &s.s, &s.z, &s.step.s, &s.step.z, &s.trial.s, &s.trial.z, &s.slack, &s.weight, &s.inverseS, &s.target)
	s.carve(s.size()-len(s.cones)-s.linearEnd(), &s.coneS, &s.step.coneS, &s.trial.coneS, &s.coneSlack, &s.scaling.w, &s.scaling.lambda, &s.coneTarget, &s.coneScratch)
	return s, nil
}

// carve gives vectors of one length a single allocation.
func (r *reduced) carve(length int, vectors ...*[]float64) {
	block := arena.Make[float64](r.memory, length*len(vectors))
	for k, v := range vectors {
		*v = block[k*length:][:length:length]
	}
}

// Step takes one iteration. It fails, and the iterate stays, if there is no
// usable direction.
func (s *Solver) Step() bool {
	s.linearize()
	s.want = s.accuracy()
	longest, found := s.findStep()
	l := s.stayInside(longest)
	if !found || s.diverges(l) {
		return false
	}
	s.system.adapt(s.step.point, s.want, s.roundingAccuracy())
	s.advance(l)
	s.loosenIfJammed()
	s.measure()
	s.noteProgress()
	return true
}

// findStep factorizes, predicts and corrects, and returns how far the step can go.
func (s *Solver) findStep() (longest lengths, found bool) {
	const mostAttempts = 3
	for attempt := 1; s.system.prepare(); attempt++ {
		if longest = s.correct(s.predict()); !s.system.spoilt() || attempt == mostAttempts {
			return longest, true
		}
		s.system.stiffen()
	}
	return longest, false
}

// predict finds the direction straight to sz = 0, and from how far that can go
// chooses the product that the step aims at.
func (s *Solver) predict() (goal float64) {
	const leastCentring, keepsPace = 1e-6, 1e-2
	if !s.HasInequalities() {
		return 0
	}
	kernel.Mul(s.target, s.s, s.z)
	kernel.Scale(s.target, -1, s.target)
	kernel.Scale(s.coneTarget, -1, s.coneS)
	s.direction(&s.step, s.needsRefining)
	longest := s.reach(&s.step)
	kernel.AddScaledTo(s.trial.s, s.s, min(longest.primal, 1), s.step.s)
	kernel.AddScaledTo(s.trial.z, s.z, min(longest.dual, 1), s.step.z)
	left := (kernel.Dot(s.trial.s, s.trial.z) + s.coneProductAfter(longest)) / s.complementarity
	// The dual residual is part of the gap too, and near the boundary it can no longer be removed.
	lagging := keepsPace * math.Abs(kernel.Dot(s.equation[:s.n], s.point[:s.n])) / s.complementarity
	return min(max(left*left*left, lagging, leastCentring), 1) * s.complementarity / float64(len(s.sides)+len(s.cones))
}

// correct finds the step, allowing for the predictor's second-order error, and
// returns how far it can go.
func (s *Solver) correct(goal float64) lengths {
	const longEnough, leastGain = 0.9, 1.01
	// The error of a step that could not be taken may be vast, and would throw the iterate back.
	const mostError = 10
	for k, target := range s.target {
		second := -s.step.s[k] * s.step.z[k]
		if most := mostError * (goal - target); second > most {
			second = most
		}
		s.target[k] = target + goal + second
	}
	s.correctCones(goal)
	s.needsRefining = s.direction(&s.step, true)
	longest := s.reach(&s.step)
	for k := 0; k < s.correctors && len(s.sides) > 0 && min(longest.primal, longest.dual) < longEnough; k++ {
		s.recentre(goal, longest)
		s.direction(&s.trial, s.needsRefining)
		longer := s.reach(&s.trial)
		if !(longer.usable() >= leastGain*longest.usable()) {
			break
		}
		s.step, s.trial, longest = s.trial, s.step, longer
	}
	return longest
}

func (l lengths) usable() float64 { return min(l.primal, 1) + min(l.dual, 1) }

// recentre adds Gondzio's correction (Comput. Optim. Appl. 6, 1996) to the
// target: it pulls in the products that a longer step would leave far from the goal.
func (s *Solver) recentre(goal float64, longest lengths) {
	const further, spread = 0.3, 10
	kernel.AddScaledTo(s.trial.s, s.s, min(longest.primal+further, 1), s.step.s)
	kernel.AddScaledTo(s.trial.z, s.z, min(longest.dual+further, 1), s.step.z)
	kernel.Mul(s.trial.s, s.trial.s, s.trial.z)
	low, high := goal/spread, goal*spread
	for k, product := range s.trial.s {
		if product < low {
			s.target[k] += low - product
		} else if product > high {
			s.target[k] += max(high-product, -high)
		}
	}
}

// stayInside stops the step short of the boundary, less so as the gap closes.
func (s *Solver) stayInside(longest lengths) lengths {
	const leastShare, mostShare = 0.99, 0.9999
	share := min(max(1-s.Gap(), leastShare), mostShare)
	if len(s.cones) > 0 {
		share = leastShare // along a curved boundary, a point that is off centre can hardly move
	}
	own := lengths{min(1, share*longest.primal), min(1, share*longest.dual)}
	if common := min(own.primal, own.dual); own.primal != own.dual && (s.strategy != Bold || len(s.cones) > 0 || s.curved() && s.spoilsStationarity(own)) {
		return lengths{common, common}
	}
	return own
}

// spoilsStationarity reports whether unequal lengths would leave too large a
// residual: they add (primal − dual)·P·dx to it.
func (s *Solver) spoilsStationarity(l lengths) bool {
	const harmless = 100
	left := s.scratch[:s.n]
	s.system.curve(left, s.step.point[:s.n])
	kernel.Scale(left, l.primal-l.dual, left)
	kernel.AddScaled(left, 1-l.dual, s.equation[:s.n])
	size := kernel.MaxAbs(left)
	return size > (1-min(l.primal, l.dual))*s.dual && size*sumBound(s.point[:s.n]) > harmless*s.complementarity
}

// sumBound is a quick upper bound on the sum of magnitudes.
func sumBound(v []float64) float64 { return math.Sqrt(float64(len(v)) * kernel.Dot(v, v)) }

func (s *Solver) diverges(l lengths) bool {
	x, y, z := kernel.MaxAbs(s.step.point[:s.n]), kernel.MaxAbs(s.step.point[s.n:]), kernel.MaxAbs(s.step.z)
	return !(max(l.primal*x, l.dual*y, l.dual*z) < divergedAbove*s.farthest)
}

func (s *Solver) advance(l lengths) {
	kernel.AddScaled(s.point[:s.n], l.primal, s.step.point[:s.n])
	kernel.AddScaled(s.s, l.primal, s.step.s)
	kernel.AddScaled(s.point[s.n:], l.dual, s.step.point[s.n:])
	kernel.AddScaled(s.z, l.dual, s.step.z)
	kernel.AddScaled(s.coneS, l.primal, s.step.coneS)
	for _, c := range s.cones {
		s.point[c.stretch], s.point[c.shrink] = 0, 0
	}
	s.length = min(l.primal, l.dual)
}

// Iterate writes the iterate as x, the rows' multipliers and the bounds'.
func (s *Solver) Iterate(x, y, z []float64) {
	s.sumBySide(s.scratch, s.z)
	s.restore(s.problem, s.point, s.scratch, x, y, z)
}

// Point is Iterate, but with no multipliers if there is no objective.
func (s *Solver) Point(x, y, z []float64) {
	s.Iterate(x, y, z)
	if !s.curved() && kernel.MaxAbs(s.q) == 0 {
		clear(y)
		clear(z)
	}
}
