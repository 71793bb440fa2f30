package kernel

import (
	"slices"
	"testing"
)

func TestRotateMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, y := draw(), draw()
		wantX, wantY := slices.Clone(x), slices.Clone(y)
		rotateGo(wantX, wantY, 0.6, -0.8)
		Rotate(x, y, 0.6, -0.8)
		requireClose(t, "x", x, wantX)
		requireClose(t, "y", y, wantY)
	})
}

func TestRotateRowsIsOneRotationAfterAnother(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, y, z := draw(), draw(), draw()
		n, between := len(x), []float64{5}
		a := Matrix{Rows: 3, Cols: n, Stride: n + 1, Data: slices.Concat(x, between, y, between, z, between)}
		RotateRows(a, []float64{0.6, 0.28}, []float64{-0.8, 0.96})
		rotateGo(x, y, 0.6, -0.8)
		rotateGo(y, z, 0.28, 0.96)
		requireClose(t, "the rows", a.Data, slices.Concat(x, between, y, between, z, between))
	})
}
