package graph

import (
	"maps"
	"math"
	"slices"
)

// Elementary is a function y = f(u) of one argument.
type Elementary struct {
	value       func(u float64) float64
	derivatives func(u, y float64) (first, second float64)
	shape       shape
	logarithm   bool // whether it is one of u itself
}

var (
	exponential = &Elementary{value: math.Exp, derivatives: func(_, y float64) (float64, float64) { return y, y }, shape: convex | rising | nonNegative}
	absolute    = &Elementary{value: math.Abs, derivatives: func(u, _ float64) (float64, float64) { return kink(u) }, shape: convex | even | nonNegative}
	naturalLog  = logarithm(math.Log, 1, 0)
	logOnePlus  = logarithm(math.Log1p, 1, 1)
	logistic    = &Elementary{value: sigmoid, derivatives: func(u, y float64) (float64, float64) {
		rest := sigmoid(-u)
		return y * rest, y * rest * (rest - y)
	}, shape: nonNegative}
	// softplus is log(1 + exp(u)).
	softplus = &Elementary{
		value: func(u float64) float64 { return max(u, 0) + math.Log1p(math.Exp(-math.Abs(u))) },
		derivatives: func(u, _ float64) (float64, float64) {
			small := math.Exp(-math.Abs(u))
			larger := 1 / (1 + small) // of the slope and 1 minus it
			if u < 0 {
				return small * larger, small * larger * larger
			}
			return larger, small * larger * larger
		},
		shape: convex | rising | nonNegative,
	}
	arcsine   = &Elementary{value: math.Asin, derivatives: arcsineDerivatives}
	arccosine = &Elementary{value: math.Acos, derivatives: func(u, y float64) (float64, float64) {
		first, second := arcsineDerivatives(u, y)
		return -first, -second
	}}
	arctangent = &Elementary{value: math.Atan, derivatives: func(u, _ float64) (float64, float64) {
		first := 1 / (1 + u*u)
		return first, -2 * times(u, first) * first
	}}
)

var elementaries = map[string]*Elementary{
	"exp": exponential,
	"expm1": {value: math.Expm1, derivatives: func(u, _ float64) (float64, float64) {
		first := math.Exp(u)
		return first, first
	}, shape: convex | rising},
	"log": naturalLog, "ln": naturalLog,
	"log2":  logarithm(math.Log2, math.Log2E, 0),
	"log10": logarithm(math.Log10, math.Log10E, 0),
	"log1p": logOnePlus,

	"sin":  {value: math.Sin, derivatives: func(u, y float64) (float64, float64) { return math.Cos(u), -y }},
	"cos":  {value: math.Cos, derivatives: func(u, y float64) (float64, float64) { return -math.Sin(u), -y }},
	"tan":  {value: math.Tan, derivatives: func(_, y float64) (float64, float64) { return 1 + y*y, 2 * y * (1 + y*y) }},
	"asin": arcsine, "arcsin": arcsine,
	"acos": arccosine, "arccos": arccosine,
	"atan": arctangent, "arctan": arctangent,

	"sinh": {value: math.Sinh, derivatives: func(u, y float64) (float64, float64) { return math.Cosh(u), y }},
	"cosh": {value: math.Cosh, derivatives: func(u, y float64) (float64, float64) { return math.Sinh(u), y }, shape: convex | even | nonNegative},
	"tanh": {value: math.Tanh, derivatives: func(u, y float64) (float64, float64) {
		sech := 1 / math.Cosh(u) // 1 − y² would cancel to 0 in the tails
		return sech * sech, -2 * y * sech * sech
	}},
	"asinh": {value: math.Asinh, derivatives: func(u, _ float64) (float64, float64) {
		first := 1 / math.Hypot(1, u)
		return first, -u * first * first * first
	}},
	"acosh": {value: math.Acosh, derivatives: func(u, _ float64) (float64, float64) {
		first := 1 / math.Sqrt((u-1)*(u+1))
		return first, -u * first * first * first
	}, shape: concave | rising | nonNegative},
	"atanh": {value: math.Atanh, derivatives: func(u, _ float64) (float64, float64) {
		first := 1 / ((1 - u) * (1 + u))
		return first, 2 * u * first * first
	}},

	"cbrt": {value: math.Cbrt, derivatives: func(u, y float64) (float64, float64) {
		first := 1 / (3 * y * y)
		return first, -2 * first / (3 * u)
	}},
	"erf": {value: math.Erf, derivatives: func(u, _ float64) (float64, float64) {
		first := 2 / math.SqrtPi * math.Exp(-u*u)
		return first, -2 * times(u, first)
	}},
	"sigmoid": logistic,
	"abs":     absolute,
}

// Function returns the elementary function of a name, or nil.
func Function(name string) *Elementary { return elementaries[name] }

// FunctionNames lists the elementary functions.
func FunctionNames() []string { return slices.Sorted(maps.Keys(elementaries)) }

// logarithm describes value(u) = scale·ln(shift + u).
func logarithm(value func(float64) float64, scale, shift float64) *Elementary {
	return &Elementary{value: value, derivatives: func(u, _ float64) (float64, float64) {
		inverse := 1 / (shift + u)
		return scale * inverse, -scale * inverse * inverse
	}, shape: concave | rising, logarithm: shift == 0}
}

func arcsineDerivatives(u, _ float64) (first, second float64) {
	first = 1 / math.Sqrt((1-u)*(1+u))
	return first, u * first * first * first
}

func sigmoid(u float64) float64 { return 1 / (1 + math.Exp(-u)) }

// kink differentiates |u|. At 0 the slope is the mean of the two sides, and the
// curvature is infinite, so that x² − |x| does not look like a minimum there.
func kink(u float64) (first, second float64) {
	if u == 0 {
		return 0, math.Inf(1)
	}
	return math.Copysign(1, u), 0
}

func isWhole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32 }

// wholePower returns uⁿ by repeated squaring.
func wholePower(u float64, n int) float64 {
	if n < 0 {
		return 1 / wholePower(u, -n)
	}
	result := 1.0
	for ; n > 0; n, u = n>>1, u*u {
		if n&1 == 1 {
			result *= u
		}
	}
	return result
}

// realPower returns u^c for u ≥ 0, and NaN below.
func realPower(u, c float64) float64 {
	if u < 0 {
		return math.NaN()
	} else if c == 0.5 {
		return math.Sqrt(math.Abs(u))
	}
	return math.Pow(math.Abs(u), c) // Abs clears the sign of −0
}

// powerDerivatives differentiates y = u^c in u.
func powerDerivatives(u, c, y float64) (first, second float64) {
	const tiny, huge = 1e-290, 1e290
	if size := math.Abs(y); tiny < size && size < huge && u != 0 {
		first = c * (y / u)
		return first, (c - 1) * first / u
	}
	return times(c, math.Pow(u, c-1)), times(c*(c-1), math.Pow(u, c-2))
}

// times is a product in which zero beats infinity, as the chain rule needs: a
// part that does not move, or does not matter, adds nothing to a derivative.
// So (x²)^0.75 has slope 0 at 0, and so has 1/(1 + exp(x)) where exp overflows.
func times(a, b float64) float64 {
	product := a * b
	if math.IsNaN(product) && (a == 0 || b == 0) {
		return 0
	}
	return product
}
