package constrained

import (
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
	e.fitMultipliers(even, e.tolerance)
	if !e.kkt.Holds(e.tolerance) && slices.Min(e.sizes) > 0 {
		e.fitMultipliers(e.sizes, e.tolerance)
	}
	if !e.kkt.Holds(e.tolerance) {
		e.fitMultipliers(even, math.Sqrt(e.tolerance))
	}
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
	var solver activeset.Solver
	if solver.Solve(&projection, nil, nil) == activeset.Solved {
		for i, l := range fitted {
			l.lambda = solver.Multipliers[i]
		}
	}
	e.measure()
}
