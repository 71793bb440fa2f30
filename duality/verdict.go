package duality

import (
	"fmt"
	"math"

	"github.com/optmath/optmath"
)

// verdict says what a finished comparison shows.
func (a *analysis) verdict(r *Result, status optmath.Status) string {
	bound, gap := "lower bound", fmt.Sprintf("%.6g", r.Gap)
	if a.Negated {
		bound = "upper bound"
	}
	certified := "d(λ) is a certified " + bound
	uncertified := ", but d(λ) is not a certified " + bound + ": the searches may have missed a lower value of L"
	switch unbounded := math.IsInf(r.Dual.D, -1); {
	case !r.Dual.Feasible:
		return "an inequality has a negative multiplier, so λ fails dual feasibility and d(λ) is no bound"
	case math.IsInf(r.Primal, -1):
		return "the problem is unbounded, so by weak duality no λ gives a finite " + bound
	case unbounded && a.lambdaGiven:
		return "the Lagrangian is unbounded at this λ, so d(λ) says nothing about p*"
	case unbounded:
		return "the Lagrangian is unbounded at every λ tried, so the dual says nothing about p*"
	case !r.Dual.Certified() && r.Closed:
		return "no gap was found" + uncertified
	case !r.Dual.Certified():
		return "the gap appears to be " + gap + uncertified
	case r.Closed && r.Attained:
		return "strong duality holds: " + certified + " and meets p*, so both are optimal within the tolerance"
	case r.Closed:
		return "strong duality holds: " + certified + " and meets p* within the tolerance"
	case math.IsNaN(r.Primal):
		return certified + " on p*, which the solver did not find"
	case a.lambdaGiven:
		return "weak duality holds: " + certified + " on p*, with a gap of " + gap
	case status == optmath.Stopped && r.Infeasible:
		return "the problem is infeasible, and d(λ) was still improving at the largest λ tried"
	case status == optmath.Stopped:
		return certified + " on p*, and was still improving at the largest λ tried"
	}
	return "a duality gap of " + gap + " remains between the best certified " + bound + " and the best point found"
}
