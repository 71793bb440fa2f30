package qp

import (
	"math"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	// A residual within this share of its terms is all that a solve can leave.
	solveRounding = 4 * judge.Roundoff
	// Terms this many times those of the objective come from a point that has
	// run off along a flat direction, where their rounding can hide anything.
	// Large problems often have such terms, and take long to search for a ray.
	mostCancellation, mostCancellationIfLarge = 16, 1 << 20
	// Where all terms vanish, this share of the problem's smallest number stands in for them.
	floorShare = 1e-3
	negligible = 1e-6
)

// examined belongs to the point last examined.
type examined struct {
	gradient []float64 // Px + q
	residual []float64 // Px + q + Aᵀy + z
	terms    []float64 // the size of the terms of Aᵀy
	lost     []float64 // what rounding took from each entry of Ax, if that matters

	residualLow []float64
}

// Examine completes a point from its x and multipliers. First it moves x within
// its bounds, and clears any multiplier of a side that does not exist, so dual
// feasibility holds exactly and the other residuals bear the error.
func (p *Problem) Examine(point *Point) {
	p.Vars.Project(point.X)
	p.clip(point.Multipliers)
	p.A.MulVec(point.Values[:p.M], point.X)
	p.P.MulVec(p.gradient, point.X)
	quadratic := kernel.Dot(p.gradient, point.X) / 2
	kernel.Add(p.gradient, p.gradient, p.Q)
	p.combineRows(point.Y)
	kernel.Add(p.residual, p.residual, p.gradient)
	clear(p.lost)
	point.Evidence = Evidence{F: quadratic + kernel.Dot(p.Q, point.X) + p.Constant}

	objectiveTerms, rowTerms, curvedTerms := math.Abs(quadratic), 0.0, 0.0
	for j, x := range point.X {
		objectiveTerms += math.Abs(p.Q[j] * x)
		rowTerms, curvedTerms = rowTerms+p.terms[j]*math.Abs(x), curvedTerms+math.Abs(p.Curvature[j])*x*x
	}
	settledBelow := solveRounding
	cancellation := float64(mostCancellation)
	if !p.Small() {
		cancellation = mostCancellationIfLarge
	}
	if terms := rowTerms/cancellation + curvedTerms; !p.Definite && terms > objectiveTerms {
		settledBelow *= objectiveTerms / terms
	}
	const harmless = 1e-9 // of the objective
	if settledBelow < 0x1p-53 || judge.Roundoff*(rowTerms+curvedTerms) > harmless*math.Abs(point.F) {
		p.sumExtended(point)
	}
	p.examineStationarity(point, settledBelow)
	p.examineFeasibility(point)
	p.examineGap(point, objectiveTerms+math.Abs(p.Constant))
}

// clip makes the multipliers dual feasible.
func (p *Problem) clip(multipliers []float64) {
	for k, multiplier := range multipliers {
		if multiplier != 0 && math.IsInf(p.Side(k, multiplier), 0) {
			multipliers[k] = 0
		}
	}
	for _, cone := range p.Cones {
		y := multipliers[cone.First:cone.End]
		y[0] = min(y[0], -kernel.Norm(y[1:]))
	}
}

// combineRows sets the residual to Aᵀy, and terms to the sum of the magnitudes in each entry.
func (p *Problem) combineRows(y []float64) {
	sum, terms := p.residual, p.terms
	clear(sum)
	clear(terms)
	for i, multiplier := range y {
		if multiplier == 0 {
			continue
		}
		index, value := p.A.Row(i)
		if index == nil || len(index) == len(sum) {
			kernel.AddWithSizes(sum[:len(value)], terms[:len(value)], multiplier, value)
			continue
		}
		for k, j := range index {
			term := multiplier * value[k]
			sum[j] += term
			terms[j] += math.Abs(term)
		}
	}
}

