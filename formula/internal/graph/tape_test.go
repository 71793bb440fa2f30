package graph

import (
	"slices"
	"testing"
)

func scalars(b *Builder, n int) []Term {
	x, terms := NewVariable(n), make([]Term, n)
	for j := range terms {
		terms[j] = b.Load(x, Indices{First: int32(j)}, 1)
	}
	return terms
}

func TestRepeatedSubexpressionsAreComputedOnce(t *testing.T) {
	b := NewBuilder()
	x := scalars(b, 2)
	growth := func() Term { return b.Apply(exponential, b.Sum(x[0], x[1])) }
	f := b.Sum(b.Power(growth(), Constant(2)), b.Apply(Function("sin"), growth()), b.Multiply(x[0], x[1]), b.Multiply(x[1].Negated(), x[0]))
	// The steps: x+y, its exp, the square, the sine, x·y and the sum.
	if got := len(newTape(f).steps); got != 6 {
		t.Errorf("%d steps, want 6", got)
	}
}

func TestADeepNestTakesItsHessianByRowsAndGetsThatOfThePlan(t *testing.T) {
	for n, planned := range map[int]bool{6: true, 200: false} {
		b := NewBuilder()
		f := Constant(0)
		for _, x := range scalars(b, n) {
			f = b.Apply(Function("sin"), b.Sum(x, f))
		}
		w := newWorkspace(newTape(f))
		if (w.plan() != nil) != planned {
			t.Fatalf("with %d variables, planned is %v", n, !planned)
		} else if !planned {
			continue
		}
		w.differentiate([]float64{1, 2, 3, 4, 5, 6})
		byPlan, byRows := make([]float64, n*n), make([]float64, n*n)
		w.addHessianByPlan(upper{data: byPlan, stride: n}, w.plan())
		w.addHessianByRows(upper{data: byRows, stride: n})
		if !slices.EqualFunc(byPlan, byRows, func(a, b float64) bool { return (a-b)*(a-b) < 1e-28 }) {
			t.Errorf("by plan %v, by rows %v", byPlan, byRows)
		}
	}
}

func TestThePatternOfDenseRowsIsNotCopiedAsItGrows(t *testing.T) {
	const height, width = 500, 100
	var b patternBuilder
	b.addOuter(consecutive(height), consecutive(width))
	if n := testing.AllocsPerRun(5, func() { b.build(height, width, false) }); n > 6 {
		t.Errorf("%g allocations", n)
	}
}
