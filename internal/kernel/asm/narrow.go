package main

import (
	"github.com/mmcloughlin/avo/operand"
)

func init() {
	areas["narrow"] = func() {
		kernel("dotRows", "(dst, a []float64, stride int, x []float64)", dotRows)
		kernel("addRows", "(y, a []float64, stride int, alpha float64, x []float64)", addRows)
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

func addRows(v *vectors) {
	y, stride, alpha := v.slice("y"), v.stride("stride"), v.scalar("alpha")
	v.each(v.length("y"), 1, func(int) {
		row, weight := v.slice("a"), v.slice("x")
		sum := v.zero()
		v.repeat(v.length("x"), func() {
			v.addMul(sum, v.broadcast(operand.Mem{Base: weight}), v.load(row))
			asm.ADDQ(operand.Imm(floatSize), weight)
			asm.ADDQ(stride, row)
		})
		v.store(y, v.addMul(v.load(y), alpha, sum))
	})
}
