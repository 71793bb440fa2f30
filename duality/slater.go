package duality

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Slater returns a point that satisfies every inequality strictly and every
// equality, which must be linear. If a convex problem has such a point, it has no
// duality gap. The result is nil if none was found.
func Slater(ctx context.Context, p Problem, opts *Options) ([]float64, error) {
	a, err := newAnalysis(ctx, p, opts)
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
		deepest, err := a.minimize(a.phaseOne(), append(slices.Clone(start), a.worstInequality(start)+1))
		if a.Canceled() {
			_, err := a.GiveUp("no strictly feasible point is known")
			return nil, err
		}
		if err != nil {
			continue // a slope can be infinite at one start and not at the next
		}
		if x := deepest.X[:len(start)]; a.strictlyFeasible(x) {
			return a.intoDomain(x), nil
		}
		if a.Convex && (deepest.Status == optmath.Converged || deepest.Status == optmath.Infeasible) {
			break
		}
	}
	return nil, nil
}

// intoDomain moves a strictly feasible x toward the primal solution until f is
// finite, which the constraints alone do not ensure. It returns nil if it fails.
func (a *analysis) intoDomain(x []float64) []float64 {
	if run.Finite(a.Objective.Func(x)) {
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
		if run.Finite(a.Objective.Func(x)) && a.strictlyFeasible(x) {
			return x
		}
	}
	return nil
}

func (p *Problem) worstInequality(x []float64) float64 {
	worst := 0.0
	for _, c := range p.Constraints {
		if !c.Equality {
			worst = max(worst, c.Func(x))
		}
	}
	return worst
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
		if distance := math.Abs(g) / slopeOf(c.Function, x); !c.Equality {
			depth = min(depth, distance)
		} else if g != 0 {
			miss = max(miss, distance)
		}
	}
	size := kernel.MaxAbs(x)
	return miss <= equalityTolerance*size && depth > safety*miss+rounding*size
}

func slopeOf(g optmath.Function, x []float64) float64 {
	grad := make([]float64, len(x))
	if g.Grad == nil {
		return kernel.Norm(fd.Gradient(grad, g.Func, x, nil))
	}
	g.Grad(grad, x)
	return kernel.Norm(grad)
}

// phaseOne is the problem in (x, t) to minimize t subject to gᵢ(x) ≤ t, the
// equalities, and t ≥ −1.
func (p *Problem) phaseOne() constrained.Problem {
	n := len(p.Start)
	zero := optmath.Function{
		Func: func([]float64) float64 { return 0 },
		Grad: func(grad, _ []float64) { clear(grad) },
		Hess: func(hess *mat.SymDense, _ []float64) { hess.Zero() },
	}
	lifted := constrained.Problem{Objective: plusLast(zero, n, 1), Convex: p.Convex}
	for _, c := range p.Constraints {
		if c.Equality {
			c.Function = plusLast(c.Function, n, 0)
		} else {
			c.Function = plusLast(c.Function, n, -1)
		}
		lifted.Constraints = append(lifted.Constraints, c)
	}
	for j := range n {
		lower, upper := p.At(j)
		lifted.Lower, lifted.Upper = append(lifted.Lower, lower), append(lifted.Upper, upper)
	}
	lifted.Lower, lifted.Upper = append(lifted.Lower, -1), append(lifted.Upper, math.Inf(1))
	return lifted
}

// plusLast returns f(x) + weight·t as a function of (x, t), where x has n entries.
func plusLast(f optmath.Function, n int, weight float64) optmath.Function {
	lifted := optmath.Function{Func: func(x []float64) float64 { return f.Func(x[:n]) + weight*x[n] }}
	if f.Grad != nil {
		lifted.Grad = func(grad, x []float64) {
			f.Grad(grad[:n], x[:n])
			grad[n] = weight
		}
	}
	if f.Hess != nil {
		lifted.Hess = func(hess *mat.SymDense, x []float64) {
			hess.Zero()
			f.Hess(hess.SliceSym(0, n).(*mat.SymDense), x[:n])
		}
	}
	return lifted
}
