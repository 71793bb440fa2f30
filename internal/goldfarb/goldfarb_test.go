package goldfarb

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	_ "github.com/optmath/optmath/internal/seeded"
)

func normalMatrix(random *rand.Rand, rows, cols int) kernel.Matrix {
	m := kernel.NewMatrix(rows, cols)
	for k := range m.Data {
		m.Data[k] = random.NormFloat64()
	}
	return m
}

func positiveDefinite(random *rand.Rand, n int) kernel.Matrix {
	root, p := normalMatrix(random, n, n), kernel.NewMatrix(n, n)
	kernel.AddTransProduct(p, 1/float64(n), root, root)
	for j := range n {
		p.Row(j)[j]++
	}
	return p
}

// problemWithAnswer builds a QP around a chosen KKT point. More constraints
// than variables may be active there, some twice and some with no force.
func problemWithAnswer(random *rand.Rand, n, m int) (*Problem, []float64) {
	p := &Problem{P: positiveDefinite(random, n), A: normalMatrix(random, m, n), Q: make([]float64, n)}
	for i := 1; i < m; i++ {
		if random.IntN(5) == 0 {
			kernel.Scale(p.A.Row(i), math.Pow(10, float64(random.IntN(17)-8)), p.A.Row(0))
		}
	}
	x, values := normalMatrix(random, 1, n).Data, make([]float64, m)
	kernel.MulVec(values, p.A, x)
	values = append(values, x...)
	lower, upper, multipliers := slices.Clone(values), slices.Clone(values), make([]float64, m+n)
	for i := range values {
		size := 1.0
		if i < m {
			size = kernel.Norm(p.A.Row(i))
		}
		switch random.IntN(8) {
		case 0:
			multipliers[i] = random.NormFloat64() / size
		case 1:
			lower[i], multipliers[i] = math.Inf(-1), random.Float64()/size
		case 2:
			upper[i], multipliers[i] = upper[i]+size, -random.Float64()/size
		case 3:
			lower[i] -= size
		default:
			lower[i], upper[i] = lower[i]-size, upper[i]+size
		}
	}
	p.Rows, p.Vars = optmath.Bounds{Lower: lower[:m], Upper: upper[:m]}, optmath.Bounds{Lower: lower[m:], Upper: upper[m:]}
	kernel.Scale(p.Q, -1, lagrangianGradient(p, x, multipliers))
	return p, x
}

func lagrangianGradient(p *Problem, x, multipliers []float64) []float64 {
	gradient := make([]float64, len(x))
	kernel.MulVec(gradient, p.P, x)
	floats.Add(gradient, p.Q)
	floats.Add(gradient, multipliers[p.A.Rows:])
	kernel.AddTransVec(gradient, 1, p.A, multipliers[:p.A.Rows])
	return gradient
}

func TestRecoversAChosenKKTPointFromAnyWarmStart(t *testing.T) {
	var s Solver
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, m := rapid.IntRange(1, 25).Draw(t, "n"), rapid.IntRange(0, 50).Draw(t, "m")
		p, want := problemWithAnswer(random, n, m)
		for _, warm := range [][]float64{nil, normalMatrix(random, 1, m+n).Data} {
			if status := s.Solve(p, warm, nil); status != Solved || !floats.EqualApprox(s.X, want, 1e-9) {
				t.Fatalf("status %d, x = %v, want %v", status, s.X, want)
			}
			if residual := kernel.MaxAbs(lagrangianGradient(p, s.X, s.Multipliers)); residual > 1e-9 {
				t.Fatalf("the multipliers leave a residual of %g", residual)
			}
		}
	})
}

func TestRecoversTheAnswerOfALargeProblem(t *testing.T) {
	p, want := problemWithAnswer(rand.New(rand.NewPCG(1, 2)), 150, 300)
	var s Solver
	if status := s.Solve(p, nil, nil); status != Solved || !floats.EqualApprox(s.X, want, 1e-9) {
		t.Errorf("status %d, off by %g", status, floats.Distance(s.X, want, 2))
	}
}

// denseProblem has 2n random inequalities that the origin satisfies.
func denseProblem(n int) *Problem {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	p := &Problem{P: positiveDefinite(random, n), A: normalMatrix(random, 2*n, n), Q: normalMatrix(random, 1, n).Data}
	for range 2 * n {
		p.Rows.Upper = append(p.Rows.Upper, random.Float64())
	}
	return p
}

func TestWarmStartAtTheAnswerTakesNoIterations(t *testing.T) {
	var s Solver
	p := denseProblem(20)
	s.Solve(p, nil, nil)
	cold, want := s.Iterations, slices.Clone(s.X)
	if s.Solve(p, s.Multipliers, nil); cold == 0 || s.Iterations != 0 || !floats.EqualApprox(s.X, want, 1e-12) {
		t.Errorf("%d iterations cold and %d warm, off by %g", cold, s.Iterations, floats.Distance(s.X, want, 2))
	}
}

func TestSolvingAgainAllocatesNothing(t *testing.T) {
	var s Solver
	p := denseProblem(20)
	if allocations := testing.AllocsPerRun(3, func() { s.Solve(p, nil, nil) }); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func TestInfeasibilityComesWithAFarkasRay(t *testing.T) {
	// x + y ≤ 1 and 2x + 2y ≥ 2.001
	p := &Problem{
		P: kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 0, 0, 1}}, Q: []float64{0, 0},
		A:    kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 1, 2, 2}},
		Rows: optmath.Bounds{Lower: []float64{math.Inf(-1), 2.001}, Upper: []float64{1, math.Inf(1)}},
	}
	var s Solver
	status := s.Solve(p, nil, nil)
	if y := s.Multipliers; status != Infeasible || y[0] <= 0 || math.Abs(y[0]+2*y[1]) > 1e-14 {
		t.Errorf("status %d with ray %v", status, y)
	}
}

