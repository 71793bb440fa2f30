package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// staircase has an empty row, and rows of every length up to cols.
func staircase(rng *rand.Rand, cols int) (SparseRows, Matrix) {
	a, dense := SparseRows{Cols: cols, Start: []int{1}, Index: []int32{0}, Value: []float64{9}}, NewMatrix(cols+1, cols)
	for i := range dense.Rows {
		for _, j := range slices.Sorted(slices.Values(rng.Perm(cols)[:i])) {
			dense.Row(i)[j] = rng.NormFloat64()
			a.Index, a.Value = append(a.Index, int32(j)), append(a.Value, dense.At(i, j))
		}
		a.Start = append(a.Start, len(a.Index))
	}
	return a, dense
}

func TestSparseRowsMultiplyAsDenseOnesDo(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		a, dense := staircase(rng, 13)
		x, got, want := randomVector(rng, 13), randomVector(rng, 14), make([]float64, 14)
		a.MulVec(got, x)
		MulVec(want, dense, x)
		requireClose(t, "Ax", got, want)

		y := slices.Clone(x)
		a.AddTransVec(y, want)
		AddTransVec(x, 1, dense, want)
		requireClose(t, "y + Aᵀx", y, x)

		var tails [][2]int32
		for i := 1; i < dense.Rows; i++ {
			tails = append(tails, [2]int32{int32(a.Start[i]), int32(a.Start[i+1])})
			AddScaled(x, a.Value[a.Start[i]], dense.Row(i))
		}
		AddTails(y, tails, a.Index, a.Value)
		requireClose(t, "tails", y, x)
	})
}

func TestSparseDoubleDoubleKeepsWhatFloat64Rounds(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		const small = 0x1p-40
		index, valueHi, valueLo := []int32{0, 2}, []float64{1 + small, -1}, []float64{0x1p-70, 0}
		xHi, xLo := []float64{1 - small, 7, 1}, []float64{0, 0, 0x1p-60}
		// (1 + s + 2⁻⁷⁰)(1 − s) − (1 + 2⁻⁶⁰)
		if hi, _ := SparseDotExtended(index, valueHi, valueLo, xHi, xLo); hi != -0x1p-60+0x1p-70-0x1p-80-0x1p-110 {
			t.Errorf("the product is %x", hi)
		}
		SparseAddExtended(xHi, xLo, 1, 0x1p-65, index, valueHi, valueLo)
		if !slices.Equal(xHi, []float64{2, 7, 0x1p-60 - 0x1p-65}) || !slices.Equal(xLo, []float64{0x1p-65 + 0x1p-70 + 0x1p-105, 0, 0}) {
			t.Errorf("the sums are %x + %x", xHi, xLo)
		}
	})
}
