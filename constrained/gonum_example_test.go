package constrained_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

// gonum's lp.Simplex minimizes cᵀx subject to Ax = b and x ≥ 0.
func ExampleSolveQP_standardForm() {
	ctx := context.Background()
	c, b := []float64{-1, -2, 0, 0}, []float64{4, 9}
	A := mat.NewDense(2, 4, []float64{-1, 2, 1, 0, 3, 1, 0, 1})

	problem := constrained.QP{
		Q:    c,
		A:    A,
		Rows: optmath.Bounds{Lower: b, Upper: b},
		Vars: optmath.Bounds{Lower: make([]float64, len(c))},
	}
	solution, err := constrained.SolveQP(ctx, problem, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, x, err := lp.Simplex(c, A, b, 0, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f, and by gonum %.3f\n", solution.X[:2], x[:2])
	// Output: [2.000 3.000], and by gonum [2.000 3.000]
}
