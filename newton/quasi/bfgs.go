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
type BFGS struct{}

// Minimize implements [optmath.Method].
func (BFGS) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Matrices: 1})
	if err != nil {
		return nil, err
	}
	inverse := newInverseHessian(len(x0))
	for d.Continue() {
		step := 1.0
		if inverse.known {
			inverse.multiply(d.Direction, -1, d.Grad)
		} else {
			step = d.SteepestDescent()
		}
		if d.Wolfe(step, wolfeCurvature) == 0 {
			inverse.known = false
		} else if !inverse.update(&d.Previous, &d.Point) {
			d.Note = skippedUpdate
		}
	}
	return d.Result()
}

// inverseHessian is the estimate H of (∇²f)⁻¹.
type inverseHessian struct {
	matrix  kernel.Matrix
	known   bool
	s, y, u []float64
	sus     kernel.Matrix // s, u and s again, which makes the update one product
}

func newInverseHessian(n int) *inverseHessian {
	sus := kernel.NewMatrix(3, n)
	return &inverseHessian{matrix: kernel.NewMatrix(n, n), s: sus.Row(0), u: sus.Row(1), y: make([]float64, n), sus: sus}
}

// multiply stores scale·Hv in dst.
func (h *inverseHessian) multiply(dst []float64, scale float64, v []float64) {
	kernel.MulVec(dst, h.matrix, v)
	kernel.Scale(dst, scale, dst)
}

// update makes H ← (I − ρsyᵀ)H(I − ρysᵀ) + ρssᵀ with ρ = 1/sᵀy, which is
// H + suᵀ + usᵀ for u = ½ρ(1 + ρyᵀHy)s − ρHy. It reports whether it could.
func (h *inverseHessian) update(from, to *run.Point) bool {
	kernel.Sub(h.s, to.X, from.X)
	kernel.Sub(h.y, to.Grad, from.Grad)
	sy, yy := kernel.Dot(h.s, h.y), kernel.Dot(h.y, h.y)
	if !run.UsablePair(sy, yy) {
		return false
	}
	if !h.known {
		h.reset(sy / yy)
	}
	h.multiply(h.u, -1/sy, h.y)
	kernel.AddScaled(h.u, (1-kernel.Dot(h.y, h.u))/(2*sy), h.s)
	n := len(h.s)
	copy(h.sus.Row(2), h.s)
	kernel.AddTransProduct(h.matrix, 1, h.sus.Slice(0, 2, 0, n), h.sus.Slice(1, 3, 0, n))
	return true
}

func (h *inverseHessian) reset(scale float64) {
	clear(h.matrix.Data)
	for i := range h.s {
		h.matrix.Row(i)[i] = scale
	}
	h.known = true
}
