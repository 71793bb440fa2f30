package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["panel"] = func() {
		kernel("eliminateRows", "(a []float64, stride, cols int, sign, weights []float64)", eliminateRows)
		kernel("addSquares", "(sums, a []float64, stride, rows int)", addSquares)
		kernel("overshoot", "(dst, x, lower, upper, scale []float64) float64", overshoot)
	}
}

func entryOf(slice, index reg.Register) operand.Mem {
	return operand.Mem{Base: slice, Index: index, Scale: floatSize}
}

// eliminateRows works on whole rows, so that each load matches an earlier store.
func eliminateRows(v *vectors) {
	row, stride, sign, weights, i := v.slice("a"), v.stride("stride"), v.slice("sign"), v.slice("weights"), asm.GP64()
	rowsAbove := func(body func(above, r reg.Register)) {
		above, r, again, done := v.slice("a"), asm.GP64(), v.label("above"), v.label("done")
		asm.XORQ(r, r)
		asm.TESTQ(i, i)
		asm.JZ(done)
		place(again)
		body(above, r)
		asm.ADDQ(stride, above)
		asm.INCQ(r)
		asm.CMPQ(r, i)
		asm.JL(again)
		place(done)
	}
	asm.XORQ(i, i)
	v.repeat(v.length("sign"), func() {
		pivot := v.broadcast(entryOf(row, i))
		rowsAbove(func(above, r reg.Register) {
			entry := v.broadcast(entryOf(above, i))
			weight := v.mul(entry, v.broadcast(entryOf(sign, r)))
			asm.VMOVSD(weight.AsX(), entryOf(weights, r))
			asm.VFNMADD231PD(weight, entry, pivot)
		})
		expected := v.broadcast(entryOf(sign, i))
		factor := v.div(expected, v.sqrt(v.mul(expected, pivot)))
		v.each(v.integer("cols"), 1, func(int) {
			left := v.load(row)
			rowsAbove(func(above, r reg.Register) {
				asm.VFNMADD231PD(v.broadcast(entryOf(weights, r)), v.load(above), left)
			})
			v.store(row, v.mul(left, factor))
		})
		asm.ADDQ(stride, row)
		asm.INCQ(i)
	})
}

func addSquares(v *vectors) {
	sums, stride := v.slice("sums"), v.stride("stride")
	v.each(v.length("sums"), 1, func(int) {
		row, sum := v.slice("a"), v.load(sums)
		v.repeat(v.integer("rows"), func() {
			entries := v.load(row)
			v.addMul(sum, entries, entries)
			asm.ADDQ(stride, row)
		})
		v.store(sums, sum)
	})
}

func overshoot(v *vectors) {
	dst, x, lower, upper, scale := v.slice("dst"), v.slice("x"), v.slice("lower"), v.slice("upper"), v.slice("scale")
	zero, largest := v.zero(), v.zero()
	v.each(v.length("dst"), 1, func(int) {
		entries := v.load(x)
		outside := v.max(v.sub(entries, v.load(upper)), v.max(v.sub(v.load(lower), entries), zero))
		distance := v.mul(outside, v.load(scale))
		v.store(dst, distance)
		asm.VMAXPD(largest, distance, largest)
	})
	v.result(0, v.reduce(asm.VMAXPD, largest))
}
