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

// RotateRows applies a rotation to rows 0 and 1, the next to rows 1 and 2, and so on.
func RotateRows(a Matrix, cos, sin []float64) {
	checkLength(len(cos) == a.Rows-1 && len(sin) == len(cos) && a.whole())
	switch {
	case len(cos) == 0 || a.Cols == 0:
	case short(a.Row(0)):
		rotateRowsGo(a.Data, a.Stride, a.Cols, cos, sin)
	default:
		rotateRows(a.Data, a.Stride, a.Cols, cos, sin)
	}
}

func rotateRowsGo(a []float64, stride, cols int, cos, sin []float64) {
	for k := range cos {
		rotateGo(a[k*stride:][:cols], a[(k+1)*stride:][:cols], cos[k], sin[k])
	}
}

func rotateGo(x, y []float64, cos, sin float64) {
	for i := range x {
		x[i], y[i] = cos*x[i]+sin*y[i], cos*y[i]-sin*x[i]
	}
}
