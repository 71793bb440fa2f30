package main

func init() {
	areas["rotate"] = func() { kernel("rotate", "(x, y []float64, cos, sin float64)", rotate) }
}

func rotate(v *vectors) {
	x, y, cos, sin := v.slice("x"), v.slice("y"), v.scalar("cos"), v.scalar("sin")
	minusSin := v.sub(v.zero(), sin)
	v.each(v.length("x"), 2, func(int) {
		a, b := v.load(x), v.load(y)
		v.store(x, v.addMul(v.mul(cos, a), sin, b))
		v.store(y, v.addMul(v.mul(cos, b), minusSin, a))
	})
}
