package run

import (
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

// Steps of differences, relative to a variable's scale. The first two balance
// rounding against truncation; they are where the search for a step begins.
const (
	centralStep  = 6e-6 // ε^(1/3)
	nestedStep   = 1e-4 // ε^(1/4), for differences of differences
	shortestStep = 1e-12
	longestStep  = 1e6
	stepFactor   = 16 // by which an unsuitable step is changed
)

// A step suits f if f changes by leastChange of its size, which stands clear of
// rounding, and bends by at most mostBend of it. It suits the gradient if that
// bends by at most mostGradientBend of its change.
const (
	leastChange      = 1e-12
	mostBend         = 1e-5
	mostGradientBend = 1e-2
)

// oneSided has the order of fd.Central, and serves beside a bound.
var oneSided = fd.Formula{
	Stencil:    []fd.Point{{Loc: 0, Coeff: -1.5}, {Loc: 1, Coeff: 2}, {Loc: 2, Coeff: -0.5}},
	Derivative: 1,
	Step:       centralStep,
}

// differences is the state of an Objective's finite differences. Its vectors
// are made on first use.
type differences struct {
	extrapolate bool      // whether gradients are of fourth order, at twice the cost
	valueSize   float64   // |f| where the first gradient was taken
	steps       []float64 // of the last gradient, by variable
	shifted     []float64
	spare       *Point
	axis        []float64
	column      []float64
}

func (o *Objective) sparePoint() *Point {
	if o.spare == nil {
		o.spare = new(NewPoint(len(o.start)))
	}
	return o.spare
}

// generousScale is Scale, except that a variable that started at 0 is taken to be
// of the largest size. A step that is too long shows it; a short one may not.
func (o *Objective) generousScale(x []float64, i int) float64 {
	if o.start[i] == 0 {
		return max(o.Scale(x, i), zeroScale*o.largestStart)
	}
	return o.Scale(x, i)
}

// DifferenceGradient stores central differences of f at x, where it has the
// given value, in grad. If uncertainty is not nil, the differences are of fourth
// order, and it receives an estimate of each one's error.
func (o *Objective) DifferenceGradient(grad, uncertainty, x []float64, value float64) {
	if o.shifted == nil {
		o.shifted, o.steps, o.valueSize = make([]float64, len(x)), make([]float64, len(x)), math.Abs(value)
	}
	copy(o.shifted, x)
	for i := range x {
		partial := partial{objective: o, index: i, center: x[i], value: value}
		slope, step := partial.search(o.Scale(x, i))
		grad[i], o.steps[i] = slope, math.Abs(step)
		if step != 0 && (o.extrapolate || uncertainty != nil) {
			grad[i] = richardson(partial.difference(step/2), slope)
		}
		if uncertainty != nil {
			uncertainty[i] = partial.uncertainty(grad[i], step)
		}
	}
}

// richardson cancels the leading error of differences at a step and its double.
func richardson(fine, coarse float64) float64 { return fine + (fine-coarse)/3 }

// partial is f as a function of one variable.
type partial struct {
	objective     *Objective
	index         int
	center, value float64
	oneSided      bool
	change, bend  float64 // the largest |f − value|, and the second difference, last seen
}

// search returns a difference and its step, which it adapts to f: neither the
// size of x nor that of f tells over what distance f is smooth.
func (p *partial) search(scale float64) (slope, step float64) {
	size := max(math.Abs(p.value), p.objective.valueSize, p.objective.LeastSize)
	for length, direction := centralStep*scale, 0; ; {
		if step = p.fit(length); step == 0 {
			return 0, 0
		}
		previous := slope
		slope = p.difference(step)
		tooLong := !Finite(slope) || size > 0 && math.Abs(p.bend) > mostBend*size
		switch {
		case direction > 0 && !Finite(slope):
			return previous, p.fit(length / stepFactor)
		case direction <= 0 && tooLong && length > shortestStep*scale:
			length, direction = length/stepFactor, -1
		case direction >= 0 && p.change < leastChange*max(math.Abs(p.value), p.objective.LeastSize) && length < longestStep*scale:
			length, direction = length*stepFactor, 1
		default:
			return slope, step
		}
	}
}

// fit chooses a stencil that stays within the bounds, and returns its step.
func (p *partial) fit(length float64) float64 {
	lower, upper := p.objective.bounds.At(p.index)
	below, above := p.center-lower, upper-p.center
	p.oneSided = min(below, above) < length
	if p.oneSided {
		length = min(length, max(below, above)/2)
	}
	length = powerOfTwo(length)
	if p.oneSided && below > above {
		return -length
	}
	return length
}

func (p *partial) difference(step float64) float64 {
	settings := fd.Settings{Formula: fd.Central, Step: step, OriginKnown: true, OriginValue: p.value}
	if p.oneSided {
		settings.Formula = oneSided
	}
	p.change, p.bend = 0, 0
	slope := fd.Derivative(p.at, p.center, &settings)
	if p.oneSided {
		p.bend = 2 * (p.bend - 3*step*slope) / 5 // the samples sum to 3hf′ + 5h²f″/2
	}
	return slope
}

func (p *partial) at(t float64) float64 {
	o := p.objective
	lower, upper := o.bounds.At(p.index)
	o.shifted[p.index] = min(max(t, lower), upper)
	f := o.Value(o.shifted)
	o.shifted[p.index] = p.center
	p.change, p.bend = max(p.change, math.Abs(f-p.value)), p.bend+(f-p.value)
	return f
}

// uncertainty compares a fourth-order slope with one at half its step, which
// shows truncation and noise, and adds the rounding of f, which may not show.
func (p *partial) uncertainty(slope, step float64) float64 {
	if step == 0 {
		return 0
	}
	finer := richardson(p.difference(step/4), p.difference(step/2))
	return math.Abs(finer-slope) + Epsilon*math.Abs(p.value/step)
}

// hessianByColumns builds the Hessian from its products with the axes.
func (o *Objective) hessianByColumns(hess *mat.SymDense, p *Point) {
	if o.axis == nil {
		o.axis, o.column = make([]float64, len(p.X)), make([]float64, len(p.X))
	}
	for j := range p.X {
		o.axis[j] = 1
		o.HessVec(o.column, p, o.axis)
		o.axis[j] = 0
		for i, entry := range o.column {
			// Of the two estimates of an entry, keep the one from the longer step.
			if i >= j || o.generousScale(p.X, j) > o.generousScale(p.X, i) {
				hess.SetSym(i, j, entry)
			}
		}
	}
}

// differenceHessVec takes differences of the gradient along v. It shortens the
// step until the gradient is nearly linear over it. If the gradient jumps however
// short the step, as at a kink, or is lost in noise, the product is NaN.
func (o *Objective) differenceHessVec(dst []float64, p *Point, v []float64) {
	const mostShortenings = 7
	step := o.stepAlong(p.X, v)
	if !(step > 0) {
		clear(dst)
		return
	}
	noise := o.differenceNoise(p.F, v)
	first, linear := o.differenceGradients(dst, p, step, v)
	if linear || first <= noise {
		return
	}
	change := first
	for k := 0; k < mostShortenings && !linear && !(change <= noise); k++ {
		step /= stepFactor
		change, linear = o.differenceGradients(dst, p, step, v)
	}
	if !linear && change > first/2 || change < noise {
		dst[0] = math.NaN()
	}
}

// differenceNoise returns the change in vᵀ∇f that rounding may cause, with a
// margin, if gradients come from differences.
func (o *Objective) differenceNoise(f float64, v []float64) float64 {
	noise := 0.0
	for i, step := range o.steps {
		if step > 0 && !o.HasGradient() {
			noise += math.Abs(v[i]*f) * Epsilon / (step * mostGradientBend)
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
	return change, Finite(change) && bend <= mostGradientBend*change
}

// stepAlong returns the multiple of v over which to difference the gradient:
// the variables' own steps, averaged by their shares of v.
func (o *Objective) stepAlong(x, v []float64) float64 {
	size := kernel.MaxAbs(v)
	weighted, weights, room := 0.0, 0.0, math.Inf(1)
	for i, entry := range v {
		share := math.Abs(entry) / size
		if !(share > 0) {
			continue
		}
		step := centralStep * o.generousScale(x, i)
		if !o.HasGradient() {
			step = o.steps[i] * nestedStep / centralStep
		}
		weighted, weights = weighted+share*step, weights+share
		if o.bounded {
			lower, upper := o.bounds.At(i)
			room = min(room, (upper-lower)/(2*share))
		}
	}
	return powerOfTwo(min(weighted/weights, room) / size)
}

// powerOfTwo rounds a step down so that adding it to x is exact.
func powerOfTwo(step float64) float64 {
	const exponentBits = 0x7ff << 52
	if !(step > 0) {
		return 0
	}
	return math.Float64frombits(math.Float64bits(step) & exponentBits)
}

// straddle stores x + share·step·v in dst. If x ± step·v do not both lie within the
// bounds, it shifts x inwards until they do, and reports false.
func (o *Objective) straddle(dst, x []float64, step, share float64, v []float64) (centered bool) {
	centered = true
	if o.bounded {
		for i, entry := range v {
			lower, upper := o.bounds.At(i)
			reach := math.Abs(step * entry)
			dst[i] = min(max(x[i], lower+reach), upper-reach)
			centered = centered && dst[i] == x[i]
		}
		x = dst
	}
	o.move(dst, x, share*step, v)
	return centered
}
