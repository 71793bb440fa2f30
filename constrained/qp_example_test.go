package constrained_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

// The nearest point to (2, 1) with x + y ≤ 1 and x, y ≥ 0.25.
func ExampleSolveQP() {
	ctx := context.Background()
	problem := constrained.QP{
		P:    mat.NewDense(2, 2, []float64{2, 0, 0, 2}),
		Q:    []float64{-4, -2},
		A:    mat.NewDense(1, 2, []float64{1, 1}),
		Rows: optmath.Bounds{Upper: []float64{1}},
		Vars: optmath.Bounds{Lower: []float64{0.25, 0.25}},
	}
	solution, err := constrained.SolveQP(ctx, problem, nil)
	fmt.Printf("x = %.4g, y = %.4g, z = %.4g, %v\n", solution.X, solution.Y, solution.Z, err)

	problem.Rows.Upper[0] = 1.1
	solution, err = constrained.SolveQP(ctx, problem, &constrained.QPOptions{WarmStart: solution})
	fmt.Printf("x = %.4g after %d iterations, %v\n", solution.X, solution.Iterations, err)

	problem.Rows.Upper[0] = 0.4
	_, err = constrained.SolveQP(ctx, problem, nil)
	fmt.Println(err)
	// Output:
	// x = [0.75 0.25], y = [2.5], z = [0 -1], <nil>
	// x = [0.85 0.25] after 0 iterations, <nil>
	// infeasible: no point satisfies row 0, the bounds of x[0] and the bounds of x[1] together
}

func ExampleCones() {
	ctx := context.Background()
	problem := constrained.QP{
		Q: []float64{3, 4},
		Cones: constrained.Cones{
			A:     mat.NewDense(3, 2, []float64{0, 0, 1, 0, 0, 1}),
			B:     []float64{5, 0, 0},
			Sizes: []int{3},
		},
	}
	solution, err := constrained.SolveQP(ctx, problem, nil)
	fmt.Printf("%.4f %v\n", solution.X, err)
	// Output: [-3.0000 -4.0000] <nil>
}

func ExampleQPSolver() {
	ctx := context.Background()
	solver, err := constrained.NewQPSolver(constrained.QP{
		P:    mat.NewDense(2, 2, []float64{2, 0, 0, 2}),
		A:    mat.NewDense(1, 2, []float64{1, 1}),
		Rows: optmath.Bounds{Upper: []float64{1}},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, q := range [][]float64{{-4, -3}, {-3, -4}} {
		solution, err := solver.Solve(ctx, constrained.QPUpdate{Q: q})
		fmt.Printf("%.4f %v\n", solution.X, err)
	}
	// Output:
	// [0.7500 0.2500] <nil>
	// [0.2500 0.7500] <nil>
}
