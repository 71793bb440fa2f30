package sqp

import (
	"math"
	"sync"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

// A step moves no variable by more than a radius, counted in the variable's unit.
const firstRadius, largestRadius = 1.0, 10.0

// subproblem is the quadratic program of an SQP iteration. It is posed in
// units of each variable, so that one radius and one shift suit them all.
type subproblem struct {
	*nlp.Model
	step        []float64
	multipliers []float64 // of the constraints, then of the bounds and the radius
	note        string    // what was done to the Hessian

	radius float64
	units  []float64
	// landing holds the bound that the step takes each variable to, or NaN.
	landing []float64

	qp, fit           goldfarb.Problem
	solver, fitSolver goldfarb.Solver
	convexifier
	scratch []float64
}

// spareSubproblems saves a tenth of a small run, where problems of one size are solved in turn.
var spareSubproblems sync.Pool

func newSubproblem(m *nlp.Model) *subproblem {
	s, _ := spareSubproblems.Get().(*subproblem)
	if s == nil || s.qp.A.Rows != len(m.Constraints) || s.qp.A.Cols != m.N {
		s = allocateSubproblem(len(m.Constraints), m.N)
	}
	s.Model, s.note, s.solver.MayPrepare, s.fitSolver.MayPrepare = m, "", m.Proceed, m.Proceed
	return s
}

func (s *subproblem) release() {
	s.Model, s.solver.MayPrepare, s.fitSolver.MayPrepare = nil, nil, nil
	spareSubproblems.Put(s)
}

func allocateSubproblem(rows, n int) *subproblem {
	newQP := func() goldfarb.Problem {
		return goldfarb.Problem{
			P: kernel.NewMatrix(n, n), A: kernel.NewMatrix(rows, n), Q: make([]float64, n),
			Rows: optmath.Bounds{Lower: make([]float64, rows), Upper: make([]float64, rows)},
			Vars: optmath.Bounds{Lower: make([]float64, n), Upper: make([]float64, n)},
		}
	}
	s := &subproblem{
		step: make([]float64, n), multipliers: make([]float64, rows+n),
		units: make([]float64, n), landing: make([]float64, n), scratch: make([]float64, n),
		qp: newQP(), fit: newQP(), convexifier: newConvexifier(rows, n),
	}
	for j := range n {
		s.fit.P.Row(j)[j] = 1
	}
	return s
}

func (s *subproblem) reset() {
	s.radius, s.shift = firstRadius, 0
	clear(s.multipliers)
}

// solve finds the step from a point. It reports false if the linearized
// constraints cannot be met within the largest radius.
func (s *subproblem) solve(at *nlp.Point, hessian kernel.Matrix, multipliers []float64, hold bool) bool {
	for j := range s.units {
		s.units[j] = s.Unit(at.X, j)
	}
	s.linearize(&s.qp, at)
	copy(s.gradient, s.qp.Q)
	s.setRows(at.Values)
	s.setVars(at.X)
	s.setCurvature(hessian)
	s.holdActive(at, multipliers, hold)
	status := s.solveConvexified()
	for status != goldfarb.Solved && s.radius < largestRadius && s.Proceed() {
		s.radius = min(4*s.radius, largestRadius)
		s.setVars(at.X)
		status = s.solveConvexified()
	}
	if status != goldfarb.Solved {
		return false
	}
	copy(s.multipliers, s.solver.Multipliers)
	kernel.Mul(s.step, s.solver.X, s.units)
	for j, x := range at.X {
		lower, upper := s.At(j)
		switch s.landing[j] = math.NaN(); s.solver.X[j] {
		case (lower - x) / s.units[j]:
			s.landing[j] = lower
		case (upper - x) / s.units[j]:
			s.landing[j] = upper
		}
	}
	return true
}

func (s *subproblem) linearize(qp *goldfarb.Problem, at *nlp.Point) {
	kernel.Mul(qp.Q, at.Grad, s.units)
	for i := range s.Constraints {
		kernel.Mul(qp.A.Row(i), at.Jacobian.Row(i), s.units)
	}
}

func (s *subproblem) setRows(values []float64) {
	for i, g := range values {
		s.qp.Rows.Lower[i], s.qp.Rows.Upper[i] = math.Inf(-1), -g
		if s.Constraints[i].Equality {
			s.qp.Rows.Lower[i] = -g
		}
	}
}

func (s *subproblem) setVars(x []float64) {
	for j, unit := range s.units {
		lower, upper := s.At(j)
		s.qp.Vars.Lower[j] = max((lower-x[j])/unit, -s.radius)
		s.qp.Vars.Upper[j] = min((upper-x[j])/unit, s.radius)
	}
}

// stepLength is the step's largest entry, in units.
func (s *subproblem) stepLength() (length float64) {
	for j, d := range s.step {
		length = max(length, math.Abs(d)/s.units[j])
	}
	return length
}

// move stores x + rate·step in dst. A full step lands on its bounds exactly.
func (s *subproblem) move(dst, x []float64, rate float64) {
	kernel.AddScaledTo(dst, x, rate, s.step)
	for j, bound := range s.landing {
		if rate == 1 && !math.IsNaN(bound) {
			dst[j] = bound
		}
	}
	s.Project(dst)
}

// adaptRadius widens the radius after a full step, and narrows it after a cut one.
func (s *subproblem) adaptRadius(rate, length float64) {
	if rate >= nearlyFull {
		s.radius = min(max(s.radius, 2*length), largestRadius)
	} else {
		s.radius = max(2*rate*length, s.radius/10)
	}
}

// correct bends a full step back towards the constraints, by solving again with
// the values that they really took (the second-order correction). It moves the
// trial point, and reports whether it could.
func (s *subproblem) correct(trial, at *nlp.Point) bool {
	if !kernel.AllFinite(trial.Values) {
		return false
	}
	for i := range trial.Values {
		trial.Values[i] -= kernel.Dot(at.Jacobian.Row(i), s.step)
	}
	s.setRows(trial.Values)
	if s.solver.SolveAgain(s.multipliers, s.Proceed) != goldfarb.Solved {
		return false
	}
	kernel.Mul(s.scratch, s.solver.X, s.units)
	kernel.Add(trial.X, at.X, s.scratch)
	s.Project(trial.X)
	return true
}

// updateMultipliers stores the multipliers for the point that a share of the
// step led to. The subproblem's own serve after a full Newton step.
func (s *subproblem) updateMultipliers(dst []float64, at *nlp.Point, rate float64) {
	m, multipliers := len(s.Constraints), s.multipliers
	newton := rate == 1 && s.note == ""
	for j, multiplier := range multipliers[m:] {
		newton = newton && (multiplier == 0 || !math.IsNaN(s.landing[j]))
	}
	if !newton {
		if s.fitMultipliers(at) != goldfarb.Solved {
			return
		}
		multipliers = s.fitSolver.Multipliers
	}
	copy(dst, multipliers)
	for j, unit := range s.units {
		dst[m+j] /= unit
	}
}

// fitMultipliers finds the least-squares multipliers of the constraints that
// were active in the subproblem. They owe nothing to the radius or the shift.
func (s *subproblem) fitMultipliers(at *nlp.Point) goldfarb.Status {
	side := func(active bool, open float64) float64 {
		if active {
			return 0
		}
		return open
	}
	s.linearize(&s.fit, at)
	for i := range s.Constraints {
		equality := s.Constraints[i].Equality
		s.fit.Rows.Lower[i] = side(equality, math.Inf(-1))
		s.fit.Rows.Upper[i] = side(equality || s.multipliers[i] != 0, math.Inf(1))
	}
	for j, x := range at.X {
		lower, upper := s.At(j)
		s.fit.Vars.Lower[j] = side(x == lower || s.landing[j] == lower, math.Inf(-1))
		s.fit.Vars.Upper[j] = side(x == upper || s.landing[j] == upper, math.Inf(1))
	}
	return s.fitSolver.Solve(&s.fit, s.multipliers, s.Proceed)
}
