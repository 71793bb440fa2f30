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

	"github.com/optmath/optmath/internal/kernel"
	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/sparse"
)

// randomQuasiDefinite returns a lower triangle, and a diagonal that dominates it.
func randomQuasiDefinite(seed uint64, n, positive int, density float64) (*sparse.CSR, []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var b sparse.Builder
	diagonal := slices.Repeat([]float64{1}, n)
	for i := range n {
		for j := range i {
			if isHub := j%50 == 7; random.Float64() < density || isHub {
				v := random.NormFloat64()
				b.Add(i, j, v)
				diagonal[i] += math.Abs(v)
				diagonal[j] += math.Abs(v)
			}
		}
	}
	floats.Scale(-1, diagonal[positive:])
	return b.Build(n, n), diagonal
}

func timesSymmetric(triangle *sparse.CSR, diagonal, x []float64) []float64 {
	b := floats.MulTo(make([]float64, len(x)), diagonal, x)
	triangle.DoNonZero(func(i, j int, v float64) { b[i], b[j] = b[i]+v*x[j], b[j]+v*x[i] })
	return b
}

func TestSparseAndDenseSolveQuasiDefiniteSystems(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 5, 13, 40, 90, 300}).Draw(r, "n")
		positive := rapid.IntRange(0, n).Draw(r, "positive")
		density := rapid.SampledFrom([]float64{0, 0.01, 0.05, 0.3}).Draw(r, "density")
		triangle, diagonal := randomQuasiDefinite(rapid.Uint64().Draw(r, "seed"), n, positive, density)
		want := floats.Span(make([]float64, n+1), 1, 2)[:n]

		dense := NewQuasiDefinite(n, positive)
		triangle.DoNonZero(func(i, j int, v float64) { dense.U.Row(j)[i] = v })
		for i, d := range diagonal {
			dense.U.Row(i)[i] = d
		}
		f, err := NewSparse(t.Context(), triangle, positive, math.MaxInt64)
		if err != nil || !f.Factorize(diagonal) || !dense.Factorize() {
			r.Fatalf("not factorized: %v", err)
		}
		for name, solve := range map[string]func([]float64){"sparse": f.Solve, "dense": dense.Solve} {
			x := timesSymmetric(triangle, diagonal, want)
			if solve(x); !floats.EqualApprox(x, want, 1e-10) {
				r.Fatalf("%s: x = %v", name, x)
			}
		}
	})
}

func TestSparseRefusesAPivotOfTheWrongSign(t *testing.T) {
	for _, density := range []float64{0, 1} {
		triangle, diagonal := randomQuasiDefinite(1, 30, 10, density)
		f, _ := NewSparse(t.Context(), triangle, 10, math.MaxInt64)
		diagonal[3] *= -1
		if f.Factorize(diagonal) {
			t.Errorf("density %g: factorized", density)
		}
		if diagonal[3] *= -1; !f.Factorize(diagonal) {
			t.Errorf("density %g: a failure spoilt the next factorization", density)
		}
	}
}

func fillOf(triangle mat.Matrix) (nonzeros int) {
	g := newGraph(nil, sparse.From(triangle))
	order, _ := approximateMinimumDegree(context.Background(), g)
	t, _ := newTree(g, order, math.MaxInt64)
	for _, count := range t.postordered(nil).count {
		nonzeros += int(count)
	}
	return nonzeros
}

func TestOrderingLeavesATreeWithoutFill(t *testing.T) {
	const n = 2000
	for name, parent := range map[string]func(int) int{
		"arrow":  func(int) int { return 0 },
		"binary": func(i int) int { return (i - 1) / 2 },
	} {
		var b sparse.Builder
		for i := 1; i < n; i++ {
			b.Add(i, parent(i), 1)
		}
		if got := fillOf(b.Build(n, n)); got != 2*n-1 {
			t.Errorf("%s: %d non-zeros, want %d", name, got, 2*n-1)
		}
	}
}

func TestOrderingOfAGridBeatsItsBand(t *testing.T) {
	const side, n = 60, 60 * 60
	var b sparse.Builder
	for i := range n {
		if i%side > 0 {
			b.Add(i, i-1, 1)
		}
		if i >= side {
			b.Add(i, i-side, 1)
		}
	}
	if got, band := fillOf(b.Build(n, n)), n*side; got > band/3 {
		t.Errorf("%d non-zeros, against %d in the band", got, band)
	}
}

func TestSparseFactorizesAndSolvesWithoutAllocating(t *testing.T) {
	triangle, diagonal := randomQuasiDefinite(2, 60, 30, 0.1)
	f, _ := NewSparse(t.Context(), triangle, 30, math.MaxInt64)
	x := slices.Clone(diagonal)
	if allocations := testing.AllocsPerRun(3, func() { f.Factorize(diagonal); f.Solve(x) }); allocations > 0 || !kernel.AllFinite(x) {
		t.Errorf("%g allocations, x = %v", allocations, x)
	}
}

func TestSparseHonoursItsLimitAndContext(t *testing.T) {
	triangle, diagonal := randomQuasiDefinite(3, 100, 50, 0.5)
	if _, err := NewSparse(t.Context(), triangle, 50, 10000); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	f, _ := NewSparse(ctx, triangle, 50, math.MaxInt64)
	if cancel(); f.Factorize(diagonal) {
		t.Error("factorized after the context ended")
	}
}
