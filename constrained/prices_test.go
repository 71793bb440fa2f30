package constrained_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

func TestOnlyDependentConstraintsHaveAmbiguousPrices(t *testing.T) {
	normals := mat.NewDense(6, 5, []float64{
		1, 0.1, 0, 0, 0,
		0, 0, 1e-9, 1, 0,
		3e8, 0.7e8, 0, 0, 0,
		0, 0, 0, 0, 0,
		0, 1, 0, 0, 0,
		1, 0, 2e-9, 1, 0,
	})
	got, err := constrained.AmbiguousPrices(t.Context(), sparse.From(normals), optmath.DefaultMaxMemory)
	if want := "[true false true false true false]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
