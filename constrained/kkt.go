package constrained

import "github.com/optmath/optmath"

// KKT holds the residuals of the four conditions at a point.
type KKT = optmath.KKT

// Residual says how far one condition is from holding.
type Residual = optmath.Residual

// Condition is one of the four KKT conditions.
type Condition = optmath.Condition

// The conditions, for L = f + Σλᵢgᵢ.
const (
	Stationarity      = optmath.Stationarity      // ∇f + Σλᵢ∇gᵢ = 0
	PrimalFeasibility = optmath.PrimalFeasibility // gᵢ ≤ 0, or gᵢ = 0
	DualFeasibility   = optmath.DualFeasibility   // λᵢ ≥ 0 for an inequality
	Complementarity   = optmath.Complementarity   // λᵢgᵢ = 0 for an inequality
)
