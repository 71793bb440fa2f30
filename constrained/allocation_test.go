package constrained_test

import (
	"testing"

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
