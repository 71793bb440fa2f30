package nlp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
)

// Box is a problem's bounds, joined by its linear constraints on one variable.
type Box struct {
	optmath.Bounds
	// The constraint that sets each side, or ownBound.
	lowerSource, upperSource []int
	// simple describes each constraint that became a bound.
	simple []simple
	// general lists the constraints that did not.
	general []int
}

// simple is the constraint function slope·x[variable] + constant. Others have no slope.
type simple struct {
	variable        int
	slope, constant float64
}

const ownBound = -1

// FindBox sorts a problem's constraints into bounds and the rest. With
// keepAll, none becomes a bound.
func FindBox(m *Model, keepAll bool) *Box {
	b := newBox(m.Bounds, m.N, len(m.Constraints))
	// Next to the origin, the constant of a linear function is exact.
	origin, normal := make([]float64, m.N), make([]float64, m.N)
	m.Project(origin)
	for i := range m.Constraints {
		c := &m.Constraints[i]
		if !keepAll && c.Linear && hasGradient(&c.Function) {
			m.GradientOf(&c.Function, normal, origin)
			if j, ok := onlyNonZero(normal); ok {
				b.take(i, j, normal[j], m.valueOf(&c.Function, origin), origin, c.Equality)
				continue
			}
		}
		b.general = append(b.general, i)
	}
	return b
}

func newBox(bounds optmath.Bounds, variables, constraints int) *Box {
	b := &Box{
		Bounds:      optmath.Bounds{Lower: make([]float64, variables), Upper: make([]float64, variables)},
		lowerSource: slices.Repeat([]int{ownBound}, variables), upperSource: slices.Repeat([]int{ownBound}, variables),
		simple: make([]simple, constraints),
	}
	for j := range variables {
		b.Lower[j], b.Upper[j] = bounds.At(j)
	}
	return b
}

// take makes a bound on x[j] of constraint i, which has the given slope and value at x.
func (b *Box) take(i, j int, slope, value float64, x []float64, equality bool) {
	edge := x[j] - value/slope
	if !check.Finite(edge) {
		b.general = append(b.general, i)
		return
	}
	b.simple[i] = simple{j, slope, value - slope*x[j]}
	b.tighten(i, j, slope, edge, equality)
}

func onlyNonZero(v []float64) (index int, ok bool) {
	nonZero := func(entry float64) bool { return entry != 0 }
	index = slices.IndexFunc(v, nonZero)
	return index, index >= 0 && !slices.ContainsFunc(v[index+1:], nonZero)
}

// tighten takes in constraint i, which is slope·(x[j] − edge) ≤ 0 or = 0.
func (b *Box) tighten(i, j int, slope, edge float64, equality bool) {
	if (equality || slope < 0) && edge > b.Lower[j] {
		b.Lower[j], b.lowerSource[j] = edge, i
	}
	if (equality || slope > 0) && edge < b.Upper[j] {
		b.Upper[j], b.upperSource[j] = edge, i
	}
	// Two ways to write one number, such as 3x = 0.3 and x = 0.1, do not conflict.
	if overlap := b.Lower[j] - b.Upper[j]; overlap > 0 && overlap <= 4*deriv.Epsilon*math.Abs(edge) {
		b.Lower[j] = b.Upper[j]
	}
}

// Conflict returns two constraints that leave a variable no value. Bounds are
// numbered after the constraints.
func (b *Box) Conflict() (first, second int, found bool) {
	for j, lower := range b.Lower {
		if lower > b.Upper[j] || math.IsInf(lower, 1) || math.IsInf(b.Upper[j], -1) {
			number := func(source int) int {
				if source == ownBound {
					return len(b.simple) + j
				}
				return source
			}
			return number(b.lowerSource[j]), number(b.upperSource[j]), true
		}
	}
	return 0, 0, false
}

// Reduce returns p with the box as its bounds, and the general constraints alone.
func (b *Box) Reduce(p Problem) Problem {
	all := p.Constraints
	p.Bounds, p.Constraints = b.Bounds, make([]Constraint, len(b.general))
	for k, i := range b.general {
		if p.Constraints[k] = all[i]; all[i].Name == "" {
			p.Constraints[k].Name = unnamed(i)
		}
	}
	return p
}

// Expand turns a verdict on the reduced problem, at a point of it, into one on p. It also
// returns the values of all the constraints.
func (b *Box) Expand(p *Problem, reduced judge.Verdict, at *Point, tolerance float64) (v judge.Verdict, values []float64) {
	m := len(b.simple)
	v, values = reduced, make([]float64, m)
	v.Lambda, v.BoundLambda, v.Active = make([]float64, m), make([]float64, len(at.X)), make([]bool, m)
	for k, i := range b.general {
		values[i] = at.Values[k]
		if reduced.Active != nil {
			v.Lambda[i], v.Active[i] = reduced.Lambda[k], reduced.Active[k]
		}
	}
	for _, r := range []*optmath.Residual{&v.KKT.PrimalFeasibility, &v.KKT.DualFeasibility, &v.KKT.Complementarity} {
		if r.Index < len(b.general) {
			r.Index = b.general[r.Index]
		}
	}
	for j, force := range reduced.BoundLambda {
		source := b.lowerSource[j]
		if force > 0 {
			source = b.upperSource[j]
		}
		if source == ownBound {
			v.BoundLambda[j] = force
		} else {
			v.Lambda[source] += force / b.simple[source].slope
		}
	}
	taken := make([]bool, len(at.X)) // whether a variable is on some bound already
	for j, x := range at.X {
		lower, upper := p.At(j)
		taken[j] = x == lower || x == upper
	}
	for i, s := range b.simple {
		if s.slope == 0 {
			continue
		}
		x := at.X[s.variable]
		values[i] = float64(s.slope*x) + s.constant
		reach := tolerance*judge.Length(x) + judge.Roundoff*math.Abs(x)
		if v.Active[i] = math.Abs(values[i]/s.slope) <= reach || v.Lambda[i] != 0; v.Active[i] {
			v.LICQ, taken[s.variable] = v.LICQ && !taken[s.variable], true
		}
	}
	return v, values
}
