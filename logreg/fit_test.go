package logreg_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/sparse"
)

func TestATwoByTwoTableGivesWoolfsOddsRatioAndError(t *testing.T) {
	m := fit(t, column(0, 0, 1, 1), []float64{0, 1, 0, 1}, &logreg.Options{Weights: []float64{30, 10, 15, 45}})
	requireNear(t, "coefficients", m.Coefficients(), []float64{math.Log(1.0 / 3), math.Log(9)}, 1e-13)
	requireNear(t, "errors", m.StandardErrors, []float64{math.Sqrt(1.0/30 + 1.0/10), math.Sqrt(1.0/30 + 1.0/10 + 1.0/15 + 1.0/45)}, 1e-9)
	likelihood, null := 75*math.Log(0.75)+25*math.Log(0.25), 55*math.Log(0.55)+45*math.Log(0.45)
	requireNear(t, "statistics", []float64{m.LogLikelihood, m.AIC, m.BIC, m.LikelihoodRatioP, m.Covariance().At(0, 1)},
		[]float64{likelihood, 4 - 2*likelihood, 2*math.Log(100) - 2*likelihood, math.Erfc(math.Sqrt(likelihood - null)), -1.0/30 - 1.0/10}, 1e-9)

	intervals, err := m.Intervals(t.Context(), column(1), 0.95)
	reach := 1.959963984540054 * math.Sqrt(1.0/15+1.0/45)
	if err != nil {
		t.Fatal(err)
	}
	requireNear(t, "interval", []float64{intervals[0].Value, intervals[0].MeanLow}, []float64{0.75, 1 / (1 + math.Exp(reach)/3)}, 1e-9)
}

func TestSoftmaxOnOneIndicatorGivesTheLogRatiosOfItsCounts(t *testing.T) {
	m := fit(t, column(0, 0, 0, 1, 1, 1), []float64{5, 6, 7, 5, 6, 7}, &logreg.Options{Weights: []float64{10, 20, 40, 8, 4, 8}})
	requireNear(t, "coefficients", m.Coefficients(), []float64{math.Log(2), math.Log(0.25), math.Log(4), math.Log(0.25)}, 1e-12)
	requireNear(t, "error", m.StandardErrors[2:3], []float64{math.Sqrt(1.0/10 + 1.0/40)}, 1e-9)
	intervals, _ := m.Intervals(t.Context(), column(0), 0.95)
	requireNear(t, "interval", []float64{intervals[0].MeanHigh}, []float64{1 / (1 + 0.75*math.Exp(-1.959963984540054*math.Sqrt(1.0/40+1.0/30)))}, 1e-9)
}

func TestEveryPenaltyMeetsTheConditionsForAMinimum(t *testing.T) {
	for seed := range uint64(12) {
		x, y := sample(seed, 300, 30, 2+int(seed%3), []float64{1, 0.4}[seed%2])
		for _, input := range []mat.Matrix{x, sparse.From(x)} {
			for _, penalty := range [][2]float64{{0, 0}, {0.5, 0}, {0, 2}, {1, 1}} {
				o := logreg.Options{Ridge: penalty[0], Lasso: penalty[1], NoIntercept: seed%4 == 3}
				exact := fit(t, input, y, &o)
				if requireOptimal(t, x, y, o.Ridge, exact, 1e-4); penalty == [2]float64{} {
					continue
				}
				o.MaxMemory = 12 * 8 * 31 * int64(len(exact.Coef)) // too little for a Hessian
				requireOptimal(t, x, y, o.Ridge, fit(t, input, y, &o), 1e-2)
				for o.MaxIterations = 1; o.MaxIterations < 4; o.MaxIterations++ {
					if early, _ := logreg.Fit(t.Context(), input, y, &o); early.Dual > exact.Objective*(1+1e-13) {
						t.Fatalf("seed %d, penalty %v: a dual of %g is above the minimum %g", seed, penalty, early.Dual, exact.Objective)
					}
				}
			}
		}
	}
}

func TestALargeRidgeFitFormsAHessianForOnlySomeOfItsSteps(t *testing.T) {
	for _, classes := range []int{2, 3} {
		x, y := sample(1, 6000, 100, classes, 0.4)
		for _, input := range []mat.Matrix{x, sparse.From(x)} {
			m := fit(t, input, y, &logreg.Options{Ridge: 0.5})
			if requireOptimal(t, x, y, 0.5, m, 0.1); m.Passes >= 2+2*m.Iterations {
				t.Errorf("%d classes: %d passes for %d iterations", classes, m.Passes, m.Iterations)
			}
		}
	}
}

