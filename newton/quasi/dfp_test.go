package quasi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/newton/quasi"
)

// The Hessian is [4 1; 1 3], whose inverse is [3 −1; −1 4]/11.
func ExampleDFP() {
	typed, _ := formula.Parse("2x^2 + 1.5y^2 + x*y - x - 2y")
	ctx, f := context.Background(), typed.Function()

	method := quasi.DFP{Identity: true, LineSearch: optmath.LineSearch{Rule: optmath.Exact}, Steps: 2}
	res, err := method.Minimize(ctx, f, []float64{0, 0}, &optmath.Settings{Observer: func(it optmath.Iteration) {
		fmt.Printf("%.4f after %.4f × %.4f\n", it.X, it.Rate, it.Direction)
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", res.InverseHessian)
	// Output:
	// [0.0000 0.0000] after 0.0000 × []
	// [0.2500 0.5000] after 0.2500 × [1.0000 2.0000]
	// [0.0909 0.6364] after 0.3864 × [-0.4118 0.3529]
	// [[0.2727 -0.0909] [-0.0909 0.3636]]
}
