package constrained

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

// box is a problem's bounds, joined by its linear constraints on one variable.
type box struct {
	optmath.Bounds
	// The constraint that sets each side, or ownBound.
	lowerSource, upperSource []int
	// slopes holds the coefficient of each constraint that became a bound.
	slopes []float64
	// general lists the constraints that did not.
	general []int
}

const ownBound = -1

// findBox sorts a problem's constraints into bounds and the rest. With
// keepAll, none becomes a bound.
func findBox(m *model, keepAll bool) *box {
	b := &box{
		Bounds:      optmath.Bounds{Lower: make([]float64, m.n), Upper: make([]float64, m.n)},
		lowerSource: slices.Repeat([]int{ownBound}, m.n), upperSource: slices.Repeat([]int{ownBound}, m.n),
		slopes: make([]float64, len(m.Constraints)),
	}
	for j := range m.n {
		b.Lower[j], b.Upper[j] = m.At(j)
	}
	// Next to the origin, the constant of a linear function is exact.
	origin, normal := make([]float64, m.n), make([]float64, m.n)
	m.Project(origin)
	for i := range m.Constraints {
		c := &m.Constraints[i]
		if !keepAll && c.Linear && hasGradient(&c.Function) {
			m.gradientOf(&c.Function, normal, origin)
			if j, ok := onlyNonZero(normal); ok {
				if edge := origin[j] - c.Func(origin)/normal[j]; math.Abs(edge) < math.Inf(1) {
					b.tighten(i, j, normal[j], edge, c.Equality)
					continue
				}
			}
		}
		b.general = append(b.general, i)
	}
	return b
}

func onlyNonZero(v []float64) (index int, ok bool) {
	nonZero := func(entry float64) bool { return entry != 0 }
	index = slices.IndexFunc(v, nonZero)
	return index, index >= 0 && !slices.ContainsFunc(v[index+1:], nonZero)
}

// tighten takes in constraint i, which is slope·(x[j] − edge) ≤ 0 or = 0.
func (b *box) tighten(i, j int, slope, edge float64, equality bool) {
	b.slopes[i] = slope
	if (equality || slope < 0) && edge > b.Lower[j] {
		b.Lower[j], b.lowerSource[j] = edge, i
	}
	if (equality || slope > 0) && edge < b.Upper[j] {
		b.Upper[j], b.upperSource[j] = edge, i
	}
	// Two ways to write one number, such as 3x = 0.3 and x = 0.1, do not conflict.
	if overlap := b.Lower[j] - b.Upper[j]; overlap > 0 && overlap <= 4*run.Epsilon*math.Abs(edge) {
		b.Lower[j] = b.Upper[j]
	}
}

// conflict returns two constraints that leave a variable no value. Bounds are
// numbered after the constraints.
func (b *box) conflict() (first, second int, found bool) {
	for j, lower := range b.Lower {
		if lower > b.Upper[j] || math.IsInf(lower, 1) || math.IsInf(b.Upper[j], -1) {
			number := func(source int) int {
				if source == ownBound {
					return len(b.slopes) + j
				}
				return source
			}
			return number(b.lowerSource[j]), number(b.upperSource[j]), true
		}
	}
	return 0, 0, false
}

// reduce returns p with the box as its bounds, and the general constraints alone.
func (b *box) reduce(p Problem) Problem {
	all := p.Constraints
	p.Bounds, p.Constraints = b.Bounds, make([]Constraint, len(b.general))
	for k, i := range b.general {
		p.Constraints[k] = all[i]
	}
	return p
}

// expand turns the multipliers of the reduced problem into the original's.
func (b *box) expand(reduced, reducedBounds []float64) (lambda, boundLambda []float64) {
	lambda, boundLambda = make([]float64, len(b.slopes)), make([]float64, len(reducedBounds))
	for k, i := range b.general {
		lambda[i] = reduced[k]
	}
	for j, force := range reducedBounds {
		source := b.lowerSource[j]
		if force > 0 {
			source = b.upperSource[j]
		}
		if source == ownBound {
			boundLambda[j] = force
		} else {
			lambda[source] += force / b.slopes[source]
		}
	}
	return lambda, boundLambda
}
