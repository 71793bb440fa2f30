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
	aimed := false // whether the last update has left −H·∇f in d.Direction
	for d.Continue() {
		step := 1.0
		if !inverse.known {
			step = d.SteepestDescent()
		} else if !aimed || d.Diverted() {
			inverse.multiply(d.Direction, -1, d.Grad)
		}
		if d.Wolfe(step, wolfeCurvature) == 0 {
			inverse.known = false
		} else if aimed = inverse.update(d); !aimed {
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
	return &inverseHessian{matrix: kernel.NewMatrix(n, n), s: make([]float64, n), y: make([]float64, n), u: make([]float64, n)}
}

// multiply stores scale·Hv in dst.
func (h *inverseHessian) multiply(dst []float64, scale float64, v []float64) {
	kernel.MulVec(dst, h.matrix, v)
	kernel.Scale(dst, scale, dst)
}

// update makes H ← (I − ρsyᵀ)H(I − ρysᵀ) + ρssᵀ with ρ = 1/sᵀy, which is
// H + suᵀ + usᵀ for u = ½ρ(1 + ρyᵀHy)s − ρHy. The same pass over H sets the
// next direction. It reports whether the last step allowed an update.
func (h *inverseHessian) update(d *run.Descent) bool {
	sy, yy := kernel.SecantPair(h.s, h.y, d.X, d.Previous.X, d.Grad, d.Previous.Grad)
	if !run.UsablePair(sy, yy) {
		return false
	}
	if !h.known {
		h.reset(sy / yy)
	}
	h.multiply(h.u, -1/sy, h.y)
	kernel.AddScaled(h.u, (1-kernel.Dot(h.y, h.u))/(2*sy), h.s)
	kernel.UpdateAndMulVec(d.Direction, h.matrix, h.s, h.u, d.Grad)
	kernel.Scale(d.Direction, -1, d.Direction)
	return true
}

func (h *inverseHessian) reset(scale float64) {
	clear(h.matrix.Data)
	for i := range h.s {
		h.matrix.Row(i)[i] = scale
	}
	h.known = true
}
