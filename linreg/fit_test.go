package linreg

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/sparse"
)

var refined = []Method{Automatic, QR, SVD}

// storages returns x as a dense, a transposed, a sliced and a sparse matrix.
func storages(x *mat.Dense) []mat.Matrix {
	n, p := x.Dims()
	sliced := matrixOf(n+2, p+3, func(_, _ int) float64 { return math.NaN() }).Slice(1, n+1, 2, p+2).(*mat.Dense)
	sliced.Copy(x)
	return []mat.Matrix{x, mat.DenseCopyOf(x.T()).T(), sliced, sparse.From(x)}
}

func TestSmallProblemsOfEveryKindMatchRationalArithmetic(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		n, p := rapid.IntRange(1, 9).Draw(t, "rows"), rapid.IntRange(1, 4).Draw(t, "features")
		entries := func(name string, count int, values ...float64) []float64 {
			return rapid.SliceOfN(rapid.SampledFrom(values), count, count).Draw(t, name)
		}
		x, y := mat.NewDense(n, p, entries("x", n*p, 0, 0, 1, 1, -2, 3, 0.5)), entries("y", n, 0, 1, -7, 0.1, 100)
		o := Options{
			Method: rapid.SampledFrom(refined).Draw(t, "method"), NoIntercept: rapid.Bool().Draw(t, "no intercept"),
			Ridge: entries("ridge", 1, 0, 0, 0.3)[0], Degree: rapid.IntRange(1, 2).Draw(t, "degree"),
		}
		if rapid.Bool().Draw(t, "weighted") {
			o.Weights = append(entries("weights", n-1, 0, 1, 2, 0.3), 1)
		}
		m, err := Fit(ctx, storages(x)[rapid.IntRange(0, 3).Draw(t, "storage")], y, &o)
		if err != nil {
			t.Fatal(err)
		}
		want, rank := exactFit(x, y, o)
		wantClose(t, withIntercept(m), want, 1e-13)
		if o.Ridge == 0 && m.Rank != rank {
			t.Fatalf("the rank is %d, want %d", m.Rank, rank)
		}
	})
}

// hardPolynomial is a synthetic problem of the kind of NIST's Filip, whose
// condition number at degree 10 is about 1e10.
func hardPolynomial() (*mat.Dense, []float64) {
	random := seeded(1)
	x := matrixOf(60, 1, func(_, _ int) float64 { return -9 + math.Round(6e4*random.Float64())/1e4 })
	return x, filled(60, func(i int) float64 { return math.Tanh(x.At(i, 0)+6) + 0.01*random.NormFloat64() })
}

func TestAnIllConditionedPolynomialKeepsEveryDigit(t *testing.T) {
	x, y := hardPolynomial()
	want, _ := exactFit(x, y, Options{Degree: 10})
	for _, method := range refined {
		m := mustFit(t, x, y, Options{Method: method, Degree: 10})
		wantClose(t, withIntercept(m), want, 1e-15)
		if m.Rank != 11 || m.Digits < 15 || m.Condition < 1e8 {
			t.Errorf("%q: rank %d, %d digits, condition %g", method, m.Rank, m.Digits, m.Condition)
		}
	}
}

func TestAPerfectFitHasExactCoefficientsAndNoResidual(t *testing.T) {
	x := matrixOf(21, 1, func(i, _ int) float64 { return float64(i) })
	y := filled(21, func(i int) float64 { return float64(2*i + i*i*i*i*i) })
	m := mustFit(t, x, y, Options{Degree: 5})
	if !slices.Equal(withIntercept(m), []float64{0, 2, 0, 0, 0, 1}) || m.ResidualSD != 0 || m.RSquared != 1 {
		t.Errorf("coefficients %v, residual deviation %g", withIntercept(m), m.ResidualSD)
	}
}

func TestTimestampsAreNotMistakenForAConstant(t *testing.T) {
	for _, origin := range []float64{1.7e9, 1.7e12, 1e15, -1e15} {
		x := matrixOf(7, 1, func(i, _ int) float64 { return origin + float64(i) })
		wantExact(t, x, []float64{1, 3, 4, 8, 9, 11, 14}, Options{})
	}
}

