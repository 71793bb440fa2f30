package linreg

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/optmath/optmath/sparse"
)

// bySVD is the fit of least norm from gonum's SVD of the centred, weighted design.
func bySVD(x *mat.Dense, y []float64, o Options) (coefficients []float64, rank int) {
	n, p := x.Dims()
	means, yMean := make([]float64, p), 0.0
	if !o.NoIntercept {
		means, yMean = filled(p, func(j int) float64 { return stat.Mean(mat.Col(nil, j, x), o.Weights) }), stat.Mean(y, o.Weights)
		rank++
	}
	roots := filled(n, func(int) float64 { return 1 })
	for i, w := range o.Weights {
		roots[i] = math.Sqrt(w)
	}
	var svd mat.SVD
	svd.Factorize(matrixOf(n, p, func(i, j int) float64 { return roots[i] * (x.At(i, j) - means[j]) }), mat.SVDThin)
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	beta, target := mat.NewVecDense(p, nil), mat.NewVecDense(n, filled(n, func(i int) float64 { return roots[i] * (y[i] - yMean) }))
	for k, value := range svd.Values(nil)[:svd.Rank(1e-11)] {
		beta.AddScaledVec(beta, mat.Dot(u.ColView(k), target)*value/(value*value+o.Ridge), v.ColView(k))
		rank++
	}
	return append([]float64{yMean - mat.Dot(beta, mat.NewVecDense(p, means))}, beta.RawVector().Data...), rank
}

func TestAWideDesignGivesTheLeastNorm(t *testing.T) {
	for _, n := range []int{12, 110} {
		x, y := noisy(n, 300)
		repeated := mat.DenseCopyOf(x)
		repeated.SetRow(5, x.RawRowView(2)) // the same sample with another target
		weights := filled(n, func(i int) float64 { return float64((i + 1) % 4) })
		for k, o := range []Options{{}, {NoIntercept: true}, {Ridge: 3}, {Weights: weights}, {Method: QR}, {Method: SVD}, {Method: Normal}} {
			for _, design := range []*mat.Dense{x, repeated} {
				want, rank := bySVD(design, y, o)
				m := mustFit(t, storages(design)[k%4], y, o)
				wantClose(t, withIntercept(m), want, 1e-9)
				if m.Rank != rank || len(m.Dependent) != m.unknowns()-rank {
					t.Errorf("%+v: rank %d with %d dependent terms, want rank %d", o, m.Rank, len(m.Dependent), rank)
				}
			}
		}
	}
}

func TestAWideDesignNamesTheTermsThatEarlierOnesSpan(t *testing.T) {
	x, y := noisy(5, 300)
	x.SetCol(1, mat.Col(nil, 0, x))
	x.SetCol(2, []float64{0.1, 0.1, 0.1, 0.1, 0.1})
	for _, stored := range storages(x) {
		if m := mustFit(t, stored, y, Options{}); !slices.Equal(m.Dependent[:4], []int{1, 2, 6, 7}) {
			t.Errorf("%T: the dependent terms begin %v", stored, m.Dependent[:4])
		}
	}
}

func TestTheRankOfAWideDesignDoesNotDependOnUnits(t *testing.T) {
	for _, unit := range []float64{1e-200, 1e9, 1e20} {
		x, y := noisy(8, 300)
		x.Apply(func(_, j int, v float64) float64 {
			if j == 0 || unit < 1 {
				return unit * v
			}
			return v
		}, x)
		m := mustFit(t, x, y, Options{})
		predicted, _ := m.Predict(t.Context(), x)
		wantClose(t, predicted, y, 1e-11)
		if m.Rank != 8 || (m.Note != "") != (unit == 1e20) {
			t.Errorf("unit %g: rank %d, note %q", unit, m.Rank, m.Note)
		}
	}
}

func TestAHugeSparseDesignIsFittedWithoutAFactor(t *testing.T) {
	const levels = largestSparseFactor + 1
	x := &sparse.CSR{Rows: 2 * levels, Cols: levels, Start: []int{0}}
	for i := range x.Rows {
		x.Index, x.Value, x.Start = append(x.Index, int32(i/2)), append(x.Value, 1), append(x.Start, i+1)
	}
	m := mustFit(t, x, filled(x.Rows, func(i int) float64 { return float64(i) }), Options{})
	wantClose(t, m.Coef, filled(levels, func(j int) float64 { return 2*float64(j) - (levels - 1) }), 1e-11) // the least norm sums to 0
	if m.Method != CG || m.Rank != UnknownRank || !strings.Contains(m.Note, "conjugate gradients") {
		t.Errorf("method %q, rank %d, note %q", m.Method, m.Rank, m.Note)
	}
}

