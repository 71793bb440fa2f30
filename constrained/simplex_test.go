package constrained_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func solveTypedLP(t *testing.T, options *constrained.Options, objective, constraints string) (*constrained.Solution, error) {
	t.Helper()
	typed, err := formula.ParseProblem(objective, strings.Split(constraints, ";")...)
	if err != nil {
		t.Fatal(err)
	}
	return constrained.SolveFormula(t.Context(), typed, make([]float64, len(typed.Variables)), options)
}

func ExampleTableau() {
	typed, _ := formula.ParseProblem("-3x - 5y", "x <= 4", "2y <= 12", "3x + 2y <= 18", "x >= 0", "y >= 0")
	solution, _ := constrained.SolveFormula(context.Background(), typed, []float64{0, 0}, &constrained.Options{
		OnTableau: func(t *constrained.Tableau) {
			if t.Leaving >= 0 {
				fmt.Println(t.Columns[t.Entering], "enters,", t.Columns[t.Basis[t.Leaving]], "leaves")
			}
		},
	})
	fmt.Println(solution.Vertex.X, solution.Vertex.F, solution.Vertex.Sensitivity.PricesUp)
	// Output:
	// y enters, s2 leaves
	// x enters, s3 leaves
	// [2 6] -36 [0 -3/2 -1 0 0]
}

func TestBealesExampleTurnsToBlandsRule(t *testing.T) {
	var reasons []string
	s, err := solveTypedLP(t, &constrained.Options{OnTableau: func(t *constrained.Tableau) { reasons = append(reasons, t.Reason) }},
		"-0.75a + 150b - 0.02c + 6d", "0.25a - 60b - 0.04c + 9d <= 0; 0.5a - 90b - 0.02c + 3d <= 0; c <= 1; a >= 0; b >= 0; c >= 0; d >= 0")
	if err != nil || s.Vertex.F.String() != "-1/20" || !slices.Contains(reasons, "Bland's rule") {
		t.Errorf("got %+v, %v, by the rules %q", s, err, reasons)
	}
}

func TestFreeVariablesEndAtAVertex(t *testing.T) {
	s, err := solveTypedLP(t, nil, "y", "y >= 1; x >= -2; x <= 3")
	if err != nil || s.X[0] != -2 && s.X[0] != 3 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestTypedDecimalsDecideFeasibility(t *testing.T) {
	if s, err := solveTypedLP(t, nil, "x", "x + 1000.1 <= 1000.2; 3x >= 0.1 + 0.2"); err != nil || s.Vertex.F.String() != "1/10" {
		t.Errorf("got %+v, %v", s, err)
	}
	if s, err := solveTypedLP(t, nil, "x", "x <= 1; x >= 1.000000000001"); !errors.Is(err, optmath.ErrInfeasible) || !s.Proved {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestRoundingAloneMakesNoProgramInfeasible(t *testing.T) {
	a, b := 0.1, 0.2
	sides := []float64{a, b, a + b}
	s, err := constrained.SolveQP(t.Context(), constrained.QP{
		Q: []float64{1, 1}, A: mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, 1}), Rows: optmath.Bounds{Lower: sides, Upper: sides},
	}, nil)
	if err != nil || math.Abs(s.F-0.3) > 1e-9 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestATiedAssignmentIsWhole(t *testing.T) {
	const n = 20
	a, costs, random := mat.NewDense(2*n, n*n, nil), make([]float64, n*n), rand.New(rand.NewPCG(1, 1))
	for k := range costs {
		costs[k] = float64(random.IntN(4))
		a.Set(k/n, k, 1)
		a.Set(n+k%n, k, 1)
	}
	ones := slices.Repeat([]float64{1}, 2*n)
	s, err := constrained.SolveQP(t.Context(), constrained.QP{
		Q: costs, A: a, Rows: optmath.Bounds{Lower: ones, Upper: ones}, Vars: optmath.Bounds{Lower: make([]float64, n*n)},
	}, nil)
	if err != nil || slices.ContainsFunc(s.X, func(x float64) bool { return x != 0 && x != 1 }) || s.Vertex.Sensitivity == nil {
		t.Errorf("got %+v, %v", s, err)
	}
}

// The cube of Klee and Minty takes 2ⁿ − 1 pivots, and has its maximum at 5ⁿ.
func TestALongSimplexRunIsLeftToTheInteriorPointMethod(t *testing.T) {
	const n = 16
	p := constrained.QP{Q: make([]float64, n), Rows: optmath.Bounds{Upper: make([]float64, n)}, Vars: optmath.Bounds{Lower: make([]float64, n)}}
	a := mat.NewDense(n, n, nil)
	for i := range n {
		p.Q[i], p.Rows.Upper[i] = -math.Ldexp(1, n-1-i), math.Pow(5, float64(i+1))
		for j := range i {
			a.Set(i, j, math.Ldexp(1, i-j+1))
		}
		a.Set(i, i, 1)
	}
	p.A = a
	watched := optmath.Settings{Observer: func(it optmath.Iteration) {
		if it.Method == string(constrained.Simplex) {
			t.Fatal("the observer saw a run that was given up")
		}
	}}
	if s, err := constrained.SolveQP(t.Context(), p, &constrained.QPOptions{Settings: watched}); err != nil || math.Abs(s.F/math.Pow(5, n)+1) > 1e-6 {
		t.Errorf("by default: %+v, %v", s, err)
	}
	if s, err := constrained.SolveQP(t.Context(), p, &constrained.QPOptions{Method: constrained.Simplex}); err != nil || s.Iterations != 1<<n-1 {
		t.Errorf("by the simplex method: %+v, %v", s, err)
	}
}

func TestTheSimplexMethodKeepsToItsLimits(t *testing.T) {
	simplex := &constrained.Options{Method: constrained.Method(constrained.Simplex)}
	if _, err := solveTypedLP(t, simplex, "x", "x^2 <= 1"); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "x² ≤ 1") {
		t.Errorf("a curved constraint: %v", err)
	}
	simplex.MaxIterations = 1
	if s, err := solveTypedLP(t, simplex, "-x - y", "x <= 1; y <= 1"); !errors.Is(err, optmath.ErrIterationLimit) || s.KKT.Holds(1e-6) {
		t.Errorf("one pivot: %+v, %v", s, err)
	}
}

func TestTheDualIsWrittenAsInTheTextbook(t *testing.T) {
	typed, _ := formula.ParseProblem("4x + z/3 + 1", "3x + z = 3", "4x + 3z >= 6", "0.5x - z <= 4", "x >= 0")
	dual, err := constrained.DualOf(typed, false)
	want := "{true 3y1 + 6y2 + 4y3 + 1 [3y1 + 4y2 + 0.5y3 ≤ 4 y1 + 3y2 − y3 = 1/3 y2 ≥ 0 y3 ≤ 0] [y1 y2 y3] [0 1 2]}"
	if err != nil || fmt.Sprint(*dual) != want {
		t.Errorf("got %v, %v", dual, err)
	}
}
