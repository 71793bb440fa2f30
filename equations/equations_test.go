package equations_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/equations"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/sparse"
)

// typed returns formulas in x, y and z as a system, with their exact Jacobian or with none.
func typed(t *testing.T, n int, exact bool, texts ...string) optmath.VectorFunction {
	var rows []optmath.Function
	for _, text := range texts {
		p, err := formula.ParseProblem(text, strings.Join([]string{"x", "y", "z"}[:n], "+")+" = 0")
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, p.Objective.Function())
	}
	f := optmath.VectorFunction{Outputs: len(rows), Func: func(r, x []float64) {
		for i, row := range rows {
			r[i] = row.Func(x)
		}
	}}
	if exact {
		f.Jacobian = func(entries, x []float64) {
			for i, row := range rows {
				row.Grad(entries[i*n:][:n], x)
			}
		}
	}
	return f
}

func TestRootsAreFoundToEveryDigit(t *testing.T) {
	for _, c := range []struct {
		system      string
		start, want []float64
		tolerance   float64
	}{
		{"cos(x) - x", []float64{0}, []float64{0.7390851332151607}, 1e-15},
		{"atan(x - 1)", []float64{30}, []float64{1}, 1e-15},                                      // plain Newton diverges
		{"x^3 - 2x + 2", []float64{0}, []float64{-1.7692923542386314}, 1e-15},                    // it cycles
		{"x^3 - 8", []float64{0}, []float64{2}, 1e-15},                                           // a singular start
		{"exp(x) - 1 - 1e-9", []float64{1}, []float64{9.999999995e-10}, 1e-15},                   // rounding hides digits
		{"x^2", []float64{1}, []float64{0}, 0},                                                   // a double root
		{"(x - 3)^2", []float64{1}, []float64{3}, 1e-9},                                          // another
		{"exp(x) - 1e30", []float64{0}, []float64{30 * math.Ln10}, 1e-13},                        // far off
		{"1e-20(x - 2); 1e20(x*y - 6)", []float64{1, 1}, []float64{2, 3}, 1e-15},                 // mixed units
		{"x + y - 3; x - y - 1; x*y - 2", []float64{0, 0}, []float64{2, 1}, 1e-14},               // one too many
		{"sin(x) + y; x - y + x*y", []float64{0.3, 0.2}, []float64{0, 0}, 0},                     // a root at 0
		{"10(y - x^2); 1 - x", []float64{-1.2, 1}, []float64{1, 1}, 1e-15},                       // Rosenbrock
		{"x*y - 1e-14; x - y - 1e-3", []float64{1, 1e-9}, []float64{1e-3 + 1e-11, 1e-11}, 1e-18}, // a titration
	} {
		for _, exact := range []bool{true, false} {
			got, err := equations.Solve(t.Context(), typed(t, len(c.start), exact, strings.Split(c.system, ";")...), c.start, nil)
			if err != nil || !slices.EqualFunc(got.X, c.want, func(a, b float64) bool { return math.Abs(a-b) <= c.tolerance }) {
				t.Errorf("%s, exact %v: %+v, %v", c.system, exact, got, err)
			}
		}
	}
}

func TestNoRootIsClaimedWhereThereIsNone(t *testing.T) {
	for _, c := range []struct {
		system string
		start  []float64
		status optmath.Status
	}{
		{"x^2 + 1", []float64{3}, optmath.Infeasible},
		{"x^2 + 1e-30", []float64{3}, ""},
		{"x + y - 1; x + y - 2", []float64{0, 0}, optmath.Infeasible},
		{"x + y - 1; x + y - 1.00000000001", []float64{0, 0}, ""},
		{"x^2 + y^2 - 1; x + y - 3", []float64{1, 0}, optmath.Infeasible},
		{"exp(x)", []float64{0}, ""},
		{"exp(-x^2)", []float64{1}, ""},
		{"1/x", []float64{1}, ""},
		{"tanh(x) - 1", []float64{0}, ""},
		{"sqrt(x^2 + 1) - x", []float64{0}, ""},
		{"x*y - 1; x", []float64{1, 1}, ""},
		{"sin(x) - 1.000001", []float64{1}, ""},
		{"abs(x) + 1", []float64{1}, ""},
	} {
		for _, exact := range []bool{true, false} {
			got, err := equations.Solve(t.Context(), typed(t, len(c.start), exact, strings.Split(c.system, ";")...), c.start, nil)
			if got == nil || err == nil || got.Proved || c.status != "" && got.Status != c.status {
				t.Errorf("%s, exact %v: %+v, %v", c.system, exact, got, err)
			}
		}
	}
}

