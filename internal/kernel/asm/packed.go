package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["packed"] = func() {
		kernel("pack", "(x, y []float64)", pack)
		kernel("dotPacked", "(products []float64, rows [5][]float64, z []float64)", dotPacked)
		kernel("addPacked", "(z []float64, rows [5][]float64, weights []float64)", addPacked)
	}
}

const upperHalf, halfOfLastPlace = 0xffffffff00000000, 1 << 31

func (v *vectors) shift(instruction func(...operand.Op), x vector) vector {
	return v.apply(instruction, x, operand.Imm(32))
}

// packedRows returns the addresses of the argument's rows.
func packedRows() (rows [5]reg.Register) {
	for k := range rows {
		rows[k] = asm.Load(asm.Param("rows").Index(k).Base(), asm.GP64())
	}
	return rows
}

func pack(v *vectors) {
	x, y, upper, half := v.slice("x"), v.slice("y"), v.bits(upperHalf), v.bits(halfOfLastPlace)
	v.each(v.length("x"), 1, func(int) {
		first, second := v.apply(asm.VPADDQ, v.load(x), half), v.apply(asm.VPADDQ, v.load(y), half)
		v.store(x, v.apply(asm.VORPD, v.apply(asm.VANDPD, first, upper), v.shift(asm.VPSRLQ, second)))
	})
}

func dotPacked(v *vectors) {
	products, rows, z, upper := v.slice("products"), packedRows(), v.slice("z"), v.bits(upperHalf)
	sums := v.zeros(2 * len(rows))
	v.each(v.length("z"), 1, func(int) {
		entries := v.load(z)
		for k, row := range rows {
			v.unlessNil(row, func() {
				both := v.load(row)
				v.addMul(sums[2*k], v.apply(asm.VANDPD, both, upper), entries)
				v.addMul(sums[2*k+1], v.shift(asm.VPSLLQ, both), entries)
			})
		}
	})
	for k, sum := range sums {
		asm.VMOVSD(v.sum(sum).AsX(), operand.Mem{Base: products, Disp: k * floatSize})
	}
}

func addPacked(v *vectors) {
	z, rows, from, upper := v.slice("z"), packedRows(), v.slice("weights"), v.bits(upperHalf)
	var weights []vector
	for k := range 2 * len(rows) {
		weights = append(weights, v.broadcast(operand.Mem{Base: from, Disp: k * floatSize}))
	}
	v.each(v.length("z"), 1, func(int) {
		sum := v.load(z)
		for k, row := range rows {
			v.unlessNil(row, func() {
				both := v.load(row)
				v.addMul(sum, weights[2*k], v.apply(asm.VANDPD, both, upper))
				v.addMul(sum, weights[2*k+1], v.shift(asm.VPSLLQ, both))
			})
		}
		v.store(z, sum)
	})
}
