package deriv

import (
	"math"
	"slices"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

func always() bool { return true }

func TestABandedJacobianTakesAFewCallsWithinTheBounds(t *testing.T) {
	const n = 1000
	var b sparse.Builder
	x := make([]float64, n)
	for i := range n - 1 {
		b.Add(i, i, 1)
		b.Add(i, i+1, 1)
		x[i] = float64(i%3) / 2
	}
	calls, pattern := 0, b.Build(n-1, n)
	f := func(dst, x []float64) {
		if calls++; slices.Min(x) < 0 || slices.Max(x) > 1 {
			t.Error("a call outside the bounds")
		}
		for i := range dst {
			dst[i] = math.Exp(x[i] + 2*x[i+1])
		}
	}
	entries := make([]float64, len(pattern.Index))
	NewJacobian(f, pattern, optmath.Bounds{Lower: make([]float64, n), Upper: slices.Repeat([]float64{1}, n)}, x).Evaluate(entries, x, always)
	for e, got := range entries {
		if want := float64(1+e%2) * math.Exp(x[e/2]+2*x[e/2+1]); math.Abs(got-want) > 1e-8*want {
			t.Fatalf("entry %d is %g, want %g", e, got, want)
		}
	}
	if calls != 5 {
		t.Errorf("%d calls for two colours", calls)
	}
}

func TestTheHessianOfAScatteredSumWithOneHubIsFound(t *testing.T) {
	// f = Σ x[i]²·x[partner(i)] + x[hub]·Σ x[i]², over the other variables.
	const n, hub = 5000, 4999
	partner := func(i int) int { return (37*i + 11) % hub }
	calls := 0
	gradient := func(dst, x []float64) {
		calls++
		clear(dst)
		for i := range hub {
			dst[i] += 2 * x[i] * (x[partner(i)] + x[hub])
			dst[partner(i)] += x[i] * x[i]
			dst[hub] += x[i] * x[i]
		}
	}
	h := FindSparseHessian(gradient, make([]float64, n), optmath.Bounds{}, always)
	if h == nil || len(h.Pattern.Index) > 4*n {
		t.Fatal("no sparse pattern")
	}
	got := *h.Pattern
	got.Value = make([]float64, len(got.Index))
	h.Evaluate(got.Value, slices.Repeat([]float64{1}, n), always)
	var want sparse.Builder
	for i := range hub {
		want.Add(i, i, 4)
		want.Add(i, hub, 2)
		if want.Add(min(i, partner(i)), max(i, partner(i)), 2); partner(i) == i {
			want.Add(i, i, 2)
		}
	}
	want.Build(n, n).DoNonZero(func(i, j int, v float64) {
		if math.Abs(got.At(i, j)-v) > 1e-6 {
			t.Fatalf("entry (%d, %d) is %g, want %g", i, j, got.At(i, j), v)
		}
	})
	if calls > 300 {
		t.Errorf("%d calls", calls)
	}
}

func TestADenseHessianHasNoPattern(t *testing.T) {
	gradient := func(dst, x []float64) {
		sum := 0.0
		for _, v := range x {
			sum += v
		}
		copy(dst, slices.Repeat([]float64{sum}, len(x)))
	}
	if FindSparseHessian(gradient, make([]float64, 200), optmath.Bounds{}, always) != nil {
		t.Error("found one")
	}
}
