// Package goldfarb solves a dense, strictly convex quadratic program,
//
//	minimize ½xᵀPx + qᵀx  subject to  bounds on Ax and on x,
//
// by the dual active-set method of Goldfarb and Idnani (Mathematical
// Programming 27, 1983). It starts at the unconstrained minimum and takes in one
// violated constraint at a time, dropping any whose multiplier falls to zero.
//
// With P = UᵀU and y = Ux, the problem is to find the nearest point of a
// polyhedron. The iterations work there, on a QR factorization of the active
// normals. They run in rounds: each solves for a correction to the last one's
// answer, from residuals of the original problem, which wins back the digits
// that an ill-conditioned P costs.
package goldfarb

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// Problem is a quadratic program with finite data. P holds both triangles, and
// no bounds cross.
// Constraint i is row i of A, and the variables are numbered after the rows.
type Problem struct {
	P, A       kernel.Matrix
	Q          []float64
	Rows, Vars optmath.Bounds
	// Proximal, if not nil, is a diagonal D that was added to a singular matrix to make P.
	// Each round then minimizes that matrix's objective plus ½(x − c)ᵀD(x − c), where c
	// is Centre for the first round, and the last one's answer for the others.
	Proximal, Centre []float64
}

// Status says how a solve ended.
type Status int

// The ends of a solve.
const (
	Solved              Status = iota
	Infeasible                 // Multipliers holds a Farkas ray
	NotPositiveDefinite        // nothing was solved
	Stopped                    // by the caller, or because rounding made it cycle
)

const (
	mostRounds = 5
	// A round is the last if its correction is below this share of the answer,
	settledBelow = 1e-7
	// or if it has magnified rounding errors by less than this.
	harmlessGrowth = 1e3
	// A solve is cycling after this many iterations for each constraint and variable.
	iterationsEach = 50
)

// Solver holds an answer and the memory that found it. The zero value is ready,
// and solving again allocates only for a larger problem.
type Solver struct {
	X []float64
	// Multipliers has an entry for each row, then for each variable, positive
	// where the upper side binds: Px + q + Aᵀy + z = 0.
	Multipliers []float64
	// Iterations counts the constraints added and dropped.
	Iterations int
	// MayPrepare, if not nil, can cut short the factorizations before the first
	// iteration, which may take as long as all the iterations do.
	MayPrepare func() bool
	// Thorough asks for a second round even where the first seems enough.
	Thorough bool

	problem  Problem
	proceed  func() bool
	whitener ldl.Whitener
	workspace
}

// member is a constraint of the working set.
type member struct {
	index      int
	side       float64 // 1 at the upper bound, −1 at the lower
	multiplier float64 // of side·normal; negative only for an equality
	equality   bool
}

// Solve solves p. If warm is not nil, the signs of these earlier multipliers
// are the guess of the active set; it may be s.Multipliers. If proceed is not
// nil, it is asked before each iteration.
func (s *Solver) Solve(p *Problem, warm []float64, proceed func() bool) Status {
	switch {
	case s.Prepare(p):
		return s.SolveAgain(warm, proceed)
	case allowed(s.MayPrepare):
		return NotPositiveDefinite
	}
	clear(s.X)
	clear(s.Multipliers)
	return Stopped
}

// Prepare factorizes p, and reports whether P is positive definite.
func (s *Solver) Prepare(p *Problem) bool {
	s.problem, s.Iterations = *p, 0
	s.problem.A.Cols = len(p.Q) // A may have been left zero
	s.allocate()
	return s.transform()
}

// SolveAgain is Solve for the last problem, which was definite, after its Q or
// its bounds have been changed in place. It saves the factorization.
func (s *Solver) SolveAgain(warm []float64, proceed func() bool) Status {
	s.listBounds()
	s.guessWorkingSet(warm)
	return s.solve(proceed)
}

// Resume is SolveAgain from the working set that the last solve ended with, whose factorization it saves too.
func (s *Solver) Resume(proceed func() bool) Status {
	s.listBounds()
	for position := len(s.working) - 1; position >= 0; position-- {
		m := s.working[position]
		if s.working[position] = s.newMember(m.index, m.side); math.IsInf(s.bound(m), 0) {
			s.drop(position)
		}
	}
	return s.solve(proceed)
}

func (s *Solver) solve(proceed func() bool) Status {
	s.proceed, s.Iterations = proceed, 0
	clear(s.X)
	clear(s.Multipliers)
	if !allowed(s.MayPrepare) {
		return Stopped
	}

	size := 0.0
	for round := range mostRounds {
		s.recentre(round == 0)
		s.minimizeOnWorkingSet()
		status := s.addViolated()
		s.applyCorrection(status)
		size = max(size, kernel.MaxAbs(s.y))
		if status != Solved || s.reach <= settledBelow*size || (round > 0 || !s.Thorough && s.problem.Proximal == nil) && s.reach*s.condition() <= harmlessGrowth*size {
			return status
		}
	}
	return Solved
}

