package curvefit_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/sparse"
)

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= tolerance*math.Abs(w) }) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

func column(v []float64) mat.Matrix { return mat.NewVecDense(len(v), v) }

var decay = curvefit.Curve{
	Names: []string{"a", "k", "c"},
	Func:  func(x, p []float64) float64 { return p[0]*math.Exp(-p[1]*x[0]) + p[2] },
	FuncGrad: func(grad, x, p []float64) float64 {
		e := math.Exp(-p[1] * x[0])
		grad[0], grad[1], grad[2] = e, -p[0]*x[0]*e, 1
		return p[0]*e + p[2]
	},
}

// bestFitAt returns rows whose noise is orthogonal to the curve's slopes at p, so that
// p is exactly the best fit, and the standard errors that gonum's inverse gives for it.
func bestFitAt(curve curvefit.Curve, p []float64, rows int) (x, y, errs []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	x, y = floats.Span(make([]float64, rows), 0, 5), make([]float64, rows)
	slopes, r := mat.NewDense(rows, len(p), nil), mat.NewVecDense(rows, nil)
	for i := range x {
		y[i] = curve.FuncGrad(slopes.RawRowView(i), x[i:], p)
		r.SetVec(i, 0.3*random.NormFloat64())
	}
	var within, part mat.VecDense
	var gram mat.Dense
	gram.Mul(slopes.T(), slopes)
	if errors.Join(within.SolveVec(slopes, r), gram.Inverse(&gram)) != nil {
		panic("the slopes are dependent")
	}
	part.MulVec(slopes, &within)
	r.SubVec(r, &part)
	floats.Add(y, r.RawVector().Data)
	for j := range p {
		errs = append(errs, math.Sqrt(gram.At(j, j)*mat.Dot(r, r)/float64(rows-len(p))))
	}
	return x, y, errs
}

func TestEveryWayToFitFindsTheKnownBestFit(t *testing.T) {
	want, start := []float64{4, 0.8, 1}, []float64{1, 2, 0}
	plain, concurrent := decay, decay
	plain.FuncGrad, concurrent.Concurrent = nil, true
	for name, c := range map[string]struct {
		curve     curvefit.Curve
		rows      int
		options   *curvefit.Options
		tolerance float64
	}{
		"exact slopes":    {decay, 30, &curvefit.Options{Start: start}, 1e-10},
		"differences":     {plain, 30, &curvefit.Options{Start: start}, 1e-7},
		"Gauss–Newton":    {decay, 30, &curvefit.Options{Start: start, Method: curvefit.GaussNewton}, 1e-9},
		"no start":        {decay, 30, nil, 1e-10},
		"neither":         {plain, 30, nil, 1e-7},
		"part of a start": {decay, 30, &curvefit.Options{Start: []float64{math.NaN(), 2, math.NaN()}}, 1e-10},
		"many blocks":     {concurrent, 20001, nil, 1e-10},
	} {
		x, y, errs := bestFitAt(decay, want, c.rows)
		m, err := curvefit.Fit(t.Context(), c.curve, column(x), y, c.options)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		near(t, name, m.Values, want, c.tolerance)
		near(t, name+": errors", m.StandardErrors, errs, 10*c.tolerance)
	}
}

func TestAWeightCountsAsRepeatedRowsAndZeroAsNone(t *testing.T) {
	x, y, _ := bestFitAt(decay, []float64{4, 0.8, 1}, 12)
	weights, start := slices.Repeat([]float64{1}, 12), []float64{1, 1, 1}
	weights[0], weights[11] = 3, 0
	weighted, err := curvefit.Fit(t.Context(), decay, column(x), y, &curvefit.Options{Start: start, Weights: weights})
	repeat := func(v []float64) []float64 { return slices.Concat(v[:1], v[:1], v[:11]) }
	repeated, err2 := curvefit.Fit(t.Context(), decay, column(repeat(x)), repeat(y), &curvefit.Options{Start: start})
	if err != nil || err2 != nil || weighted.Rows != 11 {
		t.Fatal(err, err2, weighted)
	}
	near(t, "values", weighted.Values, repeated.Values, 1e-9)
}

var level = curvefit.Curve{Names: []string{"c"}, Func: func(_, p []float64) float64 { return p[0] }}

func TestKnownDeviationsGiveTheErrorOfTheWeightedMean(t *testing.T) {
	y := []float64{1, 2, 4}
	m, err := curvefit.Fit(t.Context(), level, column(y), y, &curvefit.Options{Sigma: []float64{1, 1, 0.5}})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "mean and error", []float64{m.Values[0], m.StandardErrors[0]}, []float64{19.0 / 6, 1 / math.Sqrt(6)}, 1e-7)
}

