package linreg

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

func inBlocks(x *mat.Dense, y []float64, size int) Source {
	_, p := x.Dims()
	return func(visit func(mat.Matrix, []float64, []float64) error) error {
		for from := 0; from < len(y); from += size {
			to := min(from+size, len(y))
			if err := visit(x.Slice(from, to, 0, p), y[from:to], nil); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestAStreamIsReadAgainOnlyForDigits(t *testing.T) {
	x, y := hardPolynomial()
	for degree, again := range map[int]bool{5: false, 10: true} {
		m, err := FitStream(t.Context(), 1, inBlocks(x, y, 7), &Options{Degree: degree})
		if err != nil || m.Passes > 1 != again {
			t.Fatalf("degree %d: %+v, %v", degree, m, err)
		}
		wantClose(t, withIntercept(m), withIntercept(mustFit(t, x, y, Options{Degree: degree})), 1e-15)
	}
}

func TestEveryDirectMethodStreamsTallAndWideData(t *testing.T) {
	for _, shape := range [][2]int{{50, 3}, {20, 260}, {300, 260}} {
		x, y := noisy(shape[0], shape[1])
		want := withIntercept(mustFit(t, x, y, Options{}))
		for _, method := range []Method{Automatic, Normal, QR} {
			m, err := FitStream(t.Context(), shape[1], inBlocks(x, y, 16), &Options{Method: method})
			if err != nil {
				t.Fatal(err)
			}
			wantClose(t, withIntercept(m), want, 1e-10)
		}
	}
}

func TestAStreamThatCannotBeReadAgainIsRefused(t *testing.T) {
	x, y := hardPolynomial()
	once := func(visit func(mat.Matrix, []float64, []float64) error) error {
		defer func() { y = nil }()
		return inBlocks(x, y, 10)(visit)
	}
	if m, err := FitStream(t.Context(), 1, once, &Options{Degree: 10}); m != nil || !strings.Contains(err.Error(), "changed between passes") {
		t.Errorf("got %v", err)
	}
}

func TestAStreamReturnsItsSourcesErrorAndRefusesBadBlocks(t *testing.T) {
	x, y := noisy(9, 2)
	broken := errors.New("broken")
	if _, err := FitStream(t.Context(), 2, func(func(mat.Matrix, []float64, []float64) error) error { return broken }, nil); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	_, wrongWidth := FitStream(t.Context(), 3, inBlocks(x, y, 4), nil)
	_, empty := FitStream(t.Context(), 2, inBlocks(x, nil, 4), nil)
	_, emptyWide := FitStream(t.Context(), 300, inBlocks(x, nil, 4), nil)
	_, descent := FitStream(t.Context(), 2, inBlocks(x, y, 4), &Options{Method: SGD})
	for _, err := range []error{wrongWidth, empty, emptyWide, descent} {
		if !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("got %v", err)
		}
	}
}

func accumulate(t *testing.T, x mat.Matrix, y []float64, o Options) *Accumulator {
	t.Helper()
	_, features := x.Dims()
	a, err := NewAccumulator(features, &o)
	if err == nil && y != nil {
		err = a.Add(x, y, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestMergedAccumulatorsGiveTheFitOfAllRows(t *testing.T) {
	x, y := noisy(60, 3)
	for i := range 60 { // each part has its own offset and size
		x.Set(i, 0, 1e9+float64(i))
		x.Set(i, 1, []float64{100, -5000, 7}[i/20]+x.At(i, 1))
		x.Set(i, 2, []float64{1e-40, 1, 1e40}[i/20]*x.At(i, 2))
	}
	total := accumulate(t, x, nil, Options{})
	for from := 0; from < 60; from += 20 {
		if err := total.Merge(accumulate(t, x.Slice(from, from+20, 0, 3), y[from:from+20], Options{})); err != nil {
			t.Fatal(err)
		}
		m, err := total.Fit(t.Context())
		if err != nil || total.Rows() != from+20 {
			t.Fatalf("%d rows: %v", total.Rows(), err)
		}
		want, _ := exactFit(x.Slice(0, from+20, 0, 3), y[:from+20], Options{})
		wantClose(t, withIntercept(m), want, 1e-14)
	}
	if total.Merge(accumulate(t, x, y, Options{Degree: 2})) == nil {
		t.Error("other terms were merged")
	}
}

func TestARefusedBlockLeavesTheAccumulatorAsItWas(t *testing.T) {
	x, y := noisy(200, 2)
	a, want := accumulate(t, x, y, Options{Degree: 2}), mustFit(t, x, y, Options{Degree: 2})
	for _, bad := range []float64{math.NaN(), 1e200} {
		x.Set(199, 1, bad)
		if a.Add(x, y, nil) == nil {
			t.Errorf("%g was taken", bad)
		}
	}
	m, _ := a.Fit(t.Context())
	wantClose(t, m.Coef, want.Coef, 1e-15)
}

func TestAnAccumulatorSaysWhenOnePassIsNotEnough(t *testing.T) {
	x, y := hardPolynomial()
	m, err := accumulate(t, x, y, Options{Degree: 11}).Fit(t.Context())
	if !errors.Is(err, optmath.ErrStalled) || m.Distance(mustFit(t, x, y, Options{Degree: 11})) > math.Pow10(-m.Digits) {
		t.Errorf("%d digits: %v", m.Digits, err)
	}
}
