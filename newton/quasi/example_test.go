package quasi_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/newton/quasi"
)

func ExampleLBFGS() {
	ctx := context.Background()
	f := optmath.Function{
		Func: func(x []float64) float64 {
			off := x[1] - x[0]*x[0]
			return 100*off*off + (1-x[0])*(1-x[0])
		},
		Grad: func(grad, x []float64) {
			grad[0] = -400*x[0]*(x[1]-x[0]*x[0]) - 2*(1-x[0])
			grad[1] = 200 * (x[1] - x[0]*x[0])
		},
	}
	res, err := quasi.LBFGS{}.Minimize(ctx, f, []float64{-1.2, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.6f\n", res.Status, res.X)

	box := optmath.Bounds{Upper: []float64{0.5, math.Inf(1)}}
	res, err = quasi.LBFGS{Bounds: box}.Minimize(ctx, f, []float64{-1.2, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at %.6f\n", res.Status, res.X)
	// Output:
	// converged at [1.000000 1.000000]
	// converged at [0.500000 0.250000]
}

// Without Grad, the gradient comes from finite differences.
func ExampleBFGS() {
	f := optmath.Function{Func: func(x []float64) float64 { return math.Exp(x[0]) - 2*x[0] }}
	res, err := quasi.BFGS{}.Minimize(context.Background(), f, []float64{0}, nil)
	fmt.Printf("%.6f %v\n", res.X[0], err)
	// Output: 0.693147 <nil>
}
