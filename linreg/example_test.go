package linreg_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/linreg"
)

func ExampleFit() {
	ctx := context.Background()
	X := mat.NewDense(4, 1, []float64{0, 1, 2, 3})
	model, err := linreg.Fit(ctx, X, []float64{0, 1, 1, 3}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Intercept, model.Coef, model.Rank)
	// Output: -0.1 [0.9] 2
}

func ExampleModel_Predict() {
	X := mat.NewDense(4, 1, []float64{1, 2, 3, 4})
	model, err := linreg.Fit(context.Background(), X, []float64{2, 5, 10, 17}, &linreg.Options{Degree: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Names([]string{"x"}), model.Coef)
	fmt.Println(model.Predict(context.Background(), mat.NewDense(1, 1, []float64{10})))
	// Output:
	// [x x^2] [0 1]
	// [101] <nil>
}

func ExampleFitStream() {
	source := func(visit func(x mat.Matrix, y, weights []float64) error) error {
		for t := 1.7e9; t < 1.7e9+1000; t++ { // one row at a time, for brevity
			if err := visit(mat.NewDense(1, 1, []float64{t}), []float64{3*t + 5}, nil); err != nil {
				return err
			}
		}
		return nil
	}
	model, err := linreg.FitStream(context.Background(), 1, source, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Rows, model.Intercept, model.Coef)
	// Output: 1000 5 [3]
}

func ExampleAccumulator() {
	ctx := context.Background()
	total, _ := linreg.NewAccumulator(1, nil)
	part, _ := linreg.NewAccumulator(1, nil)
	for _, err := range []error{
		total.Add(mat.NewDense(2, 1, []float64{0, 1}), []float64{0, 1}, nil),
		part.Add(mat.NewDense(2, 1, []float64{2, 3}), []float64{1, 3}, nil),
		total.Merge(part),
	} {
		if err != nil {
			log.Fatal(err)
		}
	}
	model, err := total.Fit(ctx)
	fmt.Println(model.Intercept, model.Coef, err)
	// Output: -0.1 [0.9] <nil>
}

func ExampleModel_Table() {
	model, err := linreg.Fit(context.Background(), mat.NewDense(4, 1, []float64{0, 1, 2, 3}), []float64{0, 1, 1, 3}, nil)
	if err != nil {
		log.Fatal(err)
	}
	table, err := model.Table([]string{"x"}, 0.95)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(table)
	// Output:
	//   term       coefficient  std. error       t      p  95% from     to
	//   intercept         -0.1       0.495  -0.202   0.86     -2.23   2.03
	//   x                  0.9      0.2646     3.4  0.077   -0.2384  2.038
}
