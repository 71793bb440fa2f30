package constrained

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// examine completes a point from its x and multipliers: its objective, its KKT
// residuals and its gap, all on the problem as it was given. First it moves x
// within its bounds, and clears any multiplier of a side that does not exist,
// so dual feasibility holds exactly and the other residuals bear the error.
func (d *qpData) examine(p *qpPoint) {
	d.Vars.Project(p.X)
	d.clip(p.multipliers)
	d.a.MulVec(p.RowValues, p.X)
	d.p.MulVec(d.gradient, p.X)
	quadratic, linear := kernel.Dot(d.gradient, p.X)/2, kernel.Dot(d.Q, p.X)
	kernel.Add(d.gradient, d.gradient, d.Q)
	p.F, p.KKT = quadratic+linear+d.Constant, KKT{}

	length := d.typicalLength(p.X)
	slope := d.gradientSize(p, length)
	const floorShare = 1e-3
	d.examineStationarity(p, floorShare*slope)
	d.examineFeasibility(p, length)

	// An objective of 0 leaves nothing to be relative to, so a small share of
	// its terms counts too, and of its change over a typical length.
	const share = 1e-6
	terms := math.Abs(quadratic) + math.Abs(linear) + math.Abs(d.Constant)
	d.examineGap(p, math.Abs(p.F)+share*terms+min(1, share*slope*length))
}

// clip clears each multiplier whose sign points at an infinite bound.
func (d *qpData) clip(multipliers []float64) {
	for k, multiplier := range multipliers {
		if multiplier != 0 && math.IsInf(d.side(k, multiplier), 0) {
			multipliers[k] = 0
		}
	}
}

// side returns the bound of constraint k that a multiplier belongs to.
func (d *qpData) side(k int, multiplier float64) float64 {
	lower, upper := d.interval(k)
	if multiplier > 0 {
		return upper
	}
	return lower
}

// typicalLength is the size of x, or near the origin the distance of the
// nearest bound that does not pass through it.
func (d *qpData) typicalLength(x []float64) float64 {
	size, nearest := kernel.MaxAbs(x), 1.0
	for k := 0; k < d.m+d.n && nearest > size; k++ {
		lower, upper := d.interval(k)
		normal := d.normalSize(k)
		for _, bound := range [...]float64{lower, upper} {
			if distance := math.Abs(bound) / normal; distance > 0 {
				nearest = min(nearest, distance)
			}
		}
	}
	return max(size, nearest)
}

// normalSize returns the largest coefficient of constraint k.
func (d *qpData) normalSize(k int) float64 {
	if k >= d.m {
		return 1
	}
	_, value := d.a.Row(k)
	return kernel.MaxAbs(value)
}

// gradientSize is the size of the gradient's terms. Without a linear term they
// vanish at the origin, so they are taken at the typical length.
func (d *qpData) gradientSize(p *qpPoint, length float64) float64 {
	size := kernel.MaxAbs(d.Q)
	onlyQuadratic := size == 0
	for j, x := range p.X {
		if onlyQuadratic {
			x = length
		}
		size = max(size, math.Abs(d.curvature[j]*x))
	}
	return cmp.Or(max(size, kernel.MaxAbs(d.gradient)), 1)
}

// A floor under the size of some terms is at most this many times the least of
// their coefficients, or a huge one would hide that a small one is unbalanced.
const widestSpread = 1e4

// examineStationarity judges each variable by its own terms, so that a large
// cost elsewhere cannot hide its slope. The floor is for one whose terms all vanish.
func (d *qpData) examineStationarity(p *qpPoint, floor float64) {
	d.combineRows(d.residual, d.terms, p.Y)
	n := len(p.X)
	residual, gradient, terms, curvature, q, z := d.residual[:n], d.gradient[:n], d.terms[:n], d.curvature[:n], d.Q[:n], p.Z[:n]
	for j, x := range p.X {
		unbalanced, cost := residual[j]+gradient[j], math.Abs(q[j])
		if lower, upper := d.interval(d.m + j); lower == upper {
			z[j] = -unbalanced
		}
		residual[j] = unbalanced + z[j]
		least := floor
		if cost != 0 && widestSpread*cost < floor {
			least = widestSpread * cost
		}
		judge.Record(&p.KKT.Stationarity, j, residual[j], 0, terms[j]+math.Abs(z[j])+cost+math.Abs(curvature[j]*x)+least)
	}
}