func TestAColumnThatLeavesItsFirstRangeStaysExact(t *testing.T) {
	x, y := noisy(400, 3)
	for i := range 250 {
		x.Set(i, 0, 1000+x.At(i, 0))
		x.Set(i, 1, 1e-30*x.At(i, 1))
		y[i] += 1e6
	}
	wantExact(t, x, y, Options{})
}

func TestUnitsChangeNeitherRankNorDigits(t *testing.T) {
	x, y := noisy(30, 3)
	plain := mustFit(t, x, y, Options{})
	units := []float64{0x1p-700, 1, 0x1p+700}
	scaled := matrixOf(30, 3, func(i, j int) float64 { return units[j] * x.At(i, j) })
	for _, method := range []Method{Automatic, Normal, QR, SVD, CG} {
		m := mustFit(t, scaled, y, Options{Method: method})
		wantClose(t, filled(3, func(j int) float64 { return m.Coef[j] * units[j] }), plain.Coef, 1e-12)
		if method.Direct() && m.Rank != 4 {
			t.Errorf("%q: rank %d", method, m.Rank)
		}
	}
	huge := mustFit(t, x, filled(30, func(i int) float64 { return 0x1p+700 * y[i] }), Options{})
	wantClose(t, []float64{huge.RSquared, huge.ResidualSD / 0x1p+700}, []float64{plain.RSquared, plain.ResidualSD}, 1e-14)
}

func TestTheDummyTrapNamesTheLastLevelAndKeepsOtherErrors(t *testing.T) {
	x, y := noisy(30, 4)
	for i := range 30 {
		copy(x.RawRowView(i), make([]float64, 3))
		x.Set(i, i%3, 1)
		x.Set(i, 3, 1e-20*x.At(i, 3))
	}
	m := wantExact(t, x, y, Options{})
	if !slices.Equal(m.Dependent, []int{2}) {
		t.Errorf("the dependent terms are %v", m.Dependent)
	}
	full := mustFit(t, x.Slice(0, 30, 1, 4), y, Options{})
	wantClose(t, m.StandardErrors[4:], full.StandardErrors[3:], 1e-12)
	if slices.ContainsFunc(m.StandardErrors[:4], func(e float64) bool { return !math.IsNaN(e) }) {
		t.Errorf("undetermined coefficients have the errors %v", m.StandardErrors)
	}
}

func TestAColumnThatIsASumUpToRoundingIsDependent(t *testing.T) {
	random := seeded(2)
	for _, origin := range []float64{0, 1.7e9} {
		x, y := noisy(50, 3)
		for i := range 50 {
			start, length := math.Round(1e6*random.Float64()), math.Round(1e5*random.Float64())
			x.SetRow(i, []float64{origin + start/1000, origin + (start+length)/1000, length / 1000})
		}
		if m := mustFit(t, x, y, Options{}); m.Rank != 3 || math.Abs(m.Coef[0]) > 1 {
			t.Errorf("from %g: rank %d, coefficients %v", origin, m.Rank, m.Coef)
		}
	}
}

// pairedRows returns integer data whose residuals cancel in pairs, so that the exact
// fit is 5 + Σ (j + 1)·xⱼ. A large common part makes the columns nearly parallel.
func pairedRows(n, p int, common float64) (*mat.Dense, []float64) {
	random := seeded(3)
	x, y := mat.NewDense(n, p, nil), make([]float64, n)
	for i := 0; i < n; i += 2 {
		shared, sum := common*float64(random.IntN(9)), 5.0
		for j := range p {
			x.Set(i, j, shared+float64(random.IntN(9)))
			sum += float64(j+1) * x.At(i, j)
		}
		x.SetRow(i+1, x.RawRowView(i))
		y[i], y[i+1] = sum+7, sum-7
	}
	return x, y
}

// With many terms the first attempt is in float64.
func TestManyTermsAreExactAtEveryCondition(t *testing.T) {
	const n, p = 600, 130
	for _, common := range []float64{0, 1e3, 1e9} {
		x, y := pairedRows(n, p, common)
		for _, stored := range storages(x) {
			m := mustFit(t, stored, y, Options{})
			wantClose(t, m.Coef, filled(p, func(j int) float64 { return float64(j + 1) }), 1e-15)
			wantClose(t, []float64{m.Intercept, m.Objective}, []float64{5, 49 * n}, 1e-14)
		}
	}
}

