package kernel

import (
	"math"
	"testing"
)

func TestSoftplusMatchesItsTwinAtEveryLength(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, got, want := draw(), [][]float64{draw(), draw(), draw()}, [][]float64{draw(), draw(), draw()}
		Softplus(got[0], got[1], got[2], x)
		softplusGo(want[0], want[1], want[2], x)
		for k, name := range []string{"value", "slope", "curvature"} {
			requireClose(t, name, got[k], want[k])
		}
	})
}

func TestSoftplusKeepsTheDigitsOfItsTails(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		x := []float64{0, 1e-310, -1e-310, 1e-17}
		for v := -700.0; v < 700; v += 0.37 {
			x = append(x, v, v/500)
		}
		value, slope, curvature := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
		Softplus(value, slope, curvature, x)
		for i, v := range x {
			got := []float64{value[i], slope[i], curvature[i]}
			for k, want := range []float64{math.Log1p(math.Exp(v)), 1 / (1 + math.Exp(-v)), 1 / (2 + 2*math.Cosh(v))} {
				if !(math.Abs(got[k]-want) <= 1.5e-15*want) {
					t.Fatalf("derivative %d at %g is %g, want %g", k, v, got[k], want)
				}
			}
		}
	})
}
