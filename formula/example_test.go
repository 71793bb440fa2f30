package formula_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/constrained"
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

func ExampleRead() {
	a, b := mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0}), []float64{3, 0.5, 1}
	lasso, err := formula.Read("min norm(A x - b)^2 + weight*norm(x, 1)", &formula.Options{
		Let: map[string]any{"A": a, "b": b, "weight": 0.0},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, weight := range []float64{0.5, 2} {
		problem, err := lasso.With("weight", weight) // without parsing again
		if err != nil {
			log.Fatal(err)
		}
		solution, err := constrained.SolveFormula(context.Background(), problem, problem.Start, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f\n", problem.Value("x", solution.X))
	}
	// Output:
	// [2.75 0.25]
	// [2.00 0.00]
}