func TestReflectionsOfManyTermsAreExactOnAnyThreads(t *testing.T) {
	const n, p = 2000, 200
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x, y := pairedRows(n, p, 1e3)
	want := filled(p, func(j int) float64 { return float64(j + 1) })
	var repeated mat.Dense
	repeated.Augment(x, x.Slice(0, n, 0, 1))
	for threads, method := range map[int]Method{1: QR, 3: QR, 8: SVD} {
		runtime.GOMAXPROCS(threads)
		wantClose(t, mustFit(t, x, y, Options{Method: method}).Coef, want, 1e-15)
		wantClose(t, mustFit(t, &repeated, y, Options{Method: method}).Coef, slices.Concat([]float64{0.5}, want[1:], []float64{0.5}), 1e-14)
	}
}

func TestAMostlyZeroMatrixGivesTheDenseAnswer(t *testing.T) {
	random := seeded(4)
	x, y := noisy(500, 120)
	x.Apply(func(_, j int, v float64) float64 { return v * float64(random.IntN(30)/29) * float64(min(j, 1)) }, x)
	for _, o := range []Options{{}, {Ridge: 2}, {Degree: 2, Weights: filled(500, func(i int) float64 { return float64(i%3 + 1) })}} {
		dense, stored := mustFit(t, x, y, o), mustFit(t, sparse.From(x), y, o)
		wantClose(t, withIntercept(stored), withIntercept(dense), 1e-13)
		if stored.Rank != dense.Rank || stored.Dependent[0] != 0 {
			t.Errorf("ranks %d and %d, dependent terms %v", stored.Rank, dense.Rank, stored.Dependent)
		}
	}
}

func TestThreadsChangeNoDigit(t *testing.T) {
	x, y := noisy(40_000, 12)
	for i := range 40_000 {
		x.Set(i, 0, 1e6+float64(i)*x.At(i, 0))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := mustFit(t, x, y, Options{})
	runtime.GOMAXPROCS(4)
	for _, method := range refined {
		wantClose(t, withIntercept(mustFit(t, x, y, Options{Method: method})), withIntercept(alone), 1e-15)
	}
}

func TestATallFitAllocatesUnderATenthOfX(t *testing.T) {
	const n, p = 30_000, 20
	x, y := noisy(n, p)
	for _, stored := range storages(x) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustFit(t, stored, y, Options{})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 8*n*p/10 {
			t.Errorf("%T: %d bytes", stored, used)
		}
	}
}

