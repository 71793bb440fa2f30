package ldl

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath/sparse"
)

// randomKKT returns the lower triangle of [H Aᵀ; A 0], with H indefinite and
// half of its diagonal zero. Small integers make exact dependence common.
func randomKKT(seed uint64, n, m int, density float64) *sparse.CSR {
	random := rand.New(rand.NewPCG(seed, 0))
	var b sparse.Builder
	for i := range n + m {
		for j := range min(i+1, n) {
			if random.Float64() < density || i == j && random.IntN(2) == 0 || i-n == j {
				b.Add(i, j, float64(random.IntN(19)-9))
			}
		}
	}
	return b.Build(n+m, n+m)
}

func symmetricOf(triangle *sparse.CSR) *mat.SymDense {
	a := mat.NewSymDense(triangle.Rows, nil)
	triangle.DoNonZero(a.SetSym)
	return a
}

func TestIndefiniteFindsTheInertiaAndSolves(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 5, 13, 40, 90}).Draw(r, "n")
		m := rapid.IntRange(0, n).Draw(r, "m")
		density := rapid.SampledFrom([]float64{0, 0.02, 0.05, 0.3, 1}).Draw(r, "density")
		triangle := randomKKT(rapid.Uint64().Draw(r, "seed"), n, m, density)
		a := symmetricOf(triangle)
		var eigen mat.EigenSym
		eigen.Factorize(a, false)
		values := eigen.Values(nil)
		clearly := func(sign, size float64) int {
			return floats.Count(func(v float64) bool { return sign*v > size }, values)
		}

		f, _ := NewIndefinite(t.Context(), triangle, math.MaxInt64)
		got, err := f.Factorize(nil)
		if err != nil || got.Positive+got.Negative+got.Zero != n+m || got.Positive < clearly(1, 1e-8) || got.Negative < clearly(-1, 1e-8) {
			r.Fatalf("inertia %+v, %v, for the eigenvalues %v", got, err, values)
		}
		var b, product mat.VecDense
		b.MulVec(a, mat.NewVecDense(n+m, floats.Span(make([]float64, n+m+1), 1, 2)[1:]))
		x := slices.Clone(b.RawVector().Data)
		f.Solve(x)
		if product.MulVec(a, mat.NewVecDense(n+m, x)); !mat.EqualApprox(&product, &b, 1e-9*floats.Norm(x, 2)) {
			r.Fatalf("x = %v", x)
		}
		if backwardError := f.SolveRefined(x, b.RawVector().Data); got.Zero == 0 && !(backwardError < 1e-12) {
			r.Fatalf("a backward error of %g", backwardError)
		}
	})
}

func TestIndefiniteSeesARedundantRow(t *testing.T) {
	// The row sums and column sums of a table have the same total.
	const side, n = 30, 30 * 30
	var b sparse.Builder
	diagonal := make([]float64, n+2*side)
	for k := range n {
		b.Add(n+k/side, k, 1)
		b.Add(n+side+k%side, k, 1)
		diagonal[k] = math.Exp(5 * math.Sin(float64(k)))
	}
	f, _ := NewIndefinite(t.Context(), b.Build(len(diagonal), len(diagonal)), math.MaxInt64)
	if got, _ := f.Factorize(diagonal); got != (Inertia{n, 2*side - 1, 1}) {
		t.Errorf("inertia %+v", got)
	}
}

func TestADenseRowLeavesTheIndefiniteFactorSparse(t *testing.T) {
	const n = 20000
	var b sparse.Builder
	for j := range n {
		b.Add(n, j, 1)
	}
	f, _ := NewIndefinite(t.Context(), b.Build(n+1, n+1), 1e7)
	for curvature, want := range map[float64]Inertia{1: {n, 1, 0}, 1e-9: {n, 1, 0}, -1: {1, n, 0}, 0: {1, 1, n - 1}} {
		got, err := f.Factorize(append(slices.Repeat([]float64{curvature}, n), 0))
		if got != want || err != nil || len(f.value) > 2*n {
			t.Errorf("curvature %g: inertia %+v, %d non-zeros, %v", curvature, got, len(f.value), err)
		}
	}
}

func TestIndefiniteRefusesWhatItCannotFactorize(t *testing.T) {
	triangle := randomKKT(1, 60, 30, 0.5)
	if _, err := NewIndefinite(t.Context(), triangle, 10000); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	f, _ := NewIndefinite(ctx, triangle, math.MaxInt64)
	if _, err := f.Factorize(slices.Repeat([]float64{math.NaN()}, 90)); !errors.Is(err, ErrNotFinite) {
		t.Errorf("NaN: %v", err)
	}
	cancel()
	if _, err := f.Factorize(nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context ended: %v", err)
	}
}
