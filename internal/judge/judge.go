// Package judge gives the one verdict on a point. It is handed a problem, a point and
// multipliers, and says whether they are an optimum and perhaps where a better point
// lies. It moves nothing. docs/internals/judge.md has the reasoning.
//
// A small gradient proves nothing, since what is small depends on the units. So the
// judge takes the Newton step as the distance to the optimum (newton.go), and believes
// it only if the gradient really changes as the Hessian says (probe.go). Where it does
// not, or the curvature is not positive, the judge walks along each doubtful direction
// and compares values with their rounding (walk.go, around.go).
package judge

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Point is x with the values and first derivatives of a problem there.
type Point struct {
	deriv.Point
	Values   []float64  // of the constraints
	Jacobian sparse.CSR // a row for each of them
}

// Errors bounds the rounding in what was computed at a point.
type Errors struct {
	F      float64
	Values []float64
	Grad   []float64 // of the Lagrangian's gradient
}

// Functions are those of a problem, with L = f + Σλᵢgᵢ. Once its run is canceled, they
// return NaN.
type Functions interface {
	// Evaluate fills in p at p.X, and reports whether it is all finite.
	Evaluate(p *Point) bool
	// Rounding fills in the errors at p.
	Rounding(dst *Errors, p *Point, lambda []float64)
	// Hessian stores the upper triangle of ∇²L in dst.
	Hessian(dst kernel.Matrix, p *Point, lambda []float64)
}

// Constraint is g(x) ≤ 0, or g(x) = 0.
type Constraint struct{ Equality, Linear bool }

// Judge holds a problem, and the memory that one verdict leaves to the next.
type Judge struct {
	Functions
	Constraints []Constraint
	// Bounds hold wherever the functions are evaluated.
	Bounds optmath.Bounds
	// Convex promises that a KKT point is a global minimum.
	Convex bool
	// Differenced says that a gradient comes from differences.
	Differenced bool
	// Product, if not nil, stores ∇²f·v in dst. A problem without Constraints is then
	// judged without a matrix, unless it is small.
	Product func(dst []float64, p *Point, v []float64)
	// ExactProducts says that they do not come from differences.
	ExactProducts bool
	// Sparse, if not nil, lets a problem be judged without a dense matrix, unless it is small.
	Sparse *Sparse
	// Names, if not nil, makes the verdict speak of the KKT conditions and hold their residuals.
	Names Names

	Tolerance float64
	// Length returns what the tolerance on x[j] is relative to.
	Length func(x []float64, j int) float64
	// Exacting says that the caller will follow any better point. Otherwise one within
	// the tolerance does not count.
	Exacting bool
	// Given says that the multipliers are to be judged as they are, and not fitted afresh.
	Given bool
	// Start is where the run began, and StartF the objective there.
	Start     []float64
	StartF    float64
	MaxMemory int64

	*workspace // made on first use
}

// Verdict is what the judge found. It is valid until the judge is asked again.
type Verdict struct {
	// Status is converged, unbounded, diverged or stalled, and Message the evidence.
	Status  optmath.Status
	Message string

	// Stationary reports whether the KKT conditions hold, as they do at a saddle point too.
	Stationary bool
	Kind       optmath.PointKind
	// Distance is the length of the Newton step, relative to the variables.
	Distance float64
	// Better, if not nil, is a better point, and Note says how it was found. Unless the
	// status is stalled, the verdict covers it too.
	Better *Point
	Note   string

	// The rest is set only for a judge with Names.
	KKT  optmath.KKT
	LICQ bool
	// Lambda has a multiplier for each constraint, and BoundLambda one for each
	// variable, positive where its upper bound binds.
	Lambda, BoundLambda []float64
	Active              []bool // by constraint
}

// Assess judges a point whose values are finite. If lambda is nil, the multipliers that
// fit best are used. If the run is canceled meanwhile, the verdict means nothing.
func (j *Judge) Assess(ctx context.Context, at *Point, lambda []float64) Verdict {
	e := j.begin(ctx, at, lambda)
	if j.Names != nil {
		e.settleMultipliers(lambda == nil)
		if e.chooseWorkingSet(); !e.feasible() && !j.Exacting || j.Given && !e.KKT.Holds(j.Tolerance) {
			e.system.factor(usual)
			if e.LICQ = e.system.independent(); !e.feasible() && e.barelyInfeasible() && !e.examineConstraints() {
				e.refuseMultipliers() // as for x² ≤ 0, which no x but 0 meets by any tolerance
				return e.Verdict
			}
			return e.stall(e.describeFailure())
		}
	} else {
		e.chooseWorkingSet()
	}
	for effort := e.firstEffort(); effort <= thorough; effort++ {
		if !e.system.factor(effort) {
			continue
		}
		if lambda != nil && !j.Given && e.curvedIsActive() && !e.system.independent() {
			return j.Assess(ctx, at, nil) // a solver's multipliers of dependent constraints drift, and bend L with them
		}
		if e.tryNewton(effort) {
			return e.Verdict
		}
	}
	if !e.feasible() {
		return e.stall(e.describeFailure())
	}
	return e.lookAround()
}

// Conditions is the first part of Assess alone: the residuals of the KKT conditions.
func (j *Judge) Conditions(ctx context.Context, at *Point, lambda []float64) Verdict {
	e := j.begin(ctx, at, lambda)
	e.settleMultipliers(lambda == nil)
	return e.Verdict
}

// Classify is the second-order test alone, for a problem without constraints: it sets
// Stationary and Kind. Without eigenvalues it can prove only a minimum.
func (j *Judge) Classify(ctx context.Context, at *Point, eigenvalues bool) Verdict {
	e := j.begin(ctx, at, nil)
	if e.chooseWorkingSet(); !e.holds() {
		return e.Verdict
	}
	e.Stationary = kernel.MaxAbs(at.Grad) == 0
	for effort := usual; effort == usual || effort == thorough && eigenvalues; effort++ {
		if !e.system.factor(effort) {
			continue
		}
		settled, finite := e.newtonStep()
		if e.Stationary = finite && e.isNear(settled); e.Stationary && e.hessianHolds(settled) {
			e.Kind = e.system.kind()
			break
		}
	}
	return e.Verdict
}

// OfObjective is the Functions of a problem without constraints.
type OfObjective struct{ *deriv.Objective }

// Evaluate implements [Functions].
func (o OfObjective) Evaluate(p *Point) bool {
	o.Objective.Evaluate(&p.Point)
	return p.Finite()
}

// Rounding implements [Functions].
func (o OfObjective) Rounding(dst *Errors, p *Point, _ []float64) {
	dst.F = max(o.ValueNoise(p.X, p.F), o.Noise())
	o.GradientNoise(dst.Grad, &p.Point)
}

// Hessian implements [Functions].
func (o OfObjective) Hessian(dst kernel.Matrix, p *Point, _ []float64) {
	o.Objective.Hessian(mat.NewSymDense(dst.Rows, dst.Data), &p.Point)
}

// ForObjective returns a judge of one function within its bounds. The tolerance is
// relative to each variable's scale.
func ForObjective(o *deriv.Objective, tolerance, startF float64, maxMemory int64) Judge {
	return Judge{
		Functions: OfObjective{o}, Bounds: o.Bounds(), Differenced: !o.HasGradient(),
		Product:       func(dst []float64, p *Point, v []float64) { o.HessVec(dst, &p.Point, v) },
		ExactProducts: o.HasProducts(),
		Tolerance:     tolerance, Length: o.Scale, Start: o.X0(), StartF: startF, MaxMemory: maxMemory,
	}
}
