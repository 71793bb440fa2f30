package deriv

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

const (
	// HessianCopies counts the n × n matrices of a Hessian: itself and its factor.
	HessianCopies = 2
	// ShiftGrowth is the factor from one shift that is tried to the next.
	ShiftGrowth = 4
	// underflow is where numbers are about to lose their digits.
	underflow = 1e-290
)

// Hessian is a dense ∇²f with a Cholesky factor of it, shifted if need be. The
// zero value is ready for Update.
type Hessian struct {
	*mat.SymDense
	// Weights stand in for the identity, which would make a shift depend on the
	// units of x and f. Where the Hessian is positive definite and the gradient
	// small, they are its diagonal.
	Weights []float64
	// Factor belongs to the last shift that was tried.
	Factor ldl.Cholesky

	diagonal, scales, generous, rowSums []float64
	shift                               float64
	residual                            [mostRefined]float64
}

// Update evaluates the Hessian at p. One that is not finite is replaced by 0,
// which leaves the gradient as the only guide, and Update then reports false.
func (h *Hessian) Update(o *Objective, p *Point) (finite bool) {
	if n := len(p.X); h.SymDense == nil {
		h.SymDense = mat.NewSymDense(n, nil)
		vectors := make([]float64, 5*n)
		for k, v := range []*[]float64{&h.Weights, &h.diagonal, &h.scales, &h.generous, &h.rowSums} {
			*v = vectors[k*n:][:n]
		}
	}
	o.Hessian(h.SymDense, p)
	finite = true
	for i := range p.X {
		h.scales[i], h.generous[i] = o.Scale(p.X, i), o.generousScale(p.X, i)
		finite = finite && kernel.AllFinite(h.row(i))
	}
	if !finite {
		h.Zero()
	}
	for i := range p.X {
		h.diagonal[i] = h.row(i)[0]
	}
	return finite
}

// row returns row i from the diagonal on.
func (h *Hessian) row(i int) []float64 {
	raw := h.RawSymmetric()
	return raw.Data[i*raw.Stride+i : i*raw.Stride+raw.N]
}

// Weigh sets the Weights. They are large enough that no entry dwarfs them, and
// that a step of −grad/Weights changes no variable by more than reach scales.
func (h *Hessian) Weigh(grad []float64, reach float64) {
	h.sumRows()
	clear(h.Weights)
	for i := range h.Weights {
		h.Weights[i] = max(h.Weights[i], math.Abs(h.diagonal[i]), math.Abs(grad[i])/(reach*h.generous[i]))
		for k, entry := range h.row(i) {
			if j := i + k; entry != 0 {
				h.Weights[i] = max(h.Weights[i], entry*(entry*h.scales[j]/h.rowSums[j]))
				h.Weights[j] = max(h.Weights[j], entry*(entry*h.scales[i]/h.rowSums[i]))
			}
		}
	}
	h.weighIdle()
}

// weighIdle weighs the variables that have no effect on f like the heaviest of the
// others. Weightless, they would be flung far off by the rounding of the rest.
func (h *Hessian) weighIdle() {
	heaviest := 0.0
	for i, weight := range h.Weights {
		heaviest = max(heaviest, math.Sqrt(weight)*h.generous[i])
	}
	for i, weight := range h.Weights {
		if root := heaviest / h.generous[i]; weight == 0 && check.Finite(root*root) {
			weight = root * root
		}
		if h.Weights[i] = weight; !(weight >= underflow) {
			h.Weights[i] = underflow
		}
	}
}

// sumRows sets rowSums to |H|·scales: how far the gradient may move if each
// variable changes by its scale.
func (h *Hessian) sumRows() {
	clear(h.rowSums)
	for i, scale := range h.scales {
		sum := math.Abs(h.diagonal[i]) * scale
		row, scales, sums := h.row(i)[1:], h.scales[i+1:], h.rowSums[i+1:]
		for k, entry := range row {
			size := math.Abs(entry)
			sum += size * scales[k]
			sums[k] += size * scale
		}
		h.rowSums[i] += sum
	}
}

// Factorize factors H + shift·diag(Weights), and reports whether that is
// positive definite.
func (h *Hessian) Factorize(shift float64) bool {
	h.shift = shift
	for i, entry := range h.diagonal {
		h.row(i)[0] = entry + shift*h.Weights[i]
	}
	definite := h.Factor.Factorize(ldl.Symmetric(h.RawSymmetric()), 0)
	for i, entry := range h.diagonal {
		h.row(i)[0] = entry
	}
	return definite
}

// Solve stores scale·A⁻¹b in dst, where A is the matrix last factorized.
func (h *Hessian) Solve(dst []float64, scale float64, b []float64) {
	kernel.Scale(dst, scale, b)
	h.Factor.Solve(dst)
	if len(dst) <= mostRefined && h.shift == 0 {
		h.refine(dst, scale, b)
	}
}

// mostRefined is the size up to which a solution is refined once. That removes the
// rounding of Cholesky's square roots, so a textbook's round numbers come out round.
const mostRefined = 4

func (h *Hessian) refine(x []float64, scale float64, b []float64) {
	for i := range x {
		h.residual[i] = scale * b[i]
		for j := range x {
			h.residual[i] = math.FMA(-h.At(i, j), x[j], h.residual[i])
		}
	}
	h.Factor.Solve(h.residual[:len(x)])
	kernel.Add(x, x, h.residual[:len(x)])
}

// LeastShift returns the first of shift, 4·shift, 16·shift and so on that is enough
// to make a Hessian positive definite, or +Inf (Nocedal and Wright, Numerical
// Optimization, Algorithm 3.3).
func LeastShift(shift float64, enough func(shift float64) bool) float64 {
	for shift < math.Inf(1) && !enough(shift) {
		shift = max(ShiftGrowth*shift, math.SmallestNonzeroFloat64)
	}
	return shift
}
