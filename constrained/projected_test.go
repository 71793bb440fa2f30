package constrained_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

// With the rate ½, one step on a squared distance is the projection of its centre.
func TestProjectedGradientProjectsOnSimpleSets(t *testing.T) {
	const distance = "(x-3)^2 + (y-4)^2 + (z+1)^2"
	for name, c := range map[string]struct {
		constraints []string
		want        []float64
	}{
		"ball":       {[]string{"x^2 + y^2 + (z+1)^2 <= 4"}, []float64{1.2, 1.6, -1}},
		"half ball":  {[]string{"x^2 + y^2 + z^2 <= 1", "z >= 0"}, []float64{0.6, 0.8, 0}},
		"box":        {[]string{"x <= 1", "z >= 0"}, []float64{1, 4, 0}},
		"simplex":    {[]string{"x + y + z = 2", "x >= 0", "y >= 0", "z >= 0"}, []float64{0.5, 1.5, 0}},
		"plane":      {[]string{"x + y + z = 9"}, []float64{4, 5, 0}},
		"half-space": {[]string{"x + y + z <= 9"}, []float64{3, 4, -1}},
	} {
		for _, options := range []constrained.Options{{}, {Rate: 0.5, Settings: optmath.Settings{MaxIterations: 1}}} {
			options.Method = constrained.ProjectedGradient
			s, err := constrained.Solve(t.Context(), typedProblem(t, distance, c.constraints...), make([]float64, 3), &options)
			if s == nil || err != nil && options.Rate == 0 || !floats.EqualApprox(s.X, c.want, 1e-9) {
				t.Errorf("%s at the rate %g: %+v, %v", name, options.Rate, s, err)
			}
		}
	}
}

func TestProjectedGradientFindsTheLargestEntropy(t *testing.T) {
	p := typedProblem(t, "x*log(x) + y*log(y) + z*log(z) + z", "x + y + z = 1", "x >= 0", "y >= 0", "z >= 0")
	s, err := constrained.Solve(t.Context(), p, []float64{0.7, 0.2, 0.1}, &constrained.Options{Method: constrained.ProjectedGradient})
	if err != nil || math.Abs(s.X[0]-1/(2+1/math.E)) > 1e-8 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestProjectedGradientRefusesOtherSets(t *testing.T) {
	for _, set := range []string{"x^2 + y^2 >= 1", "x^2 + y^2 = 1", "x^4 + y^4 <= 1", "x^2 + x*y + y^2 <= 1", "x^2 + y^2 <= -1"} {
		_, err := constrained.Solve(t.Context(), typedProblem(t, "x + y", set), []float64{0, 0}, &constrained.Options{Method: constrained.ProjectedGradient})
		if !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s: got %v", set, err)
		}
	}
}
