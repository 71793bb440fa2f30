package kernel

import "math"

//go:generate go run -C asm . entrywise

// AddMul sets dst += x·y, entry by entry.
func AddMul(dst, x, y []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	if short(x) {
		addMulGo(dst, x, y)
		return
	}
	addMul(dst, x, y)
}

// Div divides x by y, entry by entry. dst may be either of them.
func Div(dst, x, y []float64) {
	checkLength(len(dst) == len(x) && len(x) == len(y))
	if short(x) {
		divGo(dst, x, y)
		return
	}
	div(dst, x, y)
}

// Log sets dst to the natural logarithms of x, to within a few units in the last
// place. dst may be x.
func Log(dst, x []float64) {
	checkLength(len(dst) == len(x))
	if short(x) {
		logGo(dst, x)
		return
	}
	logarithm(dst, x)
}

// Exp sets dst to the exponentials of x, to within two units in the last place.
// dst may be x.
func Exp(dst, x []float64) {
	checkLength(len(dst) == len(x))
	exponential(dst, x)
}

func exponentialGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

func addMulGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

func divGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func logGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}
