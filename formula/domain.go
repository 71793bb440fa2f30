package formula

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula/internal/graph"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// FindStart moves the entries of Start that were not given to where all formulas and their
// slopes are finite, if they are not so already. It reports whether it has such a point,
// in which the entries that were not given may first have to be moved within their bounds.
func (p *Problem) FindStart(ctx context.Context) bool {
	if !slices.Contains(p.started, false) {
		return p.InDomain(p.Start)
	}
	s := newStartSearch(p)
	if s.inDomain(s.candidate(func(int) float64 { return 0 }, 0)) {
		return true
	}
	n := float64(len(p.Start))
	guesses := []func(j int) float64{
		func(int) float64 { return 1 },
		func(int) float64 { return 1 / (n + 1) },          // shares of a whole
		func(j int) float64 { return 1 + float64(j)/n },   // points that must differ
		func(j int) float64 { return 2 - float64(j+1)/n }, // in the other order
	}
	const inset = 0.5
	for _, guess := range guesses {
		if x := s.candidate(guess, inset); s.inDomain(x) {
			p.Start = x
			return true
		}
	}
	for _, margin := range []float64{1, 1e-2, 1e-5} {
		if x := s.candidate(guesses[2], inset); s.relax(ctx, x, margin) {
			p.Start = x
			return true
		}
	}
	return false
}

type startSearch struct {
	*Problem
	box            optmath.Bounds
	curved         optmath.VectorFunction // the constraints that are not affine
	terms          []graph.Term
	values, slopes []float64
}

func newStartSearch(p *Problem) *startSearch {
	s, curved := &startSearch{Problem: p, terms: []graph.Term{p.Objective.term}}, Problem{Objective: p.Objective}
	for _, run := range p.runs() {
		if !run[0].G.Affine() {
			curved.Constraints, s.terms = append(curved.Constraints, run...), append(s.terms, run[0].G.term)
		}
	}
	s.box, s.curved = p.Bounds(), curved.ConstraintFunction()
	s.values, s.slopes = make([]float64, s.curved.Outputs), make([]float64, max(len(p.Variables), len(s.curved.JacobianPattern.Index)))
	return s
}

func (s *startSearch) given(j int) bool { return j < len(s.started) && s.started[j] }

// candidate guesses the entries that were not given. Where a guess is not strictly within its
// bounds, it goes so far inside them, or that share of the way across.
func (s *startSearch) candidate(guess func(j int) float64, inset float64) []float64 {
	x := slices.Clone(s.Start)
	for j := range x {
		lower, upper := s.box.At(j)
		switch step := inset * min(1, upper-lower); {
		case s.given(j):
			x[j] = max(lower, min(x[j], upper))
		case guess(j) <= lower:
			x[j] = lower + step
		case guess(j) >= upper:
			x[j] = upper - step
		default:
			x[j] = guess(j)
		}
	}
	return x
}

func (s *startSearch) inDomain(x []float64) bool {
	gradient, jacobian := s.slopes[:len(x)], s.slopes[:len(s.curved.JacobianPattern.Index)]
	if !check.Finite(s.Objective.valueAndGradient(gradient, x)) || !kernel.AllFinite(gradient) {
		return false
	}
	s.curved.Jacobian(jacobian, x)
	s.curved.Func(s.values, x)
	return kernel.AllFinite(s.values) && kernel.AllFinite(jacobian)
}

// relax moves x until the arguments of all logarithms and roots are positive. Each step
// blends the projections onto the linearized conditions that fail, and goes as far as that
// blend allows (Pierra, Math. Programming 28, 1984).
func (s *startSearch) relax(ctx context.Context, x []float64, margin float64) bool {
	const mostSteps = 300
	domain := graph.Domain(s.terms...)
	program := graph.NewProgram(domain, len(x))
	jacobian, values, step := *program.JacobianPattern(), make([]float64, domain.Size), make([]float64, len(x))
	jacobian.Value = make([]float64, len(jacobian.Index))
	for range mostSteps {
		program.Jacobian(jacobian.Value, x)
		program.Values(values, x)
		clear(step)
		distances := 0.0
		for i, value := range values {
			columns, slopes := jacobian.Row(i)
			for k, j := range columns {
				if s.given(int(j)) {
					slopes[k] = 0
				}
			}
			if share := (margin - value) / kernel.Dot(slopes, slopes); share > 0 && !math.IsInf(share, 0) {
				kernel.SparseAddScaled(step, share, columns, slopes)
				distances += share * (margin - value)
			}
		}
		length := distances / kernel.Dot(step, step)
		if !check.Finite(length) || ctx.Err() != nil {
			return false
		}
		kernel.AddScaled(x, length, step)
		if s.box.Project(x); s.inDomain(x) {
			return true
		}
	}
	return false
}

// InDomain reports whether all formulas and their slopes are finite at x.
func (p *Problem) InDomain(x []float64) bool {
	return len(x) == len(p.Variables) && newStartSearch(p).inDomain(x)
}
