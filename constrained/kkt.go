package constrained

import "math"

// Condition is one of the four KKT conditions.
type Condition string

// The conditions, for L = f + Σλᵢgᵢ.
const (
	Stationarity      Condition = "stationarity"       // ∇f + Σλᵢ∇gᵢ = 0
	PrimalFeasibility Condition = "primal feasibility" // gᵢ ≤ 0, or gᵢ = 0
	DualFeasibility   Condition = "dual feasibility"   // λᵢ ≥ 0 for an inequality
	Complementarity   Condition = "complementarity"    // λᵢgᵢ = 0 for an inequality
)

// Residual says how far one condition is from holding.
type Residual struct {
	// Absolute is the largest violation, in the problem's own units.
	Absolute float64
	// Relative is the largest ratio of a violation to the size of its terms.
	// It is what a tolerance applies to.
	Relative float64
	// Index is where Relative is reached: a variable for stationarity, and
	// otherwise a constraint. Bounds are numbered after the constraints.
	Index int
}

// Within reports whether the condition holds to a relative tolerance.
func (r Residual) Within(tolerance float64) bool { return r.Relative <= tolerance }

// record takes in the violation of one entry, of either sign, and the size of
// the terms that make it up. NaN counts as an infinite violation.
func (r *Residual) record(index int, violation, size float64) {
	if violation == 0 {
		return
	}
	violation = math.Abs(violation)
	relative := violation / size
	if math.IsNaN(relative) {
		relative = math.Inf(1)
	}
	if violation > r.Absolute || math.IsNaN(violation) {
		r.Absolute = violation
	}
	if relative > r.Relative {
		r.Relative, r.Index = relative, index
	}
}

// KKT holds the residuals of the four conditions at a point.
type KKT struct {
	Stationarity, PrimalFeasibility, DualFeasibility, Complementarity Residual
}

// Holds reports whether all four conditions hold to a relative tolerance.
func (k KKT) Holds(tolerance float64) bool {
	_, worst := k.Worst()
	return worst.Within(tolerance)
}

// Worst returns the condition with the largest relative residual.
func (k KKT) Worst() (Condition, Residual) {
	condition, worst := PrimalFeasibility, k.PrimalFeasibility
	if k.DualFeasibility.Relative > worst.Relative {
		condition, worst = DualFeasibility, k.DualFeasibility
	}
	if k.Stationarity.Relative > worst.Relative {
		condition, worst = Stationarity, k.Stationarity
	}
	if k.Complementarity.Relative > worst.Relative {
		condition, worst = Complementarity, k.Complementarity
	}
	return condition, worst
}

// Largest returns the largest absolute violation of any condition.
func (k KKT) Largest() float64 {
	return max(k.Stationarity.Absolute, k.PrimalFeasibility.Absolute,
		k.DualFeasibility.Absolute, k.Complementarity.Absolute)
}
