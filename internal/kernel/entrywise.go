package kernel

import (
	"math"
	"sync"
)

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

var expBuffers = sync.Pool{New: func() any { return new([256]float64) }}

// Exp sets dst to the exponentials of x, to within three units in the last place.
// dst may be x.
func Exp(dst, x []float64) {
	const largestNormal = 700 // below it, neither e^x nor e^−x underflows
	checkLength(len(dst) == len(x))
	buffer := expBuffers.Get().(*[256]float64)
	defer expBuffers.Put(buffer)
	for len(x) > 0 {
		n := min(len(x), len(buffer))
		in, out, inverse := x[:n], dst[:n], buffer[:n]
		if short(in) || !(MaxAbs(in) < largestNormal) {
			for i, v := range in {
				out[i] = math.Exp(v)
			}
		} else { // e^x = e^min(x, 0) / e^min(−x, 0)
			Scale(inverse, -1, in)
			copy(out, in)
			Decay(out)
			Decay(inverse)
			div(out, out, inverse)
		}
		x, dst = x[n:], dst[n:]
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
