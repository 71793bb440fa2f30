package logreg_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/logreg"
)

// Of 40 untreated patients 10 recover, and of 60 treated ones 45 do.
func ExampleFit() {
	treated, recovered := mat.NewDense(4, 1, []float64{0, 0, 1, 1}), []float64{0, 1, 0, 1}
	m, err := logreg.Fit(context.Background(), treated, recovered, &logreg.Options{Weights: []float64{30, 10, 15, 45}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("odds ratio %.2f\n", math.Exp(m.Coef[0][0]))
	// Output: odds ratio 9.00
}
