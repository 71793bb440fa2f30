package newton_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/newton"
)

// On x⁴ the Hessian vanishes at the minimum, and the rate is only linear.
func ExampleGuarded() {
	quartic, err := formula.Parse("x^4")
	if err != nil {
		log.Fatal(err)
	}
	watch := &optmath.Settings{Observer: func(it optmath.Iteration) { fmt.Printf("%d %.4f\n", it.Index, it.X[0]) }}
	if _, err := (newton.Guarded{Steps: 3}).Minimize(context.Background(), quartic.Function(), []float64{2}, watch); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 2.0000
	// 1 1.3333
	// 2 0.8889
	// 3 0.5926
}

// The gradient leads straight to the saddle point at the origin.
func ExampleTrustRegion() {
	wells, err := formula.Parse("x^2 + (y^2 - 1)^2")
	if err != nil {
		log.Fatal(err)
	}
	res, err := newton.TrustRegion{}.Minimize(context.Background(), wells.Function(), []float64{1, 0}, nil)
	fmt.Printf("|y| = %.6f, %v\n", math.Abs(res.X[1]), err)
	// Output: |y| = 1.000000, <nil>
}
