package interior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/sparse"
)

// fullProblem has no zeros. Its first rows are equalities.
func fullProblem() *qp.Problem {
	const n, m, equalities = 20, 30, 4
	random := rand.New(rand.NewPCG(1, 2))
	a, p := mat.NewDense(m, n, nil), mat.NewDense(n, n, nil)
	a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
	p.Mul(a.T(), a)
	rows := optmath.Bounds{Lower: slices.Repeat([]float64{-1}, m), Upper: slices.Repeat([]float64{1}, m)}
	copy(rows.Lower[:equalities], rows.Upper)
	return qp.New(sparse.From(p), floats.Span(make([]float64, n), -20, 20), sparse.From(a), rows, optmath.Bounds{}, nil)
}

func TestBackEndsSolveTheSameSystem(t *testing.T) {
	r := reduce(fullProblem())
	for strategy, wantDense := range map[Strategy]bool{Bold: true, Cautious: false} {
		b, _ := newBackend(t.Context(), r, strategy, math.MaxInt64, func() {})
		s := newSystem(b, r)
		for i := r.n; i < r.size(); i++ {
			if !r.isEquality(i) {
				s.diagonal[i] = -float64(i)
			}
		}
		want, got := floats.Span(make([]float64, r.size()), 1, 2), make([]float64, r.size())
		s.apply(got, want)
		s.prepare()
		s.solve(got)
		if _, dense := b.(*denseBackend); dense != wantDense || !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("%T: %v", b, got)
		}
	}
}

func TestRefinementRemovesProximalTermsLargerThanTheMatrix(t *testing.T) {
	r := reduce(qp.New(sparse.From(mat.NewDiagDense(3, []float64{1, 1e-11, 1e-13})), make([]float64, 3), &sparse.CSR{}, optmath.Bounds{}, optmath.Bounds{}, nil))
	b, _ := newBackend(t.Context(), r, Bold, math.MaxInt64, func() {})
	s := newSystem(b, r)
	s.prepare()
	x := make([]float64, 3)
	s.refine(x, []float64{1, 1e-11, 1e-13}, accuracy{1e-20, 1e-20})
	if !floats.EqualApprox(x, []float64{1, 1, 1}, 1e-6) {
		t.Errorf("x = %v", x)
	}
}

func TestStepsAllocateNothingAndCloseTheGap(t *testing.T) {
	for _, strategy := range []Strategy{Bold, Cautious} {
		s, _ := New(t.Context(), fullProblem(), strategy, math.MaxInt64)
		s.Start()
		if allocations := testing.AllocsPerRun(9, func() { s.Step() }); allocations > 0 || s.Gap() > 1e-8 {
			t.Errorf("strategy %d: %g allocations, gap %g", strategy, allocations, s.Gap())
		}
	}
}
