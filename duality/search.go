package duality

import (
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

// searchLagrangian minimizes L from one start after another, until the result
// is certain, the starts run out, or L is below a value that is of no interest.
func (a *analysis) searchLagrangian(lambda []float64, uninteresting float64) (*Value, error) {
	convex, lagrangian := a.convexAt(lambda), a.lagrangian(lambda)
	starts := a.starts
	if !convex {
		starts = append(a.distantStarts(lambda), starts...)
	}
	if a.source != nil { // one formula is far cheaper than a dense matrix for each part
		whole := a.source.Lagrangian(lambda).Function()
		lagrangian.Hess, lagrangian.SparseHess, lagrangian.HessPattern = whole.Hess, whole.SparseHess, whole.HessPattern
	}
	inner := constrained.Problem{Objective: lagrangian, Bounds: a.Bounds, Convex: convex}
	var lowest *constrained.Solution
	var refusal error
	for _, start := range starts {
		found, err := a.minimizeLagrangian(inner, lambda, start)
		switch {
		case err != nil:
			refusal = err // a slope can be infinite at one start and not at the next
			continue
		case found.Status == optmath.Unbounded:
			return a.unboundedToward(found.X, lambda), nil
		// Where its slope has underflowed, a convex L is at its infimum to the last digit.
		case convex && (found.Status == optmath.Converged || found.KKT.Largest() == 0 && lagrangian.Grad != nil && !a.Canceled()):
			return a.valueAt(found.X, lambda, Convexity), nil
		case lowest == nil || found.F < lowest.F:
			lowest = found
		}
		if lowest.F < uninteresting || a.Canceled() {
			break
		}
	}
	if lowest == nil {
		return nil, fmt.Errorf("minimizing the Lagrangian: %w", refusal)
	}
	return a.valueAt(lowest.X, lambda, LocalSearch), nil
}

// typed reports whether the problem is all in its formulas.
func (p *Problem) typed() bool { return p.source != nil && p.Lower == nil && p.Upper == nil }

// minimizeLagrangian has the kinks of a typed L rewritten, since its minimum may lie on one.
func (a *analysis) minimizeLagrangian(inner constrained.Problem, lambda, start []float64) (*constrained.Solution, error) {
	if !a.typed() || !a.source.Kinked() {
		return a.minimize(inner, start)
	}
	typed := &formula.Problem{Variables: a.source.Variables, Objective: a.source.Lagrangian(lambda)}
	return anyEnding(constrained.SolveFormula(a.ctx, typed, start, a.innerOptions()))
}

// distantStarts returns the lowest point of L on the rays through the starts, if that is far
// beyond them all. A large multiplier can wall a fall off from every local search.
func (a *analysis) distantStarts(lambda []float64) (found [][]float64) {
	const stride = 1e10
	lowest, far := math.Inf(1), make([]float64, len(a.Start))
	for _, start := range a.starts {
		for distance := 1.0; judge.InRange([]float64{distance}) && !a.Canceled(); distance *= stride {
			kernel.Scale(far, distance, start)
			a.Project(far)
			total := a.Objective.Func(far)
			size := math.Abs(total)
			for i, g := range a.constraintValues(far) {
				total, size = total+lambda[i]*g, size+math.Abs(lambda[i]*g)
			}
			if total += rounding * size; total < lowest && check.Finite(total) {
				if lowest, found = total, nil; distance > 1 {
					found = [][]float64{slices.Clone(far)}
					break // the solver follows the fall from here
				}
			}
		}
	}
	return found
}

func (a *analysis) unboundedToward(x, lambda []float64) *Value {
	v := a.newValue(lambda, LocalSearch)
	v.D, v.ascent = math.Inf(-1), a.constraintValues(x)
	return v
}