func TestNearlyLinearProblemKeepsItsDigits(t *testing.T) {
	// The free minimum is 1e10 away from the vertex (1/3, 1/3).
	p := &Problem{
		P: kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1e-10, 0, 0, 1e-10}}, Q: []float64{-1, -1},
		A:    kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 2, 1}},
		Rows: optmath.Bounds{Upper: []float64{1, 1}},
	}
	var s Solver
	if s.Solve(p, nil, nil); !floats.EqualApprox(s.X, []float64{1. / 3, 1. / 3}, 1e-15) {
		t.Errorf("x = %v", s.X)
	}
}

func TestCurrentShowsTheObjectiveRisingToTheAnswer(t *testing.T) {
	var s Solver
	p, x, multipliers := denseProblem(10), make([]float64, 10), make([]float64, 30)
	last := math.Inf(-1)
	s.Solve(p, nil, func() bool {
		s.Current(x, multipliers)
		objective := (floats.Dot(lagrangianGradient(p, x, make([]float64, 30)), x) + floats.Dot(p.Q, x)) / 2
		if objective <= last {
			t.Errorf("the objective went from %g to %g", last, objective)
		}
		last = objective
		return true
	})
}

func TestSolveEndsWhenAskedOrNotPositiveDefinite(t *testing.T) {
	var s Solver
	p := denseProblem(10)
	if status := s.Solve(p, nil, func() bool { return s.Iterations < 2 }); status != Stopped || s.Iterations != 2 {
		t.Errorf("status %d after %d iterations", status, s.Iterations)
	}
	p.P.Data[0] = -1
	if status := s.Solve(p, nil, nil); status != NotPositiveDefinite {
		t.Errorf("status %d for an indefinite P", status)
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, n := range []int{10, 100, 500} {
		p := denseProblem(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var s Solver
			for b.Loop() {
				s.Solve(p, nil, nil)
			}
			b.ReportMetric(float64(s.Iterations), "iterations")
			b.ReportMetric(float64(len(s.working)), "active")
		})
	}
}

func TestRecoversTheAnswerAmongManyMoreRowsThanVariables(t *testing.T) {
	// The polygon around the unit circle has a side at angle 0, which is nearest to (5, 0).
	const sides = 10000
	p := &Problem{P: kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 0, 0, 9}}, Q: []float64{-5, 0}, A: kernel.NewMatrix(sides, 2)}
	for i := range sides {
		p.A.Row(i)[1], p.A.Row(i)[0] = math.Sincos(2 * math.Pi * float64(i) / sides)
		p.Rows.Upper = append(p.Rows.Upper, 1)
	}
	var s Solver
	if status := s.Solve(p, nil, nil); status != Solved || !floats.EqualApprox(s.X, []float64{1, 0}, 1e-12) || s.listed.Cols == 0 {
		t.Errorf("status %d at %v, with a shortlist of %d", status, s.X, s.listed.Cols)
	}
}

func TestALargeFactorizationThatIsCutShortIsNotCalledIndefinite(t *testing.T) {
	s := Solver{MayPrepare: func() bool { return false }}
	if status := s.Solve(denseProblem(530), nil, nil); status != Stopped || kernel.MaxAbs(s.X) != 0 {
		t.Errorf("status %d", status)
	}
}

func TestASpanAndItsComplementAreOrthogonalAndFillTheSpace(t *testing.T) {
	const n, rank = 170, 110
	random := rand.New(rand.NewPCG(5, 6))
	mixed := kernel.NewMatrix(rank+30, n)
	kernel.AddProduct(mixed, 1, normalMatrix(random, mixed.Rows, rank), normalMatrix(random, rank, n))
	vectors, span := slices.Collect(slices.Chunk(mixed.Data, n)), NewSpan(n, nil)
	if accepted := span.Add(1e-9, vectors...); accepted != rank {
		t.Fatalf("accepted %d vectors of rank %d", accepted, rank)
	}
	z := span.Complement()
	overlaps := make([]float64, n-rank)
	for _, v := range vectors {
		if kernel.MulVec(overlaps, z, v); kernel.MaxAbs(overlaps) > 1e-11*kernel.Norm(v) {
			t.Fatalf("an overlap of %g", kernel.MaxAbs(overlaps))
		}
	}
	for i := range z.Rows {
		kernel.MulVec(overlaps, z, z.Row(i))
		if overlaps[i]--; kernel.MaxAbs(overlaps) > 1e-12 {
			t.Fatalf("row %d is not orthonormal to the others", i)
		}
	}
	if NewSpan(n, func() bool { return false }).Add(1e-9, vectors...) > 0 {
		t.Error("went on when told to stop")
	}
}

func TestDataThatOverflowStopTheSolver(t *testing.T) {
	for _, slope := range []float64{1e-160, 1e-310, math.MaxFloat64, math.Inf(1)} {
		p := &Problem{P: kernel.NewMatrix(1, 1), A: kernel.NewMatrix(1, 1), Q: []float64{-1}, Rows: optmath.Bounds{Upper: []float64{0}}}
		p.P.Data[0], p.A.Data[0] = 1, slope
		var s Solver
		if status := s.Solve(p, nil, nil); status == Infeasible {
			t.Errorf("a slope of %g: the problem is called infeasible, though 0 is a point of it", slope)
		}
	}
}
