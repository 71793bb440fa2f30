package main

import "github.com/mmcloughlin/avo/reg"

func init() {
	areas["standardize"] = func() {
		kernel("standardizeDot", "(z, x, shift, scale, w []float64) float64", standardizeDot)
		kernel("addScaledStandardizeDot", "(w []float64, alpha float64, z, x, shift, scale []float64) float64", addScaledStandardizeDot)
	}
}

func (v *vectors) standardize(z, x, shift, scale reg.Register) vector {
	standardized := v.mul(v.sub(v.load(x), v.load(shift)), v.load(scale))
	v.store(z, standardized)
	return standardized
}

func standardizeDot(v *vectors) {
	z, x, shift, scale, w := v.slice("z"), v.slice("x"), v.slice("shift"), v.slice("scale"), v.slice("w")
	sums := v.zeros(2)
	v.each(v.length("z"), len(sums), func(u int) {
		v.addMul(sums[u], v.standardize(z, x, shift, scale), v.load(w))
	})
	v.result(0, v.sum(sums...))
}

func addScaledStandardizeDot(v *vectors) {
	z, x, shift, scale, w := v.slice("z"), v.slice("x"), v.slice("shift"), v.slice("scale"), v.slice("w")
	alpha, sums := v.scalar("alpha"), v.zeros(2)
	v.each(v.length("z"), len(sums), func(u int) {
		moved := v.addMul(v.load(w), alpha, v.load(z))
		v.store(w, moved)
		v.addMul(sums[u], v.standardize(z, x, shift, scale), moved)
	})
	v.result(0, v.sum(sums...))
}
