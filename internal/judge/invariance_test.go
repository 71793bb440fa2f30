package judge_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
)

// known is a problem in U and V whose verdict follows from its form.
type known struct {
	problem string // the objective and the constraints, joined by semicolons
	start   [2]float64
	status  optmath.Status
	value   float64 // of a minimum
}

var knownProblems = []known{
	{"100(V-U^2)^2 + (1-U)^2", [2]float64{-1.2, 1}, optmath.Converged, 0},
	{"cosh(U-2) + (V-1)^4", [2]float64{0.5, 0}, optmath.Converged, 1},
	{"U^2 + (V^2-1)^2", [2]float64{0, 0}, optmath.Converged, 0},
	{"(V-U^2)(V-2U^2) + U^6", [2]float64{0, 0}, optmath.Converged, -1.0 / 432},
	{"(V-U^2)^2 + U^5 + U^6", [2]float64{0.5, 0.5}, optmath.Converged, -math.Pow(5.0/6, 5) / 6},
	{"(U+2V-1)^2", [2]float64{2, 3}, optmath.Converged, 0},
	{"(U^2+V^2-1)^2", [2]float64{0.3, 0.2}, optmath.Converged, 0},
	{"U^2*V + U^4 + V^4", [2]float64{0, 0}, optmath.Converged, -1.0 / 64},
	{"U^4 + V^4 - 3U^2*V^2", [2]float64{0, 0}, optmath.Unbounded, 0},
	{"1/(1+U^2) + V^2", [2]float64{1, 1}, optmath.Diverged, 0},
	{"(U-V)^2 + U", [2]float64{0, 0}, optmath.Unbounded, 0},
	{"U^2 + V^3", [2]float64{1, 1}, optmath.Unbounded, 0},
	{"(U-V)^2 + exp(U)", [2]float64{0, 0}, optmath.Diverged, 0},
	{"U + 2V; U^2+V^2 = 1", [2]float64{0.5, 0.5}, optmath.Converged, -math.Sqrt(5)},
	{"U; U^2+V^2 = 1; -1 <= U <= 1; -1 <= V <= 1", [2]float64{1, 0}, optmath.Converged, -1},
	{"-U*V; U+V <= 2; U >= 0; V >= 0", [2]float64{0, 0}, optmath.Converged, -1},
	{"U^4 + V^4; U+V >= 2", [2]float64{3, 0}, optmath.Converged, 2},
	{"V; V >= exp(U); U >= 3", [2]float64{4, 0}, optmath.Converged, math.Exp(3)},
	{"U + V; U^2+V^2 <= 1; (U-2.25)^2+V^2 <= 1", [2]float64{0, 1}, optmath.Infeasible, 0},
	{"U^4 + V^4; U+V = 1; U+V = 1.01", [2]float64{0, 0}, optmath.Infeasible, 0},
	{"U - V; V >= U^2", [2]float64{1, 2}, optmath.Unbounded, 0},
	{"V; V >= exp(U)", [2]float64{0, 2}, optmath.Diverged, 0},
	{"U^2 + V^2; (U-1)^2+(V-1)^2 <= 1; (U-1)^2+(V+1)^2 <= 1", [2]float64{0, 0}, optmath.Stalled, 0},
	{"(U-2)^2 + V^2; V <= (1-U)^3; U >= 0; V >= 0", [2]float64{0, 0}, optmath.Stalled, 0},
	{"U - V; V = U^2", [2]float64{1, 0}, optmath.Unbounded, 0},
}

// disguise is a change of variables, and of the units of f, that leaves a verdict as it is.
type disguise struct {
	origin, unit     [2]float64
	angle, scale     float64
	redundant, loose bool
	given            string // what the solvers get of the formula
}

var undisguised = disguise{unit: [2]float64{1, 1}, scale: 1}

func (d disguise) solvers(t *testing.T, k known) map[string]func() (optmath.Outcome, float64) {
	t.Helper()
	texts, start := d.apply(k)
	typed, err := formula.ParseProblem(texts[0], texts[1:]...)
	if err != nil {
		t.Fatal(err)
	}
	return solvers(t, typed, start, d.given)
}

