package main

func init() {
	areas["standardize"] = func() {
		kernel("standardizeDot", "(z, x, shift, scale, w []float64) float64", standardizeDot)
	}
}

func standardizeDot(v *vectors) {
	z, x, shift, scale, w := v.slice("z"), v.slice("x"), v.slice("shift"), v.slice("scale"), v.slice("w")
	sums := v.zeros(2)
	v.each(v.length("z"), len(sums), func(u int) {
		standardized := v.mul(v.sub(v.load(x), v.load(shift)), v.load(scale))
		v.store(z, standardized)
		v.addMul(sums[u], standardized, v.load(w))
	})
	v.result(0, v.sum(sums...))
}
