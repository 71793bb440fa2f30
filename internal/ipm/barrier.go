package ipm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// damping is κ_d, the weight of a linear term that keeps a variable with one
// bound from drifting away from it (§3.7).
const damping = 1e-5

// barrierProblem is
//
//	minimize φ(v) = f(v) − μ Σ log(distance to each bound)  subject to  c(x) ± slacks = 0,
//
// where v is x followed by the slacks. The restoration phase has one too.
type barrierProblem struct {
	*model
	mu     float64
	slacks []slack
	bounds []bound

	// With an anchor, f is the slacks' cost plus √μ/2·Σ weight·(x − anchor)².
	anchor, weight []float64
}

// slack is a variable that is not negative, and appears in one constraint.
type slack struct {
	row        int32
	sign, cost float64
}

// bound keeps sign·(v[index] − at) positive.
type bound struct {
	index    int32
	alone    bool // whether the variable has no other
	sign, at float64
}

func (b *bound) distance(v []float64) float64 { return b.sign * (v[b.index] - b.at) }

// point is v with the values there.
type point struct {
	v        []float64
	f        float64
	c        []float64
	residual []float64 // c with the slacks
	theta    float64   // its 1-norm

	// The parts of φ that do not depend on μ.
	cost, proximity, barrier float64
}

// iterate is a point with the multipliers y of the constraints and z of the bounds.
type iterate struct {
	point
	y, z []float64
}

// direction is a step in v and y.
type direction struct{ v, y []float64 }

func newBarrierProblem(m *model) barrierProblem {
	p := barrierProblem{model: m}
	for k := range m.n {
		lower, upper := m.problem.At(k)
		hasLower, hasUpper := !math.IsInf(lower, 0) && !m.isFixed(k), !math.IsInf(upper, 0) && !m.isFixed(k)
		if hasLower {
			p.bounds = append(p.bounds, bound{int32(k), !hasUpper, 1, lower})
		}
		if hasUpper {
			p.bounds = append(p.bounds, bound{int32(k), !hasLower, -1, upper})
		}
	}
	for i, row := range m.problem.Rows {
		if !row.Equality {
			p.addSlack(slack{row: int32(i), sign: 1})
		}
	}
	return p
}

func (p *barrierProblem) addSlack(s slack) {
	p.bounds = append(p.bounds, bound{index: int32(p.size()), alone: true, sign: 1})
	p.slacks = append(p.slacks, s)
}

func (p *barrierProblem) size() int { return p.n + len(p.slacks) }

func (p *barrierProblem) restoring() bool { return p.anchor != nil }

func (p *barrierProblem) newPoint() point {
	return point{v: make([]float64, p.size()), c: make([]float64, p.m), residual: make([]float64, p.m)}
}

func (p *barrierProblem) newDirection() direction {
	return direction{make([]float64, p.size()), make([]float64, p.m)}
}

func (it *iterate) clone() *iterate {
	c := *it
	c.v, c.c, c.residual = slices.Clone(it.v), slices.Clone(it.c), slices.Clone(it.residual)
	c.y, c.z = slices.Clone(it.y), slices.Clone(it.z)
	return &c
}

// evaluate fills in a point from its v, and reports whether it is in the domain.
func (p *barrierProblem) evaluate(at *point) (ok bool) {
	if at.f, ok = p.values(at.c, at.v); ok {
		p.measure(at)
	}
	return ok
}

// measure fills in a point from its v, f and c.
func (p *barrierProblem) measure(at *point) {
	copy(at.residual, at.c)
	at.cost, at.proximity, at.barrier, at.theta = 0, 0, 0, 0
	for k, s := range p.slacks {
		at.residual[s.row] += s.sign * at.v[p.n+k]
		at.cost += s.cost * at.v[p.n+k]
	}
	for _, r := range at.residual {
		at.theta += math.Abs(r)
	}
	for j, anchor := range p.anchor {
		at.proximity += p.weight[j] * (at.v[j] - anchor) * (at.v[j] - anchor) / 2
	}
	for k := range p.bounds {
		b := &p.bounds[k]
		distance := b.distance(at.v)
		if at.barrier -= math.Log(distance); b.alone {
			at.barrier += damping * distance
		}
	}
}

// phi is the barrier function.
func (p *barrierProblem) phi(at *point) float64 {
	if p.restoring() {
		return at.cost + math.Sqrt(p.mu)*at.proximity + p.mu*at.barrier
	}
	return at.f + p.mu*at.barrier
}

// objectiveGradient stores ∇f(v). The model must have been differentiated at v.
func (p *barrierProblem) objectiveGradient(dst, v []float64) {
	copy(dst, p.gradient)
	for j, anchor := range p.anchor {
		dst[j] = math.Sqrt(p.mu) * p.weight[j] * (v[j] - anchor)
	}
	for k, s := range p.slacks {
		dst[p.n+k] = s.cost
	}
}

// addBarrierGradient adds the slope of the barrier terms.
func (p *barrierProblem) addBarrierGradient(dst, v []float64) {
	for k := range p.bounds {
		b := &p.bounds[k]
		slope := -1 / b.distance(v)
		if b.alone {
			slope += damping
		}
		dst[b.index] += p.mu * b.sign * slope
	}
}

// constraintPull stores Aᵀy, where A is the Jacobian in v.
func (p *barrierProblem) constraintPull(dst, y []float64) {
	p.matrix.Jacobian.MulTransVec(dst[:p.n], y)
	for k, s := range p.slacks {
		dst[p.n+k] = s.sign * y[s.row]
	}
}

// move sets dst = v + α·dv, and takes back inside what rounding puts on a bound.
func (p *barrierProblem) move(dst, v []float64, alpha float64, dv []float64) {
	kernel.AddScaledTo(dst, v, alpha, dv)
	for k := range p.bounds {
		if b := &p.bounds[k]; !(b.distance(dst) > 0) {
			dst[b.index] = math.Nextafter(b.at, v[b.index])
		}
	}
}
