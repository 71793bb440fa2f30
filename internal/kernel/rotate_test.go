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