func TestBoundsChooseAmongRoots(t *testing.T) {
	got, err := equations.Solve(t.Context(), typed(t, 1, true, "x^2 - 4"), []float64{1}, &equations.Options{Bounds: optmath.Bounds{Upper: []float64{1.5}}})
	if err != nil || got.X[0] != -2 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestFewerEquationsThanVariablesGiveOneOfManyRoots(t *testing.T) {
	got, err := equations.Solve(t.Context(), typed(t, 3, true, "x^2 + y^2 + z^2 - 4", "x - y - 1"), []float64{0, 0, 0}, nil)
	if err != nil || got.F > 1e-14 || !strings.Contains(got.Message, "one of many") {
		t.Errorf("%+v, %v", got, err)
	}
}

// The Jacobian of u″ = 2u³ has a condition of n², which normal equations would square.
func TestALargeSparseBoundaryValueProblem(t *testing.T) {
	const n = 30000
	h := 1.0 / (n + 1)
	var pattern sparse.Builder
	for i := range n {
		for j := max(i-1, 0); j <= min(i+1, n-1); j++ {
			pattern.Add(i, j, 1)
		}
	}
	f := optmath.VectorFunction{Outputs: n, JacobianPattern: pattern.Build(n, n), Func: func(r, u []float64) {
		padded := slices.Concat([]float64{1}, u, []float64{0.5})
		for i, v := range u {
			r[i] = padded[i] - 2*v + padded[i+2] - 2*h*h*v*v*v
		}
	}}
	f.Jacobian = func(entries, u []float64) {
		for k := range entries {
			entries[k] = 1
		}
		for i, v := range u {
			entries[3*i] = -2 - 6*h*h*v*v
		}
	}
	got, err := equations.Solve(t.Context(), f, slices.Repeat([]float64{1}, n), nil)
	if err != nil || got.Iterations > 10 {
		t.Fatal(got.Outcome, err)
	}
	for i, u := range got.X {
		if want := 1 / (1 + float64(i+1)*h); math.Abs(u-want) > 1e-8 {
			t.Fatalf("u[%d] = %g, want %g", i, u, want)
		}
	}
}

func TestRandomSystemsInRandomUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 100 {
		n := 1 + random.IntN(6)
		mix, root, units, sizes := make([]float64, n*n), make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range n {
			for j := range n {
				mix[i*n+j] = random.NormFloat64() / float64(4*n)
			}
			root[i], units[i], sizes[i] = random.NormFloat64(), math.Pow(10, 4*random.NormFloat64()), math.Pow(10, 4*random.NormFloat64())
		}
		f := optmath.VectorFunction{Outputs: n, Func: func(r, x []float64) {
			for i := range n {
				r[i] = math.Sinh(x[i]/units[i] - root[i])
				for j := range n {
					r[i] += mix[i*n+j] * math.Sin(x[j]/units[j]-root[j])
				}
				r[i] *= sizes[i]
			}
		}}
		got, err := equations.Solve(t.Context(), f, units, nil)
		for i := 0; err == nil && i < n; i++ {
			if math.Abs(got.X[i]/units[i]-root[i]) > 1e-12 {
				err = errors.New("wrong root")
			}
		}
		if err != nil {
			t.Errorf("trial %d: %+v, %v", trial, got, err)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for want, f := range map[string]optmath.VectorFunction{
		"needs Func":      {},
		"output 1 is NaN": typed(t, 1, true, "x", "log(x)"),
		"is 0 × 0":        {Outputs: 1, Func: func(_, _ []float64) {}, JacobianPattern: &sparse.CSR{}},
	} {
		if _, err := equations.Solve(t.Context(), f, []float64{-1}, nil); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// bratu is u″ + 4eᵘ = 0 with u = 0 at both ends. It has no solution, since 4 is beyond the fold at 3.51.
func bratu(t *testing.T, intervals int) (optmath.VectorFunction, []float64) {
	p, err := formula.Read("var u[0..N]; (u[i-1] - 2u[i] + u[i+1])*N^2 + 4exp(u[i]) = 0 for i = 1..N-1; u[0] = 0; u[N] = 0",
		&formula.Options{Let: map[string]any{"N": float64(intervals)}})
	if err != nil {
		t.Fatal(err)
	}
	return p.ConstraintFunction(), make([]float64, intervals+1)
}

func TestFindingNoRootTakesFewEvaluations(t *testing.T) {
	for _, intervals := range []int{80, 1000} { // dense and sparse
		f, x0 := bratu(t, intervals)
		got, err := equations.Solve(t.Context(), f, x0, nil)
		if err == nil || !strings.HasPrefix(got.Message, "no root was found") || got.Evaluations.Func > 6000 {
			t.Errorf("%d intervals: %d evaluations, %v", intervals, got.Evaluations.Func, err)
		}
	}
}

func TestAPatternThatLacksAnEntryIsRefused(t *testing.T) {
	f, x0 := bratu(t, 20)
	listed := f.Func
	f.Func = func(r, u []float64) {
		listed(r, u)
		r[19] += u[7]
	}
	if _, err := equations.Solve(t.Context(), f, x0, nil); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "output 19 depends on x[7]") {
		t.Error(err)
	}
}
