package linreg

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

// houses has features of very different sizes, as a table of houses would.
func houses() (*mat.Dense, []float64) {
	x, y := noisy(97, 3)
	x.Apply(func(_, j int, v float64) float64 { return []float64{2000 + 500*v, 3 + v, 0.01 * v}[j] }, x)
	return x, y
}

func TestNormalEquationAndTheDescentsFindTheSameFit(t *testing.T) {
	x, y := houses()
	weights := filled(len(y), func(i int) float64 { return float64(i % 3) })
	for k, o := range []Options{{}, {Ridge: 5}, {Weights: weights}, {Degree: 2, Indicators: []bool{true, true, false}}} {
		exact := wantExact(t, x, y, o)
		for method, tolerance := range map[Method]float64{Normal: 1e-11, CG: 1e-11, Batch: 1e-7, MiniBatch: 1e-2, SGD: 1e-2} {
			o.Method = method
			m := mustFit(t, storages(x)[k], y, o)
			wantClose(t, []float64{m.Objective, m.RSquared}, []float64{exact.Objective, exact.RSquared}, max(tolerance/10, 1e-9))
			if distance := m.Distance(exact); !(distance <= tolerance) {
				t.Errorf("%+v: %g from the exact fit", o, distance)
			}
		}
	}
}

func TestWithoutFeatureScalingDescentCrawlsAndClaimsNothing(t *testing.T) {
	x, y := houses()
	scaled := mustFit(t, x, y, Options{Method: Batch, Epochs: 100})
	unscaled := mustFit(t, x, y, Options{Method: Batch, NoScaling: true})
	if scaled.RSquared < 0.9 || unscaled.RSquared > 0.2 || unscaled.Status != optmath.Stopped {
		t.Errorf("R² is %g scaled, and %g unscaled with the status %s", scaled.RSquared, unscaled.RSquared, unscaled.Status)
	}
}

func TestARateAboveTwoOverLDivergesAndSaysSo(t *testing.T) {
	x := mat.NewDense(4, 1, []float64{1, 2, 3, 4}) // standardized, the Hessian is the identity
	y := []float64{2, 4, 5, 9}
	mustFit(t, x, y, Options{Method: Batch, Rate: 1.9})
	m, err := Fit(t.Context(), x, y, &Options{Method: Batch, Rate: 2.1, Epochs: 200})
	if !errors.Is(err, optmath.ErrDiverged) || !strings.Contains(m.Message, "2/L = 2 ") {
		t.Errorf("got %v", err)
	}
}

func TestADivergedDescentReturnsItsStart(t *testing.T) {
	m, _ := Fit(t.Context(), mat.NewDense(4, 1, []float64{1, 2, 3, 4}), []float64{2, 4, 5, 9}, &Options{Method: Batch, Rate: 5})
	wantClose(t, []float64{m.Intercept, m.Coef[0], m.Objective}, []float64{5, 0, 26}, 1e-14)
}

func TestAShortLastBatchDoesNotUpsetMiniBatches(t *testing.T) {
	x, y := noisy(257, 40)
	exact, m := mustFit(t, x, y, Options{}), mustFit(t, x, y, Options{Method: MiniBatch, BatchSize: 256})
	wantClose(t, m.Coef, exact.Coef, 0.02)
}

func TestTheSeedFixesStochasticDescent(t *testing.T) {
	x, y := houses()
	run := func(seed uint64) []float64 { return mustFit(t, x, y, Options{Method: SGD, Epochs: 3, Seed: seed}).Coef }
	if first := run(1); !slices.Equal(first, run(1)) || slices.Equal(first, run(2)) {
		t.Error("the coefficients do not follow the seed")
	}
}

func TestTheNormalEquationSaysWhenXTXIsSingular(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{1, 0, 1, 0, 0, 1, 0, 1})
	m := mustFit(t, x, []float64{1, 3, 4, 6}, Options{Method: Normal})
	wantClose(t, withIntercept(m), []float64{3.5, -1.5, 1.5}, 1e-15)
	if m.Rank != 2 || !strings.Contains(m.Message, "XᵀX is singular") {
		t.Errorf("rank %d: %s", m.Rank, m.Message)
	}
}

