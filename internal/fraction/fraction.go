// Package fraction carries numbers between float64 and exact arithmetic.
package fraction

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Decimal returns the shortest decimal that rounds to the finite number v, so
// 0.1 is 1/10. Any decimal of up to 15 digits comes back as it was typed. With
// more digits v is likely the rounded result of a computation, so it is
// taken as it is stored, and typed is false.
func Decimal(v float64) (r *big.Rat, typed bool) {
	const digitsKept = 15
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return new(big.Rat).SetInt64(int64(v)), true
	}
	text := strconv.FormatFloat(v, 'e', -1, 64)
	digits, _, _ := strings.Cut(strings.TrimPrefix(text, "-"), "e")
	if len(digits)-len(".") > digitsKept {
		return new(big.Rat).SetFloat64(v), false
	}
	r, _ = new(big.Rat).SetString(text)
	return r, true
}

// Number is a fraction or an infinity.
type Number struct {
	Rat      *big.Rat // nil if the number is infinite
	Infinity int      // the sign of an infinite number
}

// Of wraps a fraction.
func Of(r *big.Rat) Number { return Number{Rat: r} }

// Float64 returns the nearest float64.
func (n Number) Float64() float64 {
	if n.Rat == nil {
		return math.Inf(n.Infinity)
	}
	return Float(n.Rat)
}

// Neg returns −n.
func (n Number) Neg() Number {
	if n.Rat == nil {
		return Number{Infinity: -n.Infinity}
	}
	return Of(new(big.Rat).Neg(n.Rat))
}

// String returns "17/5", "3", "inf" or "-inf".
func (n Number) String() string {
	switch {
	case n.Rat != nil:
		return n.Rat.RatString()
	case n.Infinity < 0:
		return "-inf"
	}
	return "inf"
}

// MarshalText implements encoding.TextMarshaler.
func (n Number) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// Float returns the float64 nearest to r.
func Float(r *big.Rat) float64 {
	if r.IsInt() && r.Num().IsInt64() {
		return float64(r.Num().Int64())
	}
	v, _ := r.Float64()
	return v
}

// Floats rounds each fraction.
func Floats(fractions []*big.Rat) []float64 {
	rounded := make([]float64, len(fractions))
	for i, r := range fractions {
		rounded[i] = Float(r)
	}
	return rounded
}

// Zeros returns n fractions, all 0.
func Zeros(n int) []*big.Rat {
	block, zeros := make([]big.Rat, n), make([]*big.Rat, n)
	for i := range zeros {
		zeros[i] = &block[i]
	}
	return zeros
}

// Text writes r as a decimal if it is one that a float64 holds, such as 0.25, and
// otherwise as a fraction, such as 1/3.
func Text(r *big.Rat) string {
	if v := Float(r); !r.IsInt() && !math.IsInf(v, 0) {
		if decimal, _ := Decimal(v); decimal.Cmp(r) == 0 {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
	}
	return r.RatString()
}
