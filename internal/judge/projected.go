package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// Without the entries of ∇²L, a sparse system factorizes K with weights in their place.
// That projects on the tight constraints, and conjugate gradients do the rest (Gould,
// Hribar and Nocedal, SIAM J. Sci. Comput. 23, 2001).

func (f *factored) multiply(dst, v []float64) {
	e := f.e
	e.Sparse.Product(dst[:e.n], e.trials[given].X, e.here.lambda, v[:e.n])
	e.dropHeld(dst)
}

// sampleSizes takes the size of each row of ∇²L from two products.
func (f *factored) sampleSizes() {
	e := f.e
	defer e.release(e.used)
	v, product := e.vector(), e.vector()
	clear(f.diagonal)
	for sample := range 2 {
		for j := range e.n {
			if v[j] = deriv.Scatter(sample*e.n+j) / 2; e.fixed(j) {
				v[j] = 0
			}
		}
		e.Sparse.Product(product[:e.n], e.trials[given].X, e.here.lambda, v[:e.n])
		for j, entry := range product[:e.n] {
			if check.Finite(entry) {
				f.diagonal[j] = max(f.diagonal[j], math.Abs(entry))
			}
		}
	}
}

// searchByProducts solves for a load that has no pattern, as [krylov] does, and reports
// whether it met only positive curvature.
func (f *factored) searchByProducts() bool {
	e := f.e
	if _, ok := f.factorize(0, 1, e.tight, e.held); !ok {
		return false
	}
	load := make([]float64, e.n+e.m)
	for j, weight := range f.weights {
		load[j] = deriv.Scatter(j) * math.Sqrt(weight)
	}
	f.softest = nil
	f.definite = f.conjugateGradients(load, load, unseenLoad/math.Sqrt(float64(e.n)))
	if f.softest == nil {
		clear(load[e.n:])
		f.softest = f.directionAlong(load, false)
	}
	return f.definite
}

func (f *factored) directionAlong(v []float64, negative bool) *direction {
	d := &direction{along: slices.Clone(v), normal: make([]float64, len(v)), negative: negative}
	clear(d.along[f.e.n:])
	kernel.Mul(d.normal[:f.e.n], f.weights, v[:f.e.n])
	return d
}

// conjugateGradients solves until a share of the residual is left, and reports whether it
// got there. It keeps the first direction that stopped it.
func (f *factored) conjugateGradients(dst, rhs []float64, share float64) bool {
	const mostProducts = 1000
	e, n := f.e, f.e.n
	defer e.release(e.used)
	residual, projected, along, product := e.vector(), e.vector(), e.vector(), e.vector()
	copy(residual, rhs)
	f.restore(dst, residual)
	f.multiply(product, dst)
	kernel.Sub(residual[:n], residual[:n], product[:n])
	clear(residual[n:])
	clear(along)
	first, last := 0.0, math.Inf(1)
	for k := 0; k < mostProducts && e.proceed(); k++ {
		// What the constraints carry goes to their multipliers, which keeps the residual small.
		f.backSolve(projected, residual)
		kernel.Add(dst[n:], dst[n:], projected[n:])
		kernel.Mul(residual[:n], f.weights, projected[:n])
		size := kernel.Dot(residual[:n], projected[:n])
		if first = max(first, size); size <= share*share*first {
			return true
		}
		kernel.AddScaledTo(along[:n], projected[:n], size/last, along[:n])
		f.multiply(product, along)
		kernel.Mul(projected[:n], f.weights, along[:n])
		curvature, flat := kernel.Dot(along[:n], product[:n]), cancelledCurved*kernel.Dot(along[:n], projected[:n])
		if !(curvature > flat) {
			if f.softest == nil {
				f.softest, f.curvature = f.directionAlong(along, curvature < -flat), curvature
			}
			return false
		}
		kernel.AddScaled(dst[:n], size/curvature, along[:n])
		kernel.AddScaled(residual[:n], -size/curvature, product[:n])
		last = size
	}
	return false
}

// fitSparsely is fitMultipliers for a large problem. It solves with all the candidates as
// equations, drops those that pull the wrong way, and takes back any that are then crossed.
func (f *factored) fitSparsely(sizes []float64, candidates []int) {
	const mostRounds = 6
	e, at := f.e, f.e.here
	f.measure()
	held, dropped := make([]bool, e.n), make([]bool, e.m)
	largest := kernel.MaxAbs(sizes)
	for j, size := range sizes {
		relative := max(size/largest, math.Sqrt(deriv.Epsilon))
		f.weights[j], held[j] = relative*relative, e.activeBound(j, 1) != 0
	}
	load, step, forces := make([]float64, e.n+e.m), make([]float64, e.n+e.m), make([]float64, e.n)
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		rows := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return dropped[i] })
		if _, ok := f.factorize(0, 1, rows, held); !ok {
			return
		}
		for j, slope := range at.Grad {
			if load[j] = -slope; held[j] {
				load[j] = 0
			}
		}
		e.Sparse.Matrix.SolveRefined(step, load)
		copy(at.lambda, step[e.n:])
		at.lagrangianGradient(forces)
		changed = false
		for _, i := range candidates {
			columns, slopes := at.Jacobian.Row(i)
			if !e.Constraints[i].Equality && (at.lambda[i] < 0 || dropped[i] && kernel.SparseDot(columns, slopes, step) > 0) {
				dropped[i], changed = !dropped[i], true
			}
		}
		for j, force := range forces {
			if pressed := e.activeBound(j, force)*force < 0; pressed != held[j] && math.Abs(force) > e.roundings[j] {
				held[j], changed = pressed, true
			}
		}
	}
}
