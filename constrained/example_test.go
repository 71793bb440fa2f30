package constrained_test

import (
	"context"
	"fmt"
	"log"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
)

func ExampleSolve() {
	ctx := context.Background()
	problem := constrained.Problem{
		Objective: optmath.Function{Func: func(x []float64) float64 { return -x[0] * x[1] }},
		Constraints: []constrained.Constraint{{
			Function: optmath.Function{Func: func(x []float64) float64 { return x[0]*x[0] + 4*x[1]*x[1] - 8 }},
		}},
		Bounds: optmath.Bounds{Lower: []float64{0, 0}},
	}
	solution, err := constrained.Solve(ctx, problem, []float64{1, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("x = %.4f, λ = %.4f: a %s\n", solution.X, solution.Lambda, solution.Kind)
	// Output: x = [2.0000 1.0000], λ = [0.2500]: a minimum
}

func ExampleCheckKKT() {
	ctx := context.Background()
	typed, err := formula.ParseProblem("x^2", "x >= 1")
	if err != nil {
		log.Fatal(err)
	}
	_, err = constrained.CheckKKT(ctx, constrained.FromFormula(typed), []float64{2}, []float64{4}, nil)
	fmt.Println(err)
	// Output: not satisfied: complementarity fails for x ≥ 1 (relative residual 0.4 > 1e-06)
}
