package quasi

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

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
}

func newInverseHessian(n int) *inverseHessian {
	return &inverseHessian{
		matrix: kernel.Matrix{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)},
		s:      make([]float64, n), y: make([]float64, n), u: make([]float64, n),
	}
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
	if !usable(sy, yy) {
		return false
	}
	if !h.known {
		h.reset(sy / yy)
	}
	h.multiply(h.u, -1/sy, h.y)
	kernel.AddScaled(h.u, (1-kernel.Dot(h.y, h.u))/(2*sy), h.s)
	for i := range h.s {
		row := h.matrix.Row(i)
		kernel.AddScaled(row, h.s[i], h.u)
		kernel.AddScaled(row, h.u[i], h.s)
	}
	return true
}

func (h *inverseHessian) reset(scale float64) {
	clear(h.matrix.Data)
	for i := range h.s {
		h.matrix.Row(i)[i] = scale
	}
	h.known = true
}
