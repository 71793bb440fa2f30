package dd

import (
	"math"
	"testing"
)

func TestAsWrittenRecoversDecimalsAndFractions(t *testing.T) {
	for _, c := range [][2]float64{{1, 10}, {-21, 10}, {123456789012345, 1e12}, {7, 1e20}, {1, 3}, {-22, 7}} {
		if back := AsWritten(c[0] / c[1]).Mul(Of(c[1])).Sub(Of(c[0])); math.Abs(back.Hi) > 1e-30*math.Abs(c[0]) {
			t.Errorf("%g/%g is off by %g", c[0], c[1], back.Hi/c[1])
		}
	}
	for _, v := range []float64{0, 3, 1 + 0x1p-52, math.Sqrt2, 1e300, 5e-324, math.Inf(1)} {
		if got := AsWritten(v); got != Of(v) {
			t.Errorf("%g became %v", v, got)
		}
	}
}