// examineStationarity judges each variable by its own terms, so that a large
// cost elsewhere cannot hide its slope.
func (p *Problem) examineStationarity(point *Point, settledBelow float64) {
	point.Bounded = true
	quiet := min(judge.Roundoff, settledBelow)
	lower, upper, z, largest := p.Lower[p.M:], p.Upper[p.M:], point.Z, -1.0
	for j, x := range point.X {
		// A bound can take up an error of the right sign, and then no ray has caused it.
		unbalanced, bound := p.residual[j], lower[j]
		if unbalanced < 0 {
			bound = upper[j]
		}
		if x == bound {
			z[j] = 0 - unbalanced
		}
		p.residual[j] += z[j]
		violation, forces := math.Abs(p.residual[j]), p.terms[j]+math.Abs(z[j])
		terms := forces + math.Abs(p.Q[j]) + math.Abs(p.Curvature[j]*x)
		if violation > quiet*terms {
			terms = forces + math.Abs(p.Q[j]) + termSize(&p.P, j, point.X)
		}
		if violation <= quiet*terms {
			judge.Record(&point.KKT.Stationarity, j, violation, violation, 0)
			continue
		}
		least := p.smallestNumbers().cost / p.unit(j)
		if largest < 0 {
			for k, force := range p.terms {
				largest = max(largest, (force+math.Abs(p.gradient[k]))*p.unit(k))
			}
		}
		largest := largest / p.unit(j)
		size := forces + math.Abs(p.gradient[j]) + math.Abs(p.Curvature[j])*judge.Length(x) + floorShare*least
		// So can a bound that is not active, where the error matters here but hardly to the gap.
		if violation > Margin*negligible*size+judge.Roundoff*terms && violation*math.Abs(x-bound) <= negligible*negligible*math.Abs(point.F) {
			z[j], p.residual[j] = 0-unbalanced, 0
			continue
		}
		judge.Record(&point.KKT.Stationarity, j, violation, judge.Roundoff*terms+spill(judge.Roundoff*largest, least), size)
		point.Bounded = point.Bounded && (p.Definite || !math.IsInf(bound, 0) || p.curvedAlone(j) ||
			violation <= settledBelow*terms+spill(settledBelow*largest, least) || vanishes(violation, terms, least))
	}
}

// curvedAlone reports whether P curves a variable and couples it to no other, so that no ray moves it.
func (p *Problem) curvedAlone(j int) bool {
	_, entries := p.P.Row(j)
	others := -1
	for _, v := range entries {
		if v != 0 {
			others++
		}
	}
	return p.Curvature[j] > 0 && others == 0
}

// spill is what an equation may take of the rounding in the largest one, with
// which it is solved. That must stay far below the problem's smallest number.
func spill(rounding, smallest float64) float64 { return min(rounding, negligible*smallest) }

// vanishes reports whether an equation's terms should all be 0, and nearly are.
func vanishes(violation, terms, smallest float64) bool {
	return terms <= floorShare*smallest && violation <= negligible*floorShare*smallest
}

func (p *Problem) examineFeasibility(point *Point) {
	point.Feasible = true
	largest := -1.0 // until it is needed
	record := func(k int, violation float64, row sizes) {
		if largest < 0 {
			for j, x := range point.X {
				largest = max(largest, math.Abs(x)/p.unit(j))
			}
		}
		least, spilt := row.least, row.unit*largest
		judge.Record(&point.KKT.PrimalFeasibility, k, violation, judge.Roundoff*row.terms+spill(judge.Roundoff*spilt, least), row.size+floorShare*least)
		if p.Small() && p.Side(k, point.Values[k]-p.Lower[k]) != 0 {
			spilt = min(spilt, mostCancellation*row.terms) // a bound says what size matters here
		}
		point.Feasible = point.Feasible && (violation <= solveRounding*row.terms+spill(solveRounding*spilt, least) || vanishes(violation, row.terms, least))
	}
	for i, value := range point.Values[:p.LinearRows()] {
		if violation := max(p.Lower[i]-value-p.lost[i], value-p.Upper[i]+p.lost[i]); !(violation <= 0) {
			if violation <= judge.Roundoff*math.Abs(value) || violation <= judge.Roundoff*termSize(&p.A, i, point.X) {
				judge.Record(&point.KKT.PrimalFeasibility, i, violation, violation, 0) // the usual case, and a quick one
			} else {
				record(i, violation, p.sizesOf(i, point.X))
			}
		}
	}
	for _, cone := range p.Cones {
		if violation := p.outside(cone, point); !(violation <= 0) {
			var all sizes
			for i := cone.First; i < cone.End; i++ {
				row := p.sizesOf(i, point.X)
				all = sizes{
					terms: math.Hypot(all.terms, row.terms+math.Abs(p.Lower[i])), size: math.Hypot(all.size, row.size),
					least: max(all.least, row.least), unit: max(all.unit, row.unit),
				}
			}
			record(cone.First, violation, all)
		}
	}
}

