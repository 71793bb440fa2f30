package interior

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// residuals says how far an iterate is from the KKT conditions.
type residuals struct {
	product   []float64 // K times the point
	equation  []float64 // of each variable's stationarity, and of each equality
	slack     []float64 // of each side's slope·value + s = bound
	coneSlack []float64 // of s = value − lower, in each row of a cone

	primal, dual    float64 // the largest of each kind
	complementarity float64 // Σsz
	objectiveSize   float64
}

// measure computes the residuals of the iterate.
func (s *Solver) measure() {
	n, x, y := s.n, s.point[:s.n], s.point[s.n:]
	s.system.multiply(s.product, s.point)
	kernel.Add(s.equation[:n], s.product[:n], s.q)
	for _, i := range s.equalities {
		s.equation[i] = s.product[i] - s.lower[i]
	}
	equation, product, slack, z := s.equation, s.product, s.slack[:len(s.sides)], s.z[:len(s.sides)]
	for k, side := range s.sides {
		if side.entry < n {
			equation[side.entry] += side.slope * z[k]
			slack[k] = side.slope*x[side.entry] - side.bound
		} else {
			slack[k] = side.slope*product[side.entry] - side.bound
		}
	}
	kernel.Add(slack, slack, s.s)
	for _, c := range s.cones {
		equation[c.stretch] = 0
	}
	kernel.Sub(s.coneSlack, s.coneRows(s.lower), s.coneRows(product))
	kernel.Add(s.coneSlack, s.coneSlack, s.coneS)
	s.dual = kernel.MaxAbs(equation[:n])
	s.primal = max(kernel.MaxAbs(equation[n:]), kernel.MaxAbs(slack), kernel.MaxAbs(s.coneSlack))
	s.complementarity = kernel.Dot(s.s, z) - kernel.Dot(s.coneS, s.coneRows(s.point))

	const shareOfTerms = 1e-6 // stands in for an objective of 0
	linear := kernel.Dot(s.q, x)
	quadratic := (kernel.Dot(product[:n], x) - kernel.Dot(product[n:], y)) / 2
	s.objectiveSize = min(math.Abs(quadratic+linear+s.constant), math.Abs(quadratic+linear)) + shareOfTerms*(math.Abs(quadratic)+math.Abs(linear)+1)
}

// linearize eliminates the slacks and their multipliers from the Newton
// system, which leaves a diagonal: Σ slope²·z/s for a variable, and minus its
// inverse for an inequality row.
func (s *Solver) linearize() {
	diagonal, slack, z := s.system.diagonal, s.s[:len(s.sides)], s.z[:len(s.sides)]
	inverseS, weight := s.inverseS[:len(s.sides)], s.weight[:len(s.sides)]
	clear(diagonal)
	for k, side := range s.sides {
		inverseS[k] = 1 / slack[k]
		weight[k] = z[k] * inverseS[k]
		diagonal[side.entry] += side.slope * side.slope * weight[k]
	}
	for i := s.n; i < len(diagonal); i++ {
		if diagonal[i] != 0 {
			diagonal[i] = -1 / diagonal[i]
		}
	}
	s.linearizeCones()
}

// direction solves for the step that removes the residuals and changes each
// product sz by its target. If asked to check the solution, it reports whether
// that had to be refined.
func (s *Solver) direction(step *variables, check bool) (refined bool) {
	n, diagonal := s.n, s.system.diagonal
	// force is the change in each entry's multiplier if its value stood still.
	force := s.scratch
	kernel.Mul(step.z, s.z, s.slack)
	kernel.Add(step.z, step.z, s.target)
	kernel.Mul(step.z, step.z, s.inverseS)
	s.sumBySide(force, step.z)
	kernel.Scale(s.rhs[:n], -1, force[:n])
	kernel.Mul(s.rhs[n:], diagonal[n:], force[n:])
	kernel.Sub(s.rhs, s.rhs, s.equation)
	kernel.Add(s.coneRows(s.rhs), s.coneSlack, s.coneTarget)

	copy(step.point, s.rhs)
	s.system.solve(step.point)
	refined = check && s.system.refine(step.point, s.rhs, s.want)

	// A row's change in value comes from its multiplier's, not from A·dx, so
	// that an error in the solve is not magnified by z/s.
	moved := s.scratch
	kernel.Sub(moved[n:], force[n:], step.point[n:])
	kernel.Mul(moved[n:], moved[n:], diagonal[n:])
	copy(moved[:n], step.point)
	ds, dz := step.s[:len(s.sides)], step.z[:len(s.sides)]
	slack, weight := s.slack[:len(s.sides)], s.weight[:len(s.sides)]
	for k, side := range s.sides {
		approach := side.slope * moved[side.entry]
		ds[k] = -slack[k] - approach
		dz[k] += weight[k] * approach
	}
	s.stepCones(step)
	return refined
}

// accuracy says how well a direction must be solved for: its error should
// neither hold up the residuals nor matter beside the complementarity.
func (s *Solver) accuracy() accuracy {
	const share, closedGap = 0.1, 1e-9
	level := share * min(max(s.Gap(), s.primal, s.dual), 1)
	gap := max(s.complementarity, closedGap*s.objectiveSize)
	rounding := s.roundingAccuracy()
	return accuracy{
		dual:   max(share*max(s.dual, min(level, gap/sumBound(s.point[:s.n]))), rounding.dual),
		primal: max(share*max(s.primal, min(level, gap/sumBound(s.point[s.n:]))), rounding.primal),
	}
}

// roundingAccuracy is the most that can be asked of a solve.
func (s *Solver) roundingAccuracy() accuracy {
	const leastX = 1e-3
	rounding := 1e-15
	if s.exacting {
		rounding = 1e-17
	}
	return accuracy{
		dual:   rounding * (1 + kernel.MaxAbs(s.point[s.n:])),
		primal: rounding * (leastX + kernel.MaxAbs(s.point[:s.n])),
	}
}

// reach returns the longest steps that keep s, and z, from going negative.
func (s *Solver) reach(step *variables) lengths {
	l := lengths{toBoundary(s.s, step.s), toBoundary(s.z, step.z)}
	for _, c := range s.cones {
		l.primal = min(l.primal, toConeBoundary(s.part(c, s.coneS), s.part(c, step.coneS)))
		l.dual = min(l.dual, toConeBoundary(s.point[c.first:c.end], step.point[c.first:c.end]))
	}
	return l
}

func toBoundary(v, change []float64) float64 {
	length := 2.0 // more than a full step is never taken
	change = change[:len(v)]
	for k := range v {
		if v[k]+length*change[k] < 0 {
			length = -v[k] / change[k]
		}
	}
	return length
}
