package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["extended"] = func() {
		kernel("addScaledExtended", "(yHi, yLo []float64, alphaHi, alphaLo float64, xHi, xLo []float64)", addScaledExtended)
		kernel("scaleExtended", "(xHi, xLo []float64, alphaHi, alphaLo float64)", scaleExtended)
		kernel("dotExtended", "(laneHi, laneLo, xHi, xLo, yHi, yLo []float64)", dotExtended)
		kernel("addExtendedTile", "(hi, lo []float64, sumStride int, a, b []float64, stride, depth int, "+
			"aNorms, bNorms []float64)", addExtendedTile)
		kernel("surveyColumns", "(least, most, squares, a []float64, stride, rows int)", surveyColumns)
	}
}

// extended is a vector of double-double numbers.
type extended struct{ hi, lo vector }

func (v *vectors) clone(x vector) vector {
	y := v.fresh()
	asm.VMOVAPD(x, y)
	return y
}

func (v *vectors) twoSum(a, b vector) extended {
	sum := v.add(a, b)
	fromB := v.sub(sum, a)
	return extended{sum, v.add(v.sub(a, v.sub(sum, fromB)), v.sub(b, fromB))}
}

func (v *vectors) mulExtended(x, y extended) extended {
	hi := v.mul(x.hi, y.hi)
	lo := v.clone(hi)
	asm.VFMSUB231PD(x.hi, y.hi, lo)
	return extended{hi, v.addMul(v.addMul(lo, x.hi, y.lo), x.lo, y.hi)}
}

func (v *vectors) addExtended(x, y extended) extended {
	sum := v.twoSum(x.hi, y.hi)
	rest := v.add(sum.lo, v.add(x.lo, y.lo))
	hi := v.add(sum.hi, rest)
	return extended{hi, v.sub(rest, v.sub(hi, sum.hi))}
}

func addScaledExtended(v *vectors) {
	yHi, yLo, xHi, xLo := v.slice("yHi"), v.slice("yLo"), v.slice("xHi"), v.slice("xLo")
	alpha := extended{v.scalar("alphaHi"), v.scalar("alphaLo")}
	v.each(v.length("yHi"), 1, func(int) {
		product := v.mulExtended(alpha, extended{v.load(xHi), v.load(xLo)})
		sum := v.addExtended(extended{v.load(yHi), v.load(yLo)}, product)
		v.store(yHi, sum.hi)
		v.store(yLo, sum.lo)
	})
}

func scaleExtended(v *vectors) {
	xHi, xLo, alpha := v.slice("xHi"), v.slice("xLo"), extended{v.scalar("alphaHi"), v.scalar("alphaLo")}
	v.each(v.length("xHi"), 1, func(int) {
		product := v.mulExtended(alpha, extended{v.load(xHi), v.load(xLo)})
		v.store(xHi, product.hi)
		v.store(xLo, product.lo)
	})
}

func dotExtended(v *vectors) {
	xHi, xLo, yHi, yLo := v.slice("xHi"), v.slice("xLo"), v.slice("yHi"), v.slice("yLo")
	total := extended{v.zero(), v.zero()}
	v.each(v.length("xHi"), 1, func(int) {
		product := v.mulExtended(extended{v.load(xHi), v.load(xLo)}, extended{v.load(yHi), v.load(yLo)})
		sum := v.twoSum(total.hi, product.hi)
		asm.VMOVAPD(sum.hi, total.hi)
		asm.VADDPD(v.add(sum.lo, product.lo), total.lo, total.lo)
	})
	asm.VMOVUPD(total.hi, operand.Mem{Base: v.slice("laneHi")})
	asm.VMOVUPD(total.lo, operand.Mem{Base: v.slice("laneLo")})
}

// addExtendedTile covers a square with as many rows as a vector has lanes.
func addExtendedTile(v *vectors) {
	entry := func(slice reg.Register, i int) vector {
		return v.broadcast(operand.Mem{Base: slice, Disp: i * floatSize})
	}
	whole := func(slice reg.Register) vector { return v.loadMasked(operand.Mem{Base: slice}, nil) }
	aNorms, bNorms := v.slice("aNorms"), v.slice("bNorms")
	offset := func(i int) vector { return v.mul(entry(aNorms, i), v.mul(v.constant(3), whole(bNorms))) }

	sums := make([]extended, v.lanes)
	for i := range sums {
		sums[i] = extended{offset(i), v.zero()}
	}
	a, b, stride := v.slice("a"), v.slice("b"), v.stride("stride")
	v.repeat(v.integer("depth"), func() {
		row := whole(b)
		for i, sum := range sums {
			weight, lost := entry(a, i), v.clone(sum.hi)
			v.addMul(sum.hi, weight, row)
			asm.VSUBPD(sum.hi, lost, lost)
			asm.VADDPD(v.addMul(lost, weight, row), sum.lo, sum.lo)
		}
		asm.ADDQ(stride, a)
		asm.ADDQ(stride, b)
	})

	hi, lo, sumStride := v.slice("hi"), v.slice("lo"), v.stride("sumStride")
	for i, sum := range sums {
		sum.hi = v.sub(sum.hi, offset(i))
		total := v.addExtended(extended{whole(hi), whole(lo)}, sum)
		asm.VMOVUPD(total.hi, operand.Mem{Base: hi})
		asm.VMOVUPD(total.lo, operand.Mem{Base: lo})
		asm.ADDQ(sumStride, hi)
		asm.ADDQ(sumStride, lo)
	}
}

func surveyColumns(v *vectors) {
	least, most, squares, stride := v.slice("least"), v.slice("most"), v.slice("squares"), v.stride("stride")
	v.each(v.length("least"), 1, func(int) {
		row, low, high, sum := v.slice("a"), v.load(least), v.load(most), v.zero()
		v.repeat(v.integer("rows"), func() {
			x := v.load(row)
			asm.VMINPD(low, x, low)
			asm.VMAXPD(high, x, high)
			v.addMul(sum, x, x)
			asm.ADDQ(stride, row)
		})
		v.store(least, low)
		v.store(most, high)
		v.store(squares, sum)
	})
}
