package constrained_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/sparse"
)

func readLarge(t *testing.T, text string) (constrained.Problem, []float64) {
	t.Helper()
	typed, err := formula.Read(strings.ReplaceAll(text, "; ", "\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return constrained.FromFormula(typed), typed.Start
}

var byInteriorPoint = constrained.Options{Method: constrained.NonlinearInteriorPoint}

const (
	sphere = "var x[1..900]; minimize sum(i = 1..900, x[i]); subject to; sum(i = 1..900, x[i]^2) = 1"
	// The fastest way to go a length of 1 from rest to rest, with a force of at most 1, takes 2.
	fastest = "let N = 400; var x[0..N]; var v[0..N]; var u[1..N]; var T; minimize T; subject to; " +
		"x[i] = x[i-1] + T/N*(v[i] + v[i-1])/2 for i = 1..N; v[i] = v[i-1] + T/N*u[i] for i = 1..N; -1 <= u[i] <= 1 for i = 1..N; " +
		"T >= 0.1; x[0] = 0; v[0] = 0; x[N] = 1; v[N] = 0; start T = 3; start v[i] = 0.3 for i = 0..N"
)

func TestLargeProblemsGetTheirKnownAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		status optmath.Status
		f      float64
	}{
		"a dense row":       {sphere, optmath.Converged, -30},
		"a free final time": {fastest, optmath.Converged, 2},
		"a start at a saddle point": {"var x[1..600]; minimize sum(i = 1..600, (x[i]^2 - 1)^2); subject to; x[1] = x[2]",
			optmath.Converged, 0},
		"a redundant row and a logarithm": {"var P[1..30, 1..30]; minimize sum(i = 1..30, j = 1..30, P[i,j]*log(P[i,j])); subject to; " +
			"sum(j = 1..30, P[i,j]) = 1 for i = 1..30; sum(i = 1..30, P[i,j]) = 1 for j = 1..30; P >= 0",
			optmath.Converged, -30 * math.Log(30)},
		"a flat direction": {"var x[1..601]; minimize sum(i = 2..601, exp(x[i] - x[i-1]) - x[i] + x[i-1]); subject to; x[2] - x[1] <= 1",
			optmath.Converged, 600},
		"an endless fall": {"var x[1..300]; var y[1..300]; minimize sum(i = 1..300, (x[i] - 1)^4 - y[i]); subject to; y[i] >= x[i]^2 for i = 1..300",
			optmath.Unbounded, 0},
		"balls that do not meet": {"var x[1..600]; minimize x[1]; subject to; sum(i = 1..600, x[i]^2) <= 1; sum(i = 1..600, (x[i] - 1)^2) <= 1",
			optmath.Infeasible, 0},
		"linear rows that conflict": {"var x[0..600]; minimize sum(i = 0..600, exp(x[i])); subject to; x[i] >= x[i-1] + 1 for i = 1..600; x[600] <= x[0]",
			optmath.Infeasible, 0},
		"bounds that cross": {"var x[1..600]; minimize sum(i = 1..600, exp(x[i])); subject to; x >= 1; x[7] <= 0", optmath.Infeasible, 0},
	} {
		p, x0 := readLarge(t, c.text)
		s, err := constrained.Solve(t.Context(), p, x0, nil)
		if s == nil || s.Status != c.status || s.Method != constrained.NonlinearInteriorPoint {
			t.Errorf("%s: %v, want %s", name, err, c.status)
		} else if err == nil && math.Abs(s.F-c.f) > 1e-8*max(1, math.Abs(c.f)) {
			t.Errorf("%s: f = %.12g, want %.12g", name, s.F, c.f)
		}
	}
}

