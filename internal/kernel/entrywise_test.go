package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEntrywiseFunctionsAgreeWithPackageMath(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		x := make([]float64, 700)
		for i := range x {
			x[i] = random.NormFloat64() * math.Pow(10, float64(i%4-1))
		}
		copy(x[600:], []float64{0, 709, 710, -720, -800, math.NaN(), math.Inf(1), math.Inf(-1), 1 + 1e-9})
		for name, c := range map[string]struct {
			run  func(dst []float64)
			want func(float64) float64
		}{
			"Exp":    {func(dst []float64) { Exp(dst, dst) }, math.Exp},
			"Log":    {func(dst []float64) { Log(dst, dst) }, math.Log},
			"Div":    {func(dst []float64) { Div(dst, slices.Repeat([]float64{3}, len(x)), dst) }, func(v float64) float64 { return 3 / v }},
			"AddMul": {func(dst []float64) { AddMul(dst, x, slices.Repeat([]float64{2}, len(x))) }, func(v float64) float64 { return 3 * v }},
		} {
			got := slices.Clone(x)
			c.run(got)
			for i, v := range x {
				want := c.want(v)
				if got[i] != want && math.IsNaN(got[i]) != math.IsNaN(want) || math.Abs(got[i]-want) > 0x1p-50*math.Abs(want) {
					t.Errorf("%s of %g is %g, want %g", name, v, got[i], want)
				}
			}
		}
	})
}
