package quasi

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// DFP is the method of Davidon, Fletcher and Powell, the first quasi-Newton method
// (Nocedal and Wright, Numerical Optimization, §6.1). With exact line searches it
// takes the steps of [BFGS]. It is slow to mend a poor matrix, so its own search is close.
type DFP struct {
	// Identity starts from H = I, as textbooks do. By default, that is scaled by the first step.
	Identity bool
	// LineSearch replaces the Wolfe search.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m DFP) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	const curvature = 0.1
	return dense{m.Identity, m.LineSearch, m.Steps, curvature, obstacleToDFP, updateDFP, false}.minimize(ctx, f, x0, s)
}

// obstacleToDFP leaves Hy in h.u.
func obstacleToDFP(h *inverseHessian) string {
	if h.multiply(h.u, 1, h.y); !(kernel.Dot(h.y, h.u) > 0) {
		return skippedUpdate
	}
	return lacksCurvature(h)
}

// updateDFP makes H ← H + ssᵀ/sᵀy − (Hy)(Hy)ᵀ/yᵀHy.
func updateDFP(h *inverseHessian, _ *run.Descent) {
	h.addOuter(h.s, h.sy)
	h.addOuter(h.u, -kernel.Dot(h.y, h.u))
}
