package constrained

import (
	"math"
	"slices"
)

// underflowedVariable returns a variable whose slope is zero only because it
// has underflowed, as that of exp(x) has at −800, or else −1.
func (e *examination) underflowedVariable() int {
	for j, slope := range e.at.gradient {
		if slope != 0 || e.objectiveHessian.At(j, j) != 0 || !e.proceed() {
			continue
		}
		// In a flat basin, such as that of x²⁰⁰, the two sides cancel.
		if uphill := e.fadedSign(j, 1) + e.fadedSign(j, -1); uphill != 0 && !e.blocked(j, -uphill) {
			return j
		}
	}
	return -1
}

// fadedSign looks to one side in x[j] for the place where the slope stops being
// zero. If it starts as a vanishing number, and not as at a hinge, that is its sign.
func (e *examination) fadedSign(j int, side float64) float64 {
	const farthest, bisections = 4096, 20 // in units
	x, gradient := slices.Clone(e.at.x), make([]float64, e.n)
	lower, upper := e.domain.At(j)
	slopeAt := func(distance float64) float64 {
		x[j] = min(max(e.at.x[j]+side*distance*e.unit(e.at.x, j), lower), upper)
		if !hasGradient(&e.Objective) {
			return side * (e.Objective.Func(x) - e.at.f) // the rise has the same sign, and fades too
		}
		e.gradientOf(&e.Objective, gradient, x)
		return gradient[j]
	}
	differs := func(distance float64) bool { return slopeAt(distance) != 0 || e.Objective.Func(x) != e.at.f }
	// One probe lands on the origin, near which most formulas have their features.
	level, sloped := 0.0, 1.0
	for ; !differs(sloped); level, sloped = sloped, 2*sloped {
		if sloped > farthest {
			return 0
		}
	}
	for range bisections {
		if middle := (level + sloped) / 2; differs(middle) {
			sloped = middle
		} else {
			level = middle
		}
	}
	if slope := slopeAt(sloped); slope != 0 && math.Abs(slope) < vanishingSlope {
		return math.Copysign(1, slope)
	}
	return 0
}

// blocked reports whether a limit on x[j] alone forbids a move to one side.
func (e *examination) blocked(j int, side float64) bool {
	return slices.ContainsFunc(e.limits, func(l limit) bool {
		k, alone := onlyNonZero(l.normal)
		return alone && k == j && l.activeWithin(e.tolerance) && (l.equality || side*l.side*l.normal[j] > 0)
	})
}
