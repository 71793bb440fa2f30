package formula_test

import (
	"fmt"
	"log"

	"github.com/optmath/optmath/formula"
)

func ExampleParse() {
	expr, err := formula.Parse("100*(y-x^2)^2 + (1-x)^2")
	if err != nil {
		log.Fatal(err)
	}
	f := expr.Function() // an optmath.Function, ready for any solver
	grad := make([]float64, 2)
	value := f.FuncGrad(grad, []float64{-1, 2})
	fmt.Println(expr, expr.Variables(), value, grad)
	// Output: 100(y − x²)² + (1 − x)² [x y] 104 [396 200]
}

func ExampleParseProblem() {
	problem, err := formula.ParseProblem("x² + xy + y²", "x + y ≥ 1", "0 <= x <= 2")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range problem.Constraints {
		fmt.Printf("%s gives g = %s\n", c.Text, c.G)
	}
	fmt.Println("convex:", problem.Convex())
	// Output:
	// x + y ≥ 1 gives g = 1 − (x + y)
	// 0 ≤ x gives g = −x
	// x ≤ 2 gives g = x − 2
	// convex: true
}

func ExampleSyntaxError() {
	_, err := formula.Parse("x^2 + sinn(x)")
	fmt.Println(err)
	// Output:
	// unknown function "sinn": did you mean "sin"?
	//   x^2 + sinn(x)
	//         ^
}
