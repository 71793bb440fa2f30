package duality

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Slater returns a point that satisfies every inequality strictly and every
// equality, which must be linear. If a convex problem has such a point, it has no
// duality gap. The result is nil if none was found.
func Slater(ctx context.Context, p Problem, options *Options) ([]float64, error) {
	a, err := newAnalysis(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Constraints, func(c constrained.Constraint) bool { return c.Equality && !c.Linear }) {
		return nil, nil
	}
	for _, start := range a.starts {
		if a.strictlyFeasible(start) {
			return start, nil
		}
		x, status := a.deepestPoint(start)
		if a.Canceled() {
			_, err := a.GiveUp("no strictly feasible point is known")
			return nil, err
		}
		if x != nil && a.strictlyFeasible(x) {
			return a.intoDomain(x), nil
		}
		if a.Convex && (status == optmath.Converged || status == optmath.Infeasible) {
			break
		}
	}
	return nil, nil
}

// intoDomain moves a strictly feasible x toward the primal solution until f is
// finite, which the constraints alone do not ensure. It returns nil if it fails.
func (a *analysis) intoDomain(x []float64) []float64 {
	if check.Finite(a.Objective.Func(x)) {
		return x
	}
	primal, err := a.solvePrimal()
	if err != nil || primal.x == nil {
		return nil
	}
	const mostHalvings = 40
	for range mostHalvings {
		kernel.Add(x, x, primal.x)
		kernel.Scale(x, 0.5, x)
		if check.Finite(a.Objective.Func(x)) && a.strictlyFeasible(x) {
			return x
		}
	}
	return nil
}

// strictlyFeasible compares distances: x must be further inside each inequality
// than rounding, and than its own distance from the equalities, could explain.
func (p *Problem) strictlyFeasible(x []float64) bool {
	const equalityTolerance, safety = 1e-9, 100
	depth, miss := math.Inf(1), 0.0
	for _, c := range p.Constraints {
		g := c.Func(x)
		if !c.Equality && !(g < 0) {
			return false
		}
		if distance := math.Abs(g) / kernel.Norm(gradientOf(c.Function, x)); !c.Equality {
			depth = min(depth, distance)
		} else if g != 0 {
			miss = max(miss, distance)
		}
	}
	size := kernel.MaxAbs(x)
	return miss <= equalityTolerance*max(size, min(depth, 1)) && depth > safety*miss+rounding*size
}

func gradientOf(g optmath.Function, x []float64) []float64 {
	grad := make([]float64, len(x))
	if g.Grad == nil {
		return fd.Gradient(grad, g.Func, x, &fd.Settings{Formula: fd.Central})
	}
	g.Grad(grad, x)
	return grad
}
