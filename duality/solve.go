package duality

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Result sets the dual value beside the primal one. Its Message is the verdict,
// such as that strong duality holds.
type Result struct {
	optmath.Outcome
	// Primal is the lowest f found at a feasible point: +Inf if the problem is
	// infeasible, −Inf if it is unbounded, and NaN if the search failed.
	Primal float64
	// Infeasible reports that a Primal of +Inf is proved,
	// and not only there because no start led to a feasible point.
	Infeasible bool
	// X is the point that attains a finite Primal.
	X []float64
	// Optimal reports that Primal is proved to be p*: by convexity, or by a
	// certified Dual that meets it.
	Optimal bool
	// Attained reports that X passes the KKT check. If not, Primal may be a value
	// that f only approaches.
	Attained bool
	Dual     *Value
	// Gap is Primal − Dual.D, and never negative. It is NaN if λ is not feasible,
	// for d(λ) then bounds nothing.
	Gap float64
	// Closed reports that the gap is zero within the accuracy of the solvers.
	Closed bool
}

// Compare solves the primal problem, and sets d(λ) beside its value.
func Compare(ctx context.Context, p Problem, lambda []float64, options *Options) (*Result, error) {
	a, err := newAnalysis(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if err := check.Vector("λ", lambda, len(p.Constraints)); err != nil {
		return nil, err
	}
	primal, err := a.solvePrimal()
	if err != nil {
		return nil, err
	}
	dual, err := a.evaluate(lambda)
	if err != nil {
		return nil, err
	}
	a.observe(dual)
	a.lambdaGiven = true
	return a.finish(primal, dual, optmath.Stopped)
}

// Maximize solves the primal problem and the dual: to maximize d(λ), with no
// negative multiplier on an inequality.
//
// It first tries the multipliers of the primal solution, which are optimal
// whenever there is no gap. Otherwise it searches by the ellipsoid method.
func Maximize(ctx context.Context, p Problem, options *Options) (*Result, error) {
	a, err := newAnalysis(ctx, p, options)
	if err != nil {
		return nil, err
	}
	primal, err := a.solvePrimal()
	if err != nil {
		return nil, err
	}
	dual, err := a.evaluateKKT(primal)
	if err != nil {
		return nil, err
	}
	a.observe(dual)
	if primal.metBy(dual, a.Tolerance) || len(p.Constraints) == 0 {
		return a.finish(primal, dual, optmath.Converged)
	}
	return a.climb(primal, dual)
}

// evaluateKKT returns d at the primal solution's multipliers. Where L is flat,
// as in a linear program, their last digits decide whether d is finite.
func (a *analysis) evaluateKKT(primal optimum) (*Value, error) {
	dual, err := a.evaluate(primal.lambda)
	if err == nil && math.IsInf(dual.D, -1) {
		dual, err = a.evaluate(withoutSpecks(primal.lambda))
	}
	if err != nil || !primal.converged || dual.Certified() && primal.metBy(dual, a.Tolerance) || !a.convexAt(primal.lambda) {
		return dual, err
	}
	return a.valueAt(primal.x, primal.lambda, Convexity), nil // a KKT point minimizes a convex L
}

// withoutSpecks clears the multipliers that are only rounding beside the largest.
func withoutSpecks(lambda []float64) []float64 {
	cleared, largest := make([]float64, len(lambda)), kernel.MaxAbs(lambda)
	for i, multiplier := range lambda {
		cleared[i] = dropRounding(multiplier, largest)
	}
	return cleared
}

func (a *analysis) observe(v *Value) { a.Observe(optmath.Iteration{X: v.Lambda, F: v.D}) }

func (a *analysis) finish(primal optimum, dual *Value, status optmath.Status) (*Result, error) {
	r := &Result{Primal: primal.value, X: primal.x, Attained: primal.converged, Dual: dual, Gap: primal.value - dual.D}
	if !dual.Feasible {
		r.Gap = math.NaN()
	} else if dual.D >= primal.value { // above it only by rounding
		r.Gap = 0
	}
	r.Infeasible = primal.proved
	r.Closed = dual.Feasible && primal.metBy(dual, closedGap)
	r.Optimal = a.Convex && primal.converged || r.Closed && dual.Certified()

	var err error
	if a.Canceled() || status == optmath.IterationLimit {
		r.Outcome, err = a.GiveUp("the search for the best d is incomplete")
	} else {
		r.Outcome, err = a.Finish(status, "%s", a.verdict(r, status))
	}
	return r, err
}