func TestDidosProblemIsSolvedOnAFineGrid(t *testing.T) {
	// An arc of length 2π/3 over a chord of 2 has the radius 2, and encloses 2π/3 − √3.
	const dido = "let N = 1000; var y[0..N]; minimize -sum(i = 1..N, y[i] + y[i-1])/N; subject to; y[0] = 0; y[N] = 0; " +
		"sum(i = 1..N, sqrt((2/N)^2 + (y[i] - y[i-1])^2)) "
	for _, rest := range []string{"= 2*pi/3", "<= 2*pi/3", "= 2*pi/3; start y[i] = 0.1*sin(pi*i/N) for i = 0..N"} {
		p, x0 := readLarge(t, dido+rest)
		if s, err := constrained.Solve(t.Context(), p, x0, nil); err != nil || math.Abs(s.F+2*math.Pi/3-math.Sqrt(3)) > 1e-6 {
			t.Errorf("%s: f = %.8g, %v", rest, s.F, err)
		}
	}
}

func TestABoundThatHoldsWithoutAForceDoesNotHideAMinimum(t *testing.T) {
	// Goddard's rocket comes to rest at its highest point, where v ≥ 0 is active and has no multiplier.
	p, x0 := readLarge(t, "let N = 400; var h[0..N]; var v[0..N]; var m[0..N]; var T[0..N]; var s; minimize -h[N]; subject to; "+
		"h[i] = h[i-1] + s/2*(v[i] + v[i-1]) for i = 1..N; m[i] = m[i-1] - s*(T[i] + T[i-1]) for i = 1..N; "+
		"v[i] = v[i-1] + s/2*sum(j = i-1..i, (T[j] - 310*v[j]^2*exp(-500*(h[j] - 1)))/m[j] - 1/h[j]^2) for i = 1..N; "+
		"h >= 1; v >= 0; 0.6 <= m <= 1; 0 <= T <= 3.5; s >= 0; h[0] = 1; v[0] = 0; m[0] = 1; m[N] = 0.6; start h[i] = 1 for i = 0..N; "+
		"start v[i] = i/N*(1 - i/N) for i = 0..N; start m[i] = 1 - 0.4*i/N for i = 0..N; start T[i] = 1.75 for i = 0..N; start s = 1/N")
	const height = 1.0128366 // by Ipopt
	if s, err := constrained.Solve(t.Context(), p, x0, nil); err != nil || math.Abs(s.F+height) > 1e-7 || s.Kind != optmath.Minimum {
		t.Errorf("f = %.8g, %s, %v", s.F, s.Kind, err)
	}
}

func TestAnInflectionInALargeProblemIsNoMinimum(t *testing.T) {
	// The last control enters f as sin u − u, which is level at the start and falls without end.
	p, x0 := readLarge(t, "let N = 3000; var x[0..N]; var u[1..N]; minimize sum(i = 1..N, sin(u[i]))/N - x[N]; subject to; "+
		"x[i] = x[i-1] + (u[i] + cos(x[i-1])/10)/N for i = 1..N; x[0] = 0")
	options := constrained.Options{Settings: optmath.Settings{MaxIterations: 30}}
	if s, err := constrained.Solve(t.Context(), p, x0, &options); err == nil {
		t.Errorf("%s at f = %g", s.Status, s.F)
	}
}

func TestTheCheckOfALargeProblemTellsItsPointsApart(t *testing.T) {
	p, _ := readLarge(t, sphere)
	for entry, want := range map[float64]optmath.PointKind{-1.0 / 30: optmath.Minimum, 1.0 / 30: optmath.Maximum} {
		x := slices.Repeat([]float64{entry}, 900)
		for _, lambda := range [][]float64{nil, {-1 / (2 * entry)}} {
			if s, err := constrained.CheckKKT(t.Context(), p, x, lambda, nil); err != nil || s.Kind != want || !s.LICQ {
				t.Errorf("at %g with λ = %v: %v, %v, want %s", entry, lambda, s.Kind, err, want)
			}
		}
		if _, err := constrained.CheckKKT(t.Context(), p, x, []float64{1}, nil); !errors.Is(err, optmath.ErrNotSatisfied) {
			t.Errorf("a wrong multiplier: %v", err)
		}
		x[0] = -x[0]
		if _, err := constrained.CheckKKT(t.Context(), p, x, nil, nil); !errors.Is(err, optmath.ErrNotSatisfied) {
			t.Errorf("a feasible point that is no optimum: %v", err)
		}
	}
	p, x0 := readLarge(t, fastest)
	s, _ := constrained.Solve(t.Context(), p, x0, nil)
	for _, lambda := range [][]float64{nil, s.Lambda} {
		if _, err := constrained.CheckKKT(t.Context(), p, s.X, lambda, nil); err != nil {
			t.Errorf("the solver's own answer: %v", err)
		}
	}
}

