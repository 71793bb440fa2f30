package graph

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// state is a program at one point. It remembers that point, since solvers ask for the
// values, the slopes and the second derivatives there in turn.
type state struct {
	*Program
	evaluated, linearized, bounded bool

	z, slopes, bends    []float64
	adjoints            []float64 // of z, for the outputs' weights
	weights             []float64 // those for which the bends hold; nil if none
	tangents, moved     []float64 // of z and of the adjoints, along a direction
	errors, slopeErrors []float64
	rows, rowErrors     []cachedRows // of each region
	gram, unit          []float64    // scratch

	workers [][]*worker // of each stage
	shared  struct {
		workers []*worker
		job     job
		run     func(piece int)
	}
}

func newState(p *Program) *state {
	s := &state{
		Program: p, z: make([]float64, p.size), slopes: make([]float64, p.slopeCount), workers: make([][]*worker, len(p.stages)),
		rows: make([]cachedRows, len(p.regions)), rowErrors: make([]cachedRows, len(p.regions)),
	}
	s.shared.run = func(piece int) {
		w := s.shared.workers[piece]
		from, to := kernel.Span(piece, len(s.shared.workers), w.count)
		w.run(s, s.shared.job, from, to)
	}
	return s
}

// at returns a state at x, which the caller hands back to p.spare.
func (p *Program) at(x []float64) *state {
	s := p.spare.Swap(nil)
	if s == nil {
		s = newState(p)
	}
	var changedBits uint64
	for i, value := range x {
		changedBits |= math.Float64bits(value) ^ math.Float64bits(s.z[i])
	}
	if changedBits != 0 {
		copy(s.z, x)
		s.evaluated, s.linearized, s.bounded, s.weights = false, false, false, s.weights[:0]
		for i := range s.rows {
			s.rows[i].valid, s.rowErrors[i].valid = false, false
		}
	}
	return s
}

func (s *state) pass(j job) {
	for i, stage := range s.stages {
		stage.run(s, i, j)
	}
}

// evaluate returns the outputs.
func (s *state) evaluate() []float64 {
	if !s.evaluated {
		clear(s.z[s.variables:])
		s.pass(jobValues)
		s.evaluated = true
	}
	return s.z[s.outputs().offset:]
}

func (s *state) linearize() {
	if !s.linearized {
		clear(s.z[s.variables:])
		s.pass(jobSlopes)
		s.evaluated, s.linearized = true, true
	}
}

// sweepAdjoints leaves the slopes of Σ weights·outputs in each entry of z.
func (s *state) sweepAdjoints(weights []float64) {
	s.linearize()
	s.adjoints = zeros(s.adjoints, s.size)
	copy(s.adjoints[s.outputs().offset:], weights)
	s.pull(s.adjoints)
}

// pull is the chain rule in reverse: each link hands adjoints down to what it reads.
func (s *state) pull(adjoints []float64) {
	for i := len(s.links) - 1; i >= 0; i-- {
		k := &s.links[i]
		if k.matrix != nil {
			kernel.AddTransVec(k.sources(adjoints), 1, *k.matrix, k.results(adjoints))
			continue
		}
		for l, slope := range s.slopes[k.at:][:k.count] {
			adjoints[k.from.At(l)] += times(slope, adjoints[k.to.At(l)])
		}
	}
}

// push is the chain rule forward.
func (s *state) push(tangents []float64) {
	for i := range s.links {
		k := &s.links[i]
		if k.matrix != nil {
			kernel.MulVec(k.results(tangents), *k.matrix, k.sources(tangents))
			continue
		}
		for l, slope := range s.slopes[k.at:][:k.count] {
			tangents[k.to.At(l)] += times(slope, tangents[k.from.At(l)])
		}
	}
}

// bound leaves bounds on the errors of z and of the slopes.
func (s *state) bound() {
	if s.linearize(); !s.bounded {
		s.errors, s.slopeErrors = zeros(s.errors, s.size), zeros(s.slopeErrors, s.slopeCount)
		s.pass(jobErrors)
		s.bounded = true
	}
}

// gradientErrors returns bounds on the errors of the adjoints of one output.
func (s *state) gradientErrors() []float64 {
	s.bound()
	s.sweepAdjoints(unitWeight)
	errs := zeros(s.moved, s.size)
	s.moved = errs
	for _, k := range slices.Backward(s.links) {
		if k.matrix != nil {
			adding, sources := unitRoundoff+summingRoundoff(k.matrix.Rows), k.sources(errs)
			for i, adjoint := range k.results(s.adjoints) {
				passed := k.results(errs)[i] + adding*math.Abs(adjoint)
				for j, entry := range k.matrix.Row(i) {
					sources[j] += passed * math.Abs(entry)
				}
			}
			continue
		}
		adding := k.roundoff()
		for l, slope := range s.slopes[k.at:][:k.count] {
			to := k.to.At(l)
			adjoint := math.Abs(s.adjoints[to])
			errs[k.from.At(l)] += times(math.Abs(slope), errs[to]+adding*adjoint) + times(s.slopeErrors[k.at+l], adjoint)
		}
	}
	return errs[:s.variables]
}

// roundoff is the relative error with which a link's products are made and added.
func (k *link) roundoff() float64 {
	if k.from.uniform() {
		return 2*unitRoundoff + summingRoundoff(k.count)
	}
	return 2 * unitRoundoff
}

var unitWeight = []float64{1}
