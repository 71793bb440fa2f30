package linreg_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/sparse"
)

func correlatedRows(seed uint64, n, d int, filled float64) (*mat.Dense, []float64) {
	rng, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		shared := 1 + rng.NormFloat64()
		for j := range d {
			if rng.Float64() < filled {
				x.Set(i, j, shared+rng.NormFloat64())
				y[i] += x.At(i, j) * float64(1-2*(j%2)) / float64(1+j)
			}
		}
		y[i] += rng.NormFloat64()
	}
	return x, y
}

// requireLassoOptimal works out the objective and a dual bound from the model's
// residuals, for the elastic net written as a lasso with further rows.
func requireLassoOptimal(t *testing.T, x *mat.Dense, y []float64, ridge float64, m *linreg.Model) {
	t.Helper()
	n, _ := x.Dims()
	var r, products mat.VecDense
	r.MulVec(x, mat.NewVecDense(len(m.Coef), m.Coef))
	r.SubVec(mat.NewVecDense(n, y), &r)
	mean, squares, ry, l1, largest := mat.Sum(&r)/float64(n), 0.0, 0.0, 0.0, m.Lasso
	for i := range n {
		r.SetVec(i, r.AtVec(i)-mean)
		squares, ry = squares+r.AtVec(i)*r.AtVec(i), ry+r.AtVec(i)*y[i]
	}
	products.MulVec(x.T(), &r)
	for j, b := range m.Coef {
		squares, l1, largest = squares+ridge*b*b, l1+math.Abs(b), max(largest, 2*math.Abs(products.AtVec(j)-ridge*b))
	}
	s := m.Lasso / largest
	primal, dual := squares+m.Lasso*l1, 2*s*ry-s*s*squares
	if m.Status != optmath.Converged || math.Abs(m.Intercept-mean) > 1e-4 || math.Abs(m.Objective-primal) > 1e-8*primal ||
		m.Dual > primal*(1+1e-12) || m.RelativeGap > 1e-6 || ridge == 0 && primal-dual > 1.01e-6*primal || primal-dual > 1e-2*primal {
		t.Fatalf("lasso %g: %+v, objective %g, dual %g; recomputed %g and %g", m.Lasso, m.Outcome, m.Objective, m.Dual, primal, dual)
	}
}

func TestOnOrthogonalColumnsEveryLassoMethodIsTheSoftThreshold(t *testing.T) {
	x, y := mat.NewDense(4, 3, []float64{1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1}), []float64{9, 5, 1, 3}
	// Xᵀy = (10, 2, 6), so β = soft(Xᵀy, lasso/2)/(4 + ridge).
	for _, method := range append(linreg.LassoMethods(), linreg.Automatic) {
		m, err := linreg.Fit(t.Context(), x, y, &linreg.Options{Lasso: 6, Ridge: 1, Method: method, Settings: optmath.Settings{Tolerance: 1e-13}})
		if err != nil || math.Abs(m.Intercept-4.5) > 1e-5 || math.Abs(m.Coef[0]-1.4) > 1e-5 || m.Coef[1] != 0 || math.Abs(m.Coef[2]-0.6) > 1e-5 {
			t.Errorf("%q: got %v, %v", method, m.Coefficients(), err)
		}
	}
}

func TestEveryFitOfAPathHasATrueGap(t *testing.T) {
	for seed, shape := range [][2]int{{60, 8}, {30, 400}, {1200, 140}, {200, 300}} {
		x, y := correlatedRows(uint64(seed), shape[0], shape[1], []float64{1, 1, 1, 0.03}[seed])
		var input mat.Matrix = x
		if seed == 3 {
			input = sparse.From(x)
		}
		count := 0
		for m, err := range linreg.Path(t.Context(), input, y, nil, nil) {
			if err != nil {
				t.Fatal(err)
			}
			if requireLassoOptimal(t, x, y, 0, m); count < 2 && (m.NonZero() == 0) != (count == 0) {
				t.Errorf("fit %d keeps %d terms", count, m.NonZero())
			}
			count++
		}
		if count != linreg.PathLength {
			t.Errorf("the path has %d fits", count)
		}
	}
}

func TestALassoNeedsNoGramMatrix(t *testing.T) {
	for _, filled := range []float64{1, 0.1} {
		x, y := correlatedRows(5, 80, 150, filled)
		for _, input := range []mat.Matrix{x, sparse.From(x)} {
			for _, ridge := range []float64{0, 2} {
				m, _ := linreg.Fit(t.Context(), input, y, &linreg.Options{Lasso: 1, Ridge: ridge, Settings: optmath.Settings{MaxMemory: 20_000}})
				requireLassoOptimal(t, x, y, ridge, m)
			}
		}
	}
}

func TestAStandardizedLassoDependsOnNeitherUnitsNorOrigin(t *testing.T) {
	x, y := correlatedRows(6, 50, 4, 1)
	x.Apply(func(_, _ int, v float64) float64 { return math.Round(64*v) / 64 }, x)
	want, _ := linreg.Fit(t.Context(), x, y, &linreg.Options{Lasso: 20, Standardize: true})
	units, origins := []float64{0x1p-600, 0x1p600, 1, 1024}, []float64{0, 3, 0x1p30, 1000}
	x.Apply(func(_, j int, v float64) float64 { return (v + origins[j]) * units[j] }, x)
	got, err := linreg.Fit(t.Context(), x, y, &linreg.Options{Lasso: 20, Standardize: true})
	for j, unit := range units {
		if err != nil || math.Abs(got.Coef[j]*unit-want.Coef[j]) > 1e-9 || (got.Coef[j] == 0) != (want.Coef[j] == 0) {
			t.Fatalf("got %v, want %v; %v", got.Coef, want.Coef, err)
		}
	}
}

func TestALassoWhoseInterceptCannotBeStoredIsNotConverged(t *testing.T) {
	x := mat.NewDense(3, 1, []float64{1e15, 1e15 + 1, 1e15 + 3})
	m, err := linreg.Fit(t.Context(), x, []float64{0.1, 0.8, 2.2}, &linreg.Options{Lasso: 1e-3})
	if !errors.Is(err, optmath.ErrStalled) || !strings.Contains(m.Message, "centre them") {
		t.Errorf("got %v", err)
	}
}

func TestALassoRefusesWhatItCannotDo(t *testing.T) {
	x, y := correlatedRows(7, 10, 2, 1)
	for want, o := range map[string]linreg.Options{
		"not negative": {Lasso: -1}, "cannot fit a lasso": {Lasso: 1, Method: linreg.QR},
		"needs a positive": {Method: linreg.FISTA}, "no penalty": {Lasso: 1, Errors: "hc3"},
	} {
		if _, err := linreg.Fit(t.Context(), x, y, &o); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range append(linreg.LassoMethods(), linreg.Automatic) {
		if m, err := linreg.Fit(ended, x, y, &linreg.Options{Lasso: 0.1, Method: method}); !errors.Is(err, context.Canceled) || m == nil {
			t.Errorf("%q: got %v", method, err)
		}
	}
	x.Set(3, 1, math.NaN())
	if _, err := linreg.Fit(t.Context(), x, y, &linreg.Options{Lasso: 1}); err == nil || !strings.Contains(err.Error(), "X[3, 1]") {
		t.Errorf("got %v", err)
	}
}
