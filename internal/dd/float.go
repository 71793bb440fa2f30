// Package dd is linear algebra in double-double arithmetic, which carries 32
// digits: enough to square a condition number of 1e13 and have some left.
package dd

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Float is the number Hi + Lo, where Lo holds what Hi has no room for.
type Float struct{ Hi, Lo float64 }

// Of converts a float64.
func Of(x float64) Float { return Float{Hi: x} }

func pair(hi, lo float64) Float { return Float{hi, lo} }

// Round returns the nearest float64.
func (a Float) Round() float64 { return a.Hi + a.Lo }

// Neg returns −a.
func (a Float) Neg() Float { return Float{-a.Hi, -a.Lo} }

// Add returns a + b.
func (a Float) Add(b Float) Float { return pair(kernel.AddExtended(a.Hi, a.Lo, b.Hi, b.Lo)) }

// Sub returns a − b.
func (a Float) Sub(b Float) Float { return pair(kernel.AddExtended(a.Hi, a.Lo, -b.Hi, -b.Lo)) }

// Mul returns a·b.
func (a Float) Mul(b Float) Float { return pair(kernel.MulExtended(a.Hi, a.Lo, b.Hi, b.Lo)) }

// Div returns a/b, by one Newton step from the float64 quotient.
func (a Float) Div(b Float) Float {
	quotient := a.Hi / b.Hi
	return pair(kernel.TwoSum(quotient, a.Sub(b.Mul(Of(quotient))).Hi/b.Hi))
}

// Sqrt returns √a, by one Newton step from the float64 root.
func (a Float) Sqrt() Float {
	root := math.Sqrt(a.Hi)
	if root == 0 {
		return Float{}
	}
	return pair(kernel.TwoSum(root, (math.FMA(-root, root, a.Hi)+a.Lo)/(2*root)))
}

// Ldexp returns a·2^exponent.
func (a Float) Ldexp(exponent int) Float {
	if exponent == 0 {
		return a
	}
	return Float{math.Ldexp(a.Hi, exponent), math.Ldexp(a.Lo, exponent)}
}
