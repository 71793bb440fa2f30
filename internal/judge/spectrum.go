package judge

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/kernel"
)

// spectrum splits the reduced Hessian into conjugate directions, each with a curvature that
// has passed its probe or counts as 0. The signs are those of the eigenvalues (Sylvester's law).
//
// The stiffest variables are eliminated first, as in Cholesky's method with pivoting, and
// only what is left is given eigenvectors. Those of the whole would mix a sound variable
// with one whose curvature is fading.
type spectrum struct {
	decomposed bool
	units      []float64     // by reduced variable; they bring the Hessian's rows to one size
	scaled     kernel.Matrix // the reduced Hessian in those units
	vectors    kernel.Matrix // a direction in each row
	values     []float64
	eliminated []bool    // by reduced variable
	descent    []float64 // a direction of the critical cone with negative curvature
}

func (d *dense) decompose() {
	size := d.reduced.Rows
	if d.decomposed = true; size == 0 {
		return
	}
	d.equilibrate()
	d.vectors, d.values, d.eliminated = kernel.NewMatrix(size, size), make([]float64, size), make([]bool, size)
	left, untried := kernel.NewMatrix(size, size), make([]int, size)
	kernel.Copy(left, d.scaled)
	for k := range size {
		d.vectors.Row(k)[k], untried[k] = 1, k
	}
	stiffness := func(k int) float64 { return left.At(k, k) * math.Pow(d.e.travelled(d.remaining[k])/d.units[k], 2) }
	for len(untried) > 0 && d.e.proceed() {
		k := slices.MaxFunc(untried, func(k, l int) int { return cmp.Compare(stiffness(k), stiffness(l)) })
		untried = slices.DeleteFunc(untried, func(l int) bool { return l == k })
		if d.isPivot(left, k) && d.holds(d.vectors.Row(k), left.At(k, k)) {
			d.pivotOn(left, k)
		}
	}
	d.decomposeRest(left)
}

func (d *dense) lengthInUnits(k int) float64 { return d.e.natural(d.remaining[k]) / d.units[k] }

func (d *dense) holds(scaled []float64, curvature float64) bool {
	return d.e.curvesAsForetold(d.direction(scaled).along, curvature)
}

// isPivot reports whether a curvature is positive, and not dwarfed by a mixed derivative.
func (d *dense) isPivot(left kernel.Matrix, k int) bool {
	for l, entry := range left.Row(k) {
		if !d.eliminated[l] && entry*entry > 4*left.At(k, k)*(math.Abs(left.At(l, l))+Roundoff) {
			return false
		}
	}
	return left.At(k, k) > Roundoff
}

func (d *dense) pivotOn(left kernel.Matrix, k int) {
	d.values[k], d.eliminated[k] = left.At(k, k), true
	for l, done := range d.eliminated {
		if share := left.At(l, k) / d.values[k]; !done && share != 0 {
			kernel.AddScaled(left.Row(l), -share, left.Row(k))
			kernel.AddScaled(d.vectors.Row(l), -share, d.vectors.Row(k))
		}
	}
}

// decomposeRest turns the directions that are left into eigenvectors, in natural lengths.
func (d *dense) decomposeRest(left kernel.Matrix) {
	var rest []int
	for k, done := range d.eliminated {
		if !done {
			rest = append(rest, k)
		}
	}
	if len(rest) == 0 {
		return
	}
	natural, before := mat.NewSymDense(len(rest), nil), kernel.NewMatrix(len(rest), left.Cols)
	for a, k := range rest {
		kernel.Scale(before.Row(a), d.lengthInUnits(k), d.vectors.Row(k))
		for b, l := range rest[:a+1] {
			if entry := left.At(k, l); math.Abs(entry) > Roundoff {
				natural.SetSym(a, b, entry*d.lengthInUnits(k)*d.lengthInUnits(l))
			}
		}
	}
	values, vectors := eigen.Decompose(d.e.ctx, natural)
	for a, value := range values {
		v := d.vectors.Row(rest[a])
		if kernel.MulTransVec(v, before, vectors.RawRowView(a)); value != 0 && d.holds(v, value) {
			d.values[rest[a]] = value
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
	weights, speck := make([]float64, len(scaled)), 0.0
	for k, entry := range scaled {
		speck = max(speck, Roundoff*math.Abs(entry)/d.lengthInUnits(k))
	}
	for k, j := range d.remaining {
		if math.Abs(scaled[k]) <= min(speck*d.lengthInUnits(k), Roundoff*kernel.MaxAbs(scaled)) {
			continue
		}
		if weights[k] = scaled[k] * d.units[k]; !d.eliminated[k] {
			v.normal[j] = weights[k] / d.e.natural(j) / d.e.natural(j)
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
		if v := d.vectors.Row(k); value > 0 || value < 0 && !downhill {
			kernel.AddScaled(force, kernel.Dot(v, scaled)/value, v)
		}
	}
	kernel.Mul(force, force, d.units)
}
