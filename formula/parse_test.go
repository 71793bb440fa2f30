package formula

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/optmath/optmath"
)

func mustParse(t testing.TB, text string) *Expr {
	t.Helper()
	return mustParseProblem(t, text).Objective
}

func mustParseProblem(t testing.TB, objective string, constraints ...string) *Problem {
	t.Helper()
	p, err := ParseProblem(objective, constraints...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

func TestFormulasMeanWhatATextbookMeans(t *testing.T) {
	for _, c := range []struct {
		text, printed string
		x             []float64
		want          float64
	}{
		{"-x^2+2^3^2+2x", "−x² + 2^(3²) + 2x", []float64{3}, 509},
		{"θ₁² + 3·θ₂ − θ1**2/2", "θ₁² + 3θ₂ − θ₁²/2", []float64{2, 1}, 5},
		{"2^-x", "2^(−x)", []float64{2}, 0.25},
		{"x⁻² + x^-1", "x⁻² + x⁻¹", []float64{2}, 0.75},
		{"(-x)^2 - -x", "(−x)² − −x", []float64{3}, 12},
		{"8/x/2", "8/x/2", []float64{2}, 2},
		{"8/(x/2)", "8/(x/2)", []float64{2}, 8},
		{"1/2x", "1/2·x", []float64{6}, 3},
		{"x-(y-1)", "x − (y − 1)", []float64{5, 3}, 3},
		{"(x-1)(x-2)x(1+x)", "(x − 1)·(x − 2)·x·(1 + x)", []float64{3}, 24},
		{"x^2+2xy+y^2", "x² + 2x·y + y²", []float64{1, 2}, 9},
		{"xyz", "x·y·z", []float64{2, 3, 4}, 24},
		{"a+b+ab^2", "a + b + a·b²", []float64{2, 3}, 23},
		{"x₁x₂", "x₁·x₂", []float64{2, 3}, 6},
		{"½[x_1 + x1]² × 3 ÷ 2", "½(x_1 + x_1)²·3/2", []float64{2}, 12},
		{"2e3x + 1.E-1 + .5", "2e3·x + 1.E-1 + .5", []float64{1}, 2000.6},
		{"2exp(x)", "2·exp(x)", []float64{0}, 2},
		{"2e^{-x}", "2·e^(−x)", []float64{1}, 2 / math.E},
		{"d^2+e^2", "d² + e²", []float64{3, 4}, 25},
		{"2πr + sin(pi/2)", "2·π·r + sin(pi/2)", []float64{1}, 2*math.Pi + 1},
		{"2√x + √(x+5)", "2·sqrt(x) + sqrt(x + 5)", []float64{4}, 7},
		{"max(0,1-x)+min(x,2)+pow(x,2)", "max(0, 1 − x) + min(x, 2) + pow(x, 2)", []float64{-3}, 10},
		{"\ufeff rate\u00a0*\r\n time\n", "rate·time", []float64{2, 3}, 6},
	} {
		e := mustParse(t, c.text)
		if got := e.value(c.x); !near(got, c.want, 1e-12) {
			t.Errorf("%s at %v = %v, want %v", c.text, c.x, got, c.want)
		}
		if e.String() != c.printed {
			t.Errorf("%s prints as %s, want %s", c.text, e, c.printed)
		}
	}
}

func TestVariablesAreOrderedNaturally(t *testing.T) {
	p := mustParseProblem(t, "x10+2*x2+3*x1+y", "b+x99999999999999999999+x <= a")
	want := []string{"a", "b", "x", "x1", "x2", "x10", "x99999999999999999999", "y"}
	if !slices.Equal(p.Variables, want) || !slices.Equal(p.Constraints[0].G.Variables(), want) {
		t.Errorf("variables %v, want %v", p.Variables, want)
	}
}

func TestConstraintsFollowTheSignConvention(t *testing.T) {
	p := mustParseProblem(t, "x", "x>=1", "0<=x≤y+1", "x+y==2", "x+y ≥ 0", "x >= -2")
	var got []string
	for _, c := range p.Constraints {
		got = append(got, c.Text+": "+c.G.String())
		if c.Equality != strings.Contains(c.Text, "=") {
			t.Errorf("%s: Equality is %v", c.Text, c.Equality)
		}
	}
	want := []string{
		"x ≥ 1: 1 − x", "0 ≤ x: −x", "x ≤ y + 1: x − (y + 1)",
		"x + y = 2: x + y − 2", "x + y ≥ 0: −(x + y)", "x ≥ −2: −2 − x",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRaisingAnUpperLimitLoosensIt(t *testing.T) {
	for text, want := range map[string]bool{
		"x<=1": true, "2pi>=x": true, "x=1": true, "x<=y": true, "x>=1": false, "0<=-x": false, "1=x": false,
	} {
		if got := mustParseProblem(t, "x", text).Constraints[0].Loosens; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestAMistakeGetsACaretUnderItsPlace(t *testing.T) {
	_, err := Parse("θ₁² + sinn(x)")
	if want := "\n  θ₁² + sinn(x)\n        ^"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want it to end in %s", err, want)
	}
	_, err = Parse(strings.Repeat("x+", 500) + "\x1b[2J" + strings.Repeat("+x", 500))
	if err == nil || len(err.Error()) > 200 || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("a long formula with an escape code gives %q", err)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for _, c := range []struct{ objective, constraint, cause string }{
		{"x^2+(y-1", "", `expected ")"`},
		{"(x]", "", `expected ")"`},
		{"x)", "", "closes nothing"},
		{"", "", "ends too soon"},
		{"x+*y", "", `unexpected "*"`},
		{"sinn(x)", "", `did you mean "sin"`},
		{"sin x^2", "", "needs parentheses"},
		{"max(x)", "", "takes 2"},
		{"f(x)", "", `unknown function "f"`},
		{"x[1]+x[2]", "", "write x1"},
		{"x 2", "", "expected an operator"},
		{"1,5*x", "", "decimals with a point"},
		{"1.2.3", "", "malformed"},
		{"1e999x", "", "too large"},
		{"eˣ", "", "unexpected character"},
		{"x\xff", "", "unexpected character"},
		{"x=1", "", "objective has no relation"},
		{"x", "x+1", "needs a relation"},
		{"x", "x<1", "write <="},
		{"x", "x<=inf", "not a finite number"},
		{strings.Repeat("(", 1000) + "x" + strings.Repeat(")", 1000), "", "nested too deep"},
		{strings.Repeat("x^", 400_000) + "x", "", "nested too deep"},
		{strings.Repeat("x+", 500_000) + "x", "", "1 MB"},
	} {
		_, err := ParseProblem(c.objective, strings.Fields(c.constraint)...)
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.20q, %q: got %v, want %q", c.objective, c.constraint, err, c.cause)
		}
	}
}

func TestNestingJustUnderTheLimitWorks(t *testing.T) {
	e := mustParse(t, strings.Repeat("(1+", 999)+"x"+strings.Repeat(")", 999))
	if got := e.value([]float64{1}); got != 1000 {
		t.Errorf("got %v, want 1000", got)
	}
}
