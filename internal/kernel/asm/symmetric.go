package main

func init() {
	areas["symmetric"] = func() {
		kernel("dotAddFourRows", "(y, a []float64, stride int, x []float64, w0, w1, w2, w3 float64) (s0, s1, s2, s3 float64)", dotAddFourRows)
	}
}

func dotAddFourRows(v *vectors) {
	y, rows, x, sums := v.slice("y"), v.rows(4), v.slice("x"), v.zeros(4)
	weights := v.weights(len(rows))
	v.each(v.length("y"), 1, func(int) {
		entries, total := v.load(x), v.load(y)
		for i, row := range rows {
			a := v.load(row)
			v.addMul(sums[i], a, entries)
			v.addMul(total, a, weights[i])
		}
		v.store(y, total)
	})
	for i, sum := range sums {
		v.result(i, v.sum(sum))
	}
}
