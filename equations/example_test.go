package equations_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/equations"
	"github.com/optmath/optmath/univariate"
)

func ExampleSolve() {
	ctx := context.Background()

	f := optmath.VectorFunction{Outputs: 2, Func: func(r, x []float64) {
		r[0] = x[0]*x[0] + x[1]*x[1] - 25
		r[1] = x[0]*x[1] - 12
	}}
	root, err := equations.Solve(ctx, f, []float64{5, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", root.X)
	// Output: [4.000000 3.000000]
}

func Example_bracket() {
	ctx := context.Background()

	root, err := univariate.Root(ctx, math.Cos, 0, 3, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.14f\n", 2*root.X[0])
	// Output: 3.14159265358979
}
