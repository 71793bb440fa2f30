package constrained

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/kernel"
)

// eachCone yields the entries (t, u…) that each cone has in a vector.
func eachCone(sizes []int, entries []float64) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		rest := entries
		for c, size := range sizes {
			if !yield(c, rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// coneNorms returns each cone's ‖u‖ at a point of the epigraph.
func coneNorms(e *formula.Epigraph, z []float64) []float64 {
	entries, norms := make([]float64, e.Cones.Outputs), make([]float64, len(e.ConeSizes))
	e.Cones.Func(entries, z)
	for c, cone := range eachCone(e.ConeSizes, entries) {
		norms[c] = kernel.Norm(cone[1:])
	}
	return norms
}

// solveOverCones solves an epigraph that has both cones and smooth terms that are not quadratic.
// It rounds the tips of the cones, ever less. A norm that shrinks with the rounding is 0 at the
// minimum. With those norms pinned and the others exact, the problem is smooth, and its answer
// is checked by subgradients.
func solveOverCones(ctx context.Context, e *formula.Epigraph, x0 []float64, options *Options) (*Solution, error) {
	const rounds, narrowing, shrunk = 6, 1e-2, 0.1
	n, z, free := len(x0), e.Lift(x0), make([]bool, len(e.ConeSizes))
	smooth := *options
	smooth.Method = ""
	var s *Solution
	var err error
	var before []float64
	iterations := 0
	if options.Observer != nil {
		smooth.Observer = func(it optmath.Iteration) {
			it.Index += iterations
			options.Observer(it)
		}
	}
	solve := func(p *formula.Problem) (*Solution, error) {
		solution, err := SolveFormula(ctx, p, z, &smooth)
		if solution != nil {
			iterations += solution.Iterations
			solution.Iterations = iterations
		}
		return solution, err
	}
	for round, width := 0, narrowing*cmp.Or(slices.Max(coneNorms(e, z)), 1); round < rounds; round, width = round+1, width*narrowing {
		if s, err = solve(e.Smoothed(width, free)); s == nil || s.Status != optmath.Converged && s.Status != optmath.Stalled && s.Status != optmath.Infeasible {
			return s, err
		}
		z = s.X
		norms, pinned := coneNorms(e, z), make([]bool, len(free))
		for c := range before {
			pinned[c] = norms[c] <= shrunk*before[c]
		}
		if before = norms; round == 0 {
			continue
		}
		exact, failure := solve(e.Smoothed(0, pinned))
		if failure != nil {
			continue
		}
		if checked, failure := checkEpigraph(ctx, e, e.Lift(exact.X[:n]), nil, &options.Settings); failure == nil {
			checked.Method, checked.Iterations, checked.Kind = exact.Method, iterations, exact.Kind
			return checked, nil
		}
	}
	if s.Status == optmath.Converged {
		s.Status, s.Message = optmath.Stalled, "the problem was solved with its norms rounded, but no subgradient confirms the point that this leads to"
	}
	return s, s.Err()
}
