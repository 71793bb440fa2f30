package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const floatSize = 8

// vectors writes vector code for one instruction set. This file has its
// arguments, loops and memory accesses, and arithmetic.go its operations.
// AVX2 has 16 registers, so a kernel can keep no more values than that alive.
type vectors struct {
	name  string
	lanes int

	labels int
	index  reg.Register // the entry at which the current pass of a loop starts
	offset int          // the current vector's place within that pass
	mask   reg.Register // the lanes in use, or nil if all are
}

func (v *vectors) wide() bool { return v.lanes == 8 }

// slice returns the address of a slice argument's first entry.
func (v *vectors) slice(name string) reg.Register {
	return asm.Load(asm.Param(name).Base(), asm.GP64())
}

// length returns a slice argument's length.
func (v *vectors) length(name string) reg.Register {
	return asm.Load(asm.Param(name).Len(), asm.GP64())
}

// integer returns an int argument.
func (v *vectors) integer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// stride returns an int argument that counts entries, in bytes.
func (v *vectors) stride(name string) reg.Register {
	r := v.integer(name)
	asm.SHLQ(operand.Imm(3), r)
	return r
}

// scalar returns a float64 argument in every lane.
func (v *vectors) scalar(name string) vector {
	argument, err := asm.Param(name).Resolve()
	check(err)
	return v.broadcast(argument.Addr)
}

// result sets the kernel's i-th result to the first lane of x.
func (v *vectors) result(i int, x vector) {
	place, err := asm.ReturnIndex(i).Resolve()
	check(err)
	asm.VMOVSD(x.AsX(), place.Addr)
}

// label returns a fresh name to jump to.
func (v *vectors) label(role string) operand.LabelRef {
	v.labels++
	return operand.LabelRef(fmt.Sprint(role, v.labels))
}

func place(label operand.LabelRef) { asm.Label(string(label)) }

// each runs body for every vector of n entries: unroll vectors a pass while
// they last, then one, then the rest under a mask. The body is told which
// vector of the pass it has, so that a reduction can keep a sum for each.
func (v *vectors) each(n reg.Register, unroll int, body func(u int)) {
	v.index = asm.GP64()
	asm.XORQ(v.index, v.index)
	left := asm.GP64()
	asm.MOVQ(n, left)
	if unroll > 1 {
		v.passes(left, unroll, body)
	}
	v.passes(left, 1, body)

	done := v.label("done")
	asm.TESTQ(left, left)
	asm.JZ(done)
	v.mask = v.firstLanes(left)
	body(0)
	v.mask = nil
	place(done)
}

func (v *vectors) passes(left reg.Register, unroll int, body func(u int)) {
	step := operand.Imm(uint64(unroll * v.lanes))
	again, test := v.label("loop"), v.label("test")
	asm.JMP(test)
	place(again)
	for u := range unroll {
		v.offset = u
		body(u)
	}
	v.offset = 0
	asm.ADDQ(step, v.index)
	asm.SUBQ(step, left)
	place(test)
	asm.CMPQ(left, step)
	asm.JGE(again)
}

// repeat runs body count times, which must be at least once. It uses count up.
func (v *vectors) repeat(count reg.Register, body func()) {
	again := v.label("repeat")
	place(again)
	body()
	asm.DECQ(count)
	asm.JNZ(again)
}

// laneTable is four set lanes and then four clear ones, made on first use.
var laneTable *operand.Mem

// firstLanes returns a mask of the first count lanes, count ≤ v.lanes.
func (v *vectors) firstLanes(count reg.Register) reg.Register {
	if v.wide() {
		bits, mask := asm.GP64(), asm.K()
		asm.MOVQ(operand.I32(-1), bits)
		asm.BZHIQ(count, bits, bits)
		asm.KMOVB(bits.As32(), mask)
		return mask
	}
	if laneTable == nil {
		table := asm.StaticGlobal("lanes")
		asm.DataAttributes(build.RODATA | build.NOPTR)
		for _, lane := range []int64{-1, -1, -1, -1, 0, 0, 0, 0} {
			asm.AppendDatum(operand.I64(lane))
		}
		laneTable = &table
	}
	table, back, mask := asm.GP64(), asm.GP64(), asm.YMM()
	asm.LEAQ(*laneTable, table)
	asm.MOVQ(count, back)
	asm.NEGQ(back)
	asm.VMOVUPD(operand.Mem{Base: table, Index: back, Scale: floatSize, Disp: 4 * floatSize}, mask)
	return mask
}

// at returns the address of the loop's current vector in a slice.
func (v *vectors) at(slice reg.Register) operand.Mem {
	return operand.Mem{Base: slice, Index: v.index, Scale: floatSize, Disp: v.offset * v.lanes * floatSize}
}

// load returns the loop's current vector of a slice. Lanes past the end are 0.
func (v *vectors) load(slice reg.Register) vector { return v.loadMasked(v.at(slice), v.mask) }

// store sets the loop's current vector of a slice.
func (v *vectors) store(slice reg.Register, x vector) { v.storeMasked(v.at(slice), v.mask, x) }

// inUse clears the lanes past the end, for a term of a reduction that is not 0 there.
func (v *vectors) inUse(x vector) vector {
	if v.mask == nil {
		return x
	}
	if !v.wide() {
		return v.apply(asm.VANDPD, x, v.mask)
	}
	kept := v.fresh()
	asm.VMOVAPD_Z(x, v.mask, kept)
	return kept
}

func (v *vectors) loadMasked(from operand.Mem, mask reg.Register) vector {
	x := v.fresh()
	switch {
	case mask == nil:
		asm.VMOVUPD(from, x)
	case v.wide():
		asm.VMOVUPD_Z(from, mask, x)
	default:
		asm.VMASKMOVPD(from, mask, x)
	}
	return x
}

func (v *vectors) storeMasked(to operand.Mem, mask reg.Register, x vector) {
	switch {
	case mask == nil:
		asm.VMOVUPD(x, to)
	case v.wide():
		asm.VMOVUPD(x, mask, to)
	default:
		asm.VMASKMOVPD(x, mask, to)
	}
}
