package kernel

//go:generate go run -C asm . rotate

// Rotate applies a plane rotation: x, y = cos·x + sin·y, cos·y − sin·x.
func Rotate(x, y []float64, cos, sin float64) {
	checkLength(len(x) == len(y))
	if short(x) {
		rotateGo(x, y, cos, sin)
		return
	}
	rotate(x, y, cos, sin)
}

func rotateGo(x, y []float64, cos, sin float64) {
	for i := range x {
		x[i], y[i] = cos*x[i]+sin*y[i], cos*y[i]-sin*x[i]
	}
}
