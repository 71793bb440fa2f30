package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["gather"] = func() {
		const signature = "(y, a []float64, stride int, index []int32, value []float64)"
		kernel("gatherRows", signature, gatherRows)
		kernel("scatterRows", signature, scatterRows)
	}
}

// eachListedRow runs body with the address and the value of each row that index lists.
func (v *vectors) eachListedRow(body func(row reg.Register, value vector)) {
	a, stride, index, value := v.slice("a"), v.stride("stride"), v.slice("index"), v.slice("value")
	v.repeat(v.length("index"), func() {
		row := asm.GP64()
		asm.MOVLQSX(operand.Mem{Base: index}, row)
		asm.IMULQ(stride, row)
		asm.ADDQ(a, row)
		body(row, v.broadcast(operand.Mem{Base: value}))
		asm.ADDQ(operand.Imm(4), index)
		asm.ADDQ(operand.Imm(floatSize), value)
	})
}

func gatherRows(v *vectors) {
	y := v.slice("y")
	v.each(v.length("y"), 1, func(int) {
		sum := v.load(y)
		v.eachListedRow(func(row reg.Register, value vector) { v.addMul(sum, value, v.load(row)) })
		v.store(y, sum)
	})
}

func scatterRows(v *vectors) {
	y := v.slice("y")
	v.each(v.length("y"), 1, func(int) {
		term := v.load(y)
		v.eachListedRow(func(row reg.Register, value vector) { v.store(row, v.addMul(v.load(row), value, term)) })
	})
}
