package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestPackedVectorsKeepSixDigits(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, y, z := draw(), draw(), draw()
		packed := draw()
		copy(packed, x)
		Pack(packed, y)
		keptX, keptY := slices.Clone(packed), make([]float64, len(y))
		Unpack(keptX, keptY)
		near := func(kept, v float64) bool {
			return kept == v || math.IsNaN(kept) && math.IsNaN(v) || math.Abs(kept-v) <= 0x1p-21*math.Abs(v)
		}
		if !slices.EqualFunc(keptX, x, near) || !slices.EqualFunc(keptY, y, near) {
			t.Fatalf("%v and %v became %v and %v", x, y, keptX, keptY)
		}
		xz, yz := DotPacked(packed, z)
		requireClose(t, "DotPacked", []float64{xz, yz}, []float64{floats.Dot(keptX, z), floats.Dot(keptY, z)})
		want := slices.Clone(z)
		floats.AddScaled(want, 2, keptX)
		floats.AddScaled(want, -3, keptY)
		AddPacked(z, packed, 2, -3)
		requireClose(t, "AddPacked", z, want)
	})
}
