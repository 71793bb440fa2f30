package judge

import (
	"cmp"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// Where the inertia does not prove a minimum, a sparse system looks for its softest direction.

// isMerelyFlat reports whether a problem that is not small has a flat direction, no
// negative one and a short Newton step. A spectrum would then prove no more, and its many walks outlast the solve.
func (f *factored) isMerelyFlat() bool {
	const small = 50
	if f.e.n <= small || f.definite || !f.exact() {
		return false
	}
	f.weigh()
	if f.measureIndependence(); !f.positive(cancelledCurved) {
		return false
	}
	f.findSoftest()
	e := f.e
	defer e.release(e.used)
	step := e.vector()
	f.backSolve(step, e.here.residual)
	for j, move := range step[:e.n] {
		if !(math.Abs(move) <= e.Tolerance*e.natural(j)) {
			return false
		}
	}
	return true
}

// findSoftest finds the direction of least curvature by inverse iteration, with a shift that
// is just enough. It leaves the factor without a shift, which skips flat directions.
func (f *factored) findSoftest() {
	const bisections, ample = 5, 2
	if f.definite, f.softest, f.enough = f.positive(0), nil, 0; f.definite {
		f.pinResting()
		return
	}
	low, high := cancelledCurved, cancelledCurved
	if !f.positive(high) {
		high = ample
		for range bisections {
			if middle := math.Sqrt(low * high); f.positive(middle) {
				high = middle
			} else {
				low = middle
			}
		}
		f.positive(high)
	}
	f.iterateInversely()
	if f.softest.negative = high > low; f.softest.negative {
		f.enough = high
	}
	f.positive(0)
}

// iterateInversely finds the softest direction of the last factor, and the curvature along it.
func (f *factored) iterateInversely() {
	const iterations = 20
	e := f.e
	v := direction{along: make([]float64, e.n+e.m), normal: make([]float64, e.n+e.m)}
	for j := range e.n {
		v.along[j] = deriv.Scatter(j)
	}
	for k := 0; k < iterations && e.proceed(); k++ {
		kernel.Mul(v.normal[:e.n], f.weights, v.along[:e.n])
		f.backSolve(v.along, v.normal)
		clear(v.along[e.n:])
		kernel.Scale(v.along, 1/cmp.Or(kernel.MaxAbs(v.along), 1), v.along)
	}
	for j, entry := range v.along { // rounding, which a long walk would blow up
		if math.Abs(entry) <= Roundoff {
			v.along[j] = 0
		}
	}
	f.softest, f.curvature = &v, 0
	f.hessian.DoNonZero(func(i, j int, entry float64) {
		if f.curvature += entry * v.along[i] * v.along[j]; i != j {
			f.curvature += entry * v.along[i] * v.along[j]
		}
	})
}

func (f *factored) kind() optmath.PointKind {
	e := f.e
	switch {
	case f.definite:
		return optmath.Minimum
	case f.softest == nil || !f.softest.negative || len(e.loose)+len(e.looseBounds) > 0 || !e.LICQ && e.curvedIsActive(),
		f.curvature >= 0 || !e.curvesAsForetold(f.softest.along, f.curvature):
		return optmath.Inconclusive
	case e.pressed() || f.inertia.Positive > len(e.tight):
		return optmath.Saddle
	case f.exact() && f.inertia.Zero == 0:
		return optmath.Maximum
	}
	return optmath.Inconclusive
}

func (f *factored) doubtful() []direction {
	if f.softest == nil || kernel.MaxAbs(f.softest.along) == 0 {
		return nil
	}
	return []direction{*f.softest}
}

func (f *factored) admit([]float64, bool) {} // a walk bends along the bounds, and stops at the constraints
