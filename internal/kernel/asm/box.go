package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	areas["box"] = func() {
		kernel("clamp", "(x, lower, upper []float64)", clamp)
		kernel("boxSlope", "(grad, direction, x, lower, upper []float64) float64", boxSlope)
	}
}

// clamped keeps a NaN in x.
func (v *vectors) clamped(x, lower, upper vector) vector {
	return v.apply(asm.VMINPD, upper, v.max(lower, x))
}

func clamp(v *vectors) {
	x, lower, upper := v.slice("x"), v.slice("lower"), v.slice("upper")
	v.each(v.length("x"), 1, func(int) { v.store(x, v.clamped(v.load(x), v.load(lower), v.load(upper))) })
}

func boxSlope(v *vectors) {
	grad, direction, x, lower, upper := v.slice("grad"), v.slice("direction"), v.slice("x"), v.slice("lower"), v.slice("upper")
	const unequal = 4
	sum, below, above := v.zero(), v.constant(math.Inf(-1)), v.constant(math.Inf(1))
	// limit is 0 where x is on the bound, and otherwise infinite.
	limit := func(x, bound, infinite vector) vector {
		z := v.fresh()
		if v.wide() {
			apart := asm.K()
			asm.VCMPPD(operand.Imm(unequal), x, bound, apart)
			asm.VMOVAPD_Z(infinite, apart, z)
			return z
		}
		asm.VCMPPD(operand.Imm(unequal), x, bound, z)
		return v.apply(asm.VANDPD, z, infinite)
	}
	v.each(v.length("x"), 1, func(int) {
		at := v.load(x)
		move := v.clamped(v.load(direction), limit(at, v.load(lower), below), limit(at, v.load(upper), above))
		v.addMul(sum, v.load(grad), move)
	})
	v.result(0, v.sum(sum))
}
