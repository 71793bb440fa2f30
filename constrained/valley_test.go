package constrained_test

import (
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
)

func TestASlopingValleyOfFeasiblePointsIsUnbounded(t *testing.T) {
	for _, method := range sqpMethods {
		for _, text := range []string{"(x-y)^2 + x", "x^2 - 2x*y + y^2 + x", "x^2 + 6x*y + 9y^2 + y", "(0.3x-0.7y)^2 + y + z"} {
			s, _ := constrained.Solve(t.Context(), typedProblem(t, text, "z^2 <= 5"), []float64{0, 0, 0}, &constrained.Options{Method: method})
			if s.Status != optmath.Unbounded && (s.Status == optmath.Converged || method == constrained.SQP) {
				t.Errorf("%s, %s: %+v", method, text, s.Outcome)
			}
		}
	}
}

func TestAFarConstraintEndsASlopingValley(t *testing.T) {
	for _, wall := range []string{"x >= -1e14", "x + y >= -2e14"} {
		s, err := constrained.Solve(t.Context(), typedProblem(t, "(x-y)^2 + x", "z^2 <= 5", wall), []float64{0, 0, 0}, nil)
		if err != nil || !closeTo(s.F, -1e14) {
			t.Errorf("%s: f = %g: %+v", wall, s.F, s.Outcome)
		}
	}
}
