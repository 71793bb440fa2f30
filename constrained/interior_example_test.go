package constrained_test

import (
	"context"
	"fmt"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

func ExampleVectorConstraints() {
	ctx := context.Background()
	const n = 1000
	var pattern sparse.Builder
	for i := range n - 1 {
		pattern.Add(i, i, 1)
		pattern.Add(i, i+1, 1)
	}
	problem := constrained.Problem{
		Objective: optmath.Function{
			Func: func(x []float64) (sum float64) {
				for _, v := range x {
					sum += (v - 1) * (v - 1)
				}
				return sum
			},
			Grad: func(grad, x []float64) {
				for j, v := range x {
					grad[j] = 2 * (v - 1)
				}
			},
		},
		Vector: constrained.VectorConstraints{VectorFunction: optmath.VectorFunction{
			Outputs: n - 1,
			Func: func(c, x []float64) {
				for i := range c {
					c[i] = x[i]*x[i] + x[i+1]*x[i+1] - 1
				}
			},
			JacobianPattern: pattern.Build(n-1, n),
		}},
	}
	solution, err := constrained.Solve(ctx, problem, make([]float64, n), nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s: every x is %.6f\n", solution.Method, solution.X[n/2])
	// Output: interior-point: every x is 0.707107
}
