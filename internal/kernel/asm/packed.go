package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["packed"] = func() {
		kernel("pack", "(x, y []float64)", pack)
		kernel("dotPacked", "(packed, z []float64) (xz, yz float64)", dotPacked)
		kernel("addPacked", "(z, packed []float64, a, b float64)", addPacked)
	}
}

const upperHalf, halfOfLastPlace = 0xffffffff00000000, 1 << 31

func (v *vectors) shift(instruction func(...operand.Op), x vector) vector {
	return v.apply(instruction, x, operand.Imm(32))
}

// readAhead fetches what a loop will need a page later, where the processor's own
// prefetching stops.
func (v *vectors) readAhead(slice reg.Register) { asm.PREFETCHT0(v.at(slice).Offset(4096)) }

func pack(v *vectors) {
	x, y, upper, half := v.slice("x"), v.slice("y"), v.bits(upperHalf), v.bits(halfOfLastPlace)
	v.each(v.length("x"), 1, func(int) {
		first, second := v.apply(asm.VPADDQ, v.load(x), half), v.apply(asm.VPADDQ, v.load(y), half)
		v.store(x, v.apply(asm.VORPD, v.apply(asm.VANDPD, first, upper), v.shift(asm.VPSRLQ, second)))
	})
}

func dotPacked(v *vectors) {
	packed, z, upper := v.slice("packed"), v.slice("z"), v.bits(upperHalf)
	xz, yz := v.zeros(2), v.zeros(2)
	v.each(v.length("z"), len(xz), func(u int) {
		v.readAhead(packed)
		both, entries := v.load(packed), v.load(z)
		v.addMul(xz[u], v.apply(asm.VANDPD, both, upper), entries)
		v.addMul(yz[u], v.shift(asm.VPSLLQ, both), entries)
	})
	v.result(0, v.sum(xz...))
	v.result(1, v.sum(yz...))
}

func addPacked(v *vectors) {
	z, packed, a, b, upper := v.slice("z"), v.slice("packed"), v.scalar("a"), v.scalar("b"), v.bits(upperHalf)
	v.each(v.length("z"), 2, func(int) {
		v.readAhead(packed)
		both := v.load(packed)
		sum := v.addMul(v.load(z), a, v.apply(asm.VANDPD, both, upper))
		v.store(z, v.addMul(sum, b, v.shift(asm.VPSLLQ, both)))
	})
}
