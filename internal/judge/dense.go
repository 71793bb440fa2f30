package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// dense is the system as matrices, solved by the null-space method (Nocedal and Wright,
// Numerical Optimization, §16.2): with Cholesky's factor of the reduced Hessian ZᵀHZ, or
// else with its eigenvectors (see spectrum.go).
type dense struct {
	e    *examination
	lent *deriv.Hessian

	hessian kernel.Matrix // both triangles
	known   bool
	tangent
	reduced  kernel.Matrix
	cholesky *ldl.Cholesky
	own      ldl.Cholesky
	spectrum // if it has values, in place of the factor
}

func (d *dense) reset(e *examination) system {
	d.e, d.known, d.spectrum = e, false, spectrum{}
	return d
}

func (d *dense) forget() { d.known = false }

// measure evaluates the Hessian. A variable in which it is not finite, as at the edge of
// a domain, counts as having no curvature.
func (d *dense) measure() {
	e := d.e
	if d.known {
		return
	}
	if d.known = true; d.cholesky == nil {
		d.hessian, d.cholesky = kernel.Matrix{}, &d.own
		if d.lent != nil && d.lent.SymDense != nil {
			d.hessian, d.cholesky = ldl.Symmetric(d.lent.RawSymmetric()), &d.lent.Factor
		} else {
			d.hessian, d.own.Proceed = kernel.NewMatrix(e.n, e.n), e.proceed
		}
	}
	clear(d.hessian.Data)
	e.Hessian(d.hessian, &e.trials[given].Point, e.here.lambda)
	if kernel.Mirror(d.hessian); kernel.AllFinite(d.hessian.Data) {
		return
	}
	var lost []int
	for j := range e.n {
		if !check.Finite(d.hessian.At(j, j)) {
			lost = append(lost, j)
		}
	}
	for k, entry := range d.hessian.Data {
		if !check.Finite(entry) || entry != 0 && (slices.Contains(lost, k/e.n) || slices.Contains(lost, k%e.n)) {
			d.hessian.Data[k] = 0
		}
	}
}

func (d *dense) stiffness(j int) float64 {
	d.measure()
	return math.Abs(d.hessian.At(j, j))
}

func (d *dense) spread(dst, v []float64) {
	defer d.e.release(d.e.used)
	d.measure()
	sizes := d.e.vector()[:d.e.n]
	for j := range sizes {
		sizes[j] = math.Abs(v[j])
	}
	for j := range sizes {
		dst[j], _, _ = kernel.Magnitudes(d.hessian.Row(j), sizes)
	}
}

func (d *dense) factor(effort effort) bool {
	if effort == rough {
		return false
	}
	d.measure()
	d.eliminate(d.e)
	d.reduced, d.spectrum = d.reduceMatrix(d.hessian), spectrum{}
	if effort == usual {
		return d.reduced.Rows == 0 || d.cholesky.Factorize(d.reduced, 0)
	}
	d.decompose()
	return true
}

// reduceMatrix returns ZᵀHZ.
func (d *dense) reduceMatrix(h kernel.Matrix) kernel.Matrix {
	size := len(d.remaining)
	if size == h.Rows {
		return h
	}
	reduced := kernel.NewMatrix(size, size)
	if len(d.pivots) == 0 {
		for k, j := range d.remaining {
			d.reduce(reduced.Row(k), h.Row(j))
		}
		return reduced
	}
	if size > 0 {
		columns, product := kernel.NewMatrix(h.Rows, size), kernel.NewMatrix(h.Rows, size)
		kernel.Transpose(columns, d.basis)
		kernel.AddProduct(product, 1, h, columns)
		kernel.AddProduct(reduced, 1, d.basis, product)
	}
	return reduced
}

func (d *dense) solve(dst, rhs []float64, downhill bool) {
	e := d.e
	defer e.release(e.used)
	x, force, weights := dst[:e.n], e.vector()[:e.n], e.vector()
	balance := func(load []float64) {
		kernel.MulVec(force, d.hessian, x)
		kernel.Sub(force, load, force)
	}
	load := force
	if copy(force, rhs); len(d.pivots) > 0 {
		load = e.vector()[:e.n]
		copy(load, force)
		d.particular(x, rhs[e.n:], weights)
		balance(load)
	} else {
		clear(dst)
	}
	reduced := weights[:len(d.remaining)]
	if d.reduce(reduced, force); d.decomposed {
		d.invert(reduced, force, downhill)
	} else if len(reduced) > 0 {
		d.cholesky.Solve(reduced)
	}
	if d.extend(x, reduced); len(d.pivots) > 0 {
		balance(load)
		d.multipliers(dst[e.n:], force, weights)
	}
}

func (d *dense) restore(dst, rhs []float64) {
	defer d.e.release(d.e.used)
	clear(dst)
	d.particular(dst[:d.e.n], rhs[d.e.n:], d.e.vector())
}

func (d *dense) respond(needed func(k int) float64) response {
	step := d.e.vector()
	for k := range step {
		step[k] = needed(k)
	}
	d.solve(step, step, false)
	r := response{step: step, load: needed, factor: 1}
	if d.e.Differenced {
		r.error = 1e-3 // differences of differences keep about a quarter of the digits
	}
	return r
}
