package linreg

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

// tenRows is synthetic. The figures expected of it come from statsmodels' WLS and scikit-learn's Ridge.
func tenRows() (x *mat.Dense, y, weights []float64) {
	return mat.NewDense(10, 2, []float64{1, 3, 2, 1, 3, 4, 4, 1, 5, 5, 6, 9, 7, 2, 8, 6, 9, 5, 12, 3}),
		[]float64{2, 7, 1, 8, 12, 8, 18, 12, 28, 24}, []float64{1, 2, 1, 3, 1, 0.5, 1, 2, 1, 4}
}

func TestTheSummaryAndTheCovarianceAreThoseOfStatsmodels(t *testing.T) {
	x, y, w := tenRows()
	for _, method := range []Method{Automatic, Normal, QR, SVD} {
		m := mustFit(t, x, y, Options{Weights: w, Covariance: true, Method: method})
		wantClose(t, []float64{m.FStatistic, m.FP, m.LogLikelihood, m.AIC, m.BIC},
			[]float64{19.0559903936766, 0.00147170749587, -27.0396968233738, 60.0793936467475, 60.9871489257297}, 1e-11)
		c := m.Covariance()
		wantClose(t, []float64{c.At(0, 0), c.At(1, 0), c.At(0, 2), c.At(2, 1)},
			[]float64{8.15255704570911, -0.56204594524347, -0.917452446523539, -0.0703808275646126}, 1e-11)
	}
}

func TestIntervalsSurviveSavingAndAnOffsetLikeATimestamp(t *testing.T) {
	for _, offset := range []float64{0, 1.7e12} {
		x, y, w := tenRows()
		x.Apply(func(_, j int, v float64) float64 { return v + offset*float64(1-j) }, x)
		var m Model
		saved, err := json.Marshal(mustFit(t, x, y, Options{Weights: w, Covariance: true}))
		if err := errors.Join(err, json.Unmarshal(saved, &m)); err != nil {
			t.Fatal(err)
		}
		intervals, err := m.Intervals(t.Context(), mat.NewDense(1, 2, []float64{10 + offset, 2}), 0.9)
		if err != nil {
			t.Fatal(err)
		}
		i := intervals[0]
		wantClose(t, []float64{i.Value, i.MeanHigh - i.MeanLow, i.High - i.Low},
			[]float64{21.4948394843386, 25.3623798259511 - 17.627299142726, 31.8402061618818 - 11.1494728067953}, 1e-11+offset*1e-16)
	}
}