func TestTheNormalEquationOwnsUpToTheDigitsItLoses(t *testing.T) {
	x, y := hardPolynomial()
	for degree := 4; degree <= 10; degree++ {
		exact := mustFit(t, x, y, Options{Degree: degree})
		m, err := Fit(t.Context(), x, y, &Options{Method: Normal, Degree: degree})
		if !strings.Contains(m.Message, "XᵀX") || degree == 4 && err != nil || degree == 10 && !errors.Is(err, optmath.ErrStalled) {
			t.Errorf("degree %d: %s (%v)", degree, m.Message, err)
		}
		if m.Digits > 0 && m.Distance(exact) > math.Pow10(-m.Digits) {
			t.Errorf("degree %d: claims %d digits at a distance of %g", degree, m.Digits, m.Distance(exact))
		}
	}
}

func TestTheObserverSeesTheObjectiveFallToTheModel(t *testing.T) {
	x, y := houses()
	for k, method := range append(Methods(), Automatic, Automatic) {
		if k > len(Methods()) {
			x, y = noisy(5, 300)
		}
		var objectives, last []float64
		o := Options{Method: method, Epochs: 20}
		o.Observer = func(it optmath.Iteration) { objectives, last = append(objectives, it.F), slices.Clone(it.X) }
		m := mustFit(t, x, y, o)
		wantClose(t, append(last, objectives[m.Iterations]), append(m.Coefficients(), m.Objective), 1e-9)
		if objectives[0] <= m.Objective {
			t.Errorf("%q starts at %g", method, objectives[0])
		}
	}
}

func TestSingularValuesOfTwoColumnsFollowTheirAngle(t *testing.T) {
	m := mustFit(t, mat.NewDense(2, 2, []float64{5, 3, 0, 4}), []float64{1, 2}, Options{Method: SVD, NoIntercept: true})
	wantClose(t, m.SingularValues, []float64{math.Sqrt(1 + 0.6), math.Sqrt(1 - 0.6)}, 1e-14)
}

func TestPassesSharedAmongThreadsFindTheFit(t *testing.T) {
	x, y := noisy(5000, 20)
	wantClose(t, withIntercept(mustFit(t, x, y, Options{Method: CG})), withIntercept(mustFit(t, x, y, Options{})), 1e-11)
}

// mostlyZeros returns a design with about one entry in eight, and its target.
func mostlyZeros(n, p int) (*mat.Dense, []float64) {
	x, y := noisy(n, p)
	x.Apply(func(_, _ int, v float64) float64 { return max(v-1.15, 0) }, x)
	return x, y
}

func TestStochasticStepsOnSparseRowsAreThoseOnDenseOnes(t *testing.T) {
	x, y := mostlyZeros(3000, 12)
	for _, o := range []Options{{}, {NoIntercept: true}, {NoScaling: true}} {
		o.Method, o.Epochs = SGD, 2
		wantClose(t, withIntercept(mustFit(t, sparse.From(x), y, o)), withIntercept(mustFit(t, x, y, o)), 1e-9)
	}
}

func TestStochasticStepsOnSparseRowsFindTheRidgeFit(t *testing.T) {
	x, y := mostlyZeros(500, 12)
	for _, ridge := range []float64{1, 50, 1e4} {
		exact, m := mustFit(t, x, y, Options{Ridge: ridge}), mustFit(t, sparse.From(x), y, Options{Ridge: ridge, Method: SGD})
		wantClose(t, []float64{m.Objective}, []float64{exact.Objective}, 1e-4)
	}
}

func TestMiniBatchesChooseTheirRateFromSomeOfManyRows(t *testing.T) {
	x, y := noisy(70_000, 3)
	m := mustFit(t, x, y, Options{Method: MiniBatch, Epochs: 2})
	if distance := m.Distance(mustFit(t, x, y, Options{})); !(distance <= 1e-2) || m.Passes > 8 {
		t.Errorf("%g from the exact fit after %d passes", distance, m.Passes)
	}
}

func TestSingularValuesOfManyColumnsAreGonums(t *testing.T) {
	x, y := noisy(400, 70)
	for j := range 70 {
		column := filled(400, func(i int) float64 { return x.At(i, 0) + math.Pow10(-j/10)*x.At(i, j) })
		floats.Scale(1/floats.Norm(column, 2), column)
		x.SetCol(j, column)
	}
	var svd mat.SVD
	svd.Factorize(x, mat.SVDNone)
	m := mustFit(t, x, y, Options{Method: SVD, NoIntercept: true})
	wantClose(t, m.SingularValues, svd.Values(nil), 1e-8)
	for _, method := range []Method{Automatic, QR} {
		wantClose(t, mustFit(t, x, y, Options{Method: method, NoIntercept: true}).Coef, m.Coef, 1e-14)
	}
}
