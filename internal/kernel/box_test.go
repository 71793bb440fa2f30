package kernel

import (
	"math"
	"testing"
)

func TestBoxKernelsMatchTheirFormulas(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		grad, direction, x, lower, upper := draw(), draw(), draw(), draw(), draw()
		want, slope := make([]float64, len(x)), 0.0
		for i := range x {
			lower[i], upper[i] = [...]float64{-0.5, math.Inf(-1), 0.25}[i%3], [...]float64{0.25, math.Inf(1)}[i%2]
			want[i] = min(max(x[i], lower[i]), upper[i])
			move := direction[i]
			if want[i] == lower[i] {
				move = max(move, 0)
			}
			if want[i] == upper[i] {
				move = min(move, 0)
			}
			slope += grad[i] * move
		}
		Clamp(x, lower, upper)
		requireClose(t, "Clamp", x, want)
		requireClose(t, "BoxSlope", []float64{BoxSlope(grad, direction, x, lower, upper)}, []float64{slope})
	})
}
