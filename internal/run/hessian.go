package run

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// hessianCopies counts the n × n matrices of a Hessian: itself and its factor.
const hessianCopies = 2

// Hessian is a dense ∇²f with a Cholesky factor of it, shifted if need be. The
// zero value is ready for Update.
type Hessian struct {
	*mat.SymDense
	// Weights stand in for the identity, which would make a shift depend on the
	// units of x and f. Where the Hessian is positive definite and the gradient
	// small, they are its diagonal.
	Weights []float64

	diagonal, scales, generous, rowSums []float64
	shift                               float64
	residual                            [mostRefined]float64
	factor                              ldl.Cholesky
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
	definite := h.factor.Factorize(ldl.Symmetric(h.RawSymmetric()), 0)
	for i, entry := range h.diagonal {
		h.row(i)[0] = entry
	}
	return definite
}

// Solve stores scale·A⁻¹b in dst, where A is the matrix last factorized.
func (h *Hessian) Solve(dst []float64, scale float64, b []float64) {
	kernel.Scale(dst, scale, b)
	h.factor.Solve(dst)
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
	h.factor.Solve(h.residual[:len(x)])
	kernel.Add(x, x, h.residual[:len(x)])
}

// Exceeds reports whether H − share·other is positive definite. It overwrites the
// factor.
func (h *Hessian) Exceeds(share float64, other *Hessian) bool {
	difference := kernel.NewMatrix(len(h.diagonal), len(h.diagonal))
	for i := range difference.Rows {
		kernel.AddScaledTo(difference.Row(i)[i:], h.row(i), -share, other.row(i))
	}
	return h.factor.Factorize(difference, 0)
}

// Spectrum solves Hv = λ·diag(Weights)·v. Its values have the signs of H's own
// eigenvalues, but do not depend on units.
type Spectrum struct {
	Values  []float64  // ascending; nil if the iteration failed
	Vectors *mat.Dense // row k belongs to value k, and has a weighted norm of 1
}

// Spectrum decomposes the Hessian, once it has been weighed. It is empty if the
// context ends first.
func (h *Hessian) Spectrum(ctx context.Context) Spectrum {
	n := len(h.Weights)
	units := make([]float64, n)
	for i, weight := range h.Weights {
		units[i] = 1 / math.Sqrt(weight)
	}
	scaled := mat.NewSymDense(n, nil)
	for i := range n {
		for k, entry := range h.row(i) {
			scaled.SetSym(i, i+k, entry*units[i]*units[i+k])
		}
	}
	values, vectors := eigen.Decompose(ctx, scaled)
	for k := range values {
		kernel.Mul(vectors.RawRowView(k), vectors.RawRowView(k), units)
	}
	return Spectrum{values, vectors}
}

// NewtonStep stores −|H|⁻¹·grad in dst. An eigenvalue that rounding hides counts
// as being at the level of rounding.
func (s Spectrum) NewtonStep(dst, grad []float64) {
	clear(dst)
	for k, value := range s.Values {
		v := s.Vectors.RawRowView(k)
		kernel.AddScaled(dst, -kernel.Dot(v, grad)/max(math.Abs(value), Epsilon), v)
	}
}