func TestTheInteriorPointMethodSolvesThePublishedProblemsWithItsGuards(t *testing.T) {
	options, notes, published := byInteriorPoint, map[string]bool{}, 0
	options.Observer = func(it optmath.Iteration) {
		for note := range strings.SplitSeq(it.Note, "; ") {
			notes[strings.TrimRight(note, " +-.e0123456789")] = true
		}
	}
	problems := publishedProblems(t)
	for _, p := range problems {
		s, err := constrained.Solve(t.Context(), typedProblem(t, p.Objective, p.Constraints...), p.Start, &options)
		if err != nil && p.Name != "hs013" { // its minimum is a cusp, and has no multipliers
			t.Errorf("%s: %v", p.Name, err)
		} else if s.F < p.Minimum || closeTo(s.F, p.Minimum) {
			published++
		}
	}
	if published < len(problems)*9/10 {
		t.Errorf("%d of %d reach the published minimum, and not another", published, len(problems))
	}
	for _, guard := range []string{"restoration", "second-order correction", "Hessian shifted by", "dependent constraints"} {
		if !notes[guard] {
			t.Errorf("the observer never saw %q", guard)
		}
	}
}

func TestTheDefaultTurnsToSQPWhereTheInteriorPointMethodJams(t *testing.T) {
	// The example of Wächter and Biegler (Math. Program. 88, 2000), with enough other variables to count as large.
	p, x0 := readLarge(t, "var w[1..60]; minimize x + sum(i = 1..60, w[i]^2); subject to; x^2 - y = 1; x - z = 0.5; y >= 0; z >= 0; "+
		"start x = -2; start y = 1; start z = 1")
	if s, _ := constrained.Solve(t.Context(), p, x0, &byInteriorPoint); s.Status != optmath.Infeasible || s.Proved {
		t.Errorf("alone: %s, proved %v", s.Status, s.Proved)
	}
	var methods []string
	watched := constrained.Options{Settings: optmath.Settings{Observer: func(it optmath.Iteration) { methods = append(methods, it.Method) }}}
	s, err := constrained.Solve(t.Context(), p, x0, &watched)
	if err != nil || !closeTo(s.F, 1) || !slices.Equal(slices.Compact(methods), []string{"interior-point", "sqp"}) {
		t.Errorf("f = %g, %v", s.F, err)
	}
}

// planted is a convex problem whose minimum and multipliers were drawn first:
// minimize ½‖x − target‖² subject to x[i]² + x[i+1]² ≤ limit[i] and x ≥ 0.
func planted(seed uint64, n int) (p constrained.Problem, x, lambda []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	x, lambda = make([]float64, n), make([]float64, n-1)
	target, limit := make([]float64, n), make([]float64, n-1)
	for j := range x {
		target[j] = 2*random.Float64() - 0.5
		x[j] = max(target[j], 0)
	}
	var b sparse.Builder
	for i := range limit {
		if limit[i] = x[i]*x[i] + x[i+1]*x[i+1]; x[i+1] > 0 && x[i] > 0 && random.IntN(2) == 0 {
			lambda[i] = random.Float64()
		} else {
			limit[i] += random.Float64()
		}
		target[i], target[i+1] = target[i]+2*lambda[i]*x[i], target[i+1]+2*lambda[i]*x[i+1]
		b.Add(i, i, 1)
		b.Add(i, i+1, 1)
	}
	p.Lower = make([]float64, n)
	p.Objective.Func = func(x []float64) float64 { return math.Pow(floats.Distance(x, target, 2), 2) / 2 }
	p.Objective.Grad = func(grad, x []float64) { floats.SubTo(grad, x, target) }
	p.Vector.Outputs, p.Vector.JacobianPattern = n-1, b.Build(n-1, n)
	p.Vector.Func = func(dst, x []float64) {
		if slices.Min(x) < 0 {
			panic("a call outside the bounds")
		}
		for i := range dst {
			dst[i] = x[i]*x[i] + x[i+1]*x[i+1] - limit[i]
		}
	}
	p.Vector.Jacobian = func(entries, x []float64) {
		for e := range entries {
			entries[e] = 2 * x[(e+1)/2]
		}
	}
	return p, x, lambda
}

