package rows

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/sparse"
)

// drawMatrix returns small integers, many of them zero, in one of three storages.
func drawMatrix(t *rapid.T) (*mat.Dense, *Matrix) {
	n, d := rapid.IntRange(1, 7).Draw(t, "n"), rapid.IntRange(1, 5).Draw(t, "d")
	entry := rapid.SampledFrom([]float64{0, 0, 0, 1, -2, 7})
	x := mat.NewDense(n, d, rapid.SliceOfN(entry, n*d, n*d).Draw(t, "x"))
	forms := []mat.Matrix{x, sparse.From(x), mat.DenseCopyOf(x.T()).T()}
	m, err := Of(forms[rapid.IntRange(0, 2).Draw(t, "form")], 0)
	if err != nil {
		t.Fatal(err)
	}
	return x, m
}

func rowOf(m *Matrix, i int) []float64 {
	row := make([]float64, m.Cols)
	m.CopyRow(row, i)
	return row
}

func TestEveryStorageGivesGonumsProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, m := drawMatrix(t)
		w, scores, sum := x.RawRowView(0), make([]float64, m.Rows), make([]float64, m.Cols)
		var wantScores, wantSum mat.VecDense
		wantScores.MulVec(x, x.RowView(0))
		wantSum.MulVec(x.T(), &wantScores)
		m.MulVec(scores, w)
		m.MulTransVec(sum, scores)
		if !slices.Equal(scores, wantScores.RawVector().Data) || !slices.Equal(sum, wantSum.RawVector().Data) {
			t.Fatalf("Xw = %v, XᵀXw = %v", scores, sum)
		}
		for i := range m.Rows {
			m.AddScaled(sum, -m.Dot(i, w), i)
		}
		if floats.Norm(sum, 1) != 0 || m.SquaredNorms()[0] != scores[0] {
			t.Fatalf("row by row leaves %v", sum)
		}
	})
}

func TestCompactSubsetKeepsEveryEntry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, m := drawMatrix(t)
		chosen := rapid.SliceOfN(rapid.IntRange(0, m.Rows-1), 1, 5).Draw(t, "chosen")
		compact, kept := m.Subset(chosen).Compact()
		for k, i := range chosen {
			got := make([]float64, m.Cols)
			for place, v := range rowOf(compact, k) {
				got[kept[place]] = v
			}
			if !slices.Equal(got, x.RawRowView(i)) {
				t.Fatalf("row %d became %v", i, got)
			}
		}
	})
}

func TestStandardizedColumnsHaveUnitDeviationAndTheSameScores(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, m := drawMatrix(t)
		s := m.Standardization(true)
		z := m.Standardized(s)
		for j := range m.Cols {
			if want := stat.PopStdDev(mat.Col(nil, j, x), nil); want > 1e-9 && math.Abs(s.Scale[j]-want) > 1e-12 {
				t.Fatalf("column %d has scale %g, want %g", j, s.Scale[j], want)
			}
		}
		w := x.RawRowView(0)
		original := slices.Clone(w)
		b := s.Unscale(original, 3)
		for i := range m.Rows {
			if got, want := m.Dot(i, original)+b, z.Dot(i, w)+3; math.Abs(got-want) > 1e-11 {
				t.Fatalf("row %d scores %g in its own units and %g standardized", i, got, want)
			}
		}
	})
}

func TestStandardizationSurvivesConstantAndExtremeColumns(t *testing.T) {
	m := ofDense(mat.NewDense(2, 3, []float64{0.1, 1e200, 1e-200, 0.1, -1e200, -1e-200}))
	if got := rowOf(m.Standardized(m.Standardization(true)), 0); !slices.Equal(got, []float64{0, 1, 1}) {
		t.Errorf("first row = %v, want [0 1 1]", got)
	}
}

func TestNilMatricesAndTheirTransposesAreRefused(t *testing.T) {
	for _, x := range []mat.Matrix{nil, (*mat.Dense)(nil), (*mat.VecDense)(nil), (*mat.SymDense)(nil), (*sparse.CSR)(nil)} {
		for transposes := range 3 {
			if _, err := Of(x, 0); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "X is nil") {
				t.Errorf("%T, transposed %d times: error = %v", x, transposes, err)
			}
			x = mat.Transpose{Matrix: x}
		}
	}
}

func TestBadMatricesAreRefused(t *testing.T) {
	for _, x := range []mat.Matrix{nil, (*mat.Dense)(nil), &mat.Dense{}, &sparse.CSR{Rows: 2, Cols: 1}, mat.NewDense(9, 9, nil).T()} {
		if _, err := Of(x, 100); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%T: error = %v", x, err)
		}
	}
	m := ofSparse(sparse.From(mat.NewDense(2, 3, []float64{1, 0, 0, 0, 0, math.Inf(1)})))
	if err := m.CheckFinite(); err == nil || !strings.Contains(err.Error(), "X[1, 2]") {
		t.Errorf("error = %v, want the place of Inf", err)
	}
}

func TestTheTransposeOfASparseMatrixStaysSparse(t *testing.T) {
	m, err := Of(sparse.From(mat.NewDense(2, 3, []float64{0, 4, 0, 5, 0, 0})).T(), 1)
	if err != nil || m.Sparse == nil || m.Rows != 3 || !slices.Equal(rowOf(m, 1), []float64{4, 0}) {
		t.Errorf("got %+v, %v", m, err)
	}
}
