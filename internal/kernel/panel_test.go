package kernel

import (
	"math"
	"slices"
	"testing"
)

// stack returns drawn rows as a view with a gap after each.
func stack(rows int, draw func() []float64) Matrix {
	var m Matrix
	for range rows {
		row := draw()
		m = Matrix{Rows: rows, Cols: len(row), Stride: len(row) + 1, Data: append(append(m.Data, row...), 7)}
	}
	return m
}

func TestEliminateMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		got := stack(min(len(draw()), ThinPanel), draw)
		sign := make([]float64, got.Rows)
		for i := range sign {
			sign[i] = float64(1 - i%3/2*2)
			got.Row(i)[i] += 40 * sign[i]
		}
		want := got
		want.Data = slices.Clone(got.Data)
		eliminateRowsGo(want.Data, want.Stride, want.Cols, sign, make([]float64, ThinPanel))
		ok, wantOK := Eliminate(got, sign), true
		for i := range sign {
			requireClose(t, "a row and the gap after it", got.Data[i*got.Stride:][i:got.Stride], want.Data[i*got.Stride:][i:got.Stride])
			wantOK = wantOK && !math.IsNaN(want.At(i, i))
		}
		if ok != wantOK {
			t.Fatalf("reported %v", ok)
		}
	})
}

func TestEliminateRefusesAZeroPivotOrOneOfTheWrongSign(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for corner, want := range map[float64]bool{5: true, 4: false, 3: false, math.Inf(1): false} {
			if Eliminate(Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 2, corner}}, []float64{1, 1}) != want {
				t.Errorf("corner %g: want %v", corner, want)
			}
		}
	})
}

func TestColumnSquaresAreTheRowSquaresOfTheTranspose(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		a, got := stack(2*ThinPanel+1, draw), draw()
		transposed, want := NewMatrix(a.Cols, a.Rows), make([]float64, a.Cols)
		Transpose(transposed, a)
		for j := range want {
			want[j] = dotGo(transposed.Row(j), transposed.Row(j))
		}
		ColumnSquares(got, a)
		requireClose(t, "ColumnSquares", got, want)
	})
}

func TestOvershootMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		got, want, x, lower, upper, scale := draw(), draw(), draw(), draw(), draw(), draw()
		largest := overshootGo(want, x, lower, upper, scale)
		requireClose(t, "the largest", []float64{Overshoot(got, x, lower, upper, scale)}, []float64{largest})
		requireClose(t, "the distances", got, want)
	})
}

func TestProjectMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		q, got := stack(3, draw), draw()
		scaleGo(q.Data, 0.125, q.Data)
		want, c, wantC := slices.Clone(got), make([]float64, 3), make([]float64, 3)
		squares := projectRowsGo(wantC, q.Data, q.Stride, want)
		requireClose(t, "the squared length", []float64{q.Project(c, got)}, []float64{squares})
		requireClose(t, "Project", slices.Concat(got, c), slices.Concat(want, wantC))
	})
}

func TestMirrorCopiesTheUpperTriangle(t *testing.T) {
	for n := range 3 * ThinPanel {
		a := NewMatrix(n, n)
		for k := range a.Data {
			a.Data[k] = float64(k)
		}
		Mirror(a)
		for k, entry := range a.Data {
			if i, j := k/n, k%n; entry != float64(min(i, j)*n+max(i, j)) {
				t.Fatalf("n = %d: entry (%d, %d) is %g", n, i, j, entry)
			}
		}
	}
}

func TestAddWithSizesMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		sum, sizes, x := draw(), draw(), draw()
		wantSum, wantSizes := slices.Clone(sum), slices.Clone(sizes)
		addWithSizesGo(wantSum, wantSizes, -1.5, x)
		AddWithSizes(sum, sizes, -1.5, x)
		requireClose(t, "AddWithSizes", slices.Concat(sum, sizes), slices.Concat(wantSum, wantSizes))
	})
}