// Swamped reports whether x is so large that its rounding excuses a violation
// that the row's own bound would not.
func (p *Problem) Swamped(point *Point) bool {
	for i, value := range point.Values[:p.LinearRows()] {
		bound := p.Lower[i]
		if p.Upper[i]-value < value-bound {
			bound = p.Upper[i]
		}
		if allowed := negligible * math.Abs(bound); bound != 0 && solveRounding*termSize(&p.A, i, point.X) > allowed {
			exact := dotExtended(&p.A, i, point.X)
			if !p.Small() {
				allowed += negligible * floorShare * p.sizesOf(i, point.X).size
			}
			if max(p.Lower[i]-exact.Hi-exact.Lo, exact.Hi-p.Upper[i]+exact.Lo) > allowed {
				return true
			}
		}
	}
	return false
}

// outside returns by how much the norm in a cone is above its first entry.
func (p *Problem) outside(cone judge.SecondOrderCone, point *Point) float64 {
	norm := 0.0
	for i := cone.First + 1; i < cone.End; i++ {
		norm = math.Hypot(norm, p.above(point, i, p.Lower[i]))
	}
	return norm - p.above(point, cone.First, p.Lower[cone.First])
}

// above returns how far the value of constraint k is above a bound.
func (p *Problem) above(point *Point, k int, bound float64) float64 {
	if k < p.M {
		return point.Values[k] - bound + p.lost[k]
	}
	return point.Values[k] - bound
}

// examineGap adds up the primal objective less the dual: each multiplier times
// its constraint's slack, and x times the stationarity residual.
func (p *Problem) examineGap(point *Point, objectiveTerms float64) {
	gap, magnitudes, slackness, worst, worstAt := 0.0, 0.0, 0.0, 0.0, 0
	add := func(k int, term, magnitude float64) {
		gap, slackness = gap+term, slackness+magnitude
		if magnitude > worst {
			worst, worstAt = magnitude, k
		}
	}
	linear, sides := p.LinearRows(), 0.0
	for k, multiplier := range point.Multipliers {
		if multiplier != 0 && (k < linear || k >= p.M) {
			side := p.Side(k, multiplier)
			term := -multiplier * p.above(point, k, side)
			add(k, term, math.Abs(term))
			sides += math.Abs(multiplier * point.Values[k])
		}
	}
	for _, cone := range p.Cones {
		term := 0.0
		for i := cone.First; i < cone.End; i++ {
			term -= point.Y[i] * p.above(point, i, p.Lower[i])
		}
		// A violation lowers the term, and must not cancel the rest of it.
		add(cone.First, term, math.Abs(term)-2*point.Y[cone.First]*max(p.outside(cone, point), 0))
	}
	rowTerms := 0.0
	for j, r := range p.residual {
		gap, magnitudes = gap+r*point.X[j], magnitudes+math.Abs(r*point.X[j])
		rowTerms += p.terms[j] * math.Abs(point.X[j])
	}
	magnitudes += slackness

	size := math.Abs(point.F)
	if magnitudes <= solveRounding*objectiveTerms {
		size = objectiveTerms
	} else {
		size += floorShare * p.smallestNumbers().change
	}
	point.Dual, point.Complementary = point.F-gap, slackness <= solveRounding*(rowTerms+sides)
	if point.AbsoluteGap = magnitudes; magnitudes != 0 {
		point.Gap = magnitudes / size
	}
	judge.Record(&point.KKT.Complementarity, worstAt, worst, 0, size)
}

// Active reports which constraints are at a bound, given Ax and x.
func (p *Problem) Active(values []float64, tolerance float64) []bool {
	active := make([]bool, len(values))
	for k, value := range values {
		s := p.sizesOf(k, values[p.M:])
		active[k] = min(math.Abs(value-p.Lower[k]), math.Abs(p.Upper[k]-value)) <= tolerance*(s.size+s.least)+solveRounding*s.terms
	}
	return active
}
