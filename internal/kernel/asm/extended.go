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
		kernel("addRowsExtended", "(yHi, yLo, aHi, aLo []float64, hiStride, loStride int, xHi, xLo []float64)", addRowsExtended)
		kernel("addExtendedTile", "(hi, lo []float64, sumStride int, a, b []float64, stride, depth, height int, "+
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

// accumulate adds x to a running total, whose low part is left to grow.
func (v *vectors) accumulate(total, x extended) {
	sum := v.twoSum(total.hi, x.hi)
	asm.VMOVAPD(sum.hi, total.hi)
	asm.VADDPD(v.add(sum.lo, x.lo), total.lo, total.lo)
}

func addRowsExtended(v *vectors) {
	yHi, yLo := v.slice("yHi"), v.slice("yLo")
	hiStride, loStride := v.stride("hiStride"), v.stride("loStride")
	v.each(v.length("yHi"), 1, func(int) {
		aHi, aLo, xHi, xLo := v.slice("aHi"), v.slice("aLo"), v.slice("xHi"), v.slice("xLo")
		total := extended{v.load(yHi), v.load(yLo)}
		v.repeat(v.length("xHi"), func() {
			weight := extended{v.broadcast(operand.Mem{Base: xHi}), v.broadcast(operand.Mem{Base: xLo})}
			v.accumulate(total, v.mulExtended(weight, extended{v.load(aHi), v.load(aLo)}))
			asm.ADDQ(hiStride, aHi)
			asm.ADDQ(loStride, aLo)
			asm.ADDQ(operand.Imm(floatSize), xHi)
			asm.ADDQ(operand.Imm(floatSize), xLo)
		})
		sum := v.twoSum(total.hi, total.lo)
		v.store(yHi, sum.hi)
		v.store(yLo, sum.lo)
	})
}

func dotExtended(v *vectors) {
	xHi, xLo, yHi, yLo := v.slice("xHi"), v.slice("xLo"), v.slice("yHi"), v.slice("yLo")
	total := extended{v.zero(), v.zero()}
	v.each(v.length("xHi"), 1, func(int) {
		v.accumulate(total, v.mulExtended(extended{v.load(xHi), v.load(xLo)}, extended{v.load(yHi), v.load(yLo)}))
	})
	asm.VMOVUPD(total.hi, operand.Mem{Base: v.slice("laneHi")})
	asm.VMOVUPD(total.lo, operand.Mem{Base: v.slice("laneLo")})
}

// addExtendedTile covers a tile one vector wide, and as high as that or 4 high.
func addExtendedTile(v *vectors) {
	const low = 4
	if v.lanes == low {
		v.addExtendedRows(low)
		return
	}
	square, done := v.label("square"), v.label("done")
	asm.CMPQ(v.integer("height"), operand.Imm(low))
	asm.JNE(square)
	v.addExtendedRows(low)
	asm.JMP(done)
	place(square)
	v.addExtendedRows(v.lanes)
	place(done)
}

func (v *vectors) addExtendedRows(height int) {
	entry := func(slice reg.Register, i int) vector {
		return v.broadcast(operand.Mem{Base: slice, Disp: i * floatSize})
	}
	whole := func(slice reg.Register) vector { return v.loadMasked(operand.Mem{Base: slice}, nil) }
	aNorms, bNorms := v.slice("aNorms"), v.slice("bNorms")
	offset := func(i int) vector { return v.mul(entry(aNorms, i), v.mul(v.constant(3), whole(bNorms))) }

	sums := make([]extended, height)
	for i := range sums {
		sums[i] = extended{offset(i), v.zero()}
	}
	a, b, stride := v.slice("a"), v.slice("b"), v.stride("stride")
	v.repeat(v.integer("depth"), func() {
		row := whole(b)
		for i, sum := range sums {
			lost, addProduct := v.clone(sum.hi), v.multiplier(operand.Mem{Base: a, Disp: i * floatSize}, row)
			addProduct(sum.hi)
			asm.VSUBPD(sum.hi, lost, lost)
			addProduct(lost)
			asm.VADDPD(lost, sum.lo, sum.lo)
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

// multiplier returns an adder of a number in memory times x. AVX-512 needs no
// instruction to broadcast it.
func (v *vectors) multiplier(number operand.Mem, x vector) (addTo func(sum vector)) {
	if v.wide() {
		return func(sum vector) { asm.VFMADD231PD_BCST(number, x, sum) }
	}
	weight := v.broadcast(number)
	return func(sum vector) { v.addMul(sum, weight, x) }
}

// surveyColumns keeps a survey each for the even and the odd rows, so that a row need not wait for the last.
func surveyColumns(v *vectors) {
	type survey struct{ low, high, sum vector }
	least, most, squares, stride := v.slice("least"), v.slice("most"), v.slice("squares"), v.stride("stride")
	v.each(v.length("least"), 1, func(int) {
		row, rows, done := v.slice("a"), v.integer("rows"), v.label("done")
		even, odd := survey{v.load(least), v.load(most), v.zero()}, survey{v.load(least), v.load(most), v.zero()}
		take := func(s survey) {
			x := v.load(row)
			asm.VMINPD(s.low, x, s.low)
			asm.VMAXPD(s.high, x, s.high)
			v.addMul(s.sum, x, x)
			asm.ADDQ(stride, row)
		}
		v.repeat(rows, func() {
			take(even)
			asm.DECQ(rows)
			asm.JZ(done)
			take(odd)
		})
		place(done)
		v.store(least, v.apply(asm.VMINPD, even.low, odd.low))
		v.store(most, v.max(even.high, odd.high))
		v.store(squares, v.add(even.sum, odd.sum))
	})
}
