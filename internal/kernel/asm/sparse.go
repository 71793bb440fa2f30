package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels are scalar, since gathering and scattering a vector is no faster.
func init() {
	areas["sparse"] = func() {
		const rows = "start []int, index []int32, value []float64"
		kernel("dotSparseRows", "(dst []float64, "+rows+", x []float64)", dotSparseRows)
		kernel("addSparseRows", "(y []float64, "+rows+", x []float64)", addSparseRows)
		kernel("addTails", "(y []float64, tails [][2]int32, index []int32, value []float64)", addTails)
		kernel("sparseDotExtended", "(index []int32, value, valueLo, xHi, xLo []float64) (hi, lo float64)", sparseDotExtended)
		kernel("sparseAddExtended", "(yHi, yLo []float64, alphaHi, alphaLo float64, index []int32, value, valueLo []float64)", sparseAddExtended)
	}
}

// stored walks along the entries of sparse rows.
type stored struct {
	*vectors
	index, value, at, end reg.Register
}

func newStored(v *vectors) *stored {
	return &stored{v, v.slice("index"), v.slice("value"), asm.GP64(), asm.GP64()}
}

// eachEntry runs body for the entries from at to end, unroll a pass while they last.
func (s *stored) eachEntry(unroll int, body func(u int, column reg.Register, value operand.Mem)) {
	for _, count := range slices.Compact([]int{unroll, 1}) {
		again, test, limit := s.label("loop"), s.label("test"), asm.GP64()
		asm.LEAQ(operand.Mem{Base: s.end, Disp: -count}, limit)
		asm.JMP(test)
		place(again)
		for u := range count {
			column := asm.GP64()
			asm.MOVLQSX(operand.Mem{Base: s.index, Index: s.at, Scale: 4, Disp: 4 * u}, column)
			body(u, column, operand.Mem{Base: s.value, Index: s.at, Scale: floatSize, Disp: floatSize * u})
		}
		asm.ADDQ(operand.Imm(uint64(count)), s.at)
		place(test)
		asm.CMPQ(s.at, limit)
		asm.JLE(again)
	}
}

// eachRow runs body for each row, with the place of its number in a slice.
func (s *stored) eachRow(name string, body func(number operand.Mem)) {
	start, numbers := s.slice("start"), s.slice(name)
	asm.MOVQ(operand.Mem{Base: start}, s.at)
	s.repeat(s.length(name), func() {
		asm.ADDQ(operand.Imm(8), start)
		asm.MOVQ(operand.Mem{Base: start}, s.end)
		body(operand.Mem{Base: numbers})
		asm.ADDQ(operand.Imm(floatSize), numbers)
	})
}

// addTo adds the entries, times a factor, to a dense vector.
func (s *stored) addTo(y reg.Register, factor operand.Mem) {
	times := asm.XMM()
	asm.VMOVSD(factor, times)
	s.eachEntry(4, func(_ int, column reg.Register, value operand.Mem) {
		sum, to := asm.XMM(), operand.Mem{Base: y, Index: column, Scale: floatSize}
		asm.VMOVSD(value, sum)
		asm.VFMADD213SD(to, times, sum)
		asm.VMOVSD(sum, to)
	})
}

func dotSparseRows(v *vectors) {
	s, x := newStored(v), v.slice("x")
	s.eachRow("dst", func(dst operand.Mem) {
		sums := []vector{asm.XMM(), asm.XMM()}
		for _, sum := range sums {
			asm.VXORPD(sum, sum, sum)
		}
		s.eachEntry(4, func(u int, column reg.Register, value operand.Mem) {
			entry := asm.XMM()
			asm.VMOVSD(value, entry)
			asm.VFMADD231SD(operand.Mem{Base: x, Index: column, Scale: floatSize}, entry, sums[u%2])
		})
		asm.VADDSD(sums[0], sums[1], sums[0])
		asm.VMOVSD(sums[0], dst)
	})
}

func addSparseRows(v *vectors) {
	s, y := newStored(v), v.slice("y")
	s.eachRow("x", func(factor operand.Mem) { s.addTo(y, factor) })
}

func addTails(v *vectors) {
	const ahead, size, line = 8, 8, 64
	s, y, tail, left := newStored(v), v.slice("y"), v.slice("tails"), v.length("tails")
	s.repeat(left, func() {
		last, later := s.label("last"), asm.GP64()
		asm.CMPQ(left, operand.Imm(ahead))
		asm.JLE(last)
		asm.MOVLQSX(operand.Mem{Base: tail, Disp: ahead * size}, later)
		for k := range 3 {
			asm.PREFETCHT0(operand.Mem{Base: s.value, Index: later, Scale: floatSize, Disp: k * line})
		}
		for k := range 2 {
			asm.PREFETCHT0(operand.Mem{Base: s.index, Index: later, Scale: 4, Disp: k * line})
		}
		place(last)
		asm.MOVLQSX(operand.Mem{Base: tail}, s.at)
		asm.MOVLQSX(operand.Mem{Base: tail, Disp: 4}, s.end)
		s.addTo(y, operand.Mem{Base: s.value, Index: s.at, Scale: floatSize})
		asm.ADDQ(operand.Imm(size), tail)
	})
}

// eachExtended runs body for every entry, in the first lane. It gives the entry's places in two slices.
func (s *stored) eachExtended(hiName, loName string, body func(value extended, hi, lo operand.Mem)) {
	valueLo, hi, lo := s.slice("valueLo"), s.slice(hiName), s.slice(loName)
	asm.XORQ(s.at, s.at)
	asm.MOVQ(s.length("index"), s.end)
	s.eachEntry(1, func(_ int, column reg.Register, value operand.Mem) {
		body(s.first(value, operand.Mem{Base: valueLo, Index: s.at, Scale: floatSize}),
			operand.Mem{Base: hi, Index: column, Scale: floatSize}, operand.Mem{Base: lo, Index: column, Scale: floatSize})
	})
}

func (s *stored) first(hi, lo operand.Mem) extended {
	x := extended{s.fresh(), s.fresh()}
	asm.VMOVSD(hi, x.hi.AsX())
	asm.VMOVSD(lo, x.lo.AsX())
	return x
}

func sparseDotExtended(v *vectors) {
	v.lanes = 4
	s, total := newStored(v), extended{v.zero(), v.zero()}
	s.eachExtended("xHi", "xLo", func(value extended, hi, lo operand.Mem) {
		v.accumulate(total, v.mulExtended(value, s.first(hi, lo)))
	})
	sum := v.twoSum(total.hi, total.lo)
	v.result(0, sum.hi)
	v.result(1, sum.lo)
}

func sparseAddExtended(v *vectors) {
	v.lanes = 4
	s, alpha := newStored(v), extended{v.scalar("alphaHi"), v.scalar("alphaLo")}
	s.eachExtended("yHi", "yLo", func(value extended, hi, lo operand.Mem) {
		sum := v.addExtended(s.first(hi, lo), v.mulExtended(alpha, value))
		asm.VMOVSD(sum.hi.AsX(), hi)
		asm.VMOVSD(sum.lo.AsX(), lo)
	})
}