func (d disguise) apply(k known) (texts []string, start []float64) {
	cos, sin := math.Cos(d.angle), math.Sin(d.angle)
	x := fmt.Sprintf("((x-(%v))/%v)", d.origin[0], d.unit[0])
	y := fmt.Sprintf("((y-(%v))/%v)", d.origin[1], d.unit[1])
	u, v := x, y
	if d.angle != 0 {
		u, v = fmt.Sprintf("((%v)*%s+(%v)*%s)", cos, x, sin, y), fmt.Sprintf("((%v)*%s-(%v)*%s)", cos, y, sin, x)
	}
	parts := strings.Split(k.problem, ";")
	parts[0] = fmt.Sprintf("%v*(%s)", d.scale, parts[0])
	if d.redundant && len(parts) > 1 {
		parts = append(parts, parts[1])
	}
	if d.loose && k.status != optmath.Unbounded && k.status != optmath.Diverged {
		parts = append(parts, fmt.Sprintf("x <= %v", d.origin[0]+1000*d.unit[0]))
	}
	for _, part := range parts {
		texts = append(texts, strings.NewReplacer("U", u, "V", v).Replace(part))
	}
	return texts, []float64{
		d.origin[0] + d.unit[0]*(cos*k.start[0]-sin*k.start[1]),
		d.origin[1] + d.unit[1]*(sin*k.start[0]+cos*k.start[1]),
	}
}

// check solves a problem by each solver, and fails the test on a false verdict.
func (d disguise) check(t *testing.T, k known) (runs, givenUp int) {
	t.Helper()
	for name, solve := range d.solvers(t, k) {
		outcome, f := solve()
		gaveUp := outcome.Status == optmath.Stalled || outcome.Status == optmath.IterationLimit
		if runs++; gaveUp && k.status != optmath.Stalled {
			givenUp++
			t.Logf("%s gave up on %q as %+v: %s", name, k.problem, d, outcome.Message)
		} else if outcome.Status != k.status && !gaveUp || k.status == optmath.Converged && math.Abs(f/d.scale-k.value) > 1e-6*max(1, k.value) {
			t.Errorf("%s on %q as %+v: f = %g, %+v", name, k.problem, d, f/d.scale, outcome)
		}
	}
	return runs, givenUp
}

// survives solves each known problem in disguises. No verdict may be false, and few may be given up.
func survives(t *testing.T, draw func(random *rand.Rand, d *disguise)) {
	t.Helper()
	random, runs, givenUp := rand.New(rand.NewPCG(*seed, 1)), 0, 0
	for _, k := range knownProblems {
		for range *disguises {
			d := undisguised
			d.given = *given
			draw(random, &d)
			tried, lost := d.check(t, k)
			runs, givenUp = runs+tried, givenUp+lost
		}
	}
	t.Logf("gave up %d of %d runs", givenUp, runs)
	if givenUp > runs/10 {
		t.Errorf("%d of %d runs were given up", givenUp, runs)
	}
}

// A wider search: go test ./internal/judge -run AVerdictSurvives -seed 7 -disguises 100 -given values.
var (
	seed      = flag.Uint64("seed", 1, "of the disguises")
	disguises = flag.Int("disguises", 10, "of each problem")
	given     = flag.String("given", "formula", "what the solvers get: formula, gradient or values")
)

// stripped leaves of a formula's function what a caller might have written by hand.
func stripped(f optmath.Function, given string) optmath.Function {
	switch given {
	case "gradient":
		return optmath.Function{Func: f.Func, Grad: f.Grad}
	case "values":
		return optmath.Function{Func: f.Func}
	}
	return f
}

func solvers(t *testing.T, typed *formula.Problem, start []float64, given string) map[string]func() (optmath.Outcome, float64) {
	all := map[string]func() (optmath.Outcome, float64){"sqp": func() (optmath.Outcome, float64) {
		p := constrained.FromFormula(typed)
		p.Objective = stripped(p.Objective, given)
		for i := range p.Constraints {
			p.Constraints[i].Function = stripped(p.Constraints[i].Function, given)
		}
		s, err := constrained.Solve(t.Context(), p, start, nil)
		if s == nil {
			t.Fatal(err)
		}
		return s.Outcome, s.F
	}}
	for name, method := range map[string]optmath.Method{"newton": newton.Guarded{}, "lbfgs": quasi.LBFGS{}} {
		if len(typed.Constraints) == 0 {
			all[name] = func() (optmath.Outcome, float64) {
				r, err := method.Minimize(t.Context(), stripped(typed.Objective.Function(), given), start, nil)
				if r == nil {
					t.Fatal(err)
				}
				return r.Outcome, r.F
			}
		}
	}
	return all
}

func power(random *rand.Rand, least, most int) float64 {
	return math.Pow10(least + random.IntN(most-least+1))
}

func TestAVerdictSurvivesAShiftOfTheOrigin(t *testing.T) {
	survives(t, func(random *rand.Rand, d *disguise) {
		for j := range d.origin {
			d.origin[j] = float64(random.IntN(19)-9) * power(random, 0, 7)
		}
	})
}

func TestAVerdictSurvivesAChangeOfUnits(t *testing.T) {
	survives(t, func(random *rand.Rand, d *disguise) {
		d.unit, d.scale = [2]float64{power(random, -15, 15), power(random, -15, 15)}, power(random, -15, 15)
	})
}

func TestAVerdictSurvivesARotation(t *testing.T) {
	survives(t, func(random *rand.Rand, d *disguise) { d.angle = 2 * math.Pi * random.Float64() })
}

