package constrained_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/inspect"
)

// check runs CheckKKT on an objective and constraints joined by semicolons.
func check(t *testing.T, problem string, x, lambda []float64) (*constrained.Solution, error) {
	t.Helper()
	texts := strings.Split(problem, ";")
	return constrained.CheckKKT(t.Context(), typedProblem(t, texts[0], texts[1:]...), x, lambda, nil)
}

func TestAllFourResidualsVanishAtXOneLambdaTwo(t *testing.T) {
	s, err := check(t, "x^2; x>=1", []float64{1}, []float64{2})
	if err != nil || s.KKT.Largest() != 0 || !s.Active[0] || !s.LICQ || s.Kind != inspect.Minimum {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestLambdaIsTheShadowPriceOfTheBound(t *testing.T) {
	// Subject to x ≥ b, the least x² is b², whose derivative is 2b.
	for text, want := range map[string]float64{"x>=1": 2, "x>=3": 6, "x>=-1": 0} {
		if s, err := constrained.Solve(t.Context(), typedProblem(t, "x^2", text), []float64{5}, nil); err != nil || s.Lambda[0] != want {
			t.Errorf("%s: λ = %v, want %g; error %v", text, s.Lambda, want, err)
		}
	}
}

func TestEachConditionFailsByName(t *testing.T) {
	for want, test := range map[string]struct {
		problem   string
		x, lambda float64
		residuals [4]float64
	}{
		"stationarity fails in x":            {"x^2; x>=1", 1, 1, [4]float64{1, 0, 0, 0}},
		"primal feasibility fails for x ≥ 1": {"x^2; x>=1", 0, 0, [4]float64{0, 1, 0, 0}},
		"dual feasibility fails for x ≤ 1":   {"x^2; x<=1", 1, -2, [4]float64{0, 0, 2, 0}},
		"complementarity fails for x ≥ 1":    {"x^2; x>=1", 2, 4, [4]float64{0, 0, 0, 4}},
		"complementarity fails for x² ≤ 1":   {"x^2; x^2<=1", 0, 5, [4]float64{0, 0, 0, 5}},
	} {
		s, err := check(t, test.problem, []float64{test.x}, []float64{test.lambda})
		k := s.KKT
		got := [4]float64{k.Stationarity.Absolute, k.PrimalFeasibility.Absolute, k.DualFeasibility.Absolute, k.Complementarity.Absolute}
		if !errors.Is(err, optmath.ErrNotSatisfied) || !strings.HasPrefix(s.Message, want) || got != test.residuals {
			t.Errorf("residuals %v and error %v, want %v and %q", got, err, test.residuals, want)
		}
	}
}

func TestMultipliersAreEstimated(t *testing.T) {
	for problem, test := range map[string]struct{ x, want []float64 }{
		"(x-2)^2+(y-1)^2; x+y<=1; x>=0":     {[]float64{1, 0}, []float64{2, 0}},
		"(x-2)^2+(y+1)^2+z^2; x+z=4; y>=0":  {[]float64{3, 0, 1}, []float64{-2, 2}},
		"x+2*y; x^2+y^2<=1":                 {[]float64{-0.4472136, -0.8944272}, []float64{math.Sqrt(5) / 2}},
		"1e6*x+y; (1e6*x)^2+y^2<=1; y<=100": {[]float64{-0.7071068e-6, -0.7071067}, []float64{math.Sqrt2 / 2, 0}},
	} {
		if s, err := check(t, problem, test.x, nil); err != nil || !floats.EqualApprox(s.Lambda, test.want, 1e-6) {
			t.Errorf("%s: λ = %v, want %v; error %v", problem, s.Lambda, test.want, err)
		}
	}
}

func TestUnitsDoNotHideAFailure(t *testing.T) {
	for problem, test := range map[string]struct{ x, lambda []float64 }{
		"1e-14*x^2; x>=1":                {[]float64{2}, nil},
		"1e12+x^2; x>=1":                 {[]float64{2}, nil},
		"x^2; 1e-12*x>=1e-12":            {[]float64{0}, nil},
		"(x-1e9)^2; x>=0":                {[]float64{1e9 + 1}, nil},
		"1e10*x+y; x>=0":                 {[]float64{0, 0}, nil},
		"(1e13x-1)^2; x<=1":              {[]float64{0}, nil},
		"(1e13x)^4; x<=1":                {[]float64{1e-13}, nil},
		"(1e13x-1)^2+(y-1)^2; x<=1":      {[]float64{6e-14, 1}, nil},
		"(y-1)^2; 1e13x>=1":              {[]float64{6e-14, 1}, nil},
		"x; (x-5e6)^2<=1":                {[]float64{4999995}, nil},
		"x; x>=5000001":                  {[]float64{5e6}, nil},
		"1e10(x+y)+x-y; x+y>=0":          {[]float64{0, 0}, nil},
		"x; (x-1)^2<=0":                  {[]float64{1}, []float64{1e12}},
		"x-y; x+y<=0; x+y>=0":            {[]float64{0, 0}, []float64{1e12, 1e12}},
		"(1e6*x-3)^2; x>=0; x<=0.000005": {[]float64{3.01e-6}, nil},
	} {
		if _, err := check(t, problem, test.x, test.lambda); !errors.Is(err, optmath.ErrNotSatisfied) {
			t.Errorf("%s: error %v", problem, err)
		}
	}
}

func TestAMinimumWithoutLICQMayHaveNoMultiplier(t *testing.T) {
	if s, err := check(t, "x; x^2<=0", []float64{0}, nil); !errors.Is(err, optmath.ErrNotSatisfied) || s.LICQ {
		t.Errorf("%+v, %v", s, err)
	}
	if s, err := check(t, "x; x>=0; 2*x>=0", []float64{0}, nil); err != nil || s.LICQ {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestSecondOrderTestLooksAtTheCriticalCone(t *testing.T) {
	for _, test := range []struct {
		problem string
		x       []float64
		want    inspect.PointKind
	}{
		{"x+y; x^2+y^2=2", []float64{-1, -1}, inspect.Minimum},
		{"x+y; x^2+y^2=2", []float64{1, 1}, inspect.Maximum},
		{"x+y; x^2+y^2>=2", []float64{1, 1}, inspect.Saddle},
		{"-x*y; x+y=2", []float64{1, 1}, inspect.Minimum},
		{"-x^2; x>=0", []float64{0}, inspect.Maximum},
		{"-x^2; x<=1", []float64{1}, inspect.Minimum},
		{"x^2+y^2+4*x*y; x>=0; y>=0", []float64{0, 0}, inspect.Minimum},
		{"x^2+y^2-4*x*y; x>=0; y>=0", []float64{0, 0}, inspect.Saddle},
		{"x^2+y^2; x^2+y^2=1", []float64{0.6, 0.8}, inspect.Inconclusive},
		{"x^3; x<=1", []float64{0}, inspect.Inconclusive},
		{"(x-1)^3; x<=2", []float64{1 + 1e-13}, inspect.Inconclusive},
		{"y+(x-1)^4; y>=0", []float64{1 + 1e-9, 0}, inspect.Inconclusive},
		{"-y^2; y^2<=0", []float64{0}, inspect.Inconclusive},
	} {
		if s, err := check(t, test.problem, test.x, nil); err != nil || s.Kind != test.want {
			t.Errorf("%s at %v: %q, want %q; error %v", test.problem, test.x, s.Kind, test.want, err)
		}
	}
}

func TestADegenerateVertexAtTheOriginSatisfiesTheConditions(t *testing.T) {
	problem := "exp(0.3x-0.7y)+x^2+y^2+5t; -0.06x+0.14y<=t; -0.059x+0.14y<=t; -0.061x+0.14y<=t; -0.06x+0.141y<=t; -0.06x+0.139y<=t"
	if _, err := check(t, problem, []float64{0, 0, 0}, nil); err != nil {
		t.Error(err)
	}
}

func TestCheckKKTRefusesAWrongCountOfMultipliers(t *testing.T) {
	if s, err := check(t, "x^2; x>=1", []float64{1}, []float64{1, 2}); s != nil || !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestAnUnderflowedSlopeIsNoMinimum(t *testing.T) {
	for problem, test := range map[string]struct {
		x       []float64
		minimum bool
	}{
		"exp(x); x<=1":            {[]float64{-800}, false},
		"tanh(x); x<=1":           {[]float64{-800}, false},
		"exp(x)+y^2; y>=1":        {[]float64{-800, 1}, false},
		"-exp(-(x-50)^2); x<=100": {[]float64{0}, false},
		"1-exp(-x^2); x>=-1":      {[]float64{1000}, false},
		"exp(x); x>=-800":         {[]float64{-800}, true},
		"x^200; x<=1":             {[]float64{0}, true},
		"max(x,0)^3; x<=1":        {[]float64{-1}, true},
		"x^2; x+y<=1":             {[]float64{0, 0}, true},
	} {
		s, err := check(t, problem, test.x, nil)
		if (err == nil) != test.minimum || err != nil && !strings.Contains(s.Message, "underflowed") {
			t.Errorf("%s at %v: %s", problem, test.x, s.Message)
		}
	}
	if s, _ := constrained.Solve(t.Context(), typedProblem(t, "exp(x)", "x<=1"), []float64{-800}, nil); s.Status != optmath.Stalled {
		t.Errorf("exp(x) from -800: %s", s.Message)
	}
}