// combineRows sets sum = Aᵀy, and terms to the sum of the magnitudes in each entry.
func (d *qpData) combineRows(sum, terms, y []float64) {
	clear(sum)
	clear(terms)
	for i, multiplier := range y {
		if multiplier == 0 {
			continue
		}
		index, value := d.a.Row(i)
		if index == nil {
			kernel.AddWithSizes(sum[:len(value)], terms[:len(value)], multiplier, value)
		}
		for k, j := range index {
			term := multiplier * value[k]
			sum[j] += term
			terms[j] += math.Abs(term)
		}
	}
}

func (d *qpData) examineFeasibility(p *qpPoint, length float64) {
	lowers, uppers := d.lower[:len(p.values)], d.upper[:len(p.values)]
	for k, value := range p.values {
		lower, upper := lowers[k], uppers[k]
		if lower <= value && value <= upper {
			continue
		}
		judge.Record(&p.KKT.PrimalFeasibility, k, max(lower-value, value-upper), 0, d.constraintSize(k, p.X, length))
	}
}

// constraintSize is what a distance from the bounds of constraint k is relative to.
func (d *qpData) constraintSize(k int, x []float64, length float64) float64 {
	if k >= d.m {
		return min(1, length) + math.Abs(x[k-d.m])
	}
	index, coefficients := d.a.Row(k)
	least, most, terms := math.Inf(1), 0.0, 0.0
	for i, coefficient := range coefficients {
		size := math.Abs(coefficient)
		if size > most {
			most = size
		}
		if size < least && size != 0 {
			least = size
		}
		terms += size * math.Abs(x[rows.Column(index, i)])
	}
	return min(most, widestSpread*least)*min(1, length) + terms
}

// Active reports which constraints are at a bound in a solution of p: first
// the rows, then each variable's bounds. It returns nil if s is not one.
func (p QP) Active(s *QPSolution) []bool {
	var d qpData
	if d.load(&p, math.MaxInt64) != nil || len(s.X) != d.n || len(s.RowValues) != d.m {
		return nil
	}
	active, length := make([]bool, d.m+d.n), d.typicalLength(s.X)
	for k, value := range slices.Concat(s.RowValues, s.X) {
		lower, upper := d.interval(k)
		active[k] = min(math.Abs(value-lower), math.Abs(upper-value)) <= DefaultTolerance*d.constraintSize(k, s.X, length)
	}
	return active
}

// termSize returns the sum of the magnitudes that make up entry i of Mv.
func termSize(m *rows.Matrix, i int, v []float64) (size float64) {
	index, value := m.Row(i)
	for k, entry := range value {
		size += math.Abs(entry * v[rows.Column(index, k)])
	}
	return size
}

// examineGap adds up the primal objective less the dual: each multiplier times
// its constraint's slack, and x times the stationarity residual.
func (d *qpData) examineGap(p *qpPoint, size float64) {
	gap, magnitudes := 0.0, 0.0
	for k, multiplier := range p.multipliers {
		if multiplier != 0 {
			term := multiplier * (d.side(k, multiplier) - p.values[k])
			judge.Record(&p.KKT.Complementarity, k, term, 0, size)
			gap, magnitudes = gap+term, magnitudes+math.Abs(term)
		}
	}
	for j, r := range d.residual {
		gap, magnitudes = gap+r*p.X[j], magnitudes+math.Abs(r*p.X[j])
	}
	p.Dual, p.Gap = p.F-gap, (magnitudes+d.costLostInRounding(p.X))/size
}

// costLostInRounding is how much of qᵀx the rounding of Px can hide. Where P is
// singular but for rounding, a residual can come out as 0 at a point far along
// the direction that should be flat.
func (d *qpData) costLostInRounding(x []float64) float64 {
	const rounding = 0x1p-53
	quadratic, linear := 0.0, 0.0
	for j, v := range x {
		quadratic += math.Abs(d.curvature[j]) * v * v
		linear += math.Abs(d.Q[j] * v)
	}
	return min(rounding*quadratic, linear)
}
