package constrained_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/allocs"
)

func TestMoreSQPIterationsAllocateNothingMore(t *testing.T) {
	p := typedProblem(t, "100*(y-x^2)^2+(1-x)^2", "x^2+y^2<=50")
	allocations := func(iterations int) float64 {
		options := &constrained.Options{Settings: optmath.Settings{MaxIterations: iterations}}
		return allocs.Fewest(func() { _, _ = constrained.Solve(t.Context(), p, []float64{-3, 1}, options) })
	}
	// The closing check varies by a few allocations with the point that it gets.
	if few, many := allocations(2), allocations(18); many > few+4 {
		t.Errorf("%g allocations for 2 iterations, %g for 18", few, many)
	}
}

func TestASmallQPAllocatesOnlyItsSolution(t *testing.T) {
	problem := constrained.QP{P: byRows(2, 2, 0, 0, 2), Q: []float64{-4, -2}, A: byRows(2, 1, 1), Rows: optmath.Bounds{Upper: []float64{1}}}
	// The struct, its vectors and its message.
	if allocations := allocs.Fewest(func() { _, _ = constrained.SolveQP(t.Context(), problem, nil) }); allocations > 3 {
		t.Errorf("%g allocations", allocations)
	}
}

func TestAFitWithKinksHoldsItsRowsOnceSparseAndOnceDense(t *testing.T) {
	const height, narrow, wide = 2000, 42, 60       // wider products take pooled buffers, which the race detector drops at random
	const bothLayouts, anotherCopy = 12 + 8, 8      // bytes for each entry
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each thread has scratch of its own
	allocated := func(objective string, width int) float64 {
		random := rand.New(rand.NewPCG(1, 2))
		a, b := mat.NewDense(height, width, nil), make([]float64, height)
		for i := range b {
			for j := range width {
				a.Set(i, j, float64(random.IntN(21)-10)) // with some zeros
			}
			b[i] = random.NormFloat64()
		}
		p := readProblem(t, "min "+objective, map[string]any{"A": a, "b": b})
		runtime.GC()
		runtime.GC() // the second empties the pools
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := constrained.SolveFormula(t.Context(), p, p.Start, nil); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for objective, rowsForEach := range map[string]float64{"norm(A x - b, 1)": 1, "norm(A x - b, inf)": 2, "norm(A x - b)": 1} {
		// The vectors for each row of the data cancel in the difference. A dropped workspace needs another try.
		each := math.Inf(1)
		for try := 0; try < 12 && each >= bothLayouts+anotherCopy; try++ {
			each = (allocated(objective, wide) - allocated(objective, narrow)) / (rowsForEach * height * (wide - narrow))
		}
		if each >= bothLayouts+anotherCopy {
			t.Errorf("%s: %.1f bytes for each entry of the rows", objective, each)
		}
	}
}
