package quasi

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// wolfeCurvature is the constant c₂ of the line search. It is loose, so that the
// full step is usually taken, yet it ensures sᵀy > 0.
const wolfeCurvature = 0.9

const skippedUpdate = "the last step showed no positive curvature, so the update was skipped"

// BFGS is the method of Broyden, Fletcher, Goldfarb and Shanno, with a strong
// Wolfe line search (Nocedal and Wright, Numerical Optimization, Algorithm 6.1).
// An iteration takes O(n²) time, and the run n² numbers of memory.
type BFGS struct {
	// Identity starts from H = I, as textbooks do. By default, that is scaled by the first step.
	Identity bool
	// LineSearch replaces the Wolfe search.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m BFGS) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	return dense{m.Identity, m.LineSearch, m.Steps, wolfeCurvature, lacksCurvature, updateBFGS, false}.minimize(ctx, f, x0, s)
}

func lacksCurvature(h *inverseHessian) string {
	if !run.UsablePair(h.sy, h.yy) {
		return skippedUpdate
	}
	return ""
}

// updateBFGS makes H ← (I − ρsyᵀ)H(I − ρysᵀ) + ρssᵀ with ρ = 1/sᵀy, which is
// H + suᵀ + usᵀ for u = ½ρ(1 + ρyᵀHy)s − ρHy. The same pass over H sets the
// next direction.
func updateBFGS(h *inverseHessian, d *run.Descent) {
	h.multiply(h.u, -1/h.sy, h.y)
	kernel.AddScaled(h.u, (1-kernel.Dot(h.y, h.u))/(2*h.sy), h.s)
	kernel.UpdateAndMulVec(d.Direction, h.matrix, h.s, h.u, d.Grad)
	kernel.Scale(d.Direction, -1, d.Direction)
	h.aimed = true
}
