package duality

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// The dual function is concave, but has kinks where L has several minimizers,
// and is −∞ outside a convex set. The ellipsoid method minds neither: it needs
// only, at each λ, a half-space that holds the better ones (Bland, Goldfarb and
// Todd, The Ellipsoid Method: A Survey, 1981).

const (
	defaultIterations = 100_000
	// The search looks within growth, growth², … times the natural size of λ.
	growth, rounds = 1e3, 4
	// resolution is the share of its natural size to which λ is located.
	resolution = 1e-15
)

// climb maximizes d, in a larger region each time the best λ is near the edge.
func (a *analysis) climb(primal optimum, best *Value) (*Result, error) {
	m := len(a.Constraints)
	if err := a.Fits(m, m, "give λ to evaluate d there"); err != nil {
		return nil, err
	}
	sizes, radius := a.multiplierSizes(primal), 1.0
	for range rounds {
		radius *= growth
		var err error
		if best, err = a.cutDown(newEllipsoid(sizes, radius), primal, best); err != nil {
			return nil, err
		}
		switch {
		case primal.metBy(best, a.Tolerance):
			return a.finish(primal, best, optmath.Converged, "no λ can give a larger d")
		case a.Exhausted():
			return a.finish(primal, best, optmath.IterationLimit, "")
		case run.Finite(best.D) && within(best.Lambda, sizes, radius/2) && !math.IsInf(primal.value, 1):
			return a.finish(primal, best, optmath.Converged, "the ellipsoid that holds the best λ has shrunk to the tolerance")
		}
	}
	if math.IsInf(best.D, -1) {
		return a.finish(primal, best, optmath.Stopped, "the Lagrangian is unbounded at every λ tried")
	}
	return a.finish(primal, best, optmath.Stopped, "d was still rising at the largest λ tried")
}

// cutDown shrinks the ellipsoid around the maximum, and returns the best value.
func (a *analysis) cutDown(e *ellipsoid, primal optimum, best *Value) (*Value, error) {
	for !a.Exhausted() && !primal.metBy(best, a.Tolerance) {
		lambda := e.multipliers()
		if i := a.negativeMultiplier(lambda); i >= 0 {
			upward := make([]float64, len(lambda))
			upward[i] = 1
			if _, ok := e.cut(upward); !ok {
				break
			}
			continue
		}
		trial, err := a.evaluateWithAscent(lambda)
		if err != nil {
			return nil, err
		}
		a.Iterations++
		a.observe(trial)
		if trial.D > best.D {
			best = trial
		}
		// By concavity, d is at most trial.D + rise anywhere in the ellipsoid.
		rise, ok := e.cut(trial.ascent)
		if !ok || run.Finite(trial.D) && trial.D+rise-best.D <= a.Tolerance*primal.size/2 {
			break
		}
	}
	return best, nil
}

// evaluateWithAscent avoids a closed form that knows only some of the constraints.
func (a *analysis) evaluateWithAscent(lambda []float64) (*Value, error) {
	v, err := a.evaluate(lambda)
	if err == nil && v.ascent == nil {
		return a.searchLagrangian(lambda)
	}
	return v, err
}

// multiplierSizes estimates each λᵢ in the problem's own units, as the ratio of
// how much f and gᵢ vary, or as the primal solution's multiplier if larger.
func (a *analysis) multiplierSizes(primal optimum) []float64 {
	variation := func(f optmath.Function) float64 {
		const nearest = 4
		total, first := 0.0, f.Func(a.starts[0])
		for _, x := range a.starts[:min(nearest, len(a.starts))] {
			total += math.Abs(f.Func(x) - first)
		}
		return cmp.Or(total, 1)
	}
	sizes := make([]float64, len(a.Constraints))
	for i, c := range a.Constraints {
		sizes[i] = max(variation(a.Objective)/variation(c.Function), math.Abs(primal.lambda[i]))
	}
	return sizes
}

func within(lambda, sizes []float64, radius float64) bool {
	scaled := make([]float64, len(lambda))
	return kernel.Norm(floats.DivTo(scaled, lambda, sizes)) <= radius
}

// ellipsoid is {centre + axes·u : ‖u‖ ≤ 1}, measured in the sizes of λ. Keeping
// the axes, and not their square, lets it grow very thin.
type ellipsoid struct {
	sizes  []float64
	centre *mat.VecDense
	axes   *mat.Dense
}

func newEllipsoid(sizes []float64, radius float64) *ellipsoid {
	m := len(sizes)
	axes := mat.DenseCopyOf(mat.NewDiagDense(m, slices.Repeat([]float64{radius}, m)))
	return &ellipsoid{sizes, mat.NewVecDense(m, nil), axes}
}

// multipliers returns the centre. An entry that is all but zero becomes zero,
// since d is often finite only there.
func (e *ellipsoid) multipliers() []float64 {
	lambda := make([]float64, len(e.sizes))
	for i, size := range e.sizes {
		lambda[i] = size * dropRounding(e.centre.AtVec(i), 1)
	}
	return lambda
}

// cut becomes the smallest ellipsoid around the half toward which normal points.
// It returns how far normalᵀλ could rise from the old centre, and reports false
// if there is nothing left to cut.
func (e *ellipsoid) cut(normal []float64) (rise float64, ok bool) {
	m := float64(len(e.sizes))
	scaled := mat.NewVecDense(len(e.sizes), floats.MulTo(make([]float64, len(e.sizes)), normal, e.sizes))
	var toward, reach mat.VecDense
	toward.MulVec(e.axes.T(), scaled)
	rise = toward.Norm(2)
	if !(rise > resolution*scaled.Norm(2)) {
		return rise, false
	}
	toward.ScaleVec(1/rise, &toward)
	reach.MulVec(e.axes, &toward)
	e.centre.AddScaledVec(e.centre, 1/(m+1), &reach)

	along, across := m/(m+1), 1.0 // in one dimension, this is bisection
	if m > 1 {
		across = m / math.Sqrt(m*m-1)
	}
	e.axes.Scale(across, e.axes)
	e.axes.RankOne(e.axes, along-across, &reach, &toward)
	return rise, true
}
