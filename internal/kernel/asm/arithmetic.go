package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a register of float64 lanes. Operations return a new one and leave
// their operands alone, unless they say otherwise.
type vector = reg.VecVirtual

func (v *vectors) fresh() vector {
	if v.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

func (v *vectors) zero() vector {
	x := v.fresh()
	asm.VXORPD(x, x, x)
	return x
}

// zeros returns a sum for each vector of an unrolled pass.
func (v *vectors) zeros(count int) []vector {
	sums := make([]vector, count)
	for i := range sums {
		sums[i] = v.zero()
	}
	return sums
}

func (v *vectors) broadcast(from operand.Op) vector {
	x := v.fresh()
	asm.VBROADCASTSD(from, x)
	return x
}

var constants = map[uint64]operand.Mem{}

// bits returns a bit pattern in every lane.
func (v *vectors) bits(pattern uint64) vector {
	if _, known := constants[pattern]; !known {
		constants[pattern] = asm.StaticGlobal(fmt.Sprintf("bits%016x", pattern))
		asm.DataAttributes(build.RODATA | build.NOPTR)
		asm.AppendDatum(operand.U64(pattern))
	}
	return v.broadcast(constants[pattern])
}

func (v *vectors) constant(value float64) vector { return v.bits(math.Float64bits(value)) }

// apply returns x ∘ y for an instruction such as asm.VADDPD.
func (v *vectors) apply(instruction func(...operand.Op), x, y operand.Op) vector {
	z := v.fresh()
	instruction(y, x, z)
	return z
}

func (v *vectors) add(x, y vector) vector { return v.apply(asm.VADDPD, x, y) }

func (v *vectors) sub(x, y vector) vector { return v.apply(asm.VSUBPD, x, y) }

func (v *vectors) mul(x, y vector) vector { return v.apply(asm.VMULPD, x, y) }

func (v *vectors) div(x, y vector) vector { return v.apply(asm.VDIVPD, x, y) }

// max returns y where either is NaN.
func (v *vectors) max(x, y vector) vector { return v.apply(asm.VMAXPD, x, y) }

func (v *vectors) sqrt(x vector) vector {
	z := v.fresh()
	asm.VSQRTPD(x, z)
	return z
}

// sqrtBesideDivision returns a square root, good to two ulps, that leaves the slow
// divider to a division in the same loop. With y ≈ 1/√x to 14 bits and e = 1 − xy²,
// √x = xy(1 − e)^−½ = xy(1 + e/2 + 3e²/8 + 5e³/16 + …).
func (v *vectors) sqrtBesideDivision() func(x vector) vector {
	if !v.wide() {
		return v.sqrt
	}
	const zeroOrInfinite = 0b01110
	one, half, threeEighths, fiveSixteenths := v.constant(1), v.constant(0.5), v.constant(0.375), v.constant(0.3125)
	return func(x vector) vector {
		y, series, ownRoot := v.fresh(), v.fresh(), asm.K()
		asm.VRSQRT14PD(x, y)
		root, e := v.mul(x, y), y
		asm.VFNMADD213PD(one, root, e)
		asm.VMOVAPD(fiveSixteenths, series)
		asm.VFMADD213PD(threeEighths, e, series)
		asm.VFMADD213PD(half, e, series)
		v.addMul(root, v.mul(root, e), series)
		asm.VFPCLASSPDZ(operand.Imm(zeroOrInfinite), x, ownRoot)
		asm.VMOVAPD(x, ownRoot, root)
		return root
	}
}

// addMul sets sum += x·y in place, with one rounding, and returns sum.
func (v *vectors) addMul(sum, x, y vector) vector {
	asm.VFMADD231PD(x, y, sum)
	return sum
}

// reduce combines all lanes of all parts into the first lane of the result.
func (v *vectors) reduce(instruction func(...operand.Op), parts ...vector) vector {
	total := parts[0]
	for _, part := range parts[1:] {
		total = v.apply(instruction, total, part)
	}
	other := v.fresh()
	if v.wide() {
		asm.VEXTRACTF64X4(operand.Imm(1), total, other.AsY())
		instruction(other.AsY(), total.AsY(), total.AsY())
	}
	asm.VEXTRACTF128(operand.Imm(1), total.AsY(), other.AsX())
	instruction(other.AsX(), total.AsX(), total.AsX())
	asm.VUNPCKHPD(total.AsX(), total.AsX(), other.AsX())
	instruction(other.AsX(), total.AsX(), total.AsX())
	return total
}

// sum adds all lanes of all parts, which it uses up.
func (v *vectors) sum(parts ...vector) vector { return v.reduce(asm.VADDPD, parts...) }
