package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/cone"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/kernel"
)

// critical returns the cone of directions that keep the tight constraints and do not cross
// the loose ones, in reduced coordinates, scaled if there is a spectrum.
func (d *dense) critical() cone.Cone {
	e := d.e
	c := cone.Cone{N: len(d.remaining), Context: e.ctx}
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
		c.Normals = append(c.Normals, normal)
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
	return loose == 0 || goldfarb.NewSpan(len(d.remaining), e.proceed).Add(cancelledCurved, d.critical().Normals...) == loose
}

// kind applies the second-order conditions (Nocedal and Wright, Numerical Optimization,
// §12.5): a KKT point is a strict minimum if ∇²L is positive on the critical cone, and no
// minimum if it is negative somewhere on it.
func (d *dense) kind() optmath.PointKind {
	e := d.e
	if !d.decomposed || len(d.remaining) == 0 {
		return optmath.Minimum
	}
	flat, critical := slices.Contains(d.values, 0), d.critical()
	if !flat && slices.Min(d.values) > 0 {
		return optmath.Minimum
	}
	// search looks in the cone for curvature of sign·∇²L that is at most the margin.
	search := func(sign, margin float64) (v []float64, complete bool) {
		if len(critical.Normals) == 0 {
			k := slices.IndexFunc(d.values, func(value float64) bool { return sign*value < 0 })
			if k < 0 {
				return nil, true
			}
			return d.vectors.Row(k), true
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
			add(d.vectors.Row(k), value < 0)
		}
	}
	return found
}

func (d *dense) admit(v []float64, lean bool) {
	critical := d.critical()
	if len(critical.Normals) == 0 {
		return
	}
	scaled := make([]float64, critical.N)
	for k, j := range d.remaining {
		scaled[k] = v[j] / d.units[k]
	}
	size := kernel.Norm(scaled)
	for _, normal := range critical.Normals {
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
