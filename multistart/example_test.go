package multistart_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/multistart"
	"github.com/optmath/optmath/neldermead"
)

func ExampleMinimize() {
	ctx := context.Background()

	f := optmath.Function{Func: func(x []float64) float64 { return x[0]*x[0] + 10*math.Sin(3*x[0]) }}
	box := optmath.Bounds{Lower: []float64{-5}, Upper: []float64{5}}
	options := &multistart.Options{Starts: 30, Bounds: box}
	options.MaxEvaluations = 10_000
	best, err := multistart.Minimize(ctx, neldermead.Method{Bounds: box}, f, []float64{4}, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the best of %d minima is at %.4f\n", len(best.Minima), best.X[0])
	// Output: the best of 5 minima is at -0.5122
}
