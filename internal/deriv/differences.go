package deriv

import (
	"math"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Limits on the step of a difference, relative to a variable's scale. That is only a guess for
// a variable near 0, so a step may be as short as its digits allow, and as short again.
const (
	shortestStep = 1e-12
	longestStep  = 1e6
	stepFactor   = 16 // by which an unsuitable step is changed
)

// oneSided has the order of fd.Central, and serves beside a bound.
var oneSided = fd.Formula{
	Stencil:    []fd.Point{{Loc: 0, Coeff: -1.5}, {Loc: 1, Coeff: 2}, {Loc: 2, Coeff: -0.5}},
	Derivative: 1,
	Step:       1, // replaced in each use
}

// differences is the state of an Objective's finite differences. Its vectors
// are made on first use.
type differences struct {
	// Extrapolate makes gradients of fourth order, at twice the cost.
	Extrapolate bool
	valueSize   float64   // |f| where the first gradient was taken
	lastValue   float64   // f where the last was
	attempts    int       // at measuring the noise
	steps       []float64 // of the last gradient, by variable
	shifted     []float64
	spare       *Point
	partial     partial
	partialAt   func(float64) float64 // kept, since fd would move a new one to the heap
}

// Lend offers a point that may be overwritten by any second derivative or
// measurement of noise, which saves the memory of another.
func (o *Objective) Lend(spare *Point) { o.spare = spare }

// Sharpen prepares a point for a verdict, if its gradient comes from differences. It
// measures the noise afresh, and makes this and all later gradients of fourth order.
func (o *Objective) Sharpen(p *Point) {
	if o.HasGradient() {
		return
	}
	o.MeasureNoise(p.X, p.F)
	o.Extrapolate = true
	sharper := o.sparePoint().Grad
	if o.DifferenceGradient(sharper, nil, p.X, p.F); kernel.AllFinite(sharper) {
		copy(p.Grad, sharper)
	}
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
	scale := o.Scale(x, i)
	if o.start[i] == 0 && scale < zeroScale*o.largestStart {
		return zeroScale * o.largestStart
	}
	return scale
}

// DifferenceGradient stores central differences of f at x, where it has the
// given value, in grad. If uncertainty is not nil, the differences are of fourth
// order, and it receives an estimate of each one's error.
func (o *Objective) DifferenceGradient(grad, uncertainty, x []float64, value float64) {
	if o.shifted == nil {
		o.shifted, o.steps, o.valueSize = make([]float64, len(x)), make([]float64, len(x)), math.Abs(value)
		o.partialAt = o.partial.at
	}
	// Where f is level, as at a start of zeros, its noise does not show.
	const mostAttempts = 4
	if o.level == 0 && o.attempts < mostAttempts && !o.inColumn {
		o.attempts++
		o.MeasureNoise(x, value)
	}
	copy(o.shifted, x)
	o.lastValue = value
	for i := range x {
		if !o.needs(i) {
			grad[i] = 0
			continue
		}
		o.partial = partial{objective: o, index: i, center: x[i], value: value}
		partial := &o.partial
		slope, step := partial.search(o.Scale(x, i))
		grad[i], o.steps[i] = slope, math.Abs(step)
		if step != 0 && (o.Extrapolate || uncertainty != nil) {
			grad[i] = richardson(partial.difference(step/2), slope)
		}
		if uncertainty != nil {
			uncertainty[i] = partial.uncertainty(grad[i], step)
		}
	}
}

// SmoothOver returns a length over which f is smooth in one variable, judged by
// the step that the last gradient took there.
func (o *Objective) SmoothOver(i int) float64 { return 4 * o.steps[i] / o.centralStep() }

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
	// A step suits f if the change stands clear of the noise, and f bends by no more
	// than the share of its size that balances noise against truncation.
	share := p.objective.centralStep()
	leastChange := p.objective.valueError(p.value) / (2 * p.objective.nestedStep())
	for length, direction := share*scale, 0; ; {
		if step = p.fit(length); step == 0 {
			return 0, 0
		}
		previous := slope
		slope = p.difference(step)
		tooLong := !check.Finite(slope) || size > 0 && math.Abs(p.bend) > 2*share*size
		switch {
		case direction > 0 && tooLong:
			return previous, p.fit(length / stepFactor)
		case direction <= 0 && (tooLong && length > shortestStep*max(math.Abs(p.center), shortestStep*scale) || p.feelsAPole(slope, length, size)):
			length, direction = length/stepFactor, -1
		case direction >= 0 && p.change < leastChange && length < longestStep*scale:
			length, direction = length*stepFactor, 1
		default:
			return slope, step
		}
	}
}

// feelsAPole reports whether f is so curved that a shorter step would be better, where
// LeastScale has made it long beside x. That is the case with log(x) or √x near 0.
func (p *partial) feelsAPole(slope, length, size float64) bool {
	const curved, digitsToSpare = 1e-3, 1e-7 // a difference is off by about curved²
	if p.objective.LeastScale == nil || p.center == 0 || length <= p.objective.centralStep()*math.Abs(p.center) {
		return false
	}
	return !check.Finite(slope) || math.Abs(p.bend) > curved*p.change && p.change > digitsToSpare*size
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
	slope := fd.Derivative(p.objective.partialAt, p.center, &settings)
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
	return math.Abs(finer-slope) + p.objective.valueError(p.value)/math.Abs(step)
}

// powerOfTwo rounds a step down so that adding it to x is exact.
func powerOfTwo(step float64) float64 {
	const exponentBits = 0x7ff << 52
	if !(step > 0) {
		return 0
	}
	return math.Float64frombits(math.Float64bits(step) & exponentBits)
}
