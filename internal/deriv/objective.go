// Package deriv evaluates a user's function: it counts the calls, supplies missing
// derivatives from differences, and measures the noise in the values.
package deriv

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Epsilon is the relative spacing of float64 numbers.
const Epsilon = 0x1p-52

// zeroScale is the share of its starting size below which a variable is
// measured against that size and no longer against itself. Without it, no
// relative test could pass at a minimum where the variable is 0.
const zeroScale = 1e-3

// Point is a point with the value and the gradient that belong to it.
type Point struct {
	X, Grad []float64
	F       float64
}

// NewPoint returns room for a point of n variables.
func NewPoint(n int) Point {
	both := make([]float64, 2*n)
	return Point{X: both[:n:n], Grad: both[n:]}
}

// Finite reports whether the value and the gradient are finite.
func (p *Point) Finite() bool { return check.Finite(p.F) && kernel.AllFinite(p.Grad) }

// Objective evaluates a user's function, counts the calls, and supplies missing
// derivatives from differences. It is not safe for concurrent use.
type Objective struct {
	Evaluations optmath.Evaluations
	// LeastScale, if not nil, is a lower limit on each variable's Scale.
	LeastScale []float64
	// LeastSize is the size of the terms of f, where they cancel, as in a constraint.
	// Differences keep clear of their rounding.
	LeastSize float64

	function     optmath.Function
	canceled     func() bool    // nil, or asked before each call
	bounds       optmath.Bounds // with both sides, or neither
	bounded      bool
	narrowest    float64 // the least distance between a variable's bounds
	start        []float64
	unit         float64 // the size assumed for a variable that starts at 0
	largestStart float64
	zeroStart    bool // whether any variable starts at 0
	noise
	differences
	products
}

// NewObjective checks f and x0, and evaluates f at a copy of x0. The objective
// keeps x0, as the measure of the variables' sizes.
func NewObjective(f optmath.Function, x0 []float64) (*Objective, Point, error) {
	o := new(Objective)
	p, err := o.Start(f, x0, optmath.Bounds{}, nil)
	return o, p, err
}

// Start is NewObjective for a function that must not be evaluated
// outside bounds, which must not cross. The start is moved into them.
//
// Once canceled reports true, f is no longer called and every result is NaN. Only
// the value at the start is taken regardless, so that there is something to report.
func (o *Objective) Start(f optmath.Function, x0 []float64, bounds optmath.Bounds, canceled func() bool) (Point, error) {
	if f.Func == nil && f.FuncGrad == nil {
		return Point{}, check.BadInput("the function has no Func")
	}
	if len(x0) == 0 {
		return Point{}, check.BadInput("the start x0 is empty")
	}
	if err := check.Vector("x0", x0, cmp.Or(f.Variables, len(x0))); err != nil {
		return Point{}, err
	}
	o.function, o.bounded = f, bounds.Lower != nil || bounds.Upper != nil
	p := NewPoint(len(x0))
	copy(p.X, x0)
	if o.bounded {
		o.bounds, o.narrowest = bothSides(bounds, len(x0)), math.Inf(1)
		for i, upper := range o.bounds.Upper {
			o.narrowest = min(o.narrowest, upper-o.bounds.Lower[i])
		}
		if bounds.Project(p.X); !slices.Equal(p.X, x0) {
			x0 = slices.Clone(p.X)
		}
	}
	o.MeasureAgainst(x0)
	if f.FuncGrad != nil {
		o.Evaluate(&p)
	} else {
		p.F = o.Value(p.X)
	}
	if o.canceled = canceled; !check.Finite(p.F) {
		return Point{}, check.BadInput("the function is %g at the start x0, but must be finite there", p.F)
	}
	if f.FuncGrad == nil {
		o.gradientAt(p.Grad, p.X, p.F)
	}
	if !p.Finite() && !o.stopped() {
		return Point{}, check.BadInput("the gradient is not finite at the start x0")
	}
	return p, nil
}

// MeasureAgainst takes the variables' sizes from x0. One that starts at 0 is
// given the smallest size of the others, or 1 if that is less.
func (o *Objective) MeasureAgainst(x0 []float64) {
	o.start, o.unit, o.largestStart = x0, 1, kernel.MaxAbs(x0)
	o.zeroStart = slices.Contains(x0, 0)
	for _, entry := range x0 {
		if size := math.Abs(entry); size < o.unit && size > 0 {
			o.unit = size
		}
	}
}

// NoteSizes raises the size assumed for the variables that start at 0, once all of
// them have been larger.
func (o *Objective) NoteSizes(x []float64) {
	if !o.zeroStart {
		return
	}
	smallest := o.largestStart
	for i := 0; i < len(x) && smallest > o.unit; i++ {
		if o.start[i] == 0 {
			smallest = min(smallest, math.Abs(x[i]))
		}
	}
	o.unit = max(o.unit, smallest)
}

