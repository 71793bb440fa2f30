package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func init() {
	areas["narrow"] = func() {
		kernel("dotRows", "(dst, a []float64, stride int, x []float64)", dotRows)
		kernel("addRows", "(y, a []float64, stride int, alpha float64, x []float64)", func(v *vectors) {
			addRows(v, "y", v.scalar("alpha"), "x", func(vector) {})
		})
		kernel("addWithSizes", "(sum, sizes []float64, alpha float64, x []float64)", addWithSizes)
		kernel("projectRows", "(dst, a []float64, stride int, x []float64) float64", projectRows)
	}
}

func dotRows(v *vectors) {
	dst, row, stride, x, n := v.slice("dst"), v.slice("a"), v.stride("stride"), v.slice("x"), v.length("x")
	v.repeat(v.length("dst"), func() {
		sum := v.zero()
		v.each(n, 1, func(int) { v.addMul(sum, v.load(row), v.load(x)) })
		asm.VMOVSD(v.sum(sum).AsX(), operand.Mem{Base: dst})
		asm.ADDQ(operand.Imm(floatSize), dst)
		asm.ADDQ(stride, row)
	})
}

// addRows adds to the target α times a weighted sum of the rows, and shows each vector of the result.
func addRows(v *vectors, target string, alpha vector, weights string, show func(vector)) {
	y, stride := v.slice(target), v.stride("stride")
	v.each(v.length(target), 1, func(int) {
		row, weight := v.slice("a"), v.slice(weights)
		sum := v.zero()
		v.repeat(v.length(weights), func() {
			v.addMul(sum, v.broadcast(operand.Mem{Base: weight}), v.load(row))
			asm.ADDQ(operand.Imm(floatSize), weight)
			asm.ADDQ(stride, row)
		})
		result := v.addMul(v.load(y), alpha, sum)
		v.store(y, result)
		show(result)
	})
}

func projectRows(v *vectors) {
	dotRows(v)
	squares := v.zero()
	addRows(v, "x", v.constant(-1), "dst", func(left vector) {
		left = v.inUse(left)
		v.addMul(squares, left, left)
	})
	v.result(0, v.sum(squares))
}

func addWithSizes(v *vectors) {
	sum, sizes, alpha, x, allButSign := v.slice("sum"), v.slice("sizes"), v.scalar("alpha"), v.slice("x"), v.bits(math.MaxInt64)
	v.each(v.length("x"), 1, func(int) {
		term := v.mul(alpha, v.load(x))
		v.store(sum, v.add(v.load(sum), term))
		v.store(sizes, v.add(v.load(sizes), v.apply(asm.VANDPD, term, allButSign)))
	})
}