// One-hot rows, two of each level, without an intercept: βⱼ = (y₂ⱼ + y₂ⱼ₊₁)/(2 + ridge).
func TestAFirmRidgeOnSparseDataIsNotFactorized(t *testing.T) {
	const levels = largestCheapFactor + 1
	x := &sparse.CSR{Rows: 2 * levels, Cols: levels, Start: []int{0}}
	for i := range x.Rows {
		x.Index, x.Value, x.Start = append(x.Index, int32(i/2)), append(x.Value, 1), append(x.Start, i+1)
	}
	for ridge, byCG := range map[float64]bool{1: true, 1e-6: false} {
		m := mustFit(t, x, filled(x.Rows, func(i int) float64 { return float64(i) }), Options{Ridge: ridge, NoIntercept: true})
		wantClose(t, m.Coef, filled(levels, func(j int) float64 { return float64(4*j+1) / (2 + ridge) }), 1e-12)
		if (m.Method == CG) != byCG {
			t.Errorf("ridge %g: method %q", ridge, m.Method)
		}
	}
}

func TestMorePowersThanPointsGiveTheLeastNormOverThirtyOrdersOfSize(t *testing.T) {
	x := matrixOf(4, 1, func(i, _ int) float64 { return 1024 * float64(i+1) })
	wantExact(t, x, []float64{1, -2, 0.5, 3}, Options{Degree: 10})
}

func TestRoundingInANearlySingularSquareOfColumnsAddsNoRank(t *testing.T) {
	const n = 30
	for seed := range uint64(10) {
		random := seeded(seed)
		x := matrixOf(n, n+2, func(i, j int) float64 { // the first n − 1 columns reach the next by large multiples
			switch {
			case i > j:
				return 0
			case i == j:
				return 1
			}
			return -random.Float64()
		})
		x.SetRow(n-1, x.RawRowView(0))
		if m := mustFit(t, x, filled(n, func(int) float64 { return random.NormFloat64() }), Options{NoIntercept: true}); m.Rank != n-1 {
			t.Errorf("seed %d: rank %d", seed, m.Rank)
		}
	}
}

func TestManySparseColumnsWithSumsAmongThemGiveTheLeastNorm(t *testing.T) {
	const n, p = 700, 280
	random := seeded(5)
	x := matrixOf(n, p, func(_, _ int) float64 { return float64(random.IntN(16) / 15 * random.IntN(99)) })
	for j := 2; j < p; j += 7 {
		x.SetCol(j, filled(n, func(i int) float64 { return x.At(i, j-1) + x.At(i, j/2-1) }))
	}
	y := filled(n, func(int) float64 { return random.NormFloat64() })
	for _, o := range []Options{{}, {Ridge: 10, Weights: filled(n, func(i int) float64 { return float64(1 + i%3) })}} {
		want, rank := bySVD(x, y, o)
		m := mustFit(t, sparse.From(x), y, o)
		wantClose(t, append(withIntercept(m), float64(m.Rank)), append(want, float64(rank)), 1e-9)
	}
}

func TestManyLevelsBesideATimestampAreExact(t *testing.T) {
	const levels, origin = 150, 1e15
	x, y := mat.NewDense(4*levels, 1+levels, nil), make([]float64, 4*levels)
	for i := range y { // each level has two times, each seen twice with the residuals ±1
		level, time := i/4, float64(i/2%2*(1+i/4%3))
		x.Set(i, 0, origin+time)
		x.Set(i, 1+level, 1)
		y[i] = 3*time + float64(level+2*(i%2)-1)
	}
	m := mustFit(t, x.Slice(0, len(y), 0, levels), y, Options{}) // the last level is the baseline
	want := filled(levels, func(j int) float64 { return float64(j - levels) })
	want[0] = 3
	wantClose(t, append(m.Coef, m.Objective), append(want, 4*levels), 1e-14)
}
