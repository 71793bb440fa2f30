package formula

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// Convex reports whether the formula is proved convex on its domain. The proof
// uses the composition rules (Boyd and Vandenberghe, Convex Optimization, §3.2)
// and the Hessian of the quadratic terms. False means only that it found none.
func (e *Expr) Convex() bool { return e.convexGiven(nil) }

func (e *Expr) convexGiven(signs map[int32]shape) bool {
	t := e.tape
	shapes := t.shapes(signs)
	if shapes[t.result].is(convex) {
		return true
	}
	// Terms such as xy are not convex alone, but x² + xy + y² is.
	degrees, weights, outermost := t.degrees(), t.weights(), t.outermost()
	var products []step
	for _, s := range t.curved {
		switch {
		case !outermost[s.out]:
		case degrees[s.out] == 2:
			products = append(products, s)
		case !shapes[s.out].scaled(weights[s.out]).is(convex):
			return false
		}
	}
	form := t.quadraticForm(products, weights, len(e.variables))
	return form != nil && semidefinite(form)
}

// Convex reports whether the problem is proved convex: the objective and the
// inequalities are convex, and the equalities are affine.
func (p *Problem) Convex() bool { return p.convexGiven(nil) }

// ConvexWithinBounds is Convex for the region where the variables have the signs
// that their bounds give them, as 1/x is for x ≥ 1. A KKT point is then a global
// minimum, but the Lagrangian, which ranges over all x, need not be convex.
func (p *Problem) ConvexWithinBounds() bool {
	signs, x := map[int32]shape{}, make([]float64, len(p.Variables))
	for _, c := range p.Constraints {
		if len(c.G.tape.inputs) != 1 || !c.G.Affine() {
			continue
		}
		j, g := c.G.tape.inputs[0].variable, c.G.Function().Func
		atZero := g(x)
		x[j] = 1
		slope := g(x) - atZero
		x[j] = 0
		signs[j] |= (nonNegative.when(slope < 0) | nonPositive.when(slope > 0)).when(atZero >= 0)
	}
	return p.convexGiven(signs)
}

func (p *Problem) convexGiven(signs map[int32]shape) bool {
	for _, c := range p.Constraints {
		if !c.G.Affine() && (c.Equality || !c.G.convexGiven(signs)) {
			return false
		}
	}
	return p.Objective.convexGiven(signs)
}

// outermost marks the slots that reach the result through linear steps alone.
func (t *tape) outermost() []bool {
	marked := make([]bool, len(t.initial))
	marked[t.result] = true
	for i := len(t.steps) - 1; i >= 0; i-- {
		if s := t.steps[i]; s.linear() && marked[s.out] {
			for _, e := range t.edges[s.first:s.end] {
				marked[e.from] = true
			}
		}
	}
	return marked
}

// semidefinite reports whether the symmetric matrix with the given upper triangle
// is shown to be positive semidefinite, up to rounding in its entries.
func semidefinite(upper *sparse.CSR) bool {
	const (
		roundingPerRow, mostRoundedRows = 0x1p-50, 2000
		largestFactor                   = 64 << 20 // bytes, which keeps the proof under a second
	)
	diagonal, beside := make([]float64, upper.Rows), make([]float64, upper.Rows)
	upper.DoNonZero(func(i, j int, entry float64) {
		if i == j {
			diagonal[i] = entry
		} else {
			beside[i] += math.Abs(entry)
			beside[j] += math.Abs(entry)
		}
	})
	coupled, dominant := 0, true
	for i, entry := range diagonal {
		if entry < 0 {
			return false
		}
		if beside[i] > 0 {
			coupled++
		}
		dominant = dominant && beside[i] <= entry
	}
	if dominant {
		return true
	}
	shifts := make([]float64, upper.Rows)
	for i, entry := range diagonal {
		if shifts[i] = entry * float64(min(coupled, mostRoundedRows)) * roundingPerRow; beside[i] == 0 {
			shifts[i] = 1 // the row stands alone, and may be 0
		}
	}
	factor, err := ldl.NewSparse(context.Background(), upper, upper.Rows, largestFactor)
	return err == nil && factor.Factorize(shifts)
}
