package curvefit_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/formula"
)

// Synthetic readings of a decay.
var (
	seconds = []float64{0, 1, 2, 3, 4, 5, 6, 7}
	counts  = []float64{502, 301, 187, 109, 69, 40, 26, 14}
)

func ExampleFitFormula() {
	ctx := context.Background()

	data := formula.Columns{"t": seconds, "n": counts}
	typed, err := formula.ReadModel("n = n0*exp(-t/tau)", &formula.Options{Data: data})
	if err != nil {
		log.Fatal(err)
	}
	m, err := curvefit.FitFormula(ctx, typed, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s = %.3f ± %.3f\n", m.Names[1], m.Values[1], m.StandardErrors[1])
	// Output: tau = 1.993 ± 0.014
}

func ExampleFit() {
	ctx := context.Background()

	curve := curvefit.Curve{
		Names: []string{"n0", "tau"},
		Func:  func(x, p []float64) float64 { return p[0] * math.Exp(-x[0]/p[1]) },
	}
	x := mat.NewVecDense(len(seconds), seconds)
	m, err := curvefit.Fit(ctx, curve, x, counts, &curvefit.Options{Start: []float64{400, 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("tau = %.3f\n", m.Value("tau"))
	// Output: tau = 1.993
}

// The point whose distances from three beacons agree best with those measured.
func ExampleLeastSquares() {
	ctx := context.Background()

	misses := optmath.VectorFunction{Outputs: 3, Func: func(r, p []float64) {
		r[0] = math.Hypot(p[0], p[1]) - 5
		r[1] = math.Hypot(p[0]-6, p[1]) - 5
		r[2] = math.Hypot(p[0]-3, p[1]-9) - 5
	}}
	m, err := curvefit.LeastSquares(ctx, misses, []float64{1, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", m.Values)
	// Output: [3.000 4.000]
}
