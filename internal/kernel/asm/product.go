package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["product"] = func() {
		kernel("copyRows", "(dst []float64, dstStride int, src []float64, srcStride, rows int)", copyRows)
		kernel("addTile", "(c []float64, cStride int, alpha float64, a []float64, rowStep, depthStep int, "+
			"b []float64, bStride, rows, cols, depth int)", addTile)
	}
}

func copyRows(v *vectors) {
	dst, dstStride, src, srcStride := v.slice("dst"), v.stride("dstStride"), v.slice("src"), v.stride("srcStride")
	cols := v.length("src")
	v.repeat(v.integer("rows"), func() {
		v.each(cols, 1, func(int) { v.store(dst, v.load(src)) })
		asm.ADDQ(dstStride, dst)
		asm.ADDQ(srcStride, src)
	})
}

// addTile adds αAB to a tile of C with as many rows as a vector has lanes, and
// up to three vectors a row: that fills the registers of either instruction set.
func addTile(v *vectors) {
	const widest = 3
	done := v.label("done")
	for width := widest; width >= 1; width-- {
		narrower, last := v.label("narrower"), v.integer("cols")
		asm.SUBQ(operand.Imm(uint64((width-1)*v.lanes)), last)
		asm.JLE(narrower)
		t := tile{vectors: v, width: width, last: last}
		t.store(t.multiply(), done)
		place(narrower)
	}
	place(done)
}

type tile struct {
	*vectors
	width int          // in vectors
	last  reg.Register // how many lanes of a row's last vector are in use
}

// vectorOf returns the address of a row's j-th vector, and the mask that it needs.
func (t tile) vectorOf(row reg.Register, j int, lastMask reg.Register) (operand.Mem, reg.Register) {
	address := operand.Mem{Base: row, Disp: j * t.lanes * floatSize}
	if j < t.width-1 {
		return address, nil
	}
	return address, lastMask
}

// rowOffsets returns where each row of A starts. Rows past the last repeat it,
// so that the inner loop needs no test.
func (t tile) rowOffsets() []reg.Register {
	step, rows := t.integer("rowStep"), t.integer("rows")
	offsets := []reg.Register{nil}
	for i := 1; i < t.lanes; i++ {
		offset := asm.GP64()
		asm.LEAQ(operand.Mem{Base: rows, Disp: -1}, offset)
		limit := asm.GP64()
		asm.MOVQ(operand.U32(i), limit)
		asm.CMPQ(limit, offset)
		asm.CMOVQLT(limit, offset)
		asm.IMULQ(step, offset)
		offsets = append(offsets, offset)
	}
	return offsets
}

// multiply returns the rows of AB.
func (t tile) multiply() [][]vector {
	// AVX2 has no register to spare for its mask, which waits on the stack.
	mask, spilled := t.firstLanes(t.last), operand.Mem{}
	if !t.wide() {
		spilled = asm.AllocLocal(t.lanes * floatSize)
		asm.VMOVUPD(mask, spilled)
	}
	offsets := t.rowOffsets()
	sums := make([][]vector, t.lanes)
	for i := range sums {
		sums[i] = t.zeros(t.width)
	}
	a, aStep, b, bStep := t.slice("a"), t.stride("depthStep"), t.slice("b"), t.stride("bStride")
	t.repeat(t.integer("depth"), func() {
		if !t.wide() {
			mask = t.loadMasked(spilled, nil)
		}
		row := make([]vector, t.width)
		for j := range row {
			row[j] = t.loadMasked(t.vectorOf(b, j, mask))
		}
		for i, offset := range offsets {
			entry := operand.Mem{Base: a}
			if offset != nil {
				entry = entry.Idx(offset, floatSize)
			}
			weight := t.broadcast(entry)
			for j := range row {
				t.addMul(sums[i][j], weight, row[j])
			}
		}
		asm.ADDQ(aStep, a)
		asm.ADDQ(bStep, b)
	})
	return sums
}

func (t tile) store(sums [][]vector, done operand.LabelRef) {
	mask, alpha := t.firstLanes(t.last), t.scalar("alpha")
	c, stride, rows := t.slice("c"), t.stride("cStride"), t.integer("rows")
	for _, row := range sums {
		for j, sum := range row {
			address, mask := t.vectorOf(c, j, mask)
			t.storeMasked(address, mask, t.addMul(t.loadMasked(address, mask), alpha, sum))
		}
		asm.ADDQ(stride, c)
		asm.DECQ(rows)
		asm.JZ(done)
	}
	asm.JMP(done)
}
