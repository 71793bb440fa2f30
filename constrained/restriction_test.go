package constrained_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/inspect"
)

// linear returns the sum of the variables, times a slope.
func linear(slope float64) optmath.Function {
	return optmath.Function{
		Func: func(x []float64) float64 { return slope * floats.Sum(x) },
		Grad: func(grad, _ []float64) { clear(grad); floats.AddConst(slope, grad) },
		Hess: func(hess *mat.SymDense, _ []float64) { hess.Zero() },
	}
}

// Each pair of variables lies in a disc, so their sum is least at (−1, −1).
func TestConstraintsOfFewVariablesCostFewCallsWithAnyDerivatives(t *testing.T) {
	const n = 120
	for _, given := range []string{"Func", "Grad", "FuncGrad", "Hess", "HessVec"} {
		p, calls := constrained.Problem{Objective: linear(1)}, 0
		for j := 0; j < n; j += 2 {
			g := optmath.Function{Func: func(x []float64) float64 { calls++; return x[j]*x[j] + x[j+1]*x[j+1] - 2 }}
			double := func(dst, v []float64) { calls++; clear(dst); dst[j], dst[j+1] = 2*v[j], 2*v[j+1] }
			switch given {
			case "Grad":
				g.Grad = double
			case "FuncGrad":
				g.FuncGrad = func(grad, x []float64) float64 { double(grad, x); return g.Func(x) }
			case "Hess":
				g.Grad, g.Hess = double, func(hess *mat.SymDense, _ []float64) { hess.SetSym(j, j, 2); hess.SetSym(j+1, j+1, 2) }
			case "HessVec":
				g.Grad, g.HessVec = double, func(dst, _, v []float64) { double(dst, v) }
			}
			p.Constraints = append(p.Constraints, constrained.Constraint{Function: g})
		}
		s, err := constrained.Solve(t.Context(), p, make([]float64, n), nil)
		if err != nil || s.Kind != inspect.Minimum || !floats.EqualApprox(s.X, slices.Repeat([]float64{-1}, n), 1e-7) {
			t.Fatalf("%s: %v, a %q at f = %g", given, err, s.Kind, s.F)
		}
		// One dense Hessian by differences takes 2n gradients, or 4n² values.
		if most := 2 * n; calls/len(p.Constraints) > most && (given != "Func" || calls/len(p.Constraints) > 3*most) {
			t.Errorf("%s: %d calls of each constraint", given, calls/len(p.Constraints))
		}
	}
}

func TestFromValuesASmallProblemRestrictsItsConstraintsToo(t *testing.T) {
	const n = 20
	p, calls := constrained.Problem{Objective: linear(1)}, 0
	for j := 0; j < n; j += 2 {
		g := func(x []float64) float64 { calls++; return x[j]*x[j] + x[j+1]*x[j+1] - 2 }
		p.Constraints = append(p.Constraints, constrained.Constraint{Function: optmath.Function{Func: g}})
	}
	s, err := constrained.Solve(t.Context(), p, make([]float64, n), nil)
	if err != nil || !floats.EqualApprox(s.X, slices.Repeat([]float64{-1}, n), 1e-7) || calls/len(p.Constraints) > 4*n*n {
		t.Errorf("%v at %v, after %d calls of each constraint", err, s.X, calls/len(p.Constraints))
	}
}

// At 0, z ≥ xy has no slope in x or y, and neither alone changes it. Yet z falls along x = −y.
func TestVariablesThatActOnlyTogetherStillShowASaddle(t *testing.T) {
	const n, x, y, z = 40, 3, 31, 17
	g := optmath.Function{Func: func(v []float64) float64 { return v[x]*v[y] - v[z] }}
	withGradient := g
	withGradient.Grad = func(grad, v []float64) { clear(grad); grad[x], grad[y], grad[z] = v[y], v[x], -1 }
	for _, g := range []optmath.Function{g, withGradient} {
		p := constrained.Problem{
			Objective:   optmath.Function{Func: func(v []float64) float64 { return v[z] + floats.Dot(v, v)/10 }},
			Constraints: []constrained.Constraint{{Function: g}},
		}
		if s, err := constrained.CheckKKT(t.Context(), p, make([]float64, n), nil, nil); err != nil || s.Kind != inspect.Saddle {
			t.Errorf("%v, a %q", err, s.Kind)
		}
	}
}

// On the constraint, f = x₁² + x₂² + 5x₁x₂ + …, though x₂ changes nothing while x₁ is 0.
func TestAVariableThatActsOnlyThroughAKnownOneStillShowsASaddle(t *testing.T) {
	p := constrained.Problem{
		Objective:   optmath.Function{Func: func(x []float64) float64 { return x[0] - x[1] + floats.Dot(x[1:], x[1:]) }},
		Constraints: []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return x[1]*(1+5*x[2]) - x[0] }}}},
	}
	for _, n := range []int{3, 8, 12, 40} {
		if s, err := constrained.CheckKKT(t.Context(), p, make([]float64, n), nil, nil); err != nil || s.Kind != inspect.Saddle {
			t.Errorf("%d variables: %v, a %q", n, err, s.Kind)
		}
	}
}

func TestAVariableThatAConstraintFeelsOnlyLaterIsNoticed(t *testing.T) {
	const n = 40
	// Flat in x[9] at the start, and again far out.
	bump := func(v float64) float64 { return max(0, 1-math.Abs(v-5)/2) }
	p := constrained.Problem{
		Objective: optmath.Function{Func: func(x []float64) float64 {
			return floats.Dot(x, x) - 8*x[9] - 4*x[0] // least at x[0] = 2, x[9] = 4
		}},
		Constraints: []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return x[0] + bump(x[9]) - 1 }}}},
	}
	// On x[0] = 1 − (x[9] − 3)/2, the minimum is at x[9] = 3.4.
	if s, err := constrained.Solve(t.Context(), p, make([]float64, n), nil); err != nil || !closeTo(s.X[9], 3.4) || !closeTo(s.X[0], 0.8) {
		t.Errorf("%v at %v", err, s.X)
	}
}
