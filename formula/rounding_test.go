package formula_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/optmath/optmath/formula"
)

func TestRoundingBoundsTheErrorOfTermsThatCancel(t *testing.T) {
	e, err := formula.Parse("x^3 - 3000x^2 + 3000000x - 1000000000")
	if err != nil {
		t.Fatal(err)
	}
	f, random := e.Function(), rand.New(rand.NewPCG(1, 2))
	slope, slopeBound := make([]float64, 1), make([]float64, 1)
	for range 200 {
		x := []float64{1000 + random.NormFloat64()/100}
		value, bound := f.FuncGrad(slope, x), f.Rounding(slopeBound, x)

		offset := new(big.Float).SetPrec(200).SetFloat64(x[0] - 1000) // the subtraction is exact
		square := new(big.Float).Mul(offset, offset)
		cube, _ := new(big.Float).Mul(square, offset).Float64()
		exactSquare, _ := square.Float64()
		if math.Abs(value-cube) > bound || math.Abs(slope[0]-3*exactSquare) > slopeBound[0] {
			t.Fatalf("at %v the errors %g and %g exceed %g and %g", x, value-cube, slope[0]-3*exactSquare, bound, slopeBound)
		}
		if bound > 1e-14*1e9 || slopeBound[0] > 1e-14*3e6 {
			t.Fatalf("the bounds %g and %g are far above the rounding of the terms", bound, slopeBound)
		}
	}
}

func TestRoundingBoundsAProductOfFactorsThatRoundToZero(t *testing.T) {
	for _, text := range []string{"(x + y - z)^2", "(x + y - z)^4", "(x + y - z)(2x + 2y - 2z)/2"} {
		e, err := formula.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		const exact = 1
		f, x := e.Function(), []float64{0x1p53, 1, 0x1p53}
		if value, bound := f.Func(x), f.Rounding(make([]float64, 3), x); math.Abs(value-exact) > bound {
			t.Errorf("%s is %g ± %g, want %d", text, value, bound, exact)
		}
	}
}