// wordCounts draws documents whose words follow Zipf's law, in part by class. One in fifty is very long.
func wordCounts(documents, words, classes int) (*mat.Dense, []float64) {
	rng, x, y := rand.New(rand.NewPCG(1, 0)), mat.NewDense(documents, words, nil), make([]float64, documents)
	for i := range y {
		length, class := 30, rng.IntN(classes)
		if y[i] = float64(class); i%50 == 0 {
			length = 5000
		}
		for range length {
			word := int(math.Pow(float64(words), rng.Float64()))
			if rng.Float64() < 0.15 {
				word = (word + 37*class) % words
			}
			x.RawRowView(i)[word]++
		}
	}
	return x, y
}

func TestSoftmaxOnRawCountsIsNotHeldUpByLongRows(t *testing.T) {
	x, y := wordCounts(1000, 1500, 5)
	for _, noIntercept := range []bool{false, true} {
		m := fit(t, sparse.From(x), y, &logreg.Options{Ridge: 0.5, NoIntercept: noIntercept})
		if requireOptimal(t, x, y, 0.5, m, 0.1); m.Passes > 900 {
			t.Errorf("%d passes in %d iterations", m.Passes, m.Iterations)
		}
	}
}

func TestTheFitDependsOnNeitherUnitsNorOrigin(t *testing.T) {
	x, y := sample(1, 200, 4, 2, 0.8)
	units, origins, moved := []float64{0x1p-700, 0x1p700, 1, 1024}, []float64{0, 3, 0x1p32, 1000}, new(mat.Dense)
	moved.Apply(func(_, j int, v float64) float64 { return (v + origins[j]) * units[j] }, x)
	for _, o := range []logreg.Options{{}, {Ridge: 1, Lasso: 3, Standardize: true}} {
		want := fit(t, x, y, &o)
		for _, input := range []mat.Matrix{moved, sparse.From(moved)} {
			got := fit(t, input, y, &o)
			for j, unit := range units {
				if got.Coef[0][j] *= unit; got.StandardErrors != nil {
					requireNear(t, "error", []float64{got.StandardErrors[1+j] * unit}, want.StandardErrors[1+j:2+j], 1e-8)
				}
			}
			requireNear(t, "coefficients", got.Coef[0], want.Coef[0], 1e-8)
		}
	}
}

func TestAWeightCountsAsThatManyRows(t *testing.T) {
	x, y := sample(2, 90, 3, 3, 1)
	var weights, entries, labels []float64
	for i := range y {
		weights = append(weights, float64(i%4))
		entries, labels = append(entries, slices.Repeat(x.RawRowView(i), i%4)...), append(labels, slices.Repeat(y[i:i+1], i%4)...)
	}
	y[0] = 9 // a class that only a row of weight 0 has
	for _, o := range []logreg.Options{{}, {Lasso: 2, Ridge: 1, Standardize: true}} {
		want := fit(t, mat.NewDense(len(labels), 3, entries), labels, &o)
		o.Weights = weights
		got := fit(t, x, y, &o)
		requireNear(t, "fit", slices.Concat(got.Coefficients(), got.StandardErrors), slices.Concat(want.Coefficients(), want.StandardErrors), 1e-6)
	}
}

func TestDependentColumnsAreLeftOut(t *testing.T) {
	x, y := sample(3, 100, 4, 2, 1)
	want := fit(t, x.Slice(0, 100, 0, 2), y, nil)
	for i := range y {
		x.Set(i, 2, 7)
		x.Set(i, 3, x.At(i, 0)/10+x.At(i, 1)/3)
	}
	got := fit(t, x, y, nil)
	if requireNear(t, "fit", []float64{got.Objective, got.AIC}, []float64{want.Objective, want.AIC}, 1e-12); len(got.Dependent) != 2 || !math.IsNaN(got.StandardErrors[3]) {
		t.Errorf("dependent %v, errors %v", got.Dependent, got.StandardErrors)
	}
}

func TestNearlyDependentColumnsGiveTheMinimumOrNoClaim(t *testing.T) {
	x, y := sample(4, 100, 2, 2, 1)
	want := fit(t, x, y, nil)
	for _, share := range []float64{0x1p-16, 0x1p-24, 0x1p-32, 0x1p-42} {
		near := mat.DenseCopyOf(x)
		for i := range y {
			near.Set(i, 1, x.At(i, 0)+share*x.At(i, 1))
		}
		if m, err := logreg.Fit(t.Context(), near, y, nil); err == nil || share > 1e-6 {
			requireNear(t, "objective", []float64{m.Objective}, []float64{want.Objective}, 1e-9)
		} else if m.Status == optmath.Diverged {
			t.Error(err)
		}
	}
}

func TestAFarOutlierIsNeitherAMinimumNorASeparation(t *testing.T) {
	x, y := sample(5, 101, 2, 2, 1)
	want := fit(t, x.Slice(0, 100, 0, 2), y[:100], nil)
	x.Set(100, 0, math.Copysign(1e20, want.Coef[0][0]))
	y[100] = 1
	requireNear(t, "coefficients", fit(t, x, y, nil).Coefficients(), want.Coefficients(), 1e-8)
}