func TestAVerdictSurvivesARedundantConstraintAndALooseBound(t *testing.T) {
	survives(t, func(random *rand.Rand, d *disguise) {
		d.redundant, d.loose = random.IntN(2) == 0, random.IntN(2) == 0
		d.origin[0], d.unit[1] = float64(random.IntN(100)), power(random, -2, 2)
	})
}

func TestAVerdictSurvivesAllOfThemAtOnce(t *testing.T) {
	survives(t, func(random *rand.Rand, d *disguise) {
		d.angle, d.scale = 2*math.Pi*random.Float64(), power(random, -6, 6)
		for j := range d.origin {
			d.unit[j] = power(random, -6, 6)
			d.origin[j] = float64(random.IntN(19)-9) * power(random, 0, 4) * d.unit[j]
		}
	})
}

func TestABestValueThatIsNotAttainedIsNeitherAnOptimumNorUnbounded(t *testing.T) {
	for _, k := range []known{
		{problem: "(2U-3V)^2 + exp(4U)"},
		{problem: "((U-40)*(V+9000)-1)^2 + (U-40)^2", start: [2]float64{41, -8999}},
		{problem: "V^2 + exp(-1000-U^2)", start: [2]float64{0, 1}},
		{problem: "U^2; exp(V) <= 0"},
		{problem: "V + 900000; V + 900000 >= exp(U+30000)", start: [2]float64{-30000, -899998}},
		{problem: "1e-8(V/1000); V/1000 >= exp(U/1e-6)", start: [2]float64{1e-6, 3000}},
		{problem: "U^2; U*V >= 1", start: [2]float64{1.4, 3}},
		{problem: "U^2; U*V >= 1", start: [2]float64{1.9, 3}},
		{problem: "U; U*V >= 1; V >= 0", start: [2]float64{1, 2}},
		{problem: "U; U*V >= 1; V >= 0; U >= 0", start: [2]float64{1, 2}},
		{problem: "V; U*(V-1) >= 1; U >= 0; V >= 1", start: [2]float64{1, 3}},
		{problem: "V^2; exp(U) <= V"},
		{problem: "V; exp(U) + V <= 1; V >= 1", start: [2]float64{1, 1}},
		{problem: "V^2 + (U+84)^2; exp(U) + V <= 0; V >= 0", start: [2]float64{1, 1}},
	} {
		for name, solve := range undisguised.solvers(t, k) {
			if outcome, _ := solve(); outcome.Status == optmath.Converged || outcome.Status == optmath.Unbounded {
				t.Errorf("%s on %q: %+v", name, k.problem, outcome)
			}
		}
	}
}

func TestACurvatureThatIsRoundingProvesNoMinimum(t *testing.T) {
	asymptote := known{problem: "V; V >= exp(U)", start: [2]float64{0, 2}}
	for _, d := range []disguise{
		{origin: [2]float64{-20, 2000}, unit: [2]float64{1, 1}, angle: 2.1231159928740126, scale: 1e6},
		{origin: [2]float64{9e7, 90}, unit: [2]float64{1e6, 10}, angle: 2.2821548995063017, scale: 1},
	} {
		if outcome, _ := d.solvers(t, asymptote)["sqp"](); outcome.Status == optmath.Converged {
			t.Errorf("as %+v: %+v", d, outcome)
		}
	}
}

func TestABoundThatTouchesACurveMakesNoMinimumBesideIt(t *testing.T) {
	typed, err := formula.ParseProblem("0.001*(x/1e-13)", "(x/1e-13)^2+(y/1e-14)^2 = 1", "-1 <= x/1e-13 <= 1", "-1 <= y/1e-14 <= 1")
	if err != nil {
		t.Fatal(err)
	}
	if outcome, f := solvers(t, typed, []float64{1e-13, 0}, "formula")["sqp"](); outcome.Status == optmath.Converged && math.Abs(f+0.001) > 1e-9 {
		t.Errorf("f = %g, want -0.001: %+v", f, outcome)
	}
}

func TestOneFallingVariableIsFoundAmongManyFlatOnes(t *testing.T) {
	for _, text := range []string{
		"var x[500]; min sum(x^4) - 2x[3]^4 s.t. -1 <= x <= 1",
		"var x[300]; min sum(x^4) - 2x[290]^4 s.t. -1 <= x <= 1",
		"var x[50], y[50]; min sum(y) + sum(x^4) - 2x[7]^4 s.t. y >= 0; -1 <= x <= 1; start y = 1",
	} {
		typed, err := formula.Read(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if s, err := constrained.SolveFormula(t.Context(), typed, typed.Start, nil); err != nil || math.Abs(s.F+1) > 1e-6 {
			t.Errorf("%s: f = %g: %v", text, s.F, err)
		}
	}
}
