package svm_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/svm"
)

func Example() {
	ctx := context.Background()
	x := mat.NewDense(4, 2, []float64{1, 1, 2, 3, -1, -1, -3, -2})
	y := []float64{1, 1, -1, -1}
	model, err := svm.Train(ctx, x, y, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("w = %.3f, support vectors %v\n", model.Weights(), model.Support())
	fmt.Printf("%.4f ≤ optimum ≤ %.4f\n", model.Dual, model.Primal)
	// Output:
	// w = [0.500 0.500], support vectors [0 2]
	// 0.2500 ≤ optimum ≤ 0.2500
}

// No line separates the classes of exclusive or, but a kernel does.
func ExampleTrain_kernel() {
	ctx := context.Background()
	x := mat.NewDense(4, 2, []float64{0, 0, 1, 1, 0, 1, 1, 0})
	y := []float64{0, 0, 1, 1}
	model, err := svm.Train(ctx, x, y, &svm.Options{Kernel: svm.RBF, C: 10})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := model.Predict(ctx, mat.NewDense(2, 2, []float64{0.9, 0.9, 0.1, 0.9}))
	fmt.Println(labels, err)
	// Output: [0 1] <nil>
}

func ExampleCrossValidate() {
	x := mat.NewDense(9, 1, []float64{1, 2, 3, 4, 5, 6, 11, 12, 13})
	y := []float64{0, 0, 0, 0, 0, 0, 1, 1, 1}
	trials, err := svm.CrossValidate(context.Background(), x, y, []float64{0.001, 1}, 3, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, trial := range trials {
		fmt.Printf("C = %g: %d of %d\n", trial.C, trial.Correct, trial.Rows)
	}
	fmt.Println("best:", svm.Best(trials).C)
	// Output:
	// C = 0.001: 6 of 9
	// C = 1: 9 of 9
	// best: 1
}