func TestHubersLossClipsAnOutlier(t *testing.T) {
	y := []float64{0.9, 1, 1.1, 1, 100} // the outlier pulls with k, and the other four share that
	m, err := curvefit.Fit(t.Context(), level, column(y), y, &curvefit.Options{Huber: 0.4})
	if err != nil || m.Outliers != 1 {
		t.Fatal(m, err)
	}
	errorByHand := (1 + 0.2*0.2/0.8) * math.Sqrt((0.04+0.01+0+0.01+0.16)/4) / 0.8 / math.Sqrt(5)
	near(t, "centre and error", []float64{m.Values[0], m.StandardErrors[0]}, []float64{1.1, errorByHand}, 1e-7)
}

func TestABoundHoldsAParameterAndTheOthersFitAroundIt(t *testing.T) {
	line := curvefit.Curve{Func: func(x, p []float64) float64 { return p[0] + p[1]*x[0] }}
	bounds := optmath.Bounds{Upper: []float64{math.Inf(1), 1}}
	m, err := curvefit.Fit(t.Context(), line, column([]float64{0, 1, 2, 3}), []float64{0, 2, 4, 6}, &curvefit.Options{Start: []float64{0, 0}, Bounds: bounds})
	if err != nil || !slices.Equal(m.Held, []int{1}) || !math.IsNaN(m.StandardErrors[1]) {
		t.Fatal(m, err)
	}
	near(t, "values", append(m.Values, m.StandardErrors[0]), []float64{1.5, 1, math.Sqrt(5.0 / 3 / 4)}, 1e-7)
}

