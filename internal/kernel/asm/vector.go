package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	areas["vector"] = func() {
		kernel("dot", "(x, y []float64) float64", dot)
		kernel("scale", "(dst []float64, alpha float64, x []float64)", scale)
		kernel("secantPair", "(s, y, x, lastX, grad, lastGrad []float64) (sy, yy float64)", secantPair)
		kernel("addScaledTo", "(dst, y []float64, alpha float64, x []float64)", addScaledTo)
		kernel("addScaledDot", "(y []float64, alpha float64, x, z []float64) float64", addScaledDot)
		kernel("magnitudes", "(x, w []float64) (weighted, total, largest float64)", magnitudes)
		kernel("maxAbs", "(x []float64) float64", maxAbs)
	}
}

func dot(v *vectors) {
	x, y, sums := v.slice("x"), v.slice("y"), v.zeros(4)
	v.each(v.length("x"), len(sums), func(u int) {
		v.addMul(sums[u], v.load(x), v.load(y))
	})
	v.result(0, v.sum(sums...))
}

func scale(v *vectors) {
	dst, alpha, x := v.slice("dst"), v.scalar("alpha"), v.slice("x")
	v.each(v.length("dst"), 2, func(int) {
		v.store(dst, v.mul(alpha, v.load(x)))
	})
}

func secantPair(v *vectors) {
	s, y, x, lastX, grad, lastGrad := v.slice("s"), v.slice("y"), v.slice("x"), v.slice("lastX"), v.slice("grad"), v.slice("lastGrad")
	sy, yy := v.zero(), v.zero()
	v.each(v.length("s"), 1, func(int) {
		step, change := v.sub(v.load(x), v.load(lastX)), v.sub(v.load(grad), v.load(lastGrad))
		v.store(s, step)
		v.store(y, change)
		v.addMul(sy, step, change)
		v.addMul(yy, change, change)
	})
	v.result(0, v.sum(sy))
	v.result(1, v.sum(yy))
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

func magnitudes(v *vectors) {
	x, w, allButSign := v.slice("x"), v.slice("w"), v.bits(math.MaxInt64)
	weighted, total, largest := v.zero(), v.zero(), v.zero()
	v.each(v.length("x"), 1, func(int) {
		magnitude := v.apply(asm.VANDPD, v.load(x), allButSign)
		v.addMul(weighted, magnitude, v.load(w))
		asm.VADDPD(magnitude, total, total)
		asm.VMAXPD(largest, magnitude, largest)
	})
	v.result(0, v.sum(weighted))
	v.result(1, v.sum(total))
	v.result(2, v.reduce(asm.VMAXPD, largest))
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
