package dd

import "math"

// AsWritten returns the number that a person most likely wrote to get v: a
// decimal of up to 15 digits, or else a fraction such as 1/3, that rounds to
// v. If there is none, it returns v.
func AsWritten(v float64) Float {
	const digits, exactPowers, largestDenominator = 15, 22, 1e5
	size := math.Abs(v)
	if !(size < 1e15) || size == math.Floor(size) {
		return Of(v)
	}
	quotient := func(numerator, denominator float64) Float {
		return Float{v, math.FMA(-v, denominator, math.Copysign(numerator, v)) / denominator}
	}
	power := math.Pow10(min(digits-1-int(math.Floor(math.Log10(size))), exactPowers))
	if whole := math.Round(size * power); whole/power == size {
		return quotient(whole, power)
	}
	// The denominators of the continued fraction's convergents.
	previous, denominator, rest := 0.0, 1.0, size
	for denominator <= largestDenominator {
		if whole := math.Round(size * denominator); whole < 1e15 && whole/denominator == size {
			return quotient(whole, denominator)
		}
		rest = 1 / (rest - math.Floor(rest))
		previous, denominator = denominator, math.Floor(rest)*denominator+previous
	}
	return Of(v)
}
