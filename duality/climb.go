package duality

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// The dual function is concave, but has kinks where L has several minimizers,
// and is −∞ outside a convex set. The ellipsoid method minds neither: it needs
// only, at each λ, a half-space that holds the better ones (Bland, Goldfarb and
// Todd, The Ellipsoid Method: A Survey, 1981).

const (
	defaultIterations = 100_000
	// The search looks within growth, growth², … times the natural size of λ.
	growth, rounds = 1e3, 4
	// rememberedTrials bounds the work of ruling a λ out.
	rememberedTrials = 64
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
			return a.finish(primal, best, optmath.Converged)
		case a.Exhausted():
			return a.finish(primal, best, optmath.IterationLimit)
		case check.Finite(best.D) && within(best.Lambda, sizes, radius/2) && !math.IsInf(primal.value, 1):
			return a.finish(primal, best, optmath.Converged)
		}
	}
	if math.IsInf(best.D, -1) {
		return a.finish(primal, best, optmath.Stopped)
	}
	return a.finish(primal, best, optmath.Stopped)
}

// cutDown shrinks the ellipsoid around the maximum, and returns the best value.
func (a *analysis) cutDown(e *ellipsoid, primal optimum, best *Value) (*Value, error) {
	var known []*Value // the last few finite trials
	for !a.Exhausted() && !primal.metBy(best, a.Tolerance) {
		lambda := e.multipliers()
		ceiling, ascent := a.ruleOut(lambda, known, best)
		if ascent == nil {
			trial, err := a.try(lambda, best)
			if err != nil {
				return nil, err
			}
			if trial.D > best.D {
				best = trial
			}
			a.Iterations++
			a.observe(best)
			if check.Finite(trial.D) {
				known = append(known[max(0, len(known)-rememberedTrials):], trial)
			}
			ceiling, ascent = trial.D, trial.ascent
		}
		// By concavity, d is at most ceiling + rise anywhere in the ellipsoid.
		rise, ok := e.cut(ascent)
		if !ok || check.Finite(ceiling) && ceiling+rise-best.D <= a.Tolerance*primal.size/2 {
			break
		}
	}
	return best, nil
}

// ruleOut tries to show, with no search, that λ is no better than the best: it is
// not feasible, or L is already lower at the minimizer of an earlier trial. If so,
// it returns a ceiling on d(λ) and the way to better multipliers.
func (a *analysis) ruleOut(lambda []float64, known []*Value, best *Value) (ceiling float64, ascent []float64) {
	if i := a.negativeMultiplier(lambda); i >= 0 {
		ascent = make([]float64, len(lambda))
		ascent[i] = 1
		return math.Inf(-1), ascent
	}
	ceiling, move := best.D, make([]float64, len(lambda))
	for _, v := range known {
		kernel.Sub(move, lambda, v.Lambda)
		if lagrangian := v.D + kernel.Dot(v.ascent, move); lagrangian < ceiling {
			ceiling, ascent = lagrangian, v.ascent
		}
	}
	return ceiling, ascent
}

// try evaluates d(λ), but cuts a search short once it cannot beat the best.
func (a *analysis) try(lambda []float64, best *Value) (trial *Value, err error) {
	if a.allQuadratic() {
		trial, err = a.closedForm(lambda)
	} else {
		trial, err = a.searchLagrangian(lambda, best.D)
	}
	if err != nil {
		return nil, err
	}
	if trial.Basis == LocalSearch && a.Canceled() {
		trial.D = min(trial.D, best.D) // an unfinished search overstates d
	}
	return trial, nil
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
