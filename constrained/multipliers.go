package constrained

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// estimateMultipliers looks for multipliers with which the conditions hold.
// Failing that, it leaves the least-squares ones of the constraints that are
// nearly active, so that a rounded x is blamed for what is really off.
func (e *examination) estimateMultipliers() {
	even := slices.Repeat([]float64{1}, e.n)
	for _, sizes := range [][]float64{even, e.sizes, e.largestSlopes()} {
		if slices.Min(sizes) > 0 && e.proceed() {
			if e.fitMultipliers(sizes, e.tolerance); e.kkt.Holds(e.tolerance) {
				return
			}
		}
	}
	e.fitMultipliers(even, math.Sqrt(e.tolerance))
}

// largestSlopes returns, for each variable, the largest slope of an active
// limit. In these units, gradients that are nearly parallel move apart.
func (e *examination) largestSlopes() []float64 {
	largest := make([]float64, e.n)
	for _, l := range e.limits {
		if l.activeWithin(e.tolerance) {
			for j, slope := range l.normal {
				largest[j] = max(largest[j], math.Abs(slope))
			}
		}
	}
	for j, slope := range largest {
		largest[j] = cmp.Or(slope, 1)
	}
	return largest
}

// fitMultipliers minimizes Σ(∂L/∂xⱼ / sizeⱼ)² over the multipliers of the
// active and violated limits, keeping their signs right. That is the dual of
// projecting −∇f on the directions that those limits allow.
func (e *examination) fitMultipliers(sizes []float64, activity float64) {
	var fitted []*limit
	for k := range e.limits {
		l := &e.limits[k]
		if l.lambda = 0; l.equality || l.value >= -activity*l.size {
			fitted = append(fitted, l)
		}
	}
	projection := activeset.Problem{
		P: kernel.NewMatrix(e.n, e.n), Q: e.at.gradient, A: kernel.NewMatrix(len(fitted), e.n),
		Rows: optmath.Bounds{Lower: make([]float64, len(fitted)), Upper: make([]float64, len(fitted))},
	}
	for j, size := range sizes {
		relative := max(size/kernel.MaxAbs(sizes), run.Epsilon)
		projection.P.Row(j)[j] = relative * relative
	}
	for i, l := range fitted {
		kernel.Scale(projection.A.Row(i), l.side, l.normal)
		if !l.equality {
			projection.Rows.Lower[i] = math.Inf(-1)
		}
	}
	solver := activeset.Solver{MayPrepare: e.proceed}
	if e.proceed() && solver.Solve(&projection, nil, e.proceed) == activeset.Solved {
		for i, l := range fitted {
			l.lambda = solver.Multipliers[i]
		}
	}
	e.measure()
}
