package quasi

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/lbfgs"
	_ "github.com/optmath/optmath/internal/seeded"
)

var rosenbrock = optmath.Function{Func: functions.ExtendedRosenbrock{}.Func, Grad: functions.ExtendedRosenbrock{}.Grad}

// boxProblem is built around its solution: a convex function whose gradient there
// pushes some variables against their bounds, and others not at all.
type boxProblem struct {
	solution, push, stiffness, start []float64
	bounds                           optmath.Bounds
}

func newBoxProblem(rng *rand.Rand, n int) boxProblem {
	var p boxProblem
	for range n {
		x := rng.NormFloat64()
		lower, upper, push := x-rng.ExpFloat64(), x+rng.ExpFloat64(), 0.0
		switch rng.IntN(7) {
		case 0:
			lower, push = x, rng.ExpFloat64()
		case 1:
			upper, push = x, -rng.ExpFloat64()
		case 2:
			lower = x
		case 3:
			lower, upper = x, x
		case 4:
			lower, upper = math.Inf(-1), math.Inf(1)
		}
		p.solution, p.push = append(p.solution, x), append(p.push, push)
		p.stiffness, p.start = append(p.stiffness, math.Exp(2*rng.NormFloat64())), append(p.start, 3*rng.NormFloat64())
		p.bounds.Lower, p.bounds.Upper = append(p.bounds.Lower, lower), append(p.bounds.Upper, upper)
	}
	return p
}

func (p boxProblem) evaluate(grad, x []float64) (sum float64) {
	previous := 0.0
	for i := range x {
		e := x[i] - p.solution[i]
		sum += p.push[i]*e + p.stiffness[i]*(math.Cosh(e)-1) + 5*(e-previous)*(e-previous)
		grad[i] = p.push[i] + p.stiffness[i]*math.Sinh(e) + 10*(e-previous)
		if i > 0 {
			grad[i-1] -= 10 * (e - previous)
		}
		previous = e
	}
	return sum
}

func TestBoundedLBFGSFindsTheSolutionAndStaysInside(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 3, 8, 40}).Draw(t, "n")
		p := newBoxProblem(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), n)
		inside := func(grad, x []float64) float64 {
			for i, entry := range x {
				if lower, upper := p.bounds.At(i); !(lower <= entry && entry <= upper) {
					t.Fatalf("evaluated x[%d] = %g, outside [%g, %g]", i, entry, lower, upper)
				}
			}
			return p.evaluate(grad, x)
		}
		scratch := make([]float64, n)
		f, tolerance := optmath.Function{Func: func(x []float64) float64 { return inside(scratch, x) }}, 1e-5
		if n > 8 || rapid.Bool().Draw(t, "has a gradient") {
			f.FuncGrad, tolerance = inside, 1e-8
		}
		r, err := LBFGS{Bounds: p.bounds}.Minimize(t.Context(), f, p.start, nil)
		if err != nil || !floats.EqualApprox(r.X, p.solution, tolerance) {
			t.Fatalf("x = %v, want %v: %v", r.X, p.solution, err)
		}
	})
}

func TestBoundedLBFGSEndsInACornerOfALinearFunction(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return x[0] - 2*x[1] }}
	r, err := LBFGS{Bounds: optmath.Bounds{Lower: []float64{-1, -1}, Upper: []float64{3, 4}}}.Minimize(t.Context(), f, []float64{0, 0}, nil)
	if err != nil || !slices.Equal(r.X, []float64{-1, 4}) {
		t.Errorf("%v, %v", r, err)
	}
}

func TestBoundedLBFGSTakesAFunctionThatIsInfiniteOnItsBounds(t *testing.T) {
	f := optmath.Function{Func: func(p []float64) float64 { return -3*math.Log(p[0]) - math.Log(1-p[0]) }}
	r, err := LBFGS{Bounds: optmath.Bounds{Lower: []float64{0}, Upper: []float64{1}}}.Minimize(t.Context(), f, []float64{0.01}, nil)
	if err != nil || math.Abs(r.X[0]-0.75) > 1e-7 {
		t.Errorf("%v, %v", r, err)
	}
}

func TestLBFGSRefusesBadOptions(t *testing.T) {
	for name, m := range map[string]LBFGS{
		"negative memory": {Memory: -1},
		"vast memory":     {Memory: math.MaxInt},
		"crossed bounds":  {Bounds: optmath.Bounds{Lower: []float64{0, 2}, Upper: []float64{1, 1}}},
		"short bounds":    {Bounds: optmath.Bounds{Lower: []float64{0}}},
		"a NaN bound":     {Bounds: optmath.Bounds{Upper: []float64{0, math.NaN()}}},
	} {
		if _, err := m.Minimize(t.Context(), rosenbrock, []float64{0, 0}, nil); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Very long pairs are kept to 6 digits, until the curvatures prove far apart.
func TestVeryLongProblemsAreSolvedToTheTolerance(t *testing.T) {
	const n = lbfgs.Worthwhile + 5
	for _, stiffness := range []float64{3, 1e9} {
		f := optmath.Function{FuncGrad: func(grad, x []float64) (sum float64) {
			for i, entry := range x {
				e, weight := entry-1/float64(1+i%7), [...]float64{1, 2, stiffness}[i%3]
				sum, grad[i] = sum+weight*e*e/2, weight*e
			}
			return sum
		}}
		r, err := LBFGS{}.Minimize(t.Context(), f, make([]float64, n), nil)
		for i, x := range r.X {
			if err != nil || math.Abs(x*float64(1+i%7)-1) > 1e-10 {
				t.Fatalf("stiffness %g: x[%d] = %v: %+v", stiffness, i, x, r.Outcome)
			}
		}
	}
}

func TestLBFGSStaysWithinTwoMPlusTenVectors(t *testing.T) {
	const memory = 4
	f := optmath.Function{FuncGrad: func(grad, x []float64) (sum float64) {
		for i, entry := range x {
			e := entry - float64(i%3)
			sum, grad[i] = sum+e*e+e*e*e*e, 2*e+4*e*e*e
		}
		return sum
	}}
	for _, n := range []int{20000, lbfgs.Worthwhile} {
		start := slices.Repeat([]float64{5}, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := LBFGS{Memory: memory}.Minimize(t.Context(), f, start, nil)
		runtime.ReadMemStats(&after)
		if vectors := float64(after.TotalAlloc-before.TotalAlloc) / float64(8*n); err != nil || vectors > 2*memory+10 {
			t.Errorf("n = %d: %.1f vectors, %v", n, vectors, err)
		}
	}
}

func TestQuasiNewtonConvergesSuperlinearlyOnRosenbrock(t *testing.T) {
	for _, m := range []optmath.Method{BFGS{}, LBFGS{}} {
		var errs []float64
		_, err := m.Minimize(t.Context(), rosenbrock, []float64{-1.2, 1}, &optmath.Settings{Observer: func(it optmath.Iteration) {
			errs = append(errs, math.Hypot(it.X[0]-1, it.X[1]-1))
		}})
		near := slices.IndexFunc(errs, func(e float64) bool { return e < 1e-3 })
		if err != nil || len(errs) > 60 || len(errs)-near > 10 {
			t.Errorf("%T: errors %.1e, %v", m, errs, err)
		}
	}
}
