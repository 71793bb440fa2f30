package ipm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// penalty is ρ, the cost of a unit of violation in the restoration phase.
const penalty = 1000

// restore is the feasibility restoration phase (§3.3). The same method solves
//
//	minimize ρ Σ (p + n) + √μ/2·‖D(x − anchor)‖²  subject to  c(v) − p + n = 0,  p, n ≥ 0
//
// until it reaches a point of less violation that the filter accepts.
func (s *phase) restore() ending {
	s.filter.add(s.meritOf(&s.point))
	r := s.newRestoration()
	s.learner.forget()
	end := r.run()
	s.learner.forget()

	s.adopt(&s.trial, &r.point)
	kernel.Sub(s.step.v, s.trial.v, s.v)
	clear(s.step.y)
	s.advance(s.step, 1)
	if kernel.MaxAbs(s.z) > penalty {
		fill(s.z, 1)
	}
	clear(s.y)
	s.shortened, s.soft, s.horizon = 0, 0, r.horizon
	switch {
	case end == restored:
		return running
	case end == accurate && kernel.MaxAbs(s.residual) > s.tolerance:
		return leastViolation
	case end == accurate:
		return stalled
	}
	return end
}

func (s *phase) newRestoration() *phase {
	p := s.barrierProblem
	p.mu = max(s.mu, kernel.MaxAbs(s.residual))
	p.slacks, p.bounds = slices.Clip(p.slacks), slices.Clip(p.bounds)
	for i := range int32(s.m) {
		p.addSlack(slack{i, -1, penalty})
		p.addSlack(slack{i, 1, penalty})
	}
	p.anchor, p.weight = append([]float64{}, s.v[:s.n]...), make([]float64, s.n)
	for j, x := range p.anchor {
		p.weight[j] = 1 / max(1, x*x)
	}

	r := newPhase(p)
	r.outer, r.tolerance, r.horizon, r.f = s, s.tolerance, s.horizon, s.f
	copy(r.v, s.v)
	copy(r.c, s.c)
	for k, z := range s.z {
		r.z[k] = min(z, penalty)
	}
	r.absorbViolation()
	r.filter = newFilter(r.theta, false)
	r.filter.mostTheta = 1e8
	return r
}

// absorbViolation gives p and n their best values for the other variables (33).
func (s *phase) absorbViolation() {
	outer := s.outer
	outer.adopt(&outer.trial, &s.point)
	elastic, z := s.v[outer.size():], s.z[len(outer.z):]
	for i, c := range outer.trial.residual {
		half := s.mu / (2 * penalty)
		smaller := half + half*half/(math.Hypot(half, c/2)+math.Abs(c/2))
		p, n := smaller+max(c, 0), smaller+max(-c, 0)
		elastic[2*i], elastic[2*i+1], z[2*i], z[2*i+1] = p, n, s.mu/p, s.mu/n
	}
	s.measure(&s.point)
}

// adopt sets dst to a point of the restoration phase, without its p and n.
func (s *phase) adopt(dst, from *point) {
	copy(dst.v, from.v)
	copy(dst.c, from.c)
	dst.f = from.f
	s.measure(dst)
}

// satisfiedWith reports whether the restoration phase may end at a point.
func (s *phase) satisfiedWith(at *point) bool {
	const gain = 0.9
	s.adopt(&s.trial, at)
	m := s.meritOf(&s.trial)
	return m.theta <= gain*s.theta && s.filter.accepts(m) && !(origin{merit: s.meritOf(&s.point)}).soars(m)
}

func fill(v []float64, value float64) {
	for i := range v {
		v[i] = value
	}
}
