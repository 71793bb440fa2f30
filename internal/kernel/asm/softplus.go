package main

func init() {
	areas["softplus"] = func() { kernel("softplus", "(value, slope, curvature, x []float64)", softplus) }
}

// softplus works from e = exp(−|x|), which is at most 1. With s = e/(2 + e),
// log(1 + e) = 2(s + s³/3 + s⁵/5 + …).
func softplus(v *vectors) {
	const terms = 16 // s ≤ 1/3, so the first term left out is below 2e-17 of the sum
	value, slope, curvature, slice := v.slice("value"), v.slice("slope"), v.slice("curvature"), v.slice("x")
	decayed, one := v.decay(), v.constant(1)
	v.each(v.length("x"), 1, func(int) {
		x := v.load(slice)
		e := decayed(v.apply(asm.VORPD, x, v.bits(1<<63)))
		share := v.div(one, v.add(one, e))
		oneIfPositive := v.apply(asm.VMINPD, one, v.mul(x, v.constant(1e300))) // or else at most e
		v.store(slope, v.mul(v.max(oneIfPositive, e), share))
		v.store(curvature, v.mul(v.mul(e, share), share))

		s := v.div(e, v.add(v.constant(2), e))
		square, series := v.mul(s, s), v.constant(2.0/(2*terms-1))
		for n := terms - 2; n >= 0; n-- {
			series = v.addMul(v.constant(2/float64(2*n+1)), series, square)
		}
		v.store(value, v.addMul(v.max(v.zero(), x), s, series))
	})
}
