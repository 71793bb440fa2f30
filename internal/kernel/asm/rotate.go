package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["rotate"] = func() {
		kernel("rotate", "(x, y []float64, cos, sin float64)", rotate)
		kernel("rotateRows", "(a []float64, stride, cols int, cos, sin []float64)", rotateRows)
	}
}

func rotate(v *vectors) {
	v.rotate(v.slice("x"), v.slice("y"), v.length("x"), v.scalar("cos"), v.scalar("sin"))
}

func rotateRows(v *vectors) {
	rows, stride, cols, cos, sin := v.rows(2), v.stride("stride"), v.integer("cols"), v.slice("cos"), v.slice("sin")
	v.repeat(v.length("cos"), func() {
		v.rotate(rows[0], rows[1], cols, v.broadcast(operand.Mem{Base: cos}), v.broadcast(operand.Mem{Base: sin}))
		asm.ADDQ(stride, rows[0])
		asm.ADDQ(stride, rows[1])
		asm.ADDQ(operand.Imm(floatSize), cos)
		asm.ADDQ(operand.Imm(floatSize), sin)
	})
}

func (v *vectors) rotate(x, y, length reg.Register, cos, sin vector) {
	minusSin := v.sub(v.zero(), sin)
	v.each(length, 2, func(int) {
		a, b := v.load(x), v.load(y)
		v.store(x, v.addMul(v.mul(cos, a), sin, b))
		v.store(y, v.addMul(v.mul(cos, b), minusSin, a))
	})
}
