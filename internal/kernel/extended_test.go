package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// exactly returns the sum of some float64s with no rounding.
func exactly(parts ...float64) *big.Float {
	sum := new(big.Float).SetPrec(1000)
	for _, part := range parts {
		sum.Add(sum, big.NewFloat(part))
	}
	return sum
}

func addExactProduct(sum, a, b *big.Float) *big.Float { return sum.Add(sum, exactly().Mul(a, b)) }

func requireExtended(t *testing.T, hi, lo float64, want *big.Float, tolerance float64) {
	t.Helper()
	if miss, _ := exactly().Sub(exactly(hi, lo), want).Float64(); !(math.Abs(miss) <= tolerance) {
		t.Fatalf("%g + %g is off by %g", hi, lo, miss)
	}
}

func TestExtendedVectorKernelsKeepThirtyDigits(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for n := range 35 {
			x, y, xLo, yLo := randomVector(rng, n), randomVector(rng, n), randomVector(rng, n), randomVector(rng, n)
			Scale(xLo, 1e-17, xLo)
			Scale(yLo, 1e-17, yLo)
			sum, sumLo, scaled, scaledLo := slices.Clone(y), slices.Clone(yLo), slices.Clone(x), slices.Clone(xLo)
			AddScaledExtended(sum, sumLo, 0.7, 1e-17, x, xLo)
			ScaleExtended(scaled, scaledLo, 0.7, 1e-17)
			rows, rowsLo := slices.Clone(y), slices.Clone(yLo)
			AddRowsExtended(rows, rowsLo, &Matrix{Rows: 2, Cols: n, Stride: n, Data: slices.Concat(x, x)}, &Matrix{Data: xLo},
				[]float64{1.4, -0.7}, []float64{0, 1e-17})
			dot, alpha := exactly(), exactly(0.7, 1e-17)
			for i := range n {
				xi := exactly(x[i], xLo[i])
				requireExtended(t, sum[i], sumLo[i], addExactProduct(exactly(y[i], yLo[i]), alpha, xi), 1e-30)
				requireExtended(t, rows[i], rowsLo[i], addExactProduct(exactly(y[i], yLo[i]), alpha, xi), 1e-30)
				requireExtended(t, scaled[i], scaledLo[i], addExactProduct(exactly(), alpha, xi), 1e-30)
				addExactProduct(dot, xi, exactly(y[i], yLo[i]))
			}
			hi, lo := DotExtended(x, xLo, y, yLo)
			requireExtended(t, hi, lo, dot, 1e-30)
		}
	})
}

func TestExtendedAndStandardizingKernelsMatchTheirTwins(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, xLo, y, yLo, z := draw(), draw(), draw(), draw(), draw()
		want, wantLo := slices.Clone(y), slices.Clone(yLo)
		requireClose(t, "StandardizeDot", []float64{StandardizeDot(z, x, xLo, y, yLo)},
			[]float64{standardizeDotGo(slices.Clone(z), x, xLo, y, yLo)})
		w := draw()
		wantW, wantZ := slices.Clone(w), slices.Clone(z)
		requireClose(t, "AddScaledStandardizeDot", []float64{AddScaledStandardizeDot(w, 0.3, z, x, xLo, y)},
			[]float64{addScaledStandardizeDotGo(wantW, 0.3, wantZ, x, xLo, y)})
		requireClose(t, "w and z", slices.Concat(w, z), slices.Concat(wantW, wantZ))
		for _, lo := range [][]float64{xLo, yLo, wantLo} {
			Scale(lo, 1e-17, lo)
		}
		AddScaledExtended(y, yLo, 2, 0, x, xLo)
		addScaledExtendedGo(want, wantLo, 2, 0, x, xLo)
		AddRowsExtended(y, yLo, &Matrix{Rows: 1, Cols: len(x), Stride: len(x), Data: x}, &Matrix{Data: xLo}, []float64{5}, []float64{0})
		addScaledExtendedGo(want, wantLo, 5, 0, x, xLo)
		ScaleExtended(y, yLo, 3, 0)
		scaleExtendedGo(want, wantLo, 3, 0)
		requireClose(t, "hi", y, want)
		requireClose(t, "lo", yLo, wantLo)
	})
}

func TestExtendedGramKeepsThirtyDigitsOfColumnsOfAnySize(t *testing.T) {
	for _, width := range []int{3, 12, 13, 16, 20} {
		testExtendedGram(t, width)
	}
}

func testExtendedGram(t *testing.T, width int) {
	const rows = 160
	cols := roundUp(width, ExtendedTile)
	a := Matrix{Rows: rows, Cols: cols, Stride: cols + 1, Data: randomVector(rand.New(rand.NewPCG(5, 6)), rows*(cols+1))}
	norms := make([]float64, cols)
	for j := range cols {
		for i := range rows {
			a.Row(i)[j] = (a.At(i, j) + float64(j%2*1000)) * math.Pow10(3*j)
			clear(a.Row(i)[width:])
			norms[j] = math.Hypot(norms[j], a.At(i, j))
		}
	}
	onEveryPath(t, func(t *testing.T) {
		hi, lo := NewMatrix(cols, cols), NewMatrix(cols, cols)
		AddExtendedGram(hi, lo, a, norms, width)
		AddExtendedGram(hi, lo, a, norms, width)
		for j := range width {
			for k := j; k < width; k++ {
				want := exactly()
				for i := range rows {
					addExactProduct(want, exactly(2*a.At(i, j)), exactly(a.At(i, k)))
				}
				requireExtended(t, hi.At(j, k), lo.At(j, k), want, 1e-29*norms[j]*norms[k])
			}
		}
	})
}

func TestSurveyColumnsFindsRangesAndShowsNaN(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		for rows := 1; rows <= 4; rows++ {
			least, most, squares := draw(), draw(), draw()
			n := len(least)
			a := Matrix{Rows: rows, Cols: n, Stride: n, Data: slices.Concat(draw(), draw(), draw(), draw())}
			clear(least)
			clear(most)
			want := NewMatrix(3, n)
			surveyColumnsGo(want.Row(0), want.Row(1), want.Row(2), a.Data, n, a.Rows)
			SurveyColumns(least, most, squares, a)
			requireClose(t, "survey", slices.Concat(least, most, squares), want.Data)
		}
	})
}

func TestCopyLeavesTheRestOfAMatrixAlone(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		dst := NewMatrix(2, 3)
		Copy(dst.Slice(0, 2, 1, 3), Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 3, 4}})
		requireClose(t, "copy", dst.Data, []float64{0, 1, 2, 0, 3, 4})
	})
}