// Current stores the present iterate. It is for a proceed function to call.
func (s *Solver) Current(x, multipliers []float64) {
	kernel.MulTransVec(x, s.inverse, s.y)
	kernel.AddScaled(x, 1, s.X)
	s.storeMultipliers(multipliers)
}

// addViolated iterates until no constraint is violated.
func (s *Solver) addViolated() Status {
	for {
		entering, violation := s.mostViolated()
		if violation == 0 {
			return Solved
		}
		if status := s.add(entering, violation); status != Solved {
			return status
		}
	}
}

// add raises the multiplier of a violated constraint until it is satisfied,
// while the working set stays active. A member whose multiplier reaches zero on
// the way is dropped.
func (s *Solver) add(entering member, violation float64) Status {
	s.unitNormal(s.outside, entering)
	length := s.basis.split(s.outside, s.coordinates[:len(s.working)])
	for s.mayIterate() {
		k := len(s.working)
		coordinates, rates := s.coordinates[:k], s.rates[:k]
		s.basis.solve(rates, coordinates)

		fullStep := math.Inf(1)
		if length > dependentBelow {
			fullStep = violation / (length * length)
		}
		leaving, partialStep := s.firstToVanish(rates)
		step := min(fullStep, partialStep)
		if math.IsInf(step, 1) {
			return s.conflict(entering, violation, rates)
		}
		if math.IsNaN(step) { // the data have overflowed
			break
		}

		entering.multiplier += step
		for i, rate := range rates {
			s.working[i].multiplier -= step * rate
		}
		if length > dependentBelow {
			kernel.AddScaled(s.y, -step, s.outside)
			violation -= step * length * length
			s.reach = max(s.reach, step*length)
		}
		if fullStep <= partialStep {
			s.basis.push(s.outside, coordinates, length)
			s.working = append(s.working, entering)
			s.ignore(entering.index)
			return Solved
		}
		freed := s.drop(leaving)
		kernel.AddScaled(s.outside, coordinates[k-1], freed)
		length = math.Sqrt(kernel.Dot(s.outside, s.outside))
	}
	return Stopped
}

func (s *Solver) mayIterate() bool {
	if s.Iterations >= iterationsEach*len(s.Multipliers) || !allowed(s.proceed) {
		return false
	}
	s.Iterations++
	return true
}

func allowed(proceed func() bool) bool { return proceed == nil || proceed() }

// firstToVanish is the ratio test on the multipliers, which fall at these rates.
func (s *Solver) firstToVanish(rates []float64) (position int, step float64) {
	position, step = -1, math.Inf(1)
	for i, rate := range rates {
		if m := &s.working[i]; rate > dependentBelow && !m.equality && m.multiplier < step*rate {
			position, step = i, max(m.multiplier, 0)/rate
		}
	}
	return position, step
}

// conflict handles a violated constraint that is a combination of the working
// set, with no member to give way. That proves the problem infeasible, unless
// the violation is only rounding.
func (s *Solver) conflict(entering member, violation float64, rates []float64) Status {
	const roundingBelow = 4 * rounding
	size := s.termSize(entering)
	for i, rate := range rates {
		size += math.Abs(rate) * s.termSize(s.working[i])
	}
	if violation <= roundingBelow*size {
		s.ignore(entering.index)
		return Solved
	}
	clear(s.Multipliers)
	s.Multipliers[entering.index] = entering.side * s.scale[entering.index]
	for i, m := range s.working {
		if math.Abs(rates[i]) > dependentBelow {
			s.Multipliers[m.index] = -rates[i] * m.side * s.scale[m.index]
		}
	}
	return Infeasible
}

// unitNormal stores the normal of m, signed and of unit length.
func (s *Solver) unitNormal(dst []float64, m member) {
	factor, column := m.side*s.scale[m.index], s.normals.Data[m.index:]
	for j := range dst {
		dst[j] = factor * column[j*s.normals.Stride]
	}
}

// drop takes a member out of the working set, and returns the direction freed.
func (s *Solver) drop(position int) []float64 {
	s.watch(s.working[position].index, 1)
	s.working = append(s.working[:position], s.working[position+1:]...)
	return s.basis.remove(position, s.coordinates)
}

// ClearlyDefinite reports whether rounding cannot be what let P factorize. With
// P's diagonal scaled to 1, the trace of its inverse is above 1/λ for its least eigenvalue λ.
func (s *Solver) ClearlyDefinite(diagonal []float64, rounding float64) bool {
	kernel.ColumnSquares(s.outside, s.inverse)
	return 2*rounding*kernel.Dot(s.outside, diagonal) < 1
}
