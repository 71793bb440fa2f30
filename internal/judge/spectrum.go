package judge

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/cone"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/kernel"
)

// spectrum is the reduced Hessian's, in units that bring its rows to one size. Its values
// have the signs of the Hessian's own, but hardly depend on the problem's units.
type spectrum struct {
	decomposed bool
	units      []float64 // by reduced variable
	values     []float64 // ascending, and 0 where the curvature failed its probe
	vectors    *mat.Dense
	scaled     kernel.Matrix
	descent    []float64 // a direction of the critical cone with negative curvature
}

func (d *dense) decompose() {
	size := d.reduced.Rows
	if d.decomposed = true; size == 0 {
		return
	}
	d.equilibrate()
	d.values, d.vectors = eigen.Decompose(d.e.ctx, mat.NewSymDense(size, d.scaled.Data))
	for k, value := range d.values {
		if !(math.Abs(value) > Roundoff && d.e.curvesAsForetold(d.direction(d.vectors.RawRowView(k)).along, value)) {
			d.values[k] = 0
		}
	}
}

// equilibrate is Ruiz's scaling, from the natural lengths.
func (d *dense) equilibrate() {
	const sweeps = 10 // each halves the exponents
	size := d.reduced.Rows
	d.units, d.scaled = make([]float64, size), kernel.NewMatrix(size, size)
	kernel.Copy(d.scaled, d.reduced)
	factors := make([]float64, size)
	for k := range d.units {
		d.units[k] = 1
	}
	for sweep := range sweeps {
		for k, j := range d.remaining {
			factors[k] = 1 / math.Sqrt(cmp.Or(kernel.MaxAbs(d.scaled.Row(k)), 1))
			if sweep == 0 {
				factors[k] = d.e.natural(j)
			}
		}
		for k, factor := range factors {
			kernel.Mul(d.scaled.Row(k), d.scaled.Row(k), factors)
			kernel.Scale(d.scaled.Row(k), factor, d.scaled.Row(k))
		}
		kernel.Mul(d.units, d.units, factors)
	}
}

// direction turns scaled, reduced coordinates into the problem's own. An entry that is
// only rounding is cleared, or a long walk would blow it up.
func (d *dense) direction(scaled []float64) direction {
	v := direction{along: make([]float64, d.e.n+d.e.m), normal: make([]float64, d.e.n+d.e.m)}
	weights, speck := make([]float64, len(scaled)), Roundoff*kernel.MaxAbs(scaled)
	for k, j := range d.remaining {
		if math.Abs(scaled[k]) > speck {
			weights[k], v.normal[j] = scaled[k]*d.units[k], scaled[k]/d.units[k]
		}
	}
	d.extend(v.along[:d.e.n], weights)
	return v
}

// invert replaces a reduced force by the move that it causes along the curved directions.
func (d *dense) invert(force, scratch []float64, downhill bool) {
	scaled := scratch[:len(force)]
	kernel.Mul(scaled, force, d.units)
	clear(force)
	for k, value := range d.values {
		if v := d.vectors.RawRowView(k); value > 0 || value < 0 && !downhill {
			kernel.AddScaled(force, kernel.Dot(v, scaled)/value, v)
		}
	}
	kernel.Mul(force, force, d.units)
}

// critical returns the cone of directions that keep the tight constraints and do not cross
// the loose ones, in reduced coordinates, scaled if there is a spectrum.
func (d *dense) critical() cone.Cone {
	e := d.e
	c := cone.Cone{N: len(d.remaining), Proceed: e.proceed}
	defer e.release(e.used)
	gradient, terms := e.vector()[:e.n], e.vector()[:e.n]
	add := func(columns []int32, slopes []float64) {
		clear(gradient)
		kernel.SparseAddScaled(gradient, 1, columns, slopes)
		normal := make([]float64, c.N)
		d.reduce(normal, gradient)
		for k := 0; k < c.N && len(d.pivots) > 0; k++ {
			kernel.Mul(terms, d.basis.Row(k), gradient)
			if math.Abs(normal[k]) <= cancelledCurved*kernel.MaxAbs(terms) {
				normal[k] = 0
			}
		}
		if d.units != nil {
			kernel.Mul(normal, normal, d.units)
		}
		c.Loose = append(c.Loose, normal)
	}
	for _, i := range e.loose {
		add(e.here.Jacobian.Row(i))
	}
	for _, j := range e.looseBounds {
		add([]int32{int32(j)}, []float64{e.activeBound(j, 0)})
	}
	return c
}

