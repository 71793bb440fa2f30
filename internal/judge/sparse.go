package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// Sparse gives ∇²L without a dense matrix. All the Jacobians of its problem have one pattern.
type Sparse struct {
	// Pattern is that of the upper triangle, and Fill stores its entries.
	Pattern *sparse.CSR
	Fill    func(entries, x, lambda []float64)
	// Product stores ∇²L·v. It stands in for them if Pattern is nil.
	Product func(dst, x, lambda, v []float64)
	// Matrix has those two patterns, and is overwritten. A solver may lend its own.
	Matrix *ldl.KKT
}

// factored is the system as a sparse LDLᵀ. Its inertia is the second-order test: ∇²L is
// positive along the tight constraints exactly if K has n positive eigenvalues (Nocedal
// and Wright, Numerical Optimization, Theorem 16.3). What is not in the working set
// keeps its place in the pattern, with zeros, so the ordering is done once.
type factored struct {
	e       *examination
	hessian sparse.CSR
	known   bool
	// diagonal holds the size of ∇²L in each variable, and weights that of its whole row.
	diagonal, weights []float64

	inertia   ldl.Inertia
	definite  bool
	softest   *direction
	curvature float64 // along it
	// enough is a shift that makes ∇²L positive, or 0, and shift is that of the last factor.
	enough, shift float64
	pinned        []bool // the variables that the last factor holds

	independenceKnown, isIndependent bool
}

func (f *factored) reset(e *examination) system {
	*f = factored{e: e, hessian: f.hessian, diagonal: f.diagonal, weights: f.weights}
	return f
}

func (f *factored) forget() { f.known = false }

func (f *factored) exact() bool { return f.e.Sparse.Pattern != nil }

func (f *factored) measure() {
	e := f.e
	if f.known {
		return
	}
	if f.known = true; f.diagonal == nil {
		f.diagonal, f.weights = make([]float64, e.n), make([]float64, e.n)
		f.hessian = *cmp.Or(e.Sparse.Pattern, &sparse.CSR{Rows: e.n, Cols: e.n, Start: make([]int, e.n+1)})
		f.hessian.Value = make([]float64, len(f.hessian.Index))
	}
	if !f.exact() {
		f.sampleSizes()
		return
	}
	e.Sparse.Fill(f.hessian.Value, e.trials[given].X, e.here.lambda)
	for i := range e.n {
		columns, entries := f.hessian.Row(i)
		if f.diagonal[i] = 0; slices.Contains(columns, int32(i)) {
			f.diagonal[i] = math.Abs(entries[slices.Index(columns, int32(i))])
		}
	}
}

func (f *factored) stiffness(j int) float64 {
	f.measure()
	return f.diagonal[j]
}

func (f *factored) spread(dst, v []float64) {
	if f.measure(); !f.exact() {
		for j, size := range f.diagonal {
			dst[j] = size * math.Abs(v[j])
		}
		return
	}
	clear(dst)
	for i := range f.e.n {
		columns, entries := f.hessian.Row(i)
		for k, j := range columns {
			if dst[i] += math.Abs(entries[k] * v[j]); int(j) != i {
				dst[j] += math.Abs(entries[k] * v[i])
			}
		}
	}
}

// weigh gives each variable a weight that outweighs its row of ∇²L, and is not 0.
func (f *factored) weigh() {
	const least = 1e-3 // of the mean
	f.spread(f.weights, slices.Repeat([]float64{1}, f.e.n))
	floor := cmp.Or(least*kernel.Sum(f.weights)/float64(f.e.n), kernel.MaxAbs(f.e.here.Grad), 1)
	for j, weight := range f.weights {
		f.weights[j] = max(weight, floor)
	}
}

// factorize factorizes K for some constraints and held variables, with curved·∇²L +
// shift·weights in its corner. The inertia is that of those constraints and the free variables.
func (f *factored) factorize(curved, shift float64, rows []int, held []bool) (inertia ldl.Inertia, ok bool) {
	e := f.e
	if f.measure(); e.Sparse.Matrix == nil {
		matrix, err := ldl.NewKKT(e.ctx, &f.hessian, &e.here.Jacobian, 0, e.MaxMemory)
		if err != nil {
			return inertia, false
		}
		e.Sparse.Matrix = matrix
	}
	k, jacobian := e.Sparse.Matrix, &e.trials[given].Jacobian
	kernel.Scale(k.Hessian.Value, curved, f.hessian.Value)
	kernel.Scale(k.Diagonal[:e.n], shift, f.weights)
	kernel.Affine(k.Diagonal[e.n:], 0, e.here.Values, -1)
	clear(k.Jacobian.Value)
	for _, i := range rows {
		_, slopes := jacobian.Row(i)
		copy(k.Jacobian.Value[jacobian.Start[i]:], slopes)
		k.Diagonal[e.n+i] = 0
	}
	f.shift, f.pinned = shift, held
	k.Hold(&k.Hessian, held)
	k.Hold(&k.Jacobian, held)
	heldCount := 0
	for j, isHeld := range held {
		if isHeld {
			k.Diagonal[j] = 1
			heldCount++
		}
	}
	const threshold = 1e-3
	defer func(threshold, cancelled float64) { k.Threshold, k.Cancelled = threshold, cancelled }(k.Threshold, k.Cancelled)
	k.Threshold, k.Cancelled = threshold, max(cancelledLinear, deriv.Epsilon*float64(e.n+e.m))
	inertia, err := k.Factorize(k.Diagonal)
	inertia.Positive, inertia.Negative = inertia.Positive-heldCount, inertia.Negative-(e.m-len(rows))
	return inertia, err == nil
}

