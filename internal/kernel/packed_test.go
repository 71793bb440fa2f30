package kernel

import (
	"math"
	"math/rand/v2"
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
		requirePackedProducts(t, Matrix{Rows: 1, Cols: len(z), Stride: len(z), Data: packed}, z)
	})
}

func TestPackedRowsMultiplyAsTheirVectorsDo(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for rows := range 2*streams + 2 {
			const n = 21
			a := Matrix{Rows: rows, Cols: n, Stride: 2 * n, Data: randomVector(rng, 2*n*rows)}
			for k := range rows {
				Pack(a.Row(k), randomVector(rng, n))
			}
			requirePackedProducts(t, a, randomVector(rng, n))
		}
	})
}

func requirePackedProducts(t *testing.T, a Matrix, z []float64) {
	t.Helper()
	var weights, wantProducts []float64
	wantSum := slices.Clone(z)
	for k := range a.Rows {
		x, y := slices.Clone(a.Row(k)), make([]float64, len(z))
		Unpack(x, y)
		weights, wantProducts = append(weights, float64(k+2), -3), append(wantProducts, floats.Dot(x, z), floats.Dot(y, z))
		floats.AddScaled(wantSum, float64(k+2), x)
		floats.AddScaled(wantSum, -3, y)
	}
	products := make([]float64, 2*a.Rows)
	MulPacked(products, a, z)
	requireClose(t, "MulPacked", products, wantProducts)
	AddPacked(z, a, weights)
	requireClose(t, "AddPacked", z, wantSum)
}
