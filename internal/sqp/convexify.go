package sqp

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

const (
	// The least shift, as a share of ∇L over the radius, keeps the subproblem's
	// free minimum within reach of its arithmetic. It vanishes at a solution.
	leastShift = 1e-8
	// The first shift is this share of the Hessian's largest entry.
	firstShift, shiftGrowth = 1e-4, deriv.ShiftGrowth
	// The stiffest spring is this multiple of it.
	mostStiffness = 1e4
	smotheredStep = 1e-6
)

// convexifier makes the subproblem strictly convex. At a minimum, ∇²L need be
// positive only along the active constraints, so each constraint expected to
// stay active is held by a spring: the term ½ρ(aᵀd − b)². While it does stay
// active, the spring changes neither step nor multiplier, and convergence stays
// quadratic. Only where springs are not enough is the diagonal shifted.
type convexifier struct {
	curvature kernel.Matrix // ∇²L
	gradient  []float64     // ∇f
	springs   []spring
	// residual is the largest entry of ∇L, and shift the last one needed.
	residual, shift float64
}

type spring struct {
	index     int     // bounds are numbered after the constraints
	rest      float64 // b
	force     float64 // the multiplier times |a|: ρ|a|² is at least this
	permanent bool
}

func newConvexifier(constraints, n int) convexifier {
	return convexifier{curvature: kernel.NewMatrix(n, n), gradient: make([]float64, n), springs: make([]spring, 0, constraints+n)}
}

func (s *subproblem) setCurvature(hessian kernel.Matrix) {
	for j, unit := range s.units {
		kernel.Mul(s.curvature.Row(j), hessian.Row(j), s.units)
		kernel.Scale(s.curvature.Row(j), unit, s.curvature.Row(j))
	}
}

// holdActive puts a spring on each equality and each limit with a multiplier,
// or on none if hold is false.
func (s *subproblem) holdActive(at *nlp.Point, multipliers []float64, hold bool) {
	m := len(s.Constraints)
	at.LagrangianGradient(s.scratch, multipliers[:m])
	kernel.AddScaled(s.scratch, 1, multipliers[m:])
	kernel.Mul(s.scratch, s.scratch, s.units)
	s.residual, s.springs = kernel.MaxAbs(s.scratch), s.springs[:0]
	if !hold {
		s.residual = kernel.MaxAbs(s.gradient)
		return
	}
	for i := range m {
		length, equality := kernel.Norm(s.qp.A.Row(i)), s.Constraints[i].Equality
		if length > 0 && (equality || multipliers[i] != 0) {
			s.springs = append(s.springs, spring{i, -at.Values[i], math.Abs(multipliers[i]) * length, equality})
		}
	}
	for j, multiplier := range multipliers[m:] {
		bound, upper := s.At(j)
		fixed := bound == upper
		if multiplier > 0 {
			bound = upper
		}
		if fixed || multiplier != 0 {
			s.springs = append(s.springs, spring{m + j, (bound - at.X[j]) / s.units[j], math.Abs(multiplier) * s.units[j], fixed})
		}
	}
}

// solveConvexified solves the subproblem, and again without any spring whose
// constraint did not stay active.
func (s *subproblem) solveConvexified() goldfarb.Status {
	for {
		status := s.solveWithSprings()
		held := s.springs[:0]
		for _, spring := range s.springs {
			if status != goldfarb.Solved || spring.permanent || s.solver.Multipliers[spring.index] != 0 {
				held = append(held, spring)
			} else {
				s.residual = max(s.residual, spring.force)
			}
		}
		if len(held) == len(s.springs) {
			return status
		}
		s.springs = held
	}
}

// solveWithSprings stiffens the springs, and then raises the shift, until the
// subproblem is strictly convex.
func (s *subproblem) solveWithSprings() goldfarb.Status {
	size := kernel.MaxAbs(s.curvature.Data)
	floor := leastShift * s.residual / s.radius
	s.note = ""
	for _, stiffness := range [...]float64{0, 1, mostStiffness} {
		if status := s.try(stiffness*size, floor); status != goldfarb.NotPositiveDefinite {
			return status
		}
		if len(s.springs) == 0 {
			break
		}
	}
	floor = max(floor, judge.Roundoff*leastOnDiagonal(s.qp.P))
	if status := s.try(mostStiffness*size, floor); status != goldfarb.NotPositiveDefinite {
		return status
	}
	s.note = "shifted an indefinite Hessian"
	return s.solveWithShift(size, floor)
}

// solveWithShift finds a shift that is enough, starting below the last one.
func (s *subproblem) solveWithShift(size, floor float64) goldfarb.Status {
	s.shift = max(cmp.Or(s.shift/(shiftGrowth*shiftGrowth), firstShift*size), floor)
	status := s.try(mostStiffness*size, s.shift)
	// A shift far above need smothers the step.
	for status == goldfarb.Solved && s.shift > floor && kernel.MaxAbs(s.solver.X) < smotheredStep {
		s.shift /= shiftGrowth * shiftGrowth
		status = s.try(mostStiffness*size, s.shift)
	}
	if status == goldfarb.NotPositiveDefinite {
		s.shift = deriv.LeastShift(s.shift*shiftGrowth, func(shift float64) bool {
			status = s.try(mostStiffness*size, shift)
			return status != goldfarb.NotPositiveDefinite
		})
	}
	return status
}

// leastOnDiagonal returns the smallest magnitude there that is not zero, or else 1.
func leastOnDiagonal(a kernel.Matrix) (least float64) {
	for j := range a.Rows {
		if entry := math.Abs(a.At(j, j)); least == 0 || 0 < entry && entry < least {
			least = entry
		}
	}
	return cmp.Or(least, 1)
}

func (s *subproblem) try(stiffness, shift float64) goldfarb.Status {
	if !s.Proceed() {
		return goldfarb.Stopped
	}
	p, q := s.qp.P, s.qp.Q
	copy(p.Data, s.curvature.Data)
	copy(q, s.gradient)
	for _, spring := range s.springs {
		rho := spring.force + stiffness
		if j := spring.index - len(s.Constraints); j >= 0 {
			p.Row(j)[j] += rho
			q[j] -= rho * spring.rest
			continue
		}
		a := s.qp.A.Row(spring.index)
		rho /= kernel.Dot(a, a)
		kernel.AddScaled(q, -rho*spring.rest, a)
		s.Outer.Add(p, rho, a)
	}
	s.Outer.Flush(p)
	for j := range q {
		p.Row(j)[j] += shift + judge.Roundoff*p.At(j, j) // the last term outweighs rounding
	}
	return s.solver.Solve(&s.qp, s.multipliers, s.Proceed)
}
