package quasi

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// largestShown is the most variables for which a result holds the inverse Hessian.
const largestShown = 100

// dense is a method that keeps its estimate of the inverse Hessian as a matrix.
type dense struct {
	identity   bool
	lineSearch optmath.LineSearch
	steps      int
	curvature  float64 // the constant c₂ of its own line search
	// update takes the last step into H. If it skips that, it returns why.
	update func(h *inverseHessian, d *run.Descent, sy, yy float64) (skipped string)
}

func (m dense) minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	d, err := run.NewDescent(ctx, f, x0, s, run.Plan{Matrices: 1, Steps: m.steps, LineSearch: m.lineSearch})
	if err != nil {
		return nil, err
	}
	h := newInverseHessian(len(x0))
	if m.identity {
		h.reset(1)
	}
	for d.Continue() {
		step := 1.0
		if !h.known {
			step = d.SteepestDescent()
		} else if d.Shown.InverseHessian = h.rows; !h.aimed || d.Diverted() {
			h.aim(d)
		}
		if h.aimed = false; d.Wolfe(step, m.curvature) == 0 {
			h.known = false
			continue
		}
		sy, yy := kernel.SecantPair(h.s, h.y, d.X, d.Previous.X, d.Grad, d.Previous.Grad)
		if !h.known && run.UsablePair(sy, yy) {
			h.reset(sy / yy)
		}
		if d.Note = skippedUpdate; h.known {
			d.Note = m.update(h, d, sy, yy)
		}
	}
	result, err := d.Result()
	if h.known {
		result.InverseHessian = h.rows
	}
	return result, err
}

// inverseHessian is the estimate H of (∇²f)⁻¹.
type inverseHessian struct {
	matrix  kernel.Matrix
	rows    [][]float64 // of a small one, to be shown
	known   bool
	aimed   bool      // whether the last update has left −H·∇f in the direction
	s, y, u []float64 // the last step, the change in the gradient over it, and scratch
}

func newInverseHessian(n int) *inverseHessian {
	h := &inverseHessian{matrix: kernel.NewMatrix(n, n), s: make([]float64, n), y: make([]float64, n), u: make([]float64, n)}
	if n <= largestShown {
		h.rows = make([][]float64, n)
		for i := range h.rows {
			h.rows[i] = h.matrix.Row(i)
		}
	}
	return h
}

// aim sets the direction −H·∇f. If H is indefinite and that leads uphill, the lower
// points of its line lie the other way.
func (h *inverseHessian) aim(d *run.Descent) {
	if h.multiply(d.Direction, -1, d.Grad); kernel.Dot(d.Direction, d.Grad) > 0 {
		kernel.Scale(d.Direction, -1, d.Direction)
		d.Note = "the direction led uphill, so it was reversed"
	}
}

// multiply stores scale·Hv in dst.
func (h *inverseHessian) multiply(dst []float64, scale float64, v []float64) {
	kernel.MulVec(dst, h.matrix, v)
	kernel.Scale(dst, scale, dst)
}

// addOuter makes H ← H + vvᵀ/divisor.
func (h *inverseHessian) addOuter(v []float64, divisor float64) {
	for i, entry := range v {
		kernel.AddScaled(h.matrix.Row(i), entry/divisor, v)
	}
}

func (h *inverseHessian) reset(scale float64) {
	clear(h.matrix.Data)
	for i := range h.s {
		h.matrix.Row(i)[i] = scale
	}
	h.known = true
}
