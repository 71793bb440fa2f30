package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["matrix"] = func() {
		kernel("dotFourRows", "(a []float64, stride int, x []float64) (s0, s1, s2, s3 float64)", dotFourRows)
		kernel("addFourRows", "(y, a []float64, stride int, w0, w1, w2, w3 float64)", addFourRows)
		kernel("addTwoDot", "(y []float64, a float64, u []float64, b float64, w, x []float64) float64", addTwoDot)
	}
}

// rows returns the addresses of the first rows of the arguments a and stride.
func (v *vectors) rows(count int) []reg.Register {
	rows, step := []reg.Register{v.slice("a")}, v.integer("stride")
	for i := range count - 1 {
		next := asm.GP64()
		asm.LEAQ(operand.Mem{Base: rows[i], Index: step, Scale: floatSize}, next)
		rows = append(rows, next)
	}
	return rows
}

// weights returns the arguments w0, w1, … each in every lane.
func (v *vectors) weights(count int) (weights []vector) {
	for i := range count {
		weights = append(weights, v.scalar(fmt.Sprint("w", i)))
	}
	return weights
}

func dotFourRows(v *vectors) {
	rows, x, sums := v.rows(4), v.slice("x"), v.zeros(4)
	v.each(v.length("x"), 1, func(int) {
		entries := v.load(x)
		for i, row := range rows {
			v.addMul(sums[i], v.load(row), entries)
		}
	})
	for i, sum := range sums {
		v.result(i, v.sum(sum))
	}
}

func addFourRows(v *vectors) {
	y, rows := v.slice("y"), v.rows(4)
	weights := v.weights(len(rows))
	v.each(v.length("y"), 1, func(int) {
		sum := v.mul(weights[0], v.load(rows[0]))
		for i := 1; i < len(rows); i++ {
			v.addMul(sum, weights[i], v.load(rows[i]))
		}
		v.store(y, v.add(sum, v.load(y)))
	})
}

func addTwoDot(v *vectors) {
	y, a, u, b, w, x := v.slice("y"), v.scalar("a"), v.slice("u"), v.scalar("b"), v.slice("w"), v.slice("x")
	sums := v.zeros(2)
	v.each(v.length("y"), len(sums), func(k int) {
		updated := v.addMul(v.addMul(v.load(y), a, v.load(u)), b, v.load(w))
		v.store(y, updated)
		v.addMul(sums[k], v.inUse(updated), v.load(x))
	})
	v.result(0, v.sum(sums...))
}
