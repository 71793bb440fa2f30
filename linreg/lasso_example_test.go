package linreg_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/linreg"
)

// These columns are orthogonal, so each coefficient is the soft threshold of its own.
func ExamplePath() {
	ctx := context.Background()
	X, y := mat.NewDense(4, 3, []float64{1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1}), []float64{9, 5, 1, 3}
	for m, err := range linreg.Path(ctx, X, y, []float64{25, 16, 8, 2}, nil) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("lasso %g: %.2f\n", m.Lasso, m.Coef)
	}
	// Output:
	// lasso 25: [0.00 0.00 0.00]
	// lasso 16: [0.50 0.00 0.00]
	// lasso 8: [1.50 0.00 0.50]
	// lasso 2: [2.25 0.25 1.25]
}
