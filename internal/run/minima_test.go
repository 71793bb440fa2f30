package run_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
)

type knownProblem interface {
	Func(x []float64) float64
	Grad(grad, x []float64)
	Minima() []functions.Minimum
}

// Problems of Moré, Garbow and Hillstrom, with their published starts and gonum's minima.
var knownProblems = []struct {
	knownProblem
	start []float64
}{
	{functions.ExtendedRosenbrock{}, []float64{-1.2, 1}},
	{functions.PowellBadlyScaled{}, []float64{0, 1}},
	{functions.BrownBadlyScaled{}, []float64{1, 1}},
	{functions.Beale{}, []float64{1, 1}},
	{functions.HelicalValley{}, []float64{-1, 0, 0}},
	{functions.Gaussian{}, []float64{0.4, 1, 0}},
	{functions.ExtendedPowellSingular{}, []float64{3, -1, 0, 1}},
	{functions.Wood{}, []float64{-3, -1, -3, -1}},
	{functions.BrownAndDennis{}, []float64{25, 5, -5, -1}},
	{functions.Watson{}, make([]float64, 6)},
	{functions.Watson{}, make([]float64, 9)},
	{functions.PenaltyI{}, []float64{1, 2, 3, 4}},
	{functions.PenaltyII{}, []float64{0.5, 0.5, 0.5, 0.5}},
}

func lowestValue(p knownProblem, n int) float64 {
	lowest := math.Inf(1)
	for _, m := range p.Minima() {
		if len(m.X) == n {
			lowest = min(lowest, m.F)
		}
	}
	return lowest
}

// inUnits returns scale·f(x/unit) + shift.
func inUnits(p knownProblem, n int, scale, shift, unit float64) optmath.Function {
	u := make([]float64, n)
	return optmath.Function{
		Func: func(x []float64) float64 { return scale*p.Func(floats.ScaleTo(u, 1/unit, x)) + shift },
		Grad: func(grad, x []float64) {
			p.Grad(grad, floats.ScaleTo(u, 1/unit, x))
			floats.Scale(scale/unit, grad)
		},
	}
}

func TestKnownMinimaAreFoundInAnyUnits(t *testing.T) {
	units := []struct{ scale, shift, unit float64 }{{1, 0, 1}, {1e-14, 0, 1}, {1e8, 0, 1}, {1, 1e12, 1}, {1, 0, 1e-6}, {1, 0, 1e9}}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, p := range knownProblems {
			n := len(p.start)
			want := lowestValue(p.knownProblem, n)
			for _, u := range units {
				r := solve(t, m, inUnits(p.knownProblem, n, u.scale, u.shift, u.unit), floats.ScaleTo(make([]float64, n), u.unit, p.start)...)
				floats.Scale(1/u.unit, r.X)
				if got := p.Func(r.X); r.Status != optmath.Converged || got > want+max(1e-10, 1e-6*want) {
					t.Errorf("%T in units %v: f = %g, want %g: %+v", p.knownProblem, u, got, want, r.Outcome)
				}
			}
		}
	})
}

func TestAwkwardMinimaAreFound(t *testing.T) {
	cases := []struct {
		name, formula string
		start, want   []float64
		tolerance     float64
	}{
		{"a step out of the domain", "10x - log(x)", []float64{2}, []float64{0.1}, 1e-10},
		{"a start beside a barrier", "10x - log(x)", []float64{1e-15}, []float64{0.1}, 1e-10},
		{"terms that cancel", "x^2 - 6x + 9", []float64{0}, []float64{3}, 1e-10},
		{"noise around a zero", "exp(x) - 1 - x", []float64{1}, []float64{0}, 1e-10},
		{"a singular minimum", "(x-1)^4 + y^2", []float64{3, 1}, []float64{1, 0}, 1e-10},
		{"a gradient that underflows", "x^30", []float64{1}, []float64{0}, 1e-8},
		{"a very far start", "x^4 + (x-3)^2", []float64{1e20}, []float64{1}, 1e-6},
		{"mixed units", "(x-1e9)^2 + (1e6y-2)^2", []float64{0, 0}, []float64{1e9, 2e-6}, 1e-10},
		{"a weak variable", "x^2 + 1e-12(y-5)^2", []float64{1, 1}, []float64{0, 5}, 1e-10},
		{"a valley far from 0", "100((y-1e9)-(x-1e9)^2)^2 + (1e9+1-x)^2", []float64{1e9 - 1.2, 1e9 + 1}, []float64{1e9 + 1, 1e9 + 1}, 1e-13},
		{"a start on a plateau", "1 - exp(-x^2)", []float64{30}, []float64{0}, 1e-10},
		{"a huge objective", "1e200(x-3)^2", []float64{0}, []float64{3}, 1e-10},
		{"a tiny objective", "1e-200(x-3)^2", []float64{0}, []float64{3}, 1e-10},
	}
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, c := range cases {
			wantMinimum(t, c.name, solve(t, m, parse(t, c.formula), c.start...), c.want, c.tolerance)
		}
	})
}

// Near the origin the values never run out of digits, so they can lead on for ever.
func TestASingularMinimumWithManyFlatDirectionsEndsTheRun(t *testing.T) {
	const blocks = 5 // of Powell's singular function
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, centre := range []float64{0, 1e-20, 1e-12} {
			var terms []string
			for k := range blocks {
				names := strings.NewReplacer("#", strconv.Itoa(k+1), "@", fmt.Sprint(centre))
				terms = append(terms, names.Replace("((x#1-@) + 10(x#2-@))^2 + 5((x#3-@) - (x#4-@))^2 + ((x#2-@) - 2(x#3-@))^4 + 10((x#1-@) - (x#4-@))^4"))
			}
			r := solve(t, m, parse(t, strings.Join(terms, " + ")), slices.Repeat([]float64{3, -1, 0, 1}, blocks)...)
			if r.Status != optmath.Converged || floats.Norm(r.X, math.Inf(1)) > 1e-6 {
				t.Errorf("minimum at %g: f = %g: %+v", centre, r.F, r.Outcome)
			}
		}
	})
}

func TestALineOfMinimaConverges(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, want := range map[string]float64{"(x*y-1)^2": 0, "(x+2y-1)^2 + (3x+6y-1)^2": 0.4, "(abs(x)+x)^2 + y^2": 0} {
			if r := solve(t, m, parse(t, text), 2, 3); r.Status != optmath.Converged || math.Abs(r.F-want) > 1e-14 {
				t.Errorf("%s: f = %g, want %g: %+v", text, r.F, want, r.Outcome)
			}
		}
	})
}

func TestAStartAtTheSolutionTakesNoIterations(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for text, x := range map[string]float64{"(x-1)^2": 1, "x^4": 0, "exp(x) - 3x": math.Log(3)} {
			if r := solve(t, m, parse(t, text), x); r.Status != optmath.Converged || r.Iterations != 0 {
				t.Errorf("%s: %+v", text, r.Outcome)
			}
		}
	})
}
