package deriv

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// ValueRounding is the least relative error assumed of a computed value.
const ValueRounding = 8 * Epsilon

// noise is what an Objective has measured of the error in f.
type noise struct {
	level, at float64 // the error, and f where it was measured
	// fourthRoot and cubeRoot are those of the error relative to the size of f, if f
	// is known by its values alone and has fewer digits than a float64. Else they are 0.
	fourthRoot, cubeRoot float64
}

// centralStep balances noise against truncation in a first difference, and nestedStep
// in a second (Gill, Murray and Wright, Practical Optimization, §8.6).
func (n *noise) centralStep() float64 { return cmp.Or(n.cubeRoot, 6e-6) }
func (n *noise) nestedStep() float64  { return cmp.Or(n.fourthRoot, 1e-4) }

// Noise returns the error in the values of a function that has fewer digits than a
// float64, such as one that is rounded, and otherwise 0.
func (n *noise) Noise() float64 {
	if n.cubeRoot == 0 {
		return 0
	}
	return n.level
}

// valueError is the error that a difference must expect of a value.
func (o *Objective) valueError(f float64) float64 {
	return max(Epsilon*max(math.Abs(f), o.LeastSize), o.Noise())
}

// Rounding returns the change in a value of f that may be its error alone.
func (o *Objective) Rounding(f float64) float64 {
	const reach = 100 // how far, in units of itself, measured noise stays valid
	if o.level > 0 && (o.cubeRoot > 0 || math.Abs(f-o.at) <= reach*o.level) {
		return max(o.level, ValueRounding*math.Abs(f))
	}
	return ValueRounding * math.Abs(f)
}

// MeasureNoise renews what is known of the noise, at an x where the function is f.
func (o *Objective) MeasureNoise(x []float64, f float64) {
	const fewerDigits = 1e3 * Epsilon
	o.level, o.at = o.ValueNoise(x, f), f
	share := o.level / max(math.Abs(f), o.valueSize, o.LeastSize)
	if !o.HasGradient() && share > fewerDigits && share < 1 {
		o.cubeRoot, o.fourthRoot = max(o.cubeRoot, math.Cbrt(share)), max(o.fourthRoot, math.Sqrt(math.Sqrt(share)))
	}
}

// ValueNoise returns the error of f at x: the function's own bound if it has one.
// Otherwise it is estimated from differences of high order, in which the smooth part
// of f cancels and the noise remains (Moré and Wild, SIAM J. Sci. Comput. 33, 2011).
func (o *Objective) ValueNoise(x []float64, f float64) float64 {
	const firstSpacing, widestSpacing, wider, narrower, mostRounds = 0x1p-20, 0x1p-5, 32, 1024, 6
	if o.function.Rounding != nil && !o.stopped() {
		return OwnRounding(&o.function, o.sparePoint().Grad, x)
	}
	estimate, spacing := 0.0, firstSpacing
	for range mostRounds {
		level, shape := o.sampleNoise(x, f, spacing)
		switch {
		case shape == rough || shape == wide && (spacing > firstSpacing || estimate > 0 && level > estimate/wider):
			return level
		case shape != steady && spacing <= firstSpacing:
			estimate, spacing = level, spacing/narrower
		case shape == steady && spacing >= firstSpacing && spacing < widestSpacing:
			estimate, spacing = level, spacing*wider
		default:
			return cmp.Or(level, estimate)
		}
	}
	return estimate
}

// shape is how values look at some spacing.
type shape int

const (
	rough  shape = iota // noise shows
	smooth              // the spacing is too wide to tell
	wide                // noise shows, but on values far larger than f, whose rounding f may not have
	steady              // it is too narrow: most values repeat
)

// places are unevenly spaced, since the steps of a rounded line can repeat evenly.
var places = [...]float64{0, 1, 2.37, 3.19, 4.61, 5.23, 6.79, 7.53, 8.91, 10.07, 10.83, 12.29}

