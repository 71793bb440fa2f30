package duality_test

import (
	"context"
	"fmt"
	"log"

	"github.com/optmath/optmath/duality"
	"github.com/optmath/optmath/formula"
)

func ExampleMaximize() {
	parsed, err := formula.ParseProblem("x^2 + 1", "(x-2)(x-4) <= 0")
	if err != nil {
		log.Fatal(err)
	}
	r, err := duality.Maximize(context.Background(), duality.FromFormula(parsed), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("p* = %.4g, d* = %.4g at λ = %.4g, certified: %v\n", r.Primal, r.Dual.D, r.Dual.Lambda, r.Dual.Certified())
	// Output: p* = 5, d* = 5 at λ = [2], certified: true
}

func ExampleSweep() {
	parsed, err := formula.ParseProblem("x^2", "x >= 1")
	if err != nil {
		log.Fatal(err)
	}
	values, err := duality.Sweep(context.Background(), duality.FromFormula(parsed), []float64{1}, []float64{1, 2, 3}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range values {
		fmt.Printf("d(%g) = %.4g\n", v.Lambda[0], v.D)
	}
	// Output:
	// d(1) = 0.75
	// d(2) = 1
	// d(3) = 0.75
}