func TestManyRowsNeedLittleMemoryAndFewPasses(t *testing.T) {
	const n, d = 70_000, 8
	x, y := sample(6, n, d, 2, 1)
	for _, o := range []logreg.Options{{}, {Lasso: 50}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m := fit(t, x, y, &o)
		runtime.ReadMemStats(&after)
		if requireOptimal(t, x, y, 0, m, 1e-2); after.TotalAlloc-before.TotalAlloc > 8*n*d/2 || m.Iterations > 4 {
			t.Errorf("%d bytes and %d iterations", after.TotalAlloc-before.TotalAlloc, m.Iterations)
		}
	}
}

func TestEveryMethodReachesNewtonsObjectiveOrSaysHowFarItIs(t *testing.T) {
	for classes := 2; classes <= 3; classes++ {
		x, y := sample(7, 120, 3, classes, 1)
		for _, method := range logreg.Methods()[1:] {
			for _, o := range []logreg.Options{{}, {Ridge: 1}} {
				if method == logreg.ISTA || method == logreg.FISTA || method == logreg.ADMM {
					o.Lasso = 3
				}
				want := fit(t, x, y, &o)
				var last optmath.Iteration
				o.Method, o.Observer = method, func(it optmath.Iteration) { last = it }
				got, tolerance := fit(t, x, y, &o), 1e-6
				if method == logreg.SGD || method == logreg.MiniBatch {
					tolerance = 2e-3
				} else if got.Status != optmath.Converged {
					t.Errorf("%s: %s", method, got.Message)
				}
				requireNear(t, string(method), []float64{got.Objective, last.F}, []float64{want.Objective, want.Objective}, tolerance)
				if requireOptimal(t, x, y, o.Ridge, got, 3); got.Objective*(1-got.RelativeGap) > want.Objective*(1+1e-12) {
					t.Errorf("%s understates its gap", method)
				}
			}
		}
	}
}

func TestAPathStartsEmptyAndEveryFitIsAMinimum(t *testing.T) {
	for classes := 2; classes <= 3; classes++ {
		x, y := sample(8, 60, 80, classes, 1)
		count := 0
		for m, err := range logreg.Path(t.Context(), x, y, nil, nil) {
			if requireOptimal(t, x, y, 0, m, 1e-5); err != nil || count < 2 && (m.NonZero() == 0) != (count == 0) {
				t.Fatalf("fit %d keeps %d coefficients; %v", count, m.NonZero(), err)
			}
			count++
		}
		if count != logreg.PathLength {
			t.Errorf("the path has %d fits", count)
		}
	}
}

func TestEveryMethodHonoursTheContext(t *testing.T) {
	x, y := sample(9, 50, 3, 2, 1)
	for k, method := range logreg.Methods() {
		ctx, cancel := context.WithCancel(t.Context())
		o := logreg.Options{Method: method, Lasso: float64(k / 7), Settings: optmath.Settings{Observer: func(optmath.Iteration) { cancel() }}}
		if m, err := logreg.Fit(ctx, x, y, &o); !errors.Is(err, context.Canceled) || m.Status != optmath.Canceled {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	x, y := column(1, 2, 3, 4), []float64{0, 1, 0, 1}
	for want, c := range map[string]struct {
		x mat.Matrix
		y []float64
		o logreg.Options
	}{
		"X is nil":           {nil, y, logreg.Options{}},
		"X[2, 0] is NaN":     {column(1, 2, math.NaN(), 4), y, logreg.Options{}},
		"X[0, 0] is +Inf":    {sparse.From(column(math.Inf(1), 2, 0, 4)), y, logreg.Options{Ridge: 1}},
		"3 entries":          {x, y[:3], logreg.Options{}},
		"only one class":     {x, []float64{1, 1, 1, 1}, logreg.Options{}},
		"continuous":         {x, []float64{1, 1.5, 2, 3}, logreg.Options{}},
		"Options.Ridge":      {x, y, logreg.Options{Ridge: math.NaN()}},
		"a weight":           {x, y, logreg.Options{Weights: []float64{1, -1, 1, 1}}},
		"every weight is 0":  {x, y, logreg.Options{Weights: make([]float64, 4)}},
		"the class 2":        {x, y, logreg.Options{ClassWeights: map[float64]float64{2: 1}}},
		"cannot fit a lasso": {x, y, logreg.Options{Lasso: 1, Method: logreg.LBFGS}},
		"unknown method":     {x, y, logreg.Options{Method: "irls"}},
	} {
		if m, err := logreg.Fit(t.Context(), c.x, c.y, &c.o); m != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
