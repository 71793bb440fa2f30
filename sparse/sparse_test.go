package sparse_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/sparse"
)

func Example() {
	var b sparse.Builder
	b.Add(0, 2, 1.5)
	b.Add(1, 0, 2)
	b.Add(0, 2, 1.5) // repeats are summed
	fmt.Println(mat.Formatted(b.Build(2, 3)))
	// Output:
	// ⎡0  0  3⎤
	// ⎣2  0  0⎦
}

func TestASparseMatrixActsAsItsDenseTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(1, 6).Draw(t, "rows"), rapid.IntRange(1, 6).Draw(t, "cols")
		dense := mat.NewDense(rows, cols, nil)
		var b sparse.Builder
		for range rapid.IntRange(0, 30).Draw(t, "entries") {
			i, j := rapid.IntRange(0, rows-1).Draw(t, "i"), rapid.IntRange(0, cols-1).Draw(t, "j")
			v := float64(rapid.IntRange(-2, 2).Draw(t, "v"))
			b.Add(i, j, v)
			dense.Set(i, j, dense.At(i, j)+v)
		}
		m := b.Build(rows, cols)
		for _, same := range []*sparse.CSR{m, sparse.From(dense), sparse.From(m.Transpose().T())} {
			if err := same.Validate(); err != nil || !mat.Equal(same, dense) {
				t.Fatalf("got %v (%v), want %v", same, err, dense)
			}
		}
		x, y := []float64{1, 2, 3, 4, 5, 6}[:cols], make([]float64, rows)
		var want, back mat.VecDense
		want.MulVec(dense, mat.NewVecDense(cols, x))
		back.MulVec(dense.T(), &want)
		m.MulVec(y, x)
		m.MulTransVec(x, y)
		if !floats.Equal(y, want.RawVector().Data) || !floats.Equal(x, back.RawVector().Data) {
			t.Fatalf("Mx = %v and MᵀMx = %v", y, x)
		}
	})
}

func TestFromKeepsStructuredMatrices(t *testing.T) {
	for _, a := range []mat.Matrix{
		mat.NewDiagDense(3, []float64{1, 0, 3}),
		mat.NewSymDense(2, []float64{1, 2, 99, 3}),
		mat.NewSymBandDense(3, 1, []float64{1, 2, 3, 4, 5, 99}),
		mat.NewTriDense(2, mat.Lower, []float64{1, 99, 2, 3}),
	} {
		if got := sparse.From(a); !mat.Equal(got, a) {
			t.Errorf("%T became %v", a, got)
		}
	}
}

func TestValidateFindsBrokenStructure(t *testing.T) {
	for name, m := range map[string]sparse.CSR{
		"no Start":        {Rows: 1, Cols: 1},
		"missing value":   {Rows: 1, Cols: 1, Start: []int{0, 1}, Index: []int32{0}},
		"falling Start":   {Rows: 2, Cols: 1, Start: []int{0, 2, 1}, Index: []int32{0}, Value: []float64{1}},
		"column outside":  {Rows: 1, Cols: 1, Start: []int{0, 1}, Index: []int32{1}, Value: []float64{1}},
		"repeated column": {Rows: 1, Cols: 2, Start: []int{0, 2}, Index: []int32{1, 1}, Value: []float64{1, 1}},
	} {
		if m.Validate() == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestProductsAgreeOnAnyNumberOfThreads(t *testing.T) {
	// The rows grow longer, and the first and last are empty.
	const n = 900
	var b sparse.Builder
	x, sums, transposedSums := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		x[i] = float64(i%7 - 3)
	}
	for i := range n - 1 {
		for j := range i {
			b.Add(i, j, float64(i-j))
			sums[i] += float64(i-j) * x[j]
			transposedSums[j] += float64(i-j) * x[i]
		}
	}
	m, got := b.Build(n, n), make([]float64, n)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 5} {
		runtime.GOMAXPROCS(threads)
		if m.MulVec(got, x); !floats.Equal(got, sums) {
			t.Errorf("Mx is wrong on %d threads", threads)
		}
		if m.MulTransVec(got, x); !floats.Equal(got, transposedSums) {
			t.Errorf("Mᵀx is wrong on %d threads", threads)
		}
	}
}

func TestBuildingCostsNothingForEmptyColumns(t *testing.T) {
	const last = math.MaxInt32 - 1
	var b sparse.Builder
	b.Add(0, last, 1)
	b.Add(0, 5, 2)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := b.Build(1, last+1)
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1e6 || m.At(0, last) != 1 || m.At(0, 5) != 2 {
		t.Errorf("built %v in %d bytes", m, bytes)
	}
}

func TestBuildPanicsAtAnEntryOutsideTheMatrix(t *testing.T) {
	for _, at := range [][2]int{{2, 0}, {0, 2}} {
		var b sparse.Builder
		b.Add(at[0], at[1], 1)
		func() {
			defer func() { _ = recover() }()
			t.Errorf("built %v with an entry at %v", b.Build(2, 2), at)
		}()
	}
}
