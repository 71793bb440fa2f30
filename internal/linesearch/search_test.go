package linesearch_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/lincg"
	"github.com/optmath/optmath/internal/linesearch"
)

func searchFrom(t *testing.T, text string, x float64) (search *linesearch.Search, to, from *deriv.Point) {
	t.Helper()
	e, err := formula.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	objective, start, err := deriv.NewObjective(e.Function(), []float64{x})
	if err != nil {
		t.Fatal(err)
	}
	return &linesearch.Search{Objective: objective}, new(deriv.NewPoint(1)), &start
}

func TestExactSearchFindsTheMinimumFromAnyFirstStep(t *testing.T) {
	for _, text := range []string{"exp(x) - 3x", "1e12 + exp(x) - 3x", "1e-100(exp(x) - 3x)"} {
		for _, step := range []float64{1e-6, 1, 1e6} {
			search, to, from := searchFrom(t, text, 0)
			if taken, ok := search.Exact(to, from, []float64{1}, step); !ok || math.Abs(taken-math.Log(3)) > 1e-8 || to.X[0] != taken {
				t.Errorf("%s, trying %g: took %g, %v", text, step, taken, ok)
			}
		}
	}
}

func TestBacktrackingHalvesUntilTheStepIsInTheDomain(t *testing.T) {
	search, to, from := searchFrom(t, "10x - log(x)", 2)
	if taken, ok := search.Backtrack(to, from, []float64{-1}, 12); !ok || taken != 1.5 {
		t.Errorf("took %g, %v", taken, ok)
	}
}

func TestASearchUphillFails(t *testing.T) {
	search, to, from := searchFrom(t, "x^2", 1)
	if _, ok := search.Wolfe(to, from, []float64{1}, 1, 0.9); ok {
		t.Error("the search succeeded")
	}
}

func TestLinearCGFinishesInNStepsAndStopsAtNegativeCurvature(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{4, 1, 0, 1, 3, 1, 0, 1, 2})
	multiply := func(dst, v []float64) { mat.NewVecDense(3, dst).MulVec(a, mat.NewVecDense(3, v)) }
	var cg lincg.Solver
	cg.Start(1, []float64{6, 10, 8})
	for range 3 {
		cg.Step(multiply)
	}
	if !floats.EqualApprox(cg.X, []float64{1, 2, 3}, 1e-13) {
		t.Errorf("x = %v", cg.X)
	}
	a.Scale(-1, a)
	if cg.Start(1, []float64{1, 0, 0}); cg.Step(multiply) || cg.Curvature != -4 {
		t.Errorf("stepped along a curvature of %g", cg.Curvature)
	}
}
