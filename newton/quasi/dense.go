package quasi

import (
	"context"
	"math"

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
	// obstacle returns why the last step cannot be taken into H, if it cannot, and update takes it in.
	obstacle   func(h *inverseHessian) string
	update     func(h *inverseHessian, d *run.Descent)
	indefinite bool // whether H may be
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
	stepping := false
	if observe := d.Observer; observe != nil { // it sees a step before the update, and is to know of a skip then
		d.Observer = func(it optmath.Iteration) {
			if stepping {
				it.Note = joinNotes(it.Note, m.prepare(h, d))
			}
			observe(it)
		}
	}
	for d.Continue() {
		if d.FollowedJudge() && h.known && m.prepare(h, d) == "" {
			m.update(h, d) // that step went where H had failed to lead
		}
		step := 1.0
		if !h.known {
			step = d.SteepestDescent()
		} else if d.Shown.InverseHessian = h.rows; !h.aimed || d.Diverted() {
			h.aim(d)
		}
		if m.indefinite && h.known && h.brokeDown(d) {
			if m.steps > 0 {
				d.End(optmath.Stalled, "the method broke down: its updates have left ∇fᵀH∇f = 0, so −H∇f does not lead downhill")
				break
			}
			h.known, d.Shown.InverseHessian, d.Note = false, nil, "∇fᵀH∇f was 0, so H was started again"
			step = d.SteepestDescent()
		}
		h.aimed, stepping = false, true
		taken := d.Wolfe(step, m.curvature)
		if stepping = false; taken == 0 {
			h.known = false
		} else if m.prepare(h, d) == "" {
			m.update(h, d)
		}
	}
	result, err := d.Result()
	if h.known {
		result.InverseHessian = h.rows
	}
	return result, err
}

// prepare notes the last step, and returns why the update must be skipped, if it must.
func (m dense) prepare(h *inverseHessian, d *run.Descent) (obstacle string) {
	h.sy, h.yy = kernel.SecantPair(h.s, h.y, d.X, d.Previous.X, d.Grad, d.Previous.Grad)
	if !h.known {
		if !run.UsablePair(h.sy, h.yy) {
			return skippedUpdate
		}
		h.reset(h.sy / h.yy)
	}
	return m.obstacle(h)
}

func joinNotes(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}

// inverseHessian is the estimate H of (∇²f)⁻¹.
type inverseHessian struct {
	matrix  kernel.Matrix
	rows    [][]float64 // of a small one, to be shown
	known   bool
	aimed   bool      // whether the last update has left −H·∇f in the direction
	s, y, u []float64 // the last step, the change in the gradient over it, and scratch
	sy, yy  float64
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

// brokeDown reports whether the slope along the direction is only the rounding of its terms.
func (h *inverseHessian) brokeDown(d *run.Descent) bool {
	const rounding = 0x1p-49
	for i, g := range d.Grad {
		h.u[i] = math.Abs(g)
	}
	terms := 0.0
	for i, size := range h.u {
		inRow, _, _ := kernel.Magnitudes(h.matrix.Row(i), h.u)
		terms += size * inRow
	}
	return math.Abs(kernel.Dot(d.Direction, d.Grad)) < rounding*terms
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
