package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestDotAddFourRowsMatchesItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		a, x, y := slices.Concat(draw(), draw(), draw(), draw()), draw(), draw()
		want := slices.Clone(y)
		w0, w1, w2, w3 := dotAddFourRowsGo(want, a, len(x), x, 2, -3, 0.5, 7)
		s0, s1, s2, s3 := dotAddFourRows(y, a, len(x), x, 2, -3, 0.5, 7)
		requireClose(t, "y", y, want)
		requireClose(t, "the dots", []float64{s0, s1, s2, s3}, []float64{w0, w1, w2, w3})
	})
}

func TestASymmetricProductReadsOnlyTheUpperTriangleOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for k, n := range []int{0, 1, 2, 3, 4, 5, 8, 9, 23, 363, 364, 365, 366, 367} {
			runtime.GOMAXPROCS(1 + k%5)
			a, x, want := randomMatrix(rng, n, n), randomVector(rng, n), make([]float64, n)
			for i := range n {
				for j := range n {
					want[i] += a.At(min(i, j), max(i, j)) * x[j]
				}
				copy(a.Row(i), slices.Repeat([]float64{math.NaN()}, i))
			}
			got := randomVector(rng, n)
			MulSymmetricVec(got, a, x)
			requireClose(t, "Ax", got, want)
		}
	})
}
