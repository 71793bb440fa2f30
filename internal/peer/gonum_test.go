package peer

import (
	"errors"
	"math"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/formula"
)

func TestGonumIsJudgedByOurStoppingTest(t *testing.T) {
	for _, c := range []struct {
		formula string
		start   []float64
		limit   int
		want    error
	}{
		{"100(y-x^2)^2 + (1-x)^2", []float64{-1.2, 1}, 0, nil},
		{"100(y-x^2)^2 + (1-x)^2", []float64{-1.2, 1}, 3, optmath.ErrIterationLimit},
		{"x^2 + (y^2-1)^2", []float64{1, 0}, 0, optmath.ErrStalled},
		{"1e-14((x-1)^2 + (y-1)^2)", []float64{0, 0}, 0, optmath.ErrStalled},
	} {
		e, err := formula.Parse(c.formula)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []Gonum{{}, {Limited: true}} {
			r, err := m.Minimize(t.Context(), e.Function(), c.start, &optmath.Settings{MaxIterations: c.limit})
			if !errors.Is(err, c.want) || err == nil && math.Abs(r.X[0]-1) > 1e-6 || c.limit > 0 && r.Iterations != c.limit {
				t.Errorf("%+v on %s: %+v, %v", m, c.formula, r, err)
			}
		}
	}
}
