package main

func init() {
	areas["entrywise"] = func() { kernel("exponential", "(dst, x []float64)", exponential) }
}

// exponential applies the 2ᵏ of eˣ = 2ᵏeʳ in two halves, so that it overflows and underflows as eˣ does.
func exponential(v *vectors) {
	const lowest, highest = -746, 710
	dst, slice := v.slice("dst"), v.slice("x")
	reduce, round := v.exponentAndSeries()
	v.each(v.length("x"), 1, func(int) {
		k, series := reduce(v.max(v.constant(lowest), v.apply(asm.VMINPD, v.constant(highest), v.load(slice))))
		first := v.add(v.mul(k, v.constant(0.5)), round)
		second := v.add(v.sub(k, v.sub(first, round)), round)
		v.store(dst, v.mul(v.mul(series, v.powerOfTwo(first)), v.powerOfTwo(second)))
	})
}