func (d *dense) independent() bool {
	e := d.e
	loose := len(e.loose) + len(e.looseBounds)
	if len(d.rows) < len(e.tight) || loose > len(d.remaining) {
		return false
	}
	return loose == 0 || goldfarb.NewSpan(len(d.remaining), e.proceed).Add(cancelledCurved, d.critical().Loose...) == loose
}

// kind applies the second-order conditions (Nocedal and Wright, Numerical Optimization,
// §12.5): a KKT point is a strict minimum if ∇²L is positive on the critical cone, and no
// minimum if it is negative somewhere on it.
func (d *dense) kind() optmath.PointKind {
	e := d.e
	if !d.decomposed || len(d.remaining) == 0 {
		return optmath.Minimum
	}
	flat, critical := slices.Contains(d.values, 0) || d.values == nil, d.critical()
	if !flat && d.values[0] > 0 {
		return optmath.Minimum
	}
	// search looks in the cone for curvature of sign·∇²L that is at most the margin.
	search := func(sign, margin float64) (v []float64, complete bool) {
		if len(critical.Loose) == 0 {
			k := slices.IndexFunc(d.values, func(value float64) bool { return sign*value < 0 })
			if k < 0 {
				return nil, true
			}
			return d.vectors.RawRowView(k), true
		}
		shifted := kernel.NewMatrix(critical.N, critical.N)
		kernel.Scale(shifted.Data, sign, d.scaled.Data)
		for k := range critical.N {
			shifted.Row(k)[k] -= margin
		}
		return critical.Search(shifted)
	}
	if level, complete := search(1, cancelledCurved); level == nil && complete && !flat {
		return optmath.Minimum
	}
	if !slices.ContainsFunc(d.values, func(value float64) bool { return value < 0 }) {
		return optmath.Inconclusive
	}
	// Without a constraint qualification, the cone may hold no feasible path.
	if d.descent, _ = search(1, -cancelledCurved); d.descent == nil || !e.LICQ && e.curvedIsActive() {
		return optmath.Inconclusive
	}
	switch rising, complete := search(-1, cancelledCurved); {
	case rising != nil || e.pressed():
		return optmath.Saddle
	case complete && !flat:
		return optmath.Maximum
	}
	return optmath.Inconclusive
}

func (e *examination) curvedIsActive() bool {
	return slices.ContainsFunc(slices.Concat(e.tight, e.loose), func(i int) bool { return !e.Constraints[i].Linear })
}

// pressed reports whether f rises on leaving some inequality or bound.
func (e *examination) pressed() bool {
	for j, held := range e.held {
		if held && !e.fixed(j) {
			return true
		}
	}
	return slices.ContainsFunc(e.tight, func(i int) bool { return !e.Constraints[i].Equality })
}

func (d *dense) doubtful() (found []direction) {
	add := func(scaled []float64, negative bool) {
		v := d.direction(scaled)
		v.negative = negative
		found = append(found, v)
	}
	if d.descent != nil && len(d.e.loose)+len(d.e.looseBounds) > 0 {
		add(d.descent, true)
	}
	for k, value := range d.values {
		if value <= 0 {
			add(d.vectors.RawRowView(k), value < 0)
		}
	}
	return found
}

func (d *dense) admit(v []float64, lean bool) {
	critical := d.critical()
	if len(critical.Loose) == 0 {
		return
	}
	scaled := make([]float64, critical.N)
	for k, j := range d.remaining {
		scaled[k] = v[j] / d.units[k]
	}
	size := kernel.Norm(scaled)
	for _, normal := range critical.Loose {
		if length := kernel.Norm(normal); lean && length > 0 {
			kernel.AddScaled(scaled, -size/length, normal)
		}
	}
	inside := critical.Project(scaled)
	if kernel.Norm(inside) <= cancelledCurved*size {
		clear(inside)
	}
	copy(v, d.direction(inside).along)
}
