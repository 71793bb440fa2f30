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
	return qp.New(nil, sparse.From(p), floats.Span(make([]float64, n), -20, 20), sparse.From(a), rows, optmath.Bounds{}, nil)
}

func TestBackEndsSolveTheSameSystem(t *testing.T) {
	r := reduce(fullProblem(), nil)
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
	r := reduce(qp.New(nil, sparse.From(mat.NewDiagDense(3, []float64{1, 1e-11, 1e-13})), make([]float64, 3), &sparse.CSR{}, optmath.Bounds{}, optmath.Bounds{}, nil), nil)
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
		s, _ := New(t.Context(), nil, fullProblem(), strategy, math.MaxInt64)
		s.Start()
		if allocations := testing.AllocsPerRun(9, func() { s.Step() }); allocations > 0 || s.Gap() > 1e-8 {
			t.Errorf("strategy %d: %g allocations, gap %g", strategy, allocations, s.Gap())
		}
	}
}

// bandedProblem has short columns, one long one, and two variables that P couples.
func bandedProblem(m, links int) *qp.Problem {
	random, n := rand.New(rand.NewPCG(3, 4)), 2*m+links
	var a, p sparse.Builder
	for j := range 2 * m {
		a.Add(j/2, j, 1+random.Float64())
		a.Add((j/2+1)%m, j, random.NormFloat64())
		p.Add(j, j, float64(j%3))
	}
	for i := 2; i < m; i++ {
		a.Add(i, 0, 1)
	}
	for j := 2 * m; j < n; j++ {
		for _, i := range random.Perm(m)[:30] {
			a.Add(i, j, 1)
		}
	}
	p.Add(1, 2, 0.5)
	p.Add(2, 1, 0.5)
	ones := slices.Repeat([]float64{1}, m)
	return qp.New(nil, p.Build(n, n), make([]float64, n), a.Build(m, n), optmath.Bounds{Lower: ones, Upper: ones}, optmath.Bounds{}, nil)
}

func TestNormalEquationsSolveTheSystemUnlessTheyWouldFill(t *testing.T) {
	for links, wantNormal := range map[int]bool{0: true, 40: false} {
		r := reduce(bandedProblem(1000, links), nil)
		b, _ := newBackend(t.Context(), r, Bold, math.MaxInt64, func() {})
		s := newSystem(b, r)
		floats.Span(s.diagonal[:r.n], 1, 2)
		want, got := floats.Span(make([]float64, r.size()), 1, 2), make([]float64, r.size())
		s.apply(got, want)
		s.prepare()
		s.solve(got)
		if _, normal := b.(*normalBackend); normal != wantNormal || !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("%d links: %T is off by %g", links, b, floats.Distance(got, want, math.Inf(1)))
		}
	}
}
