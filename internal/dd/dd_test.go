package dd

import (
	"math"
	"slices"
	"testing"
)

func wantNear(t *testing.T, got, want Float, tolerance float64) {
	t.Helper()
	if miss := got.Sub(want).Hi; !(math.Abs(miss) <= tolerance) {
		t.Errorf("%v is off by %g", got, miss)
	}
}

func TestRootsAndQuotientsHaveThirtyDigits(t *testing.T) {
	wantNear(t, Of(2).Sqrt(), Float{math.Sqrt2, math.Sqrt2 - 0x1.6a09e667f3bcdp0}, 1e-31)
	wantNear(t, Of(1).Div(Of(3)), Float{1.0 / 3, 1.0/3 - 0x1.5555555555555p-2}, 1e-32)
}

// The Hilbert matrix of order 14 has a condition number near 1e19, and the
// entries of the solution of Hx = 1 sum to 14².
func TestPivotedCholeskySolvesWhatFloat64Cannot(t *testing.T) {
	const n = 14
	hilbert, ones := NewMatrix(n, n), NewVector(n)
	for i := range n {
		ones.Set(i, Of(1))
		for j := i; j < n; j++ {
			hilbert.Set(i, j, Of(1).Div(Of(float64(i+j+1))))
		}
	}
	c, _ := Pivoted(t.Context(), nil, hilbert, slices.Repeat([]float64{1e-14}, n))
	wantNear(t, c.Solve(ones).Dot(ones), Of(n*n), 1e-9)
	wantNear(t, Of(c.InverseDiagonal()[0]), Of(n*n), 1e-5) // float64, at a condition of 1e9
}

func TestTheLastOfDependentColumnsIsLeftOverAndTheSolutionShortened(t *testing.T) {
	g, b := NewMatrix(3, 3), NewVector(3) // of the columns e₁, e₂ and e₁ + e₂, with y = 3e₁
	copy(g.Hi.Data, []float64{1, 0, 1, 0, 1, 1, 0, 0, 2})
	copy(b.Hi, []float64{3, 0, 3})
	c, _ := Pivoted(t.Context(), nil, g, []float64{1e-14, 1e-14, 1e-14})
	projector, _ := NewProjector(t.Context(), c.NullSpace(t.Context()), 0)
	x := c.Solve(b)
	projector.Shorten(x)
	if !slices.Equal(c.Dependent(), []int{2}) || !slices.Equal(x.Hi, []float64{2, -1, 1}) {
		t.Errorf("dependent %v, solution %v", c.Dependent(), x.Hi)
	}
}