func TestNoFeaturesGiveTheMean(t *testing.T) {
	for _, method := range []Method{Automatic, Normal, QR, SVD, CG, Batch} {
		m := mustFit(t, &sparse.CSR{Rows: 3, Start: make([]int, 4)}, []float64{1, 2, 6}, Options{Method: method})
		wantClose(t, m.Coefficients(), []float64{3}, 1e-14)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	x, y := noisy(4, 2)
	with := func(v float64) *mat.Dense {
		changed := mat.DenseCopyOf(x)
		changed.Set(2, 1, v)
		return changed
	}
	for want, c := range map[string]struct {
		x mat.Matrix
		y []float64
		o Options
	}{
		"X is nil":          {nil, y, Options{}},
		"is nil":            {(*mat.Dense)(nil).T(), y, Options{}},
		"no rows":           {&mat.Dense{}, nil, Options{}},
		"empty columns":     {&sparse.CSR{Rows: 4, Cols: 2e9, Start: make([]int, 5)}, y, Options{}},
		"y has 3 entries":   {x, y[:3], Options{}},
		"X[2, 1] is NaN":    {with(math.NaN()), y, Options{}},
		"X[2, 1] is +Inf":   {storages(with(math.Inf(1)))[1], y, Options{}},
		"X[2, 1] is -Inf":   {storages(with(math.Inf(-1)))[3], y, Options{}},
		"y[0] is NaN":       {x, []float64{math.NaN(), 1, 2, 3}, Options{}},
		"overflows":         {with(1e200), y, Options{Degree: 2}},
		"degree":            {x, y, Options{Degree: -1}},
		"ridge":             {x, y, Options{Ridge: -1}},
		"a weight":          {x, y, Options{Weights: []float64{1, -1, 1, 1}}},
		"2 weights":         {x, y, Options{Weights: []float64{1, 1}}},
		"weights are 0":     {x, y, Options{Weights: make([]float64, 4)}},
		"1 indicator marks": {x, y, Options{Indicators: []bool{true}}},
	} {
		for _, c.o.Method = range append(Methods(), Automatic) {
			m, err := Fit(t.Context(), c.x, c.y, &c.o)
			if m != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", c.o.Method, err, want)
			}
		}
	}
	for want, o := range map[string]Options{`"sgd"?`: {Method: "sgf"}, "cg needs none": {Settings: optmath.Settings{MaxMemory: 100}}} {
		if _, err := Fit(t.Context(), x, y, &o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryMethodHonoursTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, features := range []int{3, 300} {
		x, y := noisy(20, features)
		for _, method := range append(Methods(), Automatic) {
			m, err := Fit(ctx, x, y, &Options{Method: method})
			if m == nil || m.Status != optmath.Canceled || !errors.Is(err, context.Canceled) {
				t.Errorf("%q: %v", method, err)
			}
		}
	}
}

func TestManyDummyLevelsAreExactToo(t *testing.T) {
	const levels = 300
	x := matrixOf(2*levels, levels, func(i, j int) float64 { return 1 - min(1, math.Abs(float64(i/2-j))) })
	for i := range 2 * levels { // a dense, nearly parallel basis of the same span
		for j := range levels {
			x.Set(i, j, x.At(i, j)+1e6)
		}
	}
	m := mustFit(t, x, filled(2*levels, func(i int) float64 { return float64(i) }), Options{NoIntercept: true})
	predicted := filled(levels, func(j int) float64 { return m.Coef[j] - m.Coef[0] })
	wantClose(t, predicted, filled(levels, func(j int) float64 { return float64(2 * j) }), 1e-13)

	m = mustFit(t, x, filled(2*levels, func(i int) float64 { return float64(i) }), Options{})
	wantClose(t, m.Coef, filled(levels, func(j int) float64 { return float64(2*j - (levels - 1)) }), 1e-15)
	if !slices.Equal(m.Dependent, []int{levels - 1}) {
		t.Errorf("the dependent terms are %v", m.Dependent)
	}
}

func TestARepeatedColumnBesideANearlyParallelOneSharesExactly(t *testing.T) {
	x, y := noisy(20, 3)
	for i := range 20 {
		x.SetRow(i, []float64{1e6 * x.At(i, 0), 1e-9 * (x.At(i, 0) + 1e-10*x.At(i, 1)), 4 * (1e6 * x.At(i, 0))})
	}
	for _, method := range refined {
		wantExact(t, x, y, Options{Method: method})
	}
}

func TestARidgeKeepsTheTinyCoefficientsOfTinyColumns(t *testing.T) {
	x, y := noisy(10, 1)
	x.Scale(1e-9, x)
	wantExact(t, x, y, Options{Degree: 4, Ridge: 1})
}

func TestAMostlyZeroMatrixIsRefinedToEveryDigit(t *testing.T) {
	const p = 120
	var entries sparse.CSR
	entries.Rows, entries.Cols, entries.Start = 2*p, p, []int{0}
	for i := range 2 * p { // each term is seen twice, with the targets j ± 1
		entries.Index, entries.Value = append(entries.Index, int32(i/2)), append(entries.Value, 3)
		entries.Start = append(entries.Start, i+1)
	}
	m := mustFit(t, &entries, filled(2*p, func(i int) float64 { return float64(i/2 + 2*(i%2) - 1) }), Options{NoIntercept: true})
	wantClose(t, append(m.Coef, m.Objective, float64(m.Passes)), append(filled(p, func(j int) float64 { return float64(j) / 3 }), 2*p, 2), 2e-16)
}
