package constrained

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// CheckKKT judges whether x, with one multiplier in lambda for each constraint,
// satisfies the KKT conditions of p. If lambda is nil, the multipliers that fit
// best are used, and those of the bounds always are.
//
// The error is nil if the conditions hold to the tolerance, 1e-6 by default,
// even at a maximum: see [Solution.Kind]. Otherwise it is
// [optmath.ErrNotSatisfied], and names the condition and the constraint.
func CheckKKT(ctx context.Context, p Problem, x, lambda []float64, settings *optmath.Settings) (*Solution, error) {
	j, err := newJob(ctx, p, x, settings)
	if err != nil {
		return nil, err
	}
	if lambda != nil {
		if err := check.Vector("lambda", lambda, len(p.Constraints)); err != nil {
			return nil, err
		}
	}
	at, finite := j.pointAt(x)
	if !finite {
		return nil, j.notFinite(at)
	}
	e := j.examine(at, lambda, nil, j.Tolerance)
	solution := e.solution()
	if j.Canceled() {
		solution.Outcome, err = j.GiveUp("the check is incomplete")
	} else if failure := e.failure(); failure != "" {
		solution.Outcome, err = j.Finish(optmath.NotSatisfied, "%s", failure)
	} else {
		solution.Outcome, err = j.Finish(optmath.Converged, "%s", e.success())
	}
	return solution, err
}

// solution gathers the evidence, all but the outcome.
func (e *examination) solution() *Solution {
	s := &Solution{
		X: e.at.x, F: e.at.f, Gradient: e.at.gradient, Values: e.at.values,
		Active: make([]bool, len(e.Constraints)), KKT: e.kkt,
	}
	s.Lambda, s.BoundLambda = e.multipliers()
	for i := range s.Active {
		s.Active[i] = e.limits[i].activeWithin(e.tolerance)
	}
	if s.FirstOrderOnly = !e.proceed(); s.FirstOrderOnly {
		return s
	}
	nearby := e.nearbyPoint()
	s.LICQ = e.licq(nearby)
	if e.kkt.Holds(e.tolerance) {
		s.Kind = e.classify(nearby, s.LICQ).kind
	}
	return s
}

func (e *examination) success() string {
	_, worst := e.kkt.Worst()
	return fmt.Sprintf("the KKT conditions hold (relative residual %.2g ≤ %.2g)", worst.Relative, e.tolerance)
}

// failure says why the conditions cannot be said to hold, or is empty.
func (e *examination) failure() string {
	if condition, worst := e.kkt.Worst(); !worst.Within(e.tolerance) {
		place := "for " + e.constraintName(worst.Index)
		if condition == Stationarity {
			place = "in " + e.variableName(worst.Index)
		}
		return fmt.Sprintf("%s fails %s (relative residual %.2g > %.2g)", condition, place, worst.Relative, e.tolerance)
	}
	if j := e.underflowedVariable(); j >= 0 {
		return fmt.Sprintf("the slope in %s has underflowed to zero, as on an asymptote; try another point", e.variableName(j))
	}
	if hasGradient(&e.Objective) {
		return ""
	}
	slopes, noises := make([]float64, e.n), make([]float64, e.n)
	if differencer := e.differencer(&e.Objective, e.at.x); differencer != nil {
		differencer.DifferenceGradient(slopes, noises, e.at.x, e.at.f)
	}
	for j, noise := range noises {
		if noise > e.tolerance*cmp.Or(kernel.MaxAbs(e.sizes), 1) {
			return fmt.Sprintf("finite differences cannot resolve the slope in %s below %.2g; supply the gradient",
				e.variableName(j), noise)
		}
	}
	return ""
}

// notFinite names the function that has no value or no gradient at a point.
func (m *model) notFinite(at *point) error {
	name, what := "the objective", "is not finite"
	if i := slices.IndexFunc(at.values, func(g float64) bool { return !check.Finite(g) }); i >= 0 {
		name = m.constraintName(i)
	} else if check.Finite(at.f) {
		what = "has no finite gradient"
		if k := slices.IndexFunc(at.jacobian.Data, func(g float64) bool { return !check.Finite(g) }); k >= 0 {
			name = m.constraintName(k / m.n)
		}
	}
	return check.BadInput("%s %s %w", name, what, ErrOutsideDomain)
}
