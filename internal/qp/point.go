package qp

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/judge"
)

// Margin is the share of the tolerance that the methods go on to if they can:
// the gap bounds the objective's error only as far as the multipliers are
// right, and the last digits take an iteration or two.
const Margin = 1e-2

// Point is a candidate solution. Its vectors are laid out by constraint.
type Point struct {
	Values      []float64 // Ax, then x
	Multipliers []float64 // y, then z: positive where an upper side binds
	X, Y, Z     []float64

	Evidence
}

// Evidence is what [Problem.Examine] finds at a point.
type Evidence struct {
	F, Dual, Gap float64
	AbsoluteGap  float64
	KKT          optmath.KKT

	// A problem that has no solution can still meet any tolerance, if it only just
	// has none. Feasible says that only rounding is left of the violations, and
	// Bounded that the same is true of stationarity, so that neither doubt remains.
	Feasible, Bounded bool
	// Complementary says that each constraint with a multiplier is active but for rounding.
	Complementary bool
}

// NewPoint returns the origin, with no multipliers and no evidence.
func (p *Problem) NewPoint() Point {
	m, n := p.M, p.N
	block := arena.Make[float64](p.arena, 2*(m+n))
	values, multipliers := block[:m+n:m+n], block[m+n:]
	return Point{Values: values, Multipliers: multipliers, X: values[m:], Y: multipliers[:m:m], Z: multipliers[m:]}
}

// Origin is the point to report when there is no other: 0, moved within the bounds.
func (p *Problem) Origin() Point {
	point := p.NewPoint()
	p.Examine(&point)
	return point
}

// Error returns the largest relative error in the evidence.
func (e *Evidence) Error() float64 {
	_, worst := e.KKT.Worst()
	if math.IsNaN(e.Gap) || !check.Finite(e.F) {
		return math.Inf(1)
	}
	return max(worst.Relative, e.Gap)
}

// Settled reports whether the point shows that the problem has a solution.
func (e *Evidence) Settled() bool { return e.Feasible && e.Bounded }

// Iteration describes the point last examined, for an observer.
func (p *Problem) Iteration(point *Point, method string) optmath.Iteration {
	return optmath.Iteration{
		X: point.X, F: point.F, Gradient: p.gradient, Gap: point.Gap, Method: method,
		GradNorm: point.KKT.Stationarity.Absolute, Infeasibility: point.KKT.PrimalFeasibility.Absolute,
	}
}

// Result is where a method ended.
type Result struct {
	Point
	// Status is Converged, Infeasible, Unbounded or NotConvex, or empty if the method gave up.
	Status optmath.Status
	// Proof says how well the certificate holds: Multipliers if the status is Infeasible, and Ray if it is Unbounded.
	Proof judge.Proof
	Ray   []float64
	// Local says that P is slightly indefinite, so that the minimum may not be the lowest.
	Local bool
	// Cold says that a warm start was tried, and did not lead to the answer.
	Cold bool
}
