package run_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/optimize/functions"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/run"
)

func TestASlopingValleyIsUnbounded(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		for _, text := range []string{"(x-y)^2 + x", "(x+2y-1)^2 + x", "1e-9((x-y)^2 - 3y)"} {
			if r := solve(t, m, parse(t, text), 0, 0); r.Status != optmath.Unbounded {
				t.Errorf("%s: %+v", text, r.Outcome)
			}
		}
	})
}

func TestAValleyThatLevelsOffIsNotUnbounded(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		if r := solve(t, m, parse(t, "(x-y)^2 + 1/(1+x^2)"), 0.5, 0.2); r.Status != optmath.Stalled && r.Status != optmath.Diverged {
			t.Errorf("%+v", r.Outcome)
		}
	})
}

// Fewer squares than variables leave a flat direction, along which the last term falls.
func TestNoSlopingValleyIsCalledConverged(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		rng := rand.New(rand.NewPCG(5, 6))
		for trial := range 30 {
			n := []int{2, 2, 3, 5, 30}[trial%5]
			start, terms := make([]float64, n), []string{fmt.Sprintf("%gx0", math.Pow(10, float64(rng.IntN(7)-4)))}
			for i := 1; i < n; i++ {
				form := []string{"(x%[1]d - %.2[3]fx%[2]d - 1)^2", "x%[1]d^2 - 2*%.2[3]fx%[1]d*x%[2]d + %.2[3]f^2x%[2]d^2", "sqrt(1 + (x%[1]d - %.2[3]fx%[2]d)^2)"}[trial%3]
				terms, start[i] = append(terms, fmt.Sprintf(form, i, i-1, 0.8+0.4*rng.Float64())), float64(trial%2)*rng.NormFloat64()
			}
			f := parse(t, strings.Join(terms, " + "))
			for k, given := range []optmath.Function{f, {Func: f.Func, Grad: f.Grad}} {
				r, _ := m.Minimize(t.Context(), given, start, &optmath.Settings{MaxIterations: 1000})
				if r.Status == optmath.Converged {
					t.Errorf("%v in %d variables, derivatives %d: x0 = %g: %+v", terms[:2], n, 2-k, r.X[0], r.Outcome)
				}
			}
		}
	})
}

func TestAFarMinimumInAValleyIsStillFound(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m optmath.Method) {
		wantMinimum(t, "a weak floor", solve(t, m, parse(t, "(x-y)^2 + 1e-9(x-1e9)^2"), 0, 0), []float64{1e9, 1e9}, 1e-9)
		if r := solve(t, m, parse(t, "(x+y-1e18)^2"), 0, 0); r.Status != optmath.Converged {
			t.Errorf("a far line of minima: %+v", r.Outcome)
		}
	})
}

// Beside the offset, the values say nothing, and the judge must go by the slopes. The Newton
// step itself leaves the curved floor a little; each stride beyond it would cost a hundredfold.
func TestTheJudgeDoesNotStrideUpAWallThatAnOffsetHides(t *testing.T) {
	p := functions.PowellBadlyScaled{}
	f := inUnits(p, 2, 1, 1e12, 1)
	for y := 8.0; y < 8.8; y += 0.0005 {
		at := deriv.NewPoint(2)
		at.X[0], at.X[1] = 1e-4/y, y // on the floor of the valley
		at.F = f.Func(at.X)
		f.Grad(at.Grad, at.X)
		verdict, _ := run.Judge(t.Context(), f, []float64{0, 1}, at, optmath.Settings{Tolerance: 1e-10, MaxMemory: 1 << 30})
		if verdict.Better == nil || p.Func(verdict.Better.X) > 10*p.Func(at.X) {
			t.Fatalf("from %v: %+v", at.X, verdict.Better)
		}
	}
}
