package run_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
)

func TestValuesAloneSuffice(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, unit := range []float64{1, 1e-6, 1e9} {
			f := optmath.Function{Func: inUnits(functions.Beale{}, 2, 1, 5, unit).Func}
			wantMinimum(t, fmt.Sprint("unit ", unit), solve(t, m, f, unit, unit), []float64{3 * unit, 0.5 * unit}, 1e-6)
		}
		f := optmath.Function{Func: func(x []float64) float64 { return math.Cosh(x[0]) + math.Cosh(x[1]-2) }}
		wantMinimum(t, "a zero", solve(t, m, f, 0, 0), []float64{0, 2}, 1e-6)
	})
}

func TestDifferencesThatCannotResolveTheSlopeStall(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		f := optmath.Function{Func: inUnits(functions.ExtendedRosenbrock{}, 2, 1, 1e14, 1).Func}
		if r := solve(t, m, f, -1.2, 1); r.Status != optmath.Stalled {
			t.Errorf("%+v at %v", r.Outcome, r.X)
		}
	})
}

func TestNoisyValuesConvergeOnlyToTheAccuracyThatIsStated(t *testing.T) {
	rosenbrock := functions.ExtendedRosenbrock{}.Func
	stated := regexp.MustCompile(`locates x only to about ([0-9.e+-]+[0-9])`)
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for name, f := range map[string]func(x []float64) float64{
			"six decimals": func(x []float64) float64 { return math.Round(1e6*rosenbrock(x)) / 1e6 },
			"float32":      func(x []float64) float64 { return float64(float32(1 + rosenbrock(x))) },
		} {
			r := solve(t, m, optmath.Function{Func: f}, -1.2, 1)
			claim := stated.FindStringSubmatch(r.Message)
			if claim == nil || r.Status != optmath.Converged || r.Evaluations.Func > 20000 {
				t.Errorf("%s: %+v after %d calls", name, r.Outcome, r.Evaluations.Func)
			} else if accuracy, _ := strconv.ParseFloat(claim[1], 64); floats.Distance(r.X, []float64{1, 1}, math.Inf(1)) > accuracy {
				t.Errorf("%s: %+v at %v", name, r.Outcome, r.X)
			}
		}
	})
}

func TestAWrongGradientStallsAndSuggestsTheChecker(t *testing.T) {
	f := parse(t, "(x-1)^2 + (y-2)^2")
	wrong := optmath.Function{Func: f.Func, Grad: func(grad, x []float64) {
		f.Grad(grad, x)
		grad[1] = -grad[1]
	}}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		if r := solve(t, m, wrong, 5, 5); r.Status != optmath.Stalled || !strings.Contains(r.Message, "CheckGradient") {
			t.Errorf("%+v at %v", r.Outcome, r.X)
		}
	})
}

func TestAKinkIsNotTakenForACurvature(t *testing.T) {
	const kinked = "abs(2.3x - y) + 0.01(x+y-3.3)^2"
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, start := range map[string][]float64{kinked: {5, 1}, "(a-50)^2 + " + kinked: {50, 5, 1}, "(b-50)^2 + " + kinked: {40, -3, 2}} {
			f := parse(t, text)
			for _, given := range []optmath.Function{{Func: f.Func, Grad: f.Grad}, {Func: f.Func}} {
				if r, _ := m.Minimize(t.Context(), given, start, &optmath.Settings{MaxIterations: 300}); r.Status == optmath.Converged && r.F > 1e-10 {
					t.Errorf("%s: %+v at %v", text, r.Outcome, r.X)
				}
			}
		}
	})
}