// positive factorizes the working set's K with a shift, and reports whether ∇²L is then positive along it.
func (f *factored) positive(shift float64) bool {
	inertia, ok := f.factorize(1, shift, f.e.tight, f.e.held)
	if shift == 0 {
		f.inertia = inertia
	}
	return ok && inertia.Negative+inertia.Zero == len(f.e.tight)
}

func (f *factored) factor(effort effort) bool {
	e := f.e
	switch {
	case effort == rough:
		return false
	case effort == thorough && MatrixIsCheap(e.n, e.MaxMemory) && f.isMerelyFlat():
		return true
	case effort == thorough && MatrixIsCheap(e.n, e.MaxMemory):
		e.system = &e.dense
		return e.dense.factor(thorough)
	case effort == thorough && f.definite && e.m > 0:
		// The probe failed: at an inflection, or where the curvature is at the limit of float64. Walks can tell which.
		f.weigh()
		f.iterateInversely()
		return false
	case effort == thorough && (!f.exact() || e.Sparse.Matrix == nil):
		return false
	}
	f.measure()
	if effort == thorough || !f.exact() || len(e.loose)+len(e.looseBounds) > 0 {
		f.weigh()
		f.measureIndependence()
	}
	switch {
	case !f.exact():
		return f.searchByProducts() || !MatrixIsCheap(e.n, e.MaxMemory)
	case effort == thorough:
		f.findSoftest()
		return true
	}
	if f.definite = f.positive(0); f.definite && !f.independenceKnown {
		f.independenceKnown, f.isIndependent = true, f.inertia.Zero == 0
	}
	if f.definite {
		f.pinResting()
	}
	return f.definite
}

// pinResting makes the solves leave alone the variables that rest on a bound without a
// force. The inertia has shown the curvature in them. Other constraints often keep thousands
// of them there, as an empty tank stays empty, and the bounds would bend every step.
func (f *factored) pinResting() {
	e := f.e
	if len(e.looseBounds) == 0 || MatrixIsCheap(e.n, e.MaxMemory) || !e.holds() {
		return
	}
	pinned := slices.Clone(e.held)
	for _, j := range e.looseBounds {
		lower, upper := e.Bounds.At(j)
		pinned[j] = e.here.X[j] == lower || e.here.X[j] == upper
	}
	if !slices.Equal(pinned, e.held) {
		f.factorize(1, 0, e.tight, pinned)
	}
}

func (f *factored) measureIndependence() {
	if e := f.e; !f.independenceKnown {
		held := slices.Clone(e.held)
		for _, j := range e.looseBounds {
			held[j] = true
		}
		inertia, ok := f.factorize(0, 1, slices.Concat(e.tight, e.loose), held)
		f.independenceKnown, f.isIndependent = true, ok && inertia.Zero == 0
	}
}

func (f *factored) independent() bool {
	if !f.independenceKnown { // then there is no factor to lose
		f.weigh()
		f.measureIndependence()
	}
	return f.isIndependent
}

// backSolve solves with the last factor. dst may be rhs.
func (f *factored) backSolve(dst, rhs []float64) {
	e := f.e
	defer e.release(e.used)
	load := e.vector()
	clear(load[copy(load, rhs[:e.n]):])
	for _, i := range e.tight {
		load[e.n+i] = rhs[e.n+i]
	}
	for j, pinned := range f.pinned {
		if pinned {
			load[j] = 0
		}
	}
	if e.Sparse.Matrix == nil || !e.Sparse.Matrix.Complete() {
		clear(dst)
		return
	}
	e.Sparse.Matrix.SolveRefined(dst, load)
}

func (f *factored) solve(dst, rhs []float64, downhill bool) {
	if !f.exact() {
		f.conjugateGradients(dst, rhs, stepResidual)
		return
	}
	shift := 0.0
	if downhill {
		shift = f.enough
	}
	if shift != f.shift {
		f.positive(shift)
	}
	f.backSolve(dst, rhs)
}

func (f *factored) restore(dst, rhs []float64) {
	clear(dst[:f.e.n])
	copy(dst[f.e.n:], rhs[f.e.n:])
	f.backSolve(dst, dst)
	clear(dst[f.e.n:])
}

func (f *factored) respond(needed func(k int) float64) response {
	r := response{step: f.e.vector(), load: needed, factor: 1}
	for k := range r.step {
		r.step[k] = needed(k)
	}
	if f.solve(r.step, r.step, false); !f.exact() {
		r.error = stepResidual
	}
	return r
}

// MultipliersAt returns those that go with the Better point of the last verdict.
func (j *Judge) MultipliersAt(better *Point) []float64 {
	for k := range j.trials {
		if t := &j.trials[k]; &t.Point == better {
			return slices.Clone(t.lambda)
		}
	}
	return slices.Clone(j.examination.Lambda)
}