func TestIntervalsOfALineAreTheTextbooks(t *testing.T) {
	line := curvefit.Curve{Names: []string{"a", "b"}, Func: func(x, p []float64) float64 { return p[0] + p[1]*x[0] }}
	m, err := curvefit.Fit(t.Context(), line, column([]float64{-1, 0, 1}), []float64{0, 3, 2}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := m.Intervals(t.Context(), column([]float64{2}), 0.5) // Student's t on 1 degree is then 1
	if err != nil {
		t.Fatal(err)
	}
	const value, variance, leverage = 5.0/3 + 2, 8.0 / 3, 1.0/3 + 4.0/2
	near(t, "interval", []float64{got[0].Value, got[0].MeanHigh, got[0].High},
		[]float64{value, value + math.Sqrt(variance*leverage), value + math.Sqrt(variance*(1+leverage))}, 1e-7)
}

// chain has the residuals 10(x[i+1] − x[i]²) and 1 − x[i] of Rosenbrock's function.
func chain(n int) optmath.VectorFunction {
	var pattern sparse.Builder
	for i := range n - 1 {
		pattern.Add(2*i, i, 1)
		pattern.Add(2*i, i+1, 1)
		pattern.Add(2*i+1, i, 1)
	}
	return optmath.VectorFunction{
		Outputs: 2 * (n - 1), JacobianPattern: pattern.Build(2*(n-1), n),
		Func: func(r, x []float64) {
			for i := range n - 1 {
				r[2*i], r[2*i+1] = 10*(x[i+1]-x[i]*x[i]), 1-x[i]
			}
		},
		Jacobian: func(entries, x []float64) {
			for i := range n - 1 {
				entries[3*i], entries[3*i+1], entries[3*i+2] = -20*x[i], 10, -1
			}
		},
	}
}

func TestResidualVectorsDenseAndSparseWithAndWithoutAJacobian(t *testing.T) {
	for _, n := range []int{4, 2000} {
		for _, exact := range []bool{true, false} {
			f := chain(n)
			if !exact {
				f.Jacobian = nil
			}
			m, err := curvefit.LeastSquares(t.Context(), f, slices.Repeat([]float64{1.7}, n), &curvefit.Options{Settings: optmath.Settings{MaxMemory: 1e7}})
			if err != nil {
				t.Fatalf("n = %d, exact = %v: %v", n, exact, err)
			}
			near(t, "x", m.Values, slices.Repeat([]float64{1}, n), 1e-8)
		}
	}
}

func TestAStartAtAMaximumIsNoAnswer(t *testing.T) {
	f := optmath.VectorFunction{Outputs: 2, Func: func(r, x []float64) { r[0], r[1] = x[0]*x[0]-1, x[0] }}
	m, err := curvefit.LeastSquares(t.Context(), f, []float64{0}, nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "|x|", []float64{math.Abs(m.Values[0])}, []float64{math.Sqrt(0.5)}, 1e-7)
}

func TestBadInputNamesItsCause(t *testing.T) {
	x, y, ones := []float64{0, 1, 2, 3}, []float64{3, 2, 1, 1}, []float64{1, 1, 1}
	root := curvefit.Curve{Func: func(x, p []float64) float64 { return math.Sqrt(p[0] - x[0]) }}
	for want, c := range map[string]struct {
		curve   curvefit.Curve
		y       []float64
		options curvefit.Options
	}{
		"neither Func":                   {curvefit.Curve{}, y, curvefit.Options{}},
		"how many parameters":            {root, y, curvefit.Options{}},
		"y has 3":                        {decay, ones, curvefit.Options{}},
		"row 2, the response":            {decay, []float64{1, math.NaN(), 1, 1}, curvefit.Options{}},
		"row 3, the model is not finite": {root, y, curvefit.Options{Start: []float64{1.5}}},
		"row 4, a weight":                {decay, y, curvefit.Options{Weights: []float64{1, 1, 1, -1}}},
		"row 1, a standard deviation":    {decay, y, curvefit.Options{Sigma: x}},
		"only 2 rows":                    {decay, y, curvefit.Options{Weights: []float64{1, 0, 0, 1}}},
		"has 4 values":                   {decay, y, curvefit.Options{Start: x}},
		"no value of a":                  {decay, y, curvefit.Options{Bounds: optmath.Bounds{Lower: ones, Upper: x[:3]}}},
		"unknown method":                 {decay, y, curvefit.Options{Method: "newton"}},
		"change its units":               {decay, []float64{1e200, 1, 1, 1}, curvefit.Options{}},
	} {
		if _, err := curvefit.Fit(t.Context(), c.curve, column(x), c.y, &c.options); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAFitEndsWithItsContext(t *testing.T) {
	x, y, _ := bestFitAt(decay, []float64{4, 0.8, 1}, 30)
	for _, start := range [][]float64{nil, {1, 1, 1}} {
		for _, allowed := range []int{1, 50, 150} {
			ctx, cancel := context.WithCancel(t.Context())
			calls, curve := 0, curvefit.Curve{Names: decay.Names}
			curve.Func = func(x, p []float64) float64 {
				if calls++; calls == allowed {
					cancel()
				}
				return decay.Func(x, p)
			}
			m, err := curvefit.Fit(ctx, curve, column(x), y, &curvefit.Options{Start: start})
			if !errors.Is(err, optmath.ErrCanceled) || m == nil || calls > allowed+10*len(x) {
				t.Errorf("%d calls of %d: %v, %v", calls, allowed, m, err)
			}
			cancel()
		}
	}
}

// Residuals x[i] − y[i] and 3(x[i+1] − x[i]) smooth a step. Far from it the curve is level, and
// towards it each gap grows by the root ρ of 9ρ² − 19ρ + 9 = 0. A bound then cuts the top off.
func TestALargeSparseProblemWithResidualsLeftAndABound(t *testing.T) {
	const n = 3000
	var pattern sparse.Builder
	for i := range n {
		pattern.Add(i, i, 1)
		if i > 0 {
			pattern.Add(n+i-1, i-1, 1)
			pattern.Add(n+i-1, i, 1)
		}
	}
	f := optmath.VectorFunction{Outputs: 2*n - 1, JacobianPattern: pattern.Build(2*n-1, n), Func: func(r, x []float64) {
		for i, v := range x {
			if r[i] = v - 1 - float64(2*i/n); i > 0 {
				r[n+i-1] = 3 * (v - x[i-1])
			}
		}
	}}
	m, err := curvefit.LeastSquares(t.Context(), f, make([]float64, n), nil)
	if err != nil || m.Rank != curvefit.UnknownRank {
		t.Fatal(m.Outcome)
	}
	rho := (19 + math.Sqrt(37)) / 18
	near(t, "beside the step", m.Values[n/2-2:n/2], []float64{1 + 1/(1+rho)/rho, 1 + 1/(1+rho)}, 1e-8)

	m, err = curvefit.LeastSquares(t.Context(), f, make([]float64, n), &curvefit.Options{Bounds: optmath.Bounds{Upper: slices.Repeat([]float64{1.25}, n)}})
	if err != nil {
		t.Fatal(m.Outcome)
	}
	near(t, "under the bound", m.Values[n/2-1:n/2+1], []float64{1 + 0.25/rho, 1.25}, 1e-8)
}
