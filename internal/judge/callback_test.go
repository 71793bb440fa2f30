package judge_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// The point of the unit disc that is nearest to (2, 1) is (2, 1)/√5.
func TestAModelWithFewDigitsIsSolvedAsFarAsTheyAllow(t *testing.T) {
	for name, round := range map[string]func(float64) float64{
		"six decimals": func(v float64) float64 { return math.Round(1e6*v) / 1e6 },
		"float32":      func(v float64) float64 { return float64(float32(v)) },
	} {
		for _, start := range [][]float64{{0, 0}, {0.5, 0.5}, {-3, 4}} {
			calls := 0
			p := constrained.Problem{
				Objective:   optmath.Function{Func: func(x []float64) float64 { calls++; return round((x[0]-2)*(x[0]-2) + (x[1]-1)*(x[1]-1)) }},
				Constraints: []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return round(floats.Dot(x, x) - 1) }}}},
			}
			s, err := constrained.Solve(t.Context(), p, start, nil)
			if err != nil || floats.Distance(s.X, []float64{2 / math.Sqrt(5), 1 / math.Sqrt(5)}, 2) > 1e-3 || calls > 2000 || !strings.Contains(s.Message, "noise") {
				t.Errorf("%s from %v: at %v after %d calls: %s", name, start, s.X, calls, s.Message)
			}
		}
	}
}

// The data bend slightly upwards, so a(1 − exp(−t/τ)) only gains as τ grows. The one minimum has τ < 0.
func TestAFitWhoseParameterRunsAwayDoesNotConverge(t *testing.T) {
	e, err := formula.Parse("(a(1-exp(-1/tau))-1.01)^2 + (a(1-exp(-2/tau))-1.98)^2 + (a(1-exp(-3/tau))-3.02)^2 + (a(1-exp(-4/tau))-4.03)^2")
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []optmath.Method{newton.TrustRegion{}, newton.Guarded{}, quasi.LBFGS{}, quasi.BFGS{}} {
		for _, f := range []optmath.Function{e.Function(), {Func: e.Function().Func, Grad: e.Function().Grad}} {
			for _, start := range [][]float64{{1, 1}, {10, 5}, {100, 300}} {
				if r, err := method.Minimize(t.Context(), f, start, &optmath.Settings{MaxIterations: 3000}); err == nil && (r.X[1] > 0 || r.X[1] < -1000) {
					t.Errorf("%T from %v: at %v: %s", method, start, r.X, r.Message)
				}
			}
		}
	}
}

func TestAnAsymptoteIsNoMinimumFromValuesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, f := range map[string]func(x []float64) float64{
		"at 0":      func(x []float64) float64 { return 1/(1+x[0]*x[0]) + x[1]*x[1] },
		"fused":     func(x []float64) float64 { return math.FMA(x[1], x[1], 1/math.FMA(x[0], x[0], 1)) },
		"elsewhere": func(x []float64) float64 { return 3 + math.Exp(-x[0]) + (x[1]-2)*(x[1]-2) },
	} {
		for range 100 {
			start := []float64{3 * random.Float64(), 3 * random.Float64()}
			if r, err := (quasi.LBFGS{}).Minimize(t.Context(), optmath.Function{Func: f}, start, nil); err == nil {
				t.Fatalf("%s from %v: at %v: %s", name, start, r.X, r.Message)
			}
		}
	}
}

// minimizers returns every way to minimize a function, as far as its error.
func minimizers() map[string]func(ctx context.Context, f optmath.Function, x0 []float64, s optmath.Settings) error {
	all := map[string]func(context.Context, optmath.Function, []float64, optmath.Settings) error{}
	for name, method := range map[string]optmath.Method{
		"newton": newton.Guarded{}, "trust-region": newton.TrustRegion{}, "newton-cg": newton.CG{}, "pure": newton.Pure{},
		"bfgs": quasi.BFGS{}, "lbfgs": quasi.LBFGS{}, "cg": firstorder.CG{}, "descent": firstorder.Descent{},
		"adam": firstorder.Descent{Rule: firstorder.NewAdam(0.01)},
	} {
		all[name] = func(ctx context.Context, f optmath.Function, x0 []float64, s optmath.Settings) error {
			_, err := method.Minimize(ctx, f, x0, &s)
			return err
		}
	}
	for _, method := range constrained.Methods() {
		all[string(method)] = func(ctx context.Context, f optmath.Function, x0 []float64, s optmath.Settings) error {
			p := constrained.Problem{Objective: f, Bounds: optmath.Bounds{Lower: slices.Repeat([]float64{-9}, len(x0))}}
			if method != constrained.ProjectedGradient {
				p.Constraints = []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return f.Func(x) - 1e6 }}}}
			}
			_, err := constrained.Solve(ctx, p, x0, &constrained.Options{Settings: s, Method: method})
			return err
		}
	}
	return all
}

func bumpy(x []float64) (sum float64) {
	for j, entry := range x {
		sum += math.Cosh(entry-float64(j)/10) + entry*x[0]/100
	}
	return sum
}