// sampleNoise takes third differences along a line. It uses their median, so that
// one kink on the way does not pass for noise.
func (o *Objective) sampleNoise(x []float64, f, spacing float64) (level float64, s shape) {
	const order, margin = 3, 8 // the median of noise is a third of its range, which two values may span
	values, changes, jump := [len(places)]float64{f}, 0, 0.0
	beside := o.sparePoint().X
	for k := 1; k < len(places); k++ {
		o.stepAside(beside, x, spacing, places[k])
		if values[k] = o.Value(beside); !check.Finite(values[k]) {
			return 0, smooth
		}
		if values[k] != values[k-1] {
			changes, jump = changes+1, max(jump, math.Abs(values[k]-values[k-1]))
		}
	}
	if 2*changes < len(places) {
		return jump, steady
	}
	largest := max(math.Abs(slices.Min(values[:])), math.Abs(slices.Max(values[:])))
	var differences [len(places) - order]float64
	turns := 0
	for k := range differences {
		differences[k] = dividedDifference(places[k:][:order+1], values[k:][:order+1])
		if k > 0 && !(differences[k]*math.Copysign(1, differences[k-1]) > 0) {
			turns++
		}
	}
	for k, difference := range differences {
		differences[k] = math.Abs(difference)
	}
	slices.Sort(differences[:])
	switch level = margin * differences[len(differences)/2]; {
	case turns < order:
		return level, smooth
	case largest > margin*math.Abs(f):
		return level, wide
	}
	return level, rough
}

// dividedDifference is scaled so that independent errors in the values keep their size.
func dividedDifference(places, values []float64) float64 {
	sum, squares := 0.0, 0.0
	for k, place := range places {
		weight := 1.0
		for l, other := range places {
			if l != k {
				weight /= place - other
			}
		}
		sum, squares = sum+weight*(values[k]-values[0]), squares+weight*weight
	}
	return sum / math.Sqrt(squares)
}

// stepAside stores x moved by a number of spacings, in a direction that has no pattern
// and turns away from the nearer bound. A spacing is a share of each variable's scale,
// up to 1. The steps are whole multiples of the variables' last digits, so that rounding
// them adds no noise of its own.
func (o *Objective) stepAside(dst, x []float64, spacing, count float64) {
	const leastSpacing = 1024 * Epsilon
	units := math.Round(100*count) / 512
	for i, centre := range x {
		dst[i] = powerOfTwo(max(spacing*min(o.Scale(x, i), 1), leastSpacing*math.Abs(centre))) * math.RoundToEven(4*Scatter(i))
	}
	for i, lower := range o.bounds.Lower {
		if above, below := o.bounds.Upper[i]-x[i], x[i]-lower; above != below {
			dst[i] = math.Copysign(dst[i], above-below)
		}
	}
	o.Move(dst, x, units, dst)
}

// GradientNoise stores the error of each entry of the gradient at p in dst.
func (o *Objective) GradientNoise(dst []float64, p *Point) {
	const firstSpacing, widestSpacing, wider, samples, margin = 0x1p-40, 0x1p-20, 1024, 4, 8
	spare := o.sparePoint()
	switch clear(dst); {
	case o.stopped():
	case !o.HasGradient():
		o.DifferenceGradient(spare.Grad, dst, p.X, p.F)
		kernel.Scale(dst, margin/2, dst)
	case o.function.Rounding != nil:
		o.function.Rounding(dst, p.X)
	default:
		left := make([]float64, len(dst))
		for spacing := firstSpacing; spacing <= widestSpacing && kernel.MaxAbs(dst) == 0; spacing *= wider {
			// What is left of a change, once the line through the one before is taken off.
			for k, place := range places[1:][:samples] {
				o.stepAside(spare.X, p.X, spacing, place)
				o.Gradient(spare.Grad, spare.X)
				for i, slope := range spare.Grad {
					change := slope - p.Grad[i]
					if k > 0 {
						dst[i] = max(dst[i], margin*math.Abs(change-left[i]*place)/(1+place/places[k]))
					}
					left[i] = change / place
				}
			}
		}
	}
	for i, entry := range dst {
		dst[i] = finiteOrZero(math.Abs(entry))
	}
}

// OwnRounding returns a function's own bounds on its errors, where they are finite.
func OwnRounding(f *optmath.Function, grad, x []float64) float64 {
	value := f.Rounding(grad, x)
	for i, entry := range grad {
		grad[i] = finiteOrZero(entry)
	}
	return finiteOrZero(value)
}

// finiteOrZero lets an error that cannot be measured excuse nothing.
func finiteOrZero(v float64) float64 {
	if check.Finite(v) {
		return v
	}
	return 0
}

// Scatter returns the i-th of a fixed sequence of numbers that share no symmetry of any
// likely problem. Their sizes lie between 1 and 2.
func Scatter(i int) float64 {
	const golden, mixer = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9 // SplitMix64's
	const signAndFraction, one = 1<<63 | (1<<52 - 1), 0x3ff << 52
	bits := uint64(i+1) * golden
	bits = (bits ^ bits>>30) * mixer
	return math.Float64frombits((bits^bits>>27)&signAndFraction | one)
}
