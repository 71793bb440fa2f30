package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestEntrywiseKernelsMatchTheirFormulas(t *testing.T) {
	const alpha = -0.75
	cases := map[string]struct {
		kernel  func(dst, x, y []float64)
		formula func(x, y float64) float64
	}{
		"Add":         {Add, func(x, y float64) float64 { return x + y }},
		"Sub":         {Sub, func(x, y float64) float64 { return x - y }},
		"Mul":         {Mul, func(x, y float64) float64 { return x * y }},
		"Scale":       {func(dst, x, _ []float64) { Scale(dst, alpha, x) }, func(x, _ float64) float64 { return alpha * x }},
		"AddScaled":   {func(dst, x, y []float64) { copy(dst, y); AddScaled(dst, alpha, x) }, func(x, y float64) float64 { return y + alpha*x }},
		"AddScaledTo": {func(dst, x, y []float64) { AddScaledTo(dst, y, alpha, x) }, func(x, y float64) float64 { return y + alpha*x }},
	}
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		dst, x, y := draw(), draw(), draw()
		want := make([]float64, len(x))
		for name, c := range cases {
			for i := range want {
				want[i] = c.formula(x[i], y[i])
			}
			c.kernel(dst, x, y)
			requireClose(t, name, dst, want)
		}
	})
}

func TestReductionsMatchTheirFormulas(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, y, z := draw(), draw(), draw()
		var dot, sum, largest, fused float64
		updated := slices.Clone(y)
		for i := range x {
			dot += x[i] * y[i]
			sum += x[i]
			largest = max(largest, math.Abs(x[i]))
			updated[i] += 2 * x[i]
			fused += updated[i] * z[i]
		}
		requireClose(t, "Dot, Sum, MaxAbs, AddScaledDot",
			[]float64{Dot(x, y), Sum(x), MaxAbs(x), AddScaledDot(y, 2, x, z)}, []float64{dot, sum, largest, fused})
		requireClose(t, "AddScaledDot's update", y, updated)
		if finite := !math.IsNaN(largest) && !math.IsInf(largest, 0); AllFinite(x) != finite {
			t.Fatalf("AllFinite(%v) = %v", x, !finite)
		}
	})
}

func TestMagnitudesMatchTheirFormulas(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		x, w := draw(), draw()
		var weighted, total, largest float64
		for i, entry := range x {
			weighted, total = weighted+math.Abs(entry)*w[i], total+math.Abs(entry)
			if !math.IsNaN(entry) {
				largest = max(largest, math.Abs(entry))
			}
		}
		gotWeighted, gotTotal, gotLargest := Magnitudes(x, w)
		requireClose(t, "Magnitudes", []float64{gotWeighted, gotTotal, gotLargest}, []float64{weighted, total, largest})
	})
}

func TestSecantPairMatchesItsFormulas(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		s, y, x, lastX, grad, lastGrad := draw(), draw(), draw(), draw(), draw(), draw()
		wantS, wantY := floats.SubTo(draw(), x, lastX), floats.SubTo(draw(), grad, lastGrad)
		sy, yy := SecantPair(s, y, x, lastX, grad, lastGrad)
		requireClose(t, "s", s, wantS)
		requireClose(t, "y", y, wantY)
		requireClose(t, "sᵀy, yᵀy", []float64{sy, yy}, []float64{floats.Dot(wantS, wantY), floats.Dot(wantY, wantY)})
	})
}

func TestLongVectorsGiveTheSameOnAllThreads(t *testing.T) {
	const n = sharedEntries + 13
	counts, ones := floats.Span(make([]float64, n), 1, n), slices.Repeat([]float64{1}, n)
	AddScaled(counts, 2, ones)
	requireClose(t, "Σ (i + 2)", []float64{Dot(counts, ones)}, []float64{n*(n+1)/2 + 2*n})
}

func TestNormSurvivesOverflowAndUnderflow(t *testing.T) {
	for _, unit := range []float64{1e-200, 1, 1e200} {
		requireClose(t, "Norm", []float64{Norm([]float64{3 * unit, 4 * unit}) / unit}, []float64{5})
	}
}

func TestSparseKernelsTouchOnlyTheirIndices(t *testing.T) {
	index, value, y := []int32{0, 2, 3}, []float64{1, 2, 3}, []float64{1, 10, 100, 1000}
	requireClose(t, "SparseDot", []float64{SparseDot(index, value, y), SparseDot(index[:2], value, y)}, []float64{3201, 201})
	SparseAddScaled(y, 2, index, value)
	requireClose(t, "SparseAddScaled", y, []float64{3, 10, 104, 1006})
}

func TestUnequalLengthsPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Fatal("the longer vector was cut short silently")
		}
	}()
	Dot(make([]float64, 20), make([]float64, 21))
}