func TestNoCallIsMadeOnceTheContextHasEnded(t *testing.T) {
	for name, minimize := range minimizers() {
		for _, last := range []int{1, 2, 10, 75, 300, 700} {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			err := minimize(ctx, optmath.Function{Func: func(x []float64) float64 {
				if calls++; calls == last {
					cancel()
				}
				return bumpy(x)
			}}, make([]float64, 30), optmath.Settings{})
			if cancel(); calls != last || !errors.Is(err, context.Canceled) {
				t.Errorf("%s, canceled in call %d: %d calls, %v", name, last, calls, err)
			}
		}
	}
}

func TestABudgetOfEvaluationsIsKept(t *testing.T) {
	for name, minimize := range minimizers() {
		calls := 0
		f := optmath.Function{Func: func(x []float64) float64 { calls++; return bumpy(x) }}
		// The constraint calls the function as often again.
		if err := minimize(t.Context(), f, make([]float64, 30), optmath.Settings{MaxEvaluations: 100}); calls > 400 || !errors.Is(err, optmath.ErrIterationLimit) {
			t.Errorf("%s: %d calls, %v", name, calls, err)
		}
	}
}

func TestTheStatusOfAGonumProblemEndsTheRun(t *testing.T) {
	failure := errors.New("the simulator failed")
	for name, minimize := range minimizers() {
		calls := 0
		f := optmath.FromGonum(optimize.Problem{
			Func: func(x []float64) float64 { calls++; return bumpy(x) },
			Status: func() (optimize.Status, error) {
				if calls < 20 {
					return optimize.NotTerminated, nil
				}
				return optimize.Failure, failure
			},
		})
		if err := minimize(t.Context(), f, make([]float64, 5), optmath.Settings{}); calls != 20 || !errors.Is(err, failure) || !errors.Is(err, optmath.ErrCanceled) {
			t.Errorf("%s: %d calls, %v", name, calls, err)
		}
	}
}

func TestAStartOfTheWrongLengthIsRefused(t *testing.T) {
	e, err := formula.Parse("x^2 + y^2")
	if err != nil {
		t.Fatal(err)
	}
	for name, minimize := range minimizers() {
		if err := minimize(t.Context(), e.Function(), []float64{1, 2, 3}, optmath.Settings{}); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheHessianOfASmallVariableNeedsNoStart(t *testing.T) {
	f := optmath.Function{Func: func(x []float64) float64 { return math.Exp(1e6*x[0]) + math.Log(x[1]) + x[2]*x[2] }}
	r, err := inspect.Point(t.Context(), f, []float64{1e-6, 2e-6, 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for j, want := range []float64{1e12 * math.E, -0.25e12, 2} {
		if got := r.Hessian.At(j, j); math.Abs(got/want-1) > 1e-4 {
			t.Errorf("entry %d is %g, want %g", j, got, want)
		}
	}
}

func TestACurvatureThatDifferencesMakeUpProvesNoMinimum(t *testing.T) {
	peano := optmath.Function{Func: func(p []float64) float64 {
		square, y := p[0]*p[0], p[1]+900000
		return (y-square)*(y-2*square) + square*square*square
	}}
	r, _ := quasi.LBFGS{}.Minimize(t.Context(), peano, []float64{0, -900000}, nil)
	if r.Status == optmath.Converged && math.Abs(r.F+1.0/432) > 1e-6 {
		t.Errorf("f = %g: %+v", r.F, r.Outcome)
	}
}

func TestAnAsymptoteSeenThroughDifferencesIsNeitherAnOptimumNorUnbounded(t *testing.T) {
	for _, c := range []struct{ originX, originY, unitX, unitY float64 }{{-500, -5e6, 1, 1}, {99, 0, 1, 10}, {0, 0, 1e10, 1e6}} {
		softplus := optmath.Function{Func: func(p []float64) float64 {
			x, y := (p[0]-c.originX)/c.unitX, (p[1]-c.originY)/c.unitY
			return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) + y*y
		}}
		r, _ := quasi.LBFGS{}.Minimize(t.Context(), softplus, []float64{c.originX + c.unitX, c.originY + c.unitY}, nil)
		if r.Status == optmath.Converged || r.Status == optmath.Unbounded {
			t.Errorf("%+v: %+v", c, r.Outcome)
		}
	}
}

func TestAnAsymptoteOfAConstraintWithoutAHessianIsNoOptimum(t *testing.T) {
	p := constrained.Problem{
		Objective: optmath.Function{
			Func: func(p []float64) float64 { return p[1] / 100 },
			Grad: func(grad, _ []float64) { grad[0], grad[1] = 0, 0.01 },
		},
		Constraints: []constrained.Constraint{{Function: optmath.Function{
			Func: func(p []float64) float64 { return math.Exp(p[0]-53) - p[1]/100 },
			Grad: func(grad, p []float64) { grad[0], grad[1] = math.Exp(p[0]-53), -0.01 },
		}}},
	}
	if s, _ := constrained.Solve(t.Context(), p, []float64{53, 200}, nil); s.Status == optmath.Converged {
		t.Errorf("at %v: %+v", s.X, s.Outcome)
	}
}
