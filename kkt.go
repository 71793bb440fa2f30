package optmath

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
	// Relative is the largest ratio of a violation, less what rounding explains,
	// to the size of its terms. It is what a tolerance applies to.
	Relative float64
	// Index is where Relative is reached: a variable for stationarity, and
	// otherwise a constraint. Bounds are numbered after the constraints.
	Index int
}

// Within reports whether the condition holds to a relative tolerance.
func (r Residual) Within(tolerance float64) bool { return r.Relative <= tolerance }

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

// PointKind is what the second-order conditions prove about a point.
type PointKind string

// A point that is not stationary is Inconclusive.
const (
	Minimum      PointKind = "minimum"
	Maximum      PointKind = "maximum"
	Saddle       PointKind = "saddle"
	Inconclusive PointKind = "inconclusive"
)

// Negated returns the kind of the same point for −f.
func (k PointKind) Negated() PointKind {
	switch k {
	case Minimum:
		return Maximum
	case Maximum:
		return Minimum
	default:
		return k
	}
}