func TestAVectorOfConstraintsReachesAPlantedMinimumWithAnyDerivatives(t *testing.T) {
	for seed := range uint64(24) {
		n := []int{5, 30, 450}[seed%3]
		p, x, lambda := planted(seed, n)
		options := byInteriorPoint
		switch seed / 3 % 4 {
		case 1:
			p.Vector.Jacobian = nil
		case 2: // and a single constraint, which is slack
			p.Constraints = []constrained.Constraint{{Function: optmath.Function{Func: func(x []float64) float64 { return x[0]*x[n-1] - 9 }}}}
			lambda = append(lambda, 0)
		case 3:
			options.Method = ""
		}
		s, err := constrained.Solve(t.Context(), p, make([]float64, n), &options)
		if err != nil || !floats.EqualApprox(s.X, x, 1e-6) || !floats.EqualApprox(s.Lambda, lambda, 1e-4) {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestADenseHessianIsLearntFromTheSteps(t *testing.T) {
	// log Σ exp x + ½‖x‖² is symmetric, so on Σx = n its minimum is at x = 1.
	const n = 450
	p := constrained.Problem{Objective: optmath.Function{
		Func: func(x []float64) float64 { return floats.LogSumExp(x) + floats.Dot(x, x)/2 },
		Grad: func(grad, x []float64) {
			total := floats.LogSumExp(x)
			for j, v := range x {
				grad[j] = math.Exp(v-total) + v
			}
		},
	}}
	p.Vector.Outputs, p.Vector.Equality = 1, []bool{true}
	p.Vector.Func = func(dst, x []float64) { dst[0] = floats.Sum(x) - n }
	p.Vector.Jacobian = func(entries, _ []float64) { floats.Span(entries, 1, 1) }
	s, err := constrained.Solve(t.Context(), p, floats.Span(make([]float64, n), -5, 9), nil)
	if err != nil || s.Kind != optmath.Minimum || !floats.EqualApprox(s.X, slices.Repeat([]float64{1}, n), 1e-6) {
		t.Errorf("%v, %s", err, s.Kind)
	}
}

func TestTheInteriorPointMethodCallsNothingOnceItIsCanceled(t *testing.T) {
	for limit := 1; limit < 600; limit += 1 + limit/8 {
		p, x, _ := planted(1, 60)
		ctx, cancel := context.WithCancel(t.Context())
		calls, values, slopes := 0, p.Vector.Func, p.Objective.Grad
		count := func() {
			if calls++; calls == limit {
				cancel()
			}
		}
		p.Vector.Func = func(dst, x []float64) { count(); values(dst, x) }
		p.Objective.Grad = func(grad, x []float64) { count(); slopes(grad, x) }
		s, err := constrained.Solve(ctx, p, make([]float64, len(x)), &byInteriorPoint)
		if cancel(); calls > limit || s == nil || calls == limit && !errors.Is(err, optmath.ErrCanceled) {
			t.Errorf("canceled at call %d: %d calls, %v", limit, calls, err)
		}
	}
}

func TestAWarmStartFromTheAnswerNeedsFewIterations(t *testing.T) {
	p, x, _ := planted(2, 450)
	cold, _ := constrained.Solve(t.Context(), p, make([]float64, len(x)), nil)
	warm, err := constrained.Solve(t.Context(), p, cold.X, &constrained.Options{Warm: cold})
	if err != nil || warm.Iterations > 3 {
		t.Errorf("%d iterations after %d, %v", warm.Iterations, cold.Iterations, err)
	}
}

func TestAFaultyVectorIsRefusedByName(t *testing.T) {
	lower := &sparse.CSR{Rows: 3, Cols: 3, Start: []int{0, 0, 1, 1}, Index: []int32{0}}
	for want, spoil := range map[string]func(*constrained.VectorConstraints, *constrained.Options){
		"Vector has no Func":    func(v *constrained.VectorConstraints, _ *constrained.Options) { v.Func = nil },
		"Vector.Outputs":        func(v *constrained.VectorConstraints, _ *constrained.Options) { v.Outputs = -1 },
		"Vector.Equality has 1": func(v *constrained.VectorConstraints, _ *constrained.Options) { v.Equality = []bool{true} },
		"must be 2 × 3":         func(v *constrained.VectorConstraints, _ *constrained.Options) { v.JacobianPattern = lower },
		"out of order":          func(v *constrained.VectorConstraints, _ *constrained.Options) { v.JacobianPattern.Index[0] = 2 },
		"Options.Warm.Lambda":   func(_ *constrained.VectorConstraints, o *constrained.Options) { o.Warm = &constrained.Solution{} },
		"constraint 1 is not finite": func(v *constrained.VectorConstraints, _ *constrained.Options) {
			v.Func = func(dst, _ []float64) { dst[1] = math.NaN() }
		},
		"upper triangle": func(v *constrained.VectorConstraints, _ *constrained.Options) {
			v.Hess, v.HessPattern = func(_, _, _ []float64) {}, func() *sparse.CSR { return lower }
		},
	} {
		p, x, _ := planted(1, 3)
		options := byInteriorPoint
		spoil(&p.Vector, &options)
		if _, err := constrained.Solve(t.Context(), p, x, &options); !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestAStartNearAFarBoundIsNotPushedOutOfTheDomain(t *testing.T) {
	p := typedProblem(t, "y", "y >= exp(x + 6e6)", "x >= 3 - 6e6")
	s, err := constrained.Solve(t.Context(), p, []float64{4 - 6e6, 0}, &constrained.Options{Method: constrained.NonlinearInteriorPoint})
	if err != nil || math.Abs(s.F-math.Exp(3)) > 1e-4 {
		t.Errorf("%+v: %v", s, err)
	}
}

func TestAPatternThatLacksAnEntryIsRefused(t *testing.T) {
	const n = 300
	for _, lacking := range []bool{false, true} {
		var pattern sparse.Builder
		for i := range n - 1 {
			if pattern.Add(i, i, 1); i != 70 || !lacking {
				pattern.Add(i, i+1, 1)
			}
		}
		p := constrained.Problem{Objective: optmath.Function{Func: floats.Sum, Grad: func(grad, _ []float64) {
			for j := range grad {
				grad[j] = 1
			}
		}}}
		p.Vector.Outputs, p.Vector.JacobianPattern = n-1, pattern.Build(n-1, n)
		p.Vector.Func = func(c, x []float64) { // which has no slope at the start
			for i := range c {
				c[i] = x[i]*x[i] + x[i+1]*x[i+1] - 1
			}
		}
		_, err := constrained.Solve(t.Context(), p, make([]float64, n), nil)
		if refused := errors.Is(err, optmath.ErrBadInput) && strings.Contains(err.Error(), "output 70 depends on x[71]"); refused != lacking {
			t.Errorf("lacking an entry: %v, error: %v", lacking, err)
		}
	}
}
