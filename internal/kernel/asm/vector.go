package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	areas["vector"] = func() {
		kernel("addScaledTo", "(dst, y []float64, alpha float64, x []float64)", addScaledTo)
		kernel("addScaledDot", "(y []float64, alpha float64, x, z []float64) float64", addScaledDot)
		kernel("maxAbs", "(x []float64) float64", maxAbs)
	}
}

func addScaledTo(v *vectors) {
	dst, y, alpha, x := v.slice("dst"), v.slice("y"), v.scalar("alpha"), v.slice("x")
	v.each(v.length("dst"), 2, func(int) {
		v.store(dst, v.addMul(v.load(y), alpha, v.load(x)))
	})
}

func addScaledDot(v *vectors) {
	y, alpha, x, z := v.slice("y"), v.scalar("alpha"), v.slice("x"), v.slice("z")
	sums := v.zeros(4)
	v.each(v.length("y"), len(sums), func(u int) {
		updated := v.addMul(v.load(y), alpha, v.load(x))
		v.store(y, updated)
		v.addMul(sums[u], v.inUse(updated), v.load(z))
	})
	v.result(0, v.sum(sums...))
}

func maxAbs(v *vectors) {
	x, allButSign := v.slice("x"), v.bits(math.MaxInt64)
	// VMAXPD drops NaN, but a sum of magnitudes is NaN exactly if one of them is.
	largest, sums := v.zeros(2), v.zeros(2)
	v.each(v.length("x"), len(sums), func(u int) {
		magnitude := v.apply(asm.VANDPD, v.load(x), allButSign)
		asm.VMAXPD(magnitude, largest[u], largest[u])
		asm.VADDPD(magnitude, sums[u], sums[u])
	})
	answer, isNaN := v.reduce(asm.VMAXPD, largest...), v.sum(sums...).AsX()
	const unordered = 3
	asm.VCMPPD(operand.Imm(unordered), isNaN, isNaN, isNaN)
	asm.VORPD(isNaN, answer.AsX(), answer.AsX())
	v.result(0, answer)
}
