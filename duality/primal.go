package duality

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
)

// optimum is the result of the search for p*.
type optimum struct {
	value     float64
	x, lambda []float64
	converged bool
	proved    bool    // whether an infinite value is
	size      float64 // against which a gap is measured
}

// closedGap is the relative gap that the inner solvers' tolerances can explain.
const closedGap = 1e-7

// metBy reports whether d has come up to the primal value, which it cannot pass.
func (o optimum) metBy(dual *Value, tolerance float64) bool {
	return dual.D >= o.value || check.Finite(o.value) && o.value-dual.D <= tolerance*o.size+rounding*math.Abs(o.value)
}

// solvePrimal takes the best of the solutions from all starts, since a local
// minimum would show a gap that is not there.
func (a *analysis) solvePrimal() (best optimum, refusal error) {
	best = optimum{value: math.NaN(), lambda: make([]float64, len(a.Constraints))}
	solved := false
	for _, start := range a.starts {
		solution, err := a.minimizePrimal(start)
		if err != nil {
			refusal = err
			continue
		}
		solved = true
		if found := a.optimumOf(solution); found.beats(best) {
			best = found
		}
		certain := best.converged || best.proved
		if a.Convex && certain || math.IsInf(best.value, -1) || a.Canceled() {
			break
		}
	}
	if !solved {
		return best, refusal
	}
	if best.x != nil {
		best.size = a.sizeOf(best)
		// L ≤ f at a feasible point, so a search from there keeps weak duality.
		a.starts = slices.Insert(a.starts, 0, best.x)
	}
	return best, nil
}

// minimizePrimal hands a typed problem over whole, so that a QP reaches the QP solver,
// a large problem stays sparse, and kinks are rewritten.
func (a *analysis) minimizePrimal(start []float64) (*constrained.Solution, error) {
	if a.typed() {
		return anyEnding(constrained.SolveFormula(a.ctx, a.source, start, a.innerOptions()))
	}
	return a.minimize(a.Problem.Problem, start)
}

// sizeOf is the size of f, less any large constant in it, plus how fast f
// changes with x. The second part matters where the optimal value is zero.
func (a *analysis) sizeOf(o optimum) float64 {
	const hair = 1e-8
	size := min(math.Abs(o.value), math.Abs(a.Objective.Func(a.starts[0])-o.value))
	moved := slices.Clone(o.x)
	for j, x := range o.x {
		unit := min(1, math.Abs(x))
		if unit < hair {
			unit = 1
		}
		moved[j] += hair * unit
		a.Project(moved)
		if change := math.Abs(a.Objective.Func(moved) - o.value); check.Finite(change) {
			size += change / hair
		}
		moved[j] = x
	}
	return size
}

func (a *analysis) optimumOf(s *constrained.Solution) optimum {
	found := optimum{value: math.NaN(), lambda: make([]float64, len(a.Constraints))}
	switch {
	case s.Status == optmath.Unbounded:
		found.value = math.Inf(-1)
	case s.Status == optmath.Infeasible:
		found.value, found.proved = math.Inf(1), s.Proved
	case s.Status == optmath.Converged:
		found.value, found.x, found.converged = s.F, s.X, true
		copy(found.lambda, s.Lambda)
		for i, c := range a.Constraints {
			if !c.Equality {
				found.lambda[i] = max(found.lambda[i], 0)
			}
		}
	case s.KKT.PrimalFeasibility.Within(defaultTolerance) && s.Status != optmath.Canceled:
		found.value, found.x = s.F, s.X
	}
	return found
}

// beats prefers a converged solution to one that is lower only by rounding.
func (o optimum) beats(other optimum) bool {
	if other.converged && !o.converged {
		return o.value < other.value-closedGap*math.Abs(other.value)
	}
	return o.value < other.value || math.IsNaN(other.value) ||
		o.converged && !other.converged && !other.beats(o)
}
