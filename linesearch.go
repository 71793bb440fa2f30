package optmath

// SearchRule is a way to choose the multiple t of a direction d that a step takes.
type SearchRule string

const (
	// Backtracking shrinks t until f(x + t·d) ≤ f(x) + C1·t·∇fᵀd (the Armijo condition).
	Backtracking SearchRule = "backtracking"
	// Wolfe also asks that the slope along d shrink to C2 times its size (the strong
	// Wolfe conditions).
	Wolfe SearchRule = "wolfe"
	// Exact minimizes f along the line.
	Exact SearchRule = "exact"
)

// LineSearch gives a method the line search of a textbook exercise. The zero value
// leaves it its own.
type LineSearch struct {
	Rule SearchRule
	// C1 is 1e-4 by default. C2 is the method's own, from 0.1 to 0.9.
	C1, C2 float64
	// Backtracking starts each search from First, 1 by default, and multiplies by
	// Rho, ½ by default.
	First, Rho float64
}