func (o *Objective) startSize(i int) float64 {
	if o.start[i] == 0 {
		return o.unit
	}
	return math.Abs(o.start[i])
}

// Scale returns the size against which a change of x[i] is measured.
func (o *Objective) Scale(x []float64, i int) float64 {
	least := zeroScale * o.startSize(i)
	if o.LeastScale != nil && o.LeastScale[i] > least {
		least = o.LeastScale[i]
	}
	if size := math.Abs(x[i]); !(size < least) {
		return size
	}
	return least
}

// RelativeSize returns the largest entry of a step from x, each measured
// against its variable's scale. It is NaN if any entry is.
func (o *Objective) RelativeSize(step, x []float64) float64 {
	largest := 0.0
	for i, entry := range step {
		if size := math.Abs(entry) / o.Scale(x, i); size > largest || math.IsNaN(size) {
			largest = size
		}
	}
	return largest
}

// X0 returns the start, which must not be written to.
func (o *Objective) X0() []float64 { return o.start }

// Bounds returns the bounds with both sides, or with neither if there are none.
func (o *Objective) Bounds() optmath.Bounds { return o.bounds }

// HasGradient reports whether gradients are the user's own, and not differences.
func (o *Objective) HasGradient() bool { return o.function.Grad != nil || o.function.FuncGrad != nil }

func (o *Objective) stopped() bool { return o.canceled != nil && o.canceled() }

// HasProducts reports whether products with the Hessian are.
func (o *Objective) HasProducts() bool { return o.function.HessVec != nil }

// Value returns f(x).
func (o *Objective) Value(x []float64) float64 {
	if o.function.Func == nil {
		return o.valueAndGradient(o.sparePoint().Grad, x)
	}
	if o.stopped() {
		return math.NaN()
	}
	o.Evaluations.Func++
	return o.function.Func(x)
}

// Gradient stores ∇f(x) in grad.
func (o *Objective) Gradient(grad, x []float64) {
	switch {
	case o.function.Grad == nil:
		o.valueAndGradient(grad, x)
	case o.stopped():
		grad[0] = math.NaN()
	default:
		o.Evaluations.Grad++
		o.function.Grad(grad, x)
	}
}

// Evaluate fills in the value and the gradient at p.X. Where the value is not
// finite, the gradient has no meaning.
func (o *Objective) Evaluate(p *Point) {
	p.F, o.unchecked = o.valueAndGradient(p.Grad, p.X), 0
}

func (o *Objective) valueAndGradient(grad, x []float64) float64 {
	switch {
	case o.function.FuncGrad == nil:
		f := o.Value(x)
		o.gradientAt(grad, x, f)
		return f
	case o.stopped():
		grad[0] = math.NaN()
		return math.NaN()
	}
	o.Evaluations.Func++
	o.Evaluations.Grad++
	return o.function.FuncGrad(grad, x)
}

// gradientAt is Gradient where the value is known, and there is no FuncGrad.
func (o *Objective) gradientAt(grad, x []float64, f float64) {
	switch {
	case !check.Finite(f):
		grad[0] = math.NaN()
	case o.function.Grad != nil:
		o.Gradient(grad, x)
	default:
		o.DifferenceGradient(grad, nil, x, f)
	}
}

// Hessian stores ∇²f(p.X) in hess. It uses p.X and p.Grad.
func (o *Objective) Hessian(hess *mat.SymDense, p *Point) {
	if o.function.Hess == nil || o.stopped() {
		o.hessianByColumns(hess, p)
		return
	}
	o.Evaluations.Hess++
	o.function.Hess(hess, p.X)
}

// HessVec stores ∇²f(p.X)·v in dst, without forming the Hessian.
func (o *Objective) HessVec(dst []float64, p *Point, v []float64) {
	if o.function.HessVec == nil || o.stopped() {
		o.differenceHessVec(dst, p, v)
		return
	}
	o.Evaluations.HessVec++
	o.function.HessVec(dst, p.X, v)
}

// Move stores from + step·direction, kept within the bounds, in x.
func (o *Objective) Move(x, from []float64, step float64, direction []float64) {
	kernel.AddScaledTo(x, from, step, direction)
	if o.bounded {
		kernel.Clamp(x, o.bounds.Lower, o.bounds.Upper)
	}
}

// Slope returns the derivative at p of f along direction, bent by the bounds.
// It is not finite if the gradient is not.
func (o *Objective) Slope(p *Point, direction []float64) float64 {
	if !o.bounded {
		return kernel.Dot(p.Grad, direction)
	}
	return kernel.BoxSlope(p.Grad, direction, p.X, o.bounds.Lower, o.bounds.Upper)
}

// bothSides fills in an open side.
func bothSides(b optmath.Bounds, n int) optmath.Bounds {
	if b.Lower == nil {
		b.Lower = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	if b.Upper == nil {
		b.Upper = slices.Repeat([]float64{math.Inf(1)}, n)
	}
	return b
}
