package optmath_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/newton/quasi"
)

func Example() {
	f := optmath.Function{Func: func(x []float64) float64 {
		return math.Cosh(x[0]-3) + math.Exp(x[1]) - 2*x[1]
	}}
	res, err := quasi.LBFGS{}.Minimize(context.Background(), f, []float64{0, 0}, nil)
	if err != nil {
		log.Fatal(err) // no false success: nil means that the answer passed its check
	}
	fmt.Printf("%s at %.4f\n", res.Status, res.X)
	// Output: converged at [3.0000 0.6931]
}

// A run that fails says why, and still returns its best point.
func ExampleFromGonum() {
	var rosenbrock functions.ExtendedRosenbrock
	f := optmath.FromGonum(optimize.Problem{Func: rosenbrock.Func, Grad: rosenbrock.Grad})
	res, err := quasi.BFGS{}.Minimize(context.Background(), f, []float64{-1.2, 1}, &optmath.Settings{MaxIterations: 3})
	fmt.Println(errors.Is(err, optmath.ErrIterationLimit), res.Iterations, res.F < 24.2)
	// Output: true 3 true
}
