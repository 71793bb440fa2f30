package quasi

import (
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// SR1 is the symmetric rank-one method (Nocedal and Wright, Numerical Optimization,
// §6.2). Its matrix need not stay positive definite, so a direction that leads
// uphill is reversed. If it is level, the method starts again, or stalls if Steps is set.
type SR1 struct {
	// Identity starts from H = I, as textbooks do. By default, that is scaled by the first step.
	Identity bool
	// LineSearch replaces the Wolfe search.
	LineSearch optmath.LineSearch
	// Steps, if positive, stops the run after so many steps, all the method's own.
	Steps int
}

// Minimize implements [optmath.Method].
func (m SR1) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	return dense{m.Identity, m.LineSearch, m.Steps, wolfeCurvature, obstacleToSR1, updateSR1, true}.minimize(ctx, f, x0, s)
}

// obstacleToSR1 leaves v = s − Hy in h.u, and objects if the update would divide by nearly 0.
func obstacleToSR1(h *inverseHessian) string {
	const leastCosine = 1e-8 // the book's r in (6.26)
	v := h.u
	h.multiply(v, -1, h.y)
	kernel.AddScaled(v, 1, h.s)
	if !(math.Abs(kernel.Dot(v, h.y)) > leastCosine*kernel.Norm(v)*math.Sqrt(h.yy)) {
		return "s − Hy was orthogonal to y, so the update was skipped"
	}
	return ""
}

// updateSR1 makes H ← H + vvᵀ/vᵀy.
func updateSR1(h *inverseHessian, _ *run.Descent) { h.addOuter(h.u, kernel.Dot(h.u, h.y)) }