func TestAFitWithNoCovarianceHasNoIntervals(t *testing.T) {
	x, y, _ := tenRows()
	for _, o := range []Options{{}, {Covariance: true, Ridge: 1}, {Covariance: true, Method: CG}} {
		if _, err := mustFit(t, x, y, o).Intervals(t.Context(), x, 0.9); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func TestRobustErrorsAreThoseOfStatsmodels(t *testing.T) {
	x, y, w := tenRows()
	for kind, want := range map[Errors][]float64{
		HC0: {1.53199621322026, 0.175560355130161, 0.429611042891676, 73.0839348757118, 2.04059250482173e-05, 3.05095397857255e-33},
		HC1: {1.83108570343281, 0.209834759116475, 0.513483409350116, 51.1587544129983, 6.64399195934861e-05, 9.14366628143316e-24},
		HC2: {1.93380935127374, 0.315099490321176, 0.531505222944654, 22.5311494197081, 0.000891274430933471, 2.18756797407302e-11},
		HC3: {2.65223480912991, 0.684591339280091, 0.747698707353287, 5.37077361958648, 0.0385809500840051, 0.00206599745661931},
	} {
		for _, stored := range storages(x) {
			m := mustFit(t, stored, y, Options{Weights: w, Errors: kind})
			estimates, _ := m.Estimates(0.95)
			wantClose(t, append(m.StandardErrors, m.FStatistic, m.FP, estimates[1].P), want, 1e-10)
		}
	}
	m, err := FitStream(t.Context(), 2, inBlocks(x, y, 3), &Options{NoIntercept: true, Errors: HC3})
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, append(m.StandardErrors, m.FStatistic, m.AIC), []float64{0.606104659536499, 0.594533129352919, 20.1449544780738, 59.3222216491991}, 1e-11)
}

func TestARowOfFullLeverageLeavesHC3Undefined(t *testing.T) {
	m := mustFit(t, mat.NewDense(4, 1, []float64{0, 0, 0, 1}), []float64{1, 2, 4, 9}, Options{Errors: HC3})
	if !math.IsNaN(m.StandardErrors[1]) || m.Note == "" {
		t.Errorf("got %v, and the note %q", m.StandardErrors, m.Note)
	}
}

func TestAStandardizedRidgeIsReportedInTheUsersUnits(t *testing.T) {
	x, y, w := tenRows()
	want := []float64{3.88440599718203, 1.07859913571943, 0.0549667487387405, -0.0292632041139278, -0.0338870170144232}
	for _, stored := range storages(x) {
		var seen []float64
		o := Options{Weights: w, Ridge: 3, Degree: 2, Standardize: true}
		o.Observer = func(it optmath.Iteration) { seen = slices.Clone(it.X) }
		wantClose(t, mustFit(t, stored, y, o).Coefficients(), want, 1e-11)
		wantClose(t, seen, want, 1e-11)
	}
}

func TestAColumnOfTheCallersOwnIsAnIntercept(t *testing.T) {
	x, y, _ := tenRows()
	usual := mustFit(t, x, y, Options{})
	withTwos := matrixOf(10, 3, func(i, j int) float64 { return append([]float64{2}, x.RawRowView(i)...)[j] })
	streamed, _ := FitStream(t.Context(), 3, inBlocks(withTwos, y, 4), &Options{NoIntercept: true})
	first := accumulate(t, withTwos.Slice(0, 4, 0, 3), y[:4], Options{NoIntercept: true})
	if err := first.Merge(accumulate(t, withTwos.Slice(4, 10, 0, 3), y[4:], Options{NoIntercept: true})); err != nil {
		t.Fatal(err)
	}
	merged, _ := first.Fit(t.Context())
	fits := []*Model{streamed, merged}
	for _, stored := range storages(withTwos) {
		second := mustFit(t, stored, y, Options{})
		wantClose(t, []float64{second.Coef[0], second.StandardErrors[0], float64(len(second.Constant))}, []float64{0, usual.StandardErrors[0], 1}, 1e-13)
		fits = append(fits, second, mustFit(t, stored, y, Options{NoIntercept: true}))
	}
	for _, m := range fits {
		wantClose(t, []float64{m.RSquared, m.AdjustedRSquared, m.FStatistic, m.AIC}, []float64{usual.RSquared, usual.AdjustedRSquared, usual.FStatistic, usual.AIC}, 1e-13)
	}
}

func TestAnIndicatorForEveryLevelIsAnIntercept(t *testing.T) {
	x, y := mat.NewDense(4, 3, []float64{1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0}), []float64{10, 12, 20, 21}
	o := Options{NoIntercept: true, Indicators: []bool{true, true, true}}
	if !mustFit(t, x, y, o).Centred {
		t.Error("two levels that cover the rows are no intercept")
	}
	if x.Set(3, 1, 0); mustFit(t, x, y, o).Centred {
		t.Error("levels with a baseline are an intercept")
	}
}

// nearTwins has a last column that is the first, but for a difference of that size. y is the difference's own.
func nearTwins(n, p int, difference float64) (*sparse.CSR, []float64) {
	dense, y := mostlyZeros(n, p)
	random := seeded(3)
	for i := range n {
		dense.Set(i, p-1, dense.At(i, 0))
		if e := random.NormFloat64(); i%5 == 0 {
			dense.Set(i, p-1, dense.At(i, 0)+difference*e)
			y[i] += 1e-3 * e
		}
	}
	return sparse.From(dense), y
}

func TestASmallGradientIsNotConvergenceWhereColumnsAreNearlyDependent(t *testing.T) {
	for _, difference := range []float64{0, 1e-12, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3, 1} {
		x, y := nearTwins(400, 40, difference)
		exact := mustFit(t, x, y, Options{})
		for _, method := range []Method{CG, Batch} {
			m, err := Fit(t.Context(), x, y, &Options{Method: method, Settings: optmath.Settings{MaxIterations: 3000}})
			if distance := m.Distance(exact); err == nil && distance > 1e-4 || err != nil && (difference == 0 || difference == 1) {
				t.Errorf("%s, columns %g apart: %g from the exact fit, error %v", method, difference, distance, err)
			}
		}
	}
}

func TestASparseFitThatStallsIsFactorizedAfterAll(t *testing.T) {
	x, y := nearTwins(400, 40, 1e-11)
	f, _ := newFitter(t.Context(), 40, Options{})
	data, _ := newBlock(x, y, nil, 0)
	m, err := f.sparseByCG(data, "")
	if err != nil || m.Distance(mustFit(t, x, y, Options{})) > 1e-12 {
		t.Errorf("got %+v", m.Outcome)
	}
}

func TestFiguresThatNeedAnUnknownRankSayWhatTheyAssume(t *testing.T) {
	twins, y := mat.NewDense(5, 2, []float64{0, 0, 1, 1, 2, 2, 3, 3, 4, 4}), []float64{0, 1, 1, 3, 5}
	if m := mustFit(t, twins, y, Options{}); m.DegreesOfFreedom != 3 || m.Assumption() != "" {
		t.Errorf("direct: %d degrees of freedom, assuming %q", m.DegreesOfFreedom, m.Assumption())
	}
	for _, o := range []Options{{Method: CG}, {Lasso: 0.1}} {
		if m := mustFit(t, twins, y, o); m.Assumption() == "" {
			t.Errorf("%s claims %d degrees of freedom outright", m.Method, m.DegreesOfFreedom)
		}
	}
}
