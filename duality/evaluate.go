package duality

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
)

// Basis says how the infimum of L was found.
type Basis string

// Only a LocalSearch can miss the infimum, and then its value is too high.
const (
	ClosedForm  Basis = "closed_form"  // L is quadratic in x
	Convexity   Basis = "convexity"    // L is proved convex, and its gradient vanishes at X
	LocalSearch Basis = "local_search" // the lowest value reached from scattered starts
)

// Value is the dual function at one λ.
type Value struct {
	Lambda []float64
	// D is d(λ). It is −Inf where L is unbounded below.
	D float64
	// X is where L is least, or nil where it is unbounded.
	X     []float64
	Basis Basis
	// Feasible reports that no inequality has a negative multiplier.
	Feasible bool

	// ascent points to the half-space that holds every λ with a larger d. Where
	// D is finite it is g(X), a supergradient of d.
	ascent []float64
}

// Certified reports whether D is proved to be a lower bound on p*.
func (v *Value) Certified() bool {
	return v.Feasible && (v.Basis != LocalSearch || math.IsInf(v.D, -1))
}

// Evaluate returns d(λ), for one multiplier for each constraint.
func Evaluate(ctx context.Context, p Problem, lambda []float64, options *Options) (*Value, error) {
	values, err := Sweep(ctx, p, lambda, []float64{1}, options)
	if len(values) == 0 {
		return nil, err
	}
	return values[0], err
}

// Sweep returns d(t·λ) for each factor t. Weak duality keeps all the certified
// values at or below p*. If the context ends, it returns those it has.
func Sweep(ctx context.Context, p Problem, lambda, factors []float64, options *Options) ([]*Value, error) {
	a, err := newAnalysis(ctx, p, options)
	if err != nil {
		return nil, err
	}
	var values []*Value
	for _, t := range factors {
		scaled := slices.Clone(lambda)
		for i := range scaled {
			scaled[i] *= t
		}
		value, err := a.evaluate(scaled)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
		if a.Canceled() {
			_, err := a.GiveUp("%d of %d values of d are known", len(values), len(factors))
			return values, err
		}
	}
	return values, nil
}

func (a *analysis) evaluate(lambda []float64) (*Value, error) {
	if err := check.Vector("λ", lambda, len(a.Constraints)); err != nil {
		return nil, err
	}
	if a.quadraticAt(lambda) {
		return a.closedForm(lambda)
	}
	return a.searchLagrangian(lambda, math.Inf(-1))
}

func (a *analysis) newValue(lambda []float64, basis Basis) *Value {
	return &Value{Lambda: slices.Clone(lambda), Basis: basis, Feasible: a.negativeMultiplier(lambda) < 0}
}

// valueAt takes x as the minimizer of L.
func (a *analysis) valueAt(x, lambda []float64, basis Basis) *Value {
	v := a.newValue(lambda, basis)
	v.D, v.X, v.ascent = a.lagrangian(lambda).Func(x), x, a.constraintValues(x)
	return v
}
