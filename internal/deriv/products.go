package deriv

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// A step suits the gradient if that bends by at most this share of its change.
const mostGradientBend = 1e-2

// products is the state of an Objective's second derivatives, where they come from
// differences of the gradient. Its vectors are made on first use.
type products struct {
	unchecked    int // how many more products may skip their check
	axis, column []float64

	inColumn    bool // whether a product is a column of the Hessian
	columnIndex int
	columnAt    []float64
}

// tolerableBend is more for a noisy function, whose steps have to be long.
func (o *Objective) tolerableBend() float64 { return max(mostGradientBend, 8*o.nestedStep()) }

// hessianByColumns builds the Hessian from its products with the axes.
func (o *Objective) hessianByColumns(hess *mat.SymDense, p *Point) {
	if o.axis == nil {
		o.axis, o.column = make([]float64, len(p.X)), make([]float64, len(p.X))
	}
	o.inColumn = true
	for j := range p.X {
		o.axis[j], o.columnIndex, o.columnAt = 1, j, p.X
		o.unchecked = 0 // a column is worth its check
		o.HessVec(o.column, p, o.axis)
		o.axis[j] = 0
		for i, entry := range o.column {
			if o.needs(i) {
				hess.SetSym(i, j, entry)
			}
		}
	}
	o.inColumn = false
}

// needs reports whether entry i of a gradient or product will be used. A Hessian has
// each entry in two columns, and takes it from the one with the longer step.
func (o *Objective) needs(i int) bool {
	if !o.inColumn {
		return true
	}
	own, other := o.generousScale(o.columnAt, o.columnIndex), o.generousScale(o.columnAt, i)
	return own > other || own == other && i >= o.columnIndex
}

// differenceHessVec takes differences of the gradient along v. It shortens the
// step until the gradient is nearly linear over it. If the gradient jumps however
// short the step, as at a kink, or is lost in noise, the product is NaN.
func (o *Objective) differenceHessVec(dst []float64, p *Point, v []float64) {
	const mostShortenings, uncheckedProducts = 7, 15
	step := o.stepAlong(v, p.X)
	if !(step > 0) {
		clear(dst)
		return
	}
	if o.unchecked > 0 && o.quickDifference(dst, p, step, v) {
		o.unchecked--
		return
	}
	noise := o.differenceNoise(v)
	first, linear := o.differenceGradients(dst, p, step, v)
	if linear {
		o.unchecked = uncheckedProducts
	}
	if linear || first <= noise {
		return
	}
	change, jumps := first, false
	for k := 0; k < mostShortenings && !linear && !(change <= noise) && !jumps; k++ {
		step /= stepFactor
		change, linear = o.differenceGradients(dst, p, step, v)
		// Differences of f round a kink off, so over shorter steps it would pass for linear.
		jumps = !o.HasGradient() && change > 2*first/stepFactor
	}
	if jumps || !linear && change > first/2 || change < noise {
		kernel.Scale(dst, math.NaN(), dst)
	}
}

// quickDifference is the product at half the cost, for use while the gradient has
// lately proved linear. It reports whether it could be taken.
func (o *Objective) quickDifference(dst []float64, p *Point, step float64, v []float64) bool {
	const shorter = 256 // than a central step, which leaves about √ε
	other, from := o.sparePoint(), p.Grad
	if o.HasGradient() {
		step /= shorter
	} else {
		// Gradients from differences are too noisy for that, but may be of lower order.
		defer func(was bool) { o.Extrapolate = was }(o.Extrapolate)
		o.Extrapolate, from = false, other.Grad
		o.straddle(other.X, p.X, step, -1, v)
		o.Gradient(from, other.X)
	}
	if !o.straddle(other.X, p.X, step, 1, v) {
		return false
	}
	if o.Gradient(dst, other.X); !o.HasGradient() {
		step *= 2
	}
	kernel.Sub(dst, dst, from)
	kernel.Scale(dst, 1/step, dst)
	return kernel.AllFinite(dst)
}

// differenceNoise returns the change in vᵀ∇f that rounding may cause, with a
// margin, if gradients come from differences.
func (o *Objective) differenceNoise(v []float64) float64 {
	noise := 0.0
	for i, step := range o.steps {
		if step > 0 && !o.HasGradient() {
			noise += math.Abs(v[i]) * o.valueError(o.lastValue) / (step * o.tolerableBend())
		}
	}
	return noise
}

// differenceGradients stores the gradient's derivative along v in dst, and returns
// the size of its change. It looks a step ahead and half a step behind: over equal
// steps, a cubic would pass for linear.
func (o *Objective) differenceGradients(dst []float64, p *Point, step float64, v []float64) (change float64, linear bool) {
	other := o.sparePoint()
	centered := o.straddle(other.X, p.X, step, 1, v)
	o.Gradient(dst, other.X)
	o.straddle(other.X, p.X, step, -0.5, v)
	o.Gradient(other.Grad, other.X)
	bend := 0.0
	for i, ahead := range dst {
		forward, backward := ahead-p.Grad[i], 2*(p.Grad[i]-other.Grad[i])
		if !centered {
			forward = (ahead - other.Grad[i]) / 1.5
			backward = forward
		}
		dst[i] = (forward + 2*backward) / (3 * step)
		change += math.Abs(v[i] * dst[i] * step)
		bend += math.Abs(v[i] * (forward - backward))
	}
	return change, check.Finite(change) && bend <= o.tolerableBend()*change
}

// stepAlong returns the multiple of v over which to difference the gradient:
// the variables' own steps, averaged by their shares of v.
func (o *Objective) stepAlong(v, x []float64) float64 {
	var weighted, weights, size float64
	if o.HasGradient() {
		floor := zeroScale * max(o.largestStart, o.unit)
		scales := o.sparePoint().X[:len(x)]
		for i, entry := range x {
			if scales[i] = math.Abs(entry); scales[i] < floor || o.LeastScale != nil { // else no floor can matter
				scales[i] = o.generousScale(x, i)
			}
		}
		weighted, weights, size = kernel.Magnitudes(v, scales)
		weighted *= o.centralStep()
	} else {
		weighted, weights, size = kernel.Magnitudes(v, o.steps)
		weighted *= o.nestedStep() / o.centralStep()
	}
	step := weighted / weights / size
	if o.bounded && 2*step*size > o.narrowest {
		for i, entry := range v {
			if lower, upper := o.bounds.At(i); 2*step*math.Abs(entry) > upper-lower {
				step = (upper - lower) / (2 * math.Abs(entry))
			}
		}
	}
	return powerOfTwo(step)
}

// straddle stores x + share·step·v in dst. If x ± step·v do not both lie within the
// bounds, it shifts x inwards until they do, and reports false.
func (o *Objective) straddle(dst, x []float64, step, share float64, v []float64) (centered bool) {
	if o.bounded && o.pushesOut(x, step, v) {
		for i, entry := range v {
			reach := math.Abs(step * entry)
			dst[i] = min(max(x[i], o.bounds.Lower[i]+reach), o.bounds.Upper[i]-reach)
		}
		o.Move(dst, dst, share*step, v)
		return false
	}
	kernel.AddScaledTo(dst, x, share*step, v)
	return true
}

func (o *Objective) pushesOut(x []float64, step float64, v []float64) bool {
	x, lower, upper := x[:len(v)], o.bounds.Lower[:len(v)], o.bounds.Upper[:len(v)]
	for i, entry := range v {
		if ahead, behind := x[i]+step*entry, x[i]-step*entry; ahead < lower[i] || behind < lower[i] || ahead > upper[i] || behind > upper[i] {
			return true
		}
	}
	return false
}
