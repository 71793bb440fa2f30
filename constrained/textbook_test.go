package constrained_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

var sequenceMethods = []constrained.Method{constrained.Penalty, constrained.Barrier, constrained.AugmentedLagrangian}

// watchRounds solves min x² subject to x ≥ 1, and shows each round to see.
func watchRounds(t *testing.T, method constrained.Method, see func(optmath.Iteration)) {
	t.Helper()
	options := constrained.Options{Method: method}
	options.Observer = func(it optmath.Iteration) {
		if it.Index > 0 {
			see(it)
		}
	}
	got, err := constrained.Solve(t.Context(), typedProblem(t, "x^2", "x >= 1"), []float64{0}, &options)
	if err != nil || !closeTo(got.X[0], 1) || !closeTo(got.Lambda[0], 2) || got.Iterations < 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPenaltyArrivesFromOutside(t *testing.T) {
	watchRounds(t, constrained.Penalty, func(it optmath.Iteration) {
		if want := it.Rate / (2 + it.Rate); math.Abs(it.X[0]-want) > 1e-12 {
			t.Errorf("at ρ = %g, x is %v, want %v", it.Rate, it.X[0], want)
		}
	})
}

func TestBarrierFollowsTheCentralPath(t *testing.T) {
	watchRounds(t, constrained.Barrier, func(it optmath.Iteration) {
		if want := (1 + math.Sqrt(1+2*it.Rate)) / 2; math.Abs(it.X[0]-want) > 1e-9 || it.Infeasibility != 0 {
			t.Errorf("at μ = %g, x is %v, want %v", it.Rate, it.X[0], want)
		}
	})
}

func TestAugmentedLagrangianNeedsNoLargePenalty(t *testing.T) {
	watchRounds(t, constrained.AugmentedLagrangian, func(it optmath.Iteration) {
		if it.Rate > 100 {
			t.Errorf("ρ grew to %g", it.Rate)
		}
	})
}

func TestSequencesSolveEqualitiesAndInequalitiesInAnyUnits(t *testing.T) {
	for _, scale := range []float64{1e-8, 1, 1e8} {
		// The lowest point of a circle's right half, x + y falling to the lower left.
		p := typedProblem(t, fmt.Sprint(scale, "*(x + y)"), "x^2 + y^2 = 1", "x >= 0", "y <= 5")
		for _, method := range sequenceMethods {
			got, err := constrained.Solve(t.Context(), p, []float64{-1, -2}, &constrained.Options{Method: method})
			if err != nil || !closeTo(got.X[0], 0) || !closeTo(got.X[1], -1) || !closeTo(got.Lambda[0]/scale, 0.5) || !closeTo(got.Lambda[1]/scale, 1) {
				t.Errorf("%s at the scale %g: got %+v, %v", method, scale, got, err)
			}
		}
	}
}

func TestTextbookMethodsEvaluateOnlyWithinTheBounds(t *testing.T) {
	p := constrained.Problem{Bounds: optmath.Bounds{Lower: []float64{0, 0}, Upper: []float64{1, 5}}}
	p.Objective.Func = func(x []float64) float64 {
		if x[0] < 0 || x[0] > 1 || x[1] < 0 || x[1] > 5 {
			t.Fatalf("evaluated at %v", x)
		}
		return (x[0]-3)*(x[0]-3) + (x[1]-2*x[0])*(x[1]-2*x[0])
	}
	for _, method := range append([]constrained.Method{constrained.ProjectedGradient}, sequenceMethods...) {
		got, err := constrained.Solve(t.Context(), p, []float64{-4, 9}, &constrained.Options{Method: method})
		if err != nil || got.X[0] != 1 || !closeTo(got.X[1], 2) || math.Abs(got.BoundLambda[0]-4) > 1e-4 {
			t.Errorf("%s: got %+v, %v", method, got, err)
		}
	}
}

func TestSequencesSayWhyThereIsNoSolution(t *testing.T) {
	for _, method := range sequenceMethods {
		for want, p := range map[error]constrained.Problem{
			optmath.ErrInfeasible: typedProblem(t, "x + y", "x^2 + y^2 <= 1", "x + y >= 3"),
			optmath.ErrUnbounded:  typedProblem(t, "y^2 - x", "x >= 1"),
		} {
			if _, err := constrained.Solve(t.Context(), p, []float64{0, 0}, &constrained.Options{Method: method}); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", method, err, want)
			}
		}
	}
}

func TestAPenaltyTooWeakToHoldIsRaised(t *testing.T) {
	got, err := constrained.Solve(t.Context(), typedProblem(t, "-5*x^2", "x = 1"), []float64{0.5}, &constrained.Options{Method: constrained.Penalty})
	if err != nil || !closeTo(got.X[0], 1) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSequencesKeepDigitsToSpareWhereTheTermsAreLarge(t *testing.T) {
	p := typedProblem(t, "-x - y", "x^2 + y^2 <= 20000")
	for _, method := range sequenceMethods {
		got, err := constrained.Solve(t.Context(), p, []float64{0, 0}, &constrained.Options{Method: method})
		if err != nil || got.Values[0] > 1e-5 || math.Abs(got.F+200) > 1e-7 {
			t.Errorf("%s: got %+v, %v", method, got, err)
		}
	}
}

func TestTheBarrierFindsAnInteriorPointNearItsStart(t *testing.T) {
	p := typedProblem(t, "100*(y - x^2)^2 + (1 - x)^2", "x*y >= 1", "x + y^2 >= 0", "x <= 0.5") // Hock and Schittkowski's 15
	got, err := constrained.Solve(t.Context(), p, []float64{-2, 1}, &constrained.Options{Method: constrained.Barrier})
	if err != nil || got.F > 361 { // its local minima are 306.5 and 360.38
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTextbookMethodsRefuseWhatTheyCannotTake(t *testing.T) {
	p := typedProblem(t, "x^2 + y^2", "x + y <= 1", "x + y >= 1")
	for method, cause := range map[constrained.Method]string{constrained.Barrier: "strictly", constrained.ProjectedGradient: "cannot project on x + y ≥ 1"} {
		_, err := constrained.Solve(t.Context(), p, []float64{0, 0}, &constrained.Options{Method: method})
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func ExampleSolve_centralPath() {
	typed, err := formula.ParseProblem("x^2", "x >= 1")
	if err != nil {
		log.Fatal(err)
	}
	options := constrained.Options{Method: constrained.Barrier}
	options.Observer = func(it optmath.Iteration) {
		if it.Rate >= 0.01 {
			fmt.Printf("μ = %g: x = %.4f\n", it.Rate, it.X[0])
		}
	}
	solution, err := constrained.Solve(context.Background(), constrained.FromFormula(typed), []float64{2}, &options)
	fmt.Printf("λ = %.4f, %v\n", solution.Lambda[0], err)
	// Output:
	// μ = 1: x = 1.3660
	// μ = 0.1: x = 1.0477
	// μ = 0.01: x = 1.0050
	// λ = 2.0000, <nil>
}
