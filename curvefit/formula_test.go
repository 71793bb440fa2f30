package curvefit_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/model"
)

// fitTo fits a model to a function of x at 20 places from 1 to 8. The start may be empty.
func fitTo(t *testing.T, text string, f func(x float64) float64, start string, options *curvefit.Options) (*curvefit.Model, error) {
	t.Helper()
	data := formula.Columns{"x": evenly(20, 1, 8)}
	for _, x := range data["x"] {
		data["y"] = append(data["y"], f(x))
	}
	parts := strings.Split(text, " | ")
	typed, err := formula.ReadModel(parts[0], &formula.Options{Data: data, Constraints: parts[1:]})
	if err == nil && start != "" {
		err = typed.Problem.SetStart(start)
	}
	if err != nil {
		t.Fatal(err)
	}
	return curvefit.FitFormula(t.Context(), typed, options)
}

func rough(x float64) float64 { return 0.01 * math.Sin(1e3*x*x) }

func names(m *curvefit.Model, places []int) (all string) {
	for _, j := range places {
		all += m.Names[j]
	}
	return all
}

func TestAParameterThatRunsAwayIsNamed(t *testing.T) {
	for _, c := range []struct {
		text string
		f    func(float64) float64
		want string
	}{
		{"y = a*(1 - exp(-k*x))", func(x float64) float64 { return 2 * x }, "a"},
		{"y = a*(1 - exp(-k*x))", func(float64) float64 { return 3 }, "k"},
		{"y = a*(1 - exp(-x/t))", func(x float64) float64 { return 3 - x/100 }, "t"},
		{"y = a*x/(k + x) | k >= 0", func(x float64) float64 { return 2*x + x*x/20 }, "ak"},
		{"y = 1/(1 + (m/x)^h)", func(x float64) float64 { return max(0, math.Copysign(1, x-4)) }, "h"},
		{"y = a*exp(-k*x) + b*exp(-l*x)", func(x float64) float64 { return (x + 0.09*x*x) * math.Exp(-x) }, "ab"},
	} {
		for _, start := range []string{"", "1"} {
			if m, err := fitTo(t, c.text, c.f, start, nil); !errors.Is(err, optmath.ErrDiverged) || names(m, m.Runaways) != c.want {
				t.Errorf("%s from %q: %v", c.text, start, err)
			}
		}
	}
}

func TestAPeakThatLeavesTheRangeOfFloat64IsNoMinimum(t *testing.T) {
	if m, err := fitTo(t, "y = a*exp(-(x - m)^2/s^2)", func(x float64) float64 { return math.Exp(0.3*x + x*x/100) }, "1", nil); err == nil {
		t.Error(m.Values, m.Message)
	}
}

func TestAPlateauWhereTheModelHasDegeneratedIsNoMinimum(t *testing.T) {
	hinge := func(x float64) float64 { return math.Abs(x - 3) }
	if m, err := fitTo(t, "y = a + b*abs(x - c)", hinge, "a=1, b=1, c=-0.5", nil); err == nil && m.Objective > 1e-20 {
		t.Error(m.Values, m.Message)
	}
}

// Random starts run off, come back and land on bounds, and differences must keep up.
func TestNoBetterPointLiesBesideAFitThatConverged(t *testing.T) {
	curves := []string{"a*x/(b + x)", "a/(1 + exp(b - c*x))", "a*exp(-b*x) + c*exp(-d*x)", "(a + b*x)/(1 + c*x + d*x^2)", "a*b*x + c^3"}
	for trial := range 150 {
		d := dice{rand.New(rand.NewPCG(uint64(trial), 9))}
		truth := values{"a": d.between(0.3, 2), "b": d.between(0.3, 2), "c": d.between(0.3, 2), "d": d.between(0.3, 2)}
		typed, p := experiment(t, curves[trial%len(curves)], evenly(15, 0.1, 5), truth, 0.05, d)
		options := &curvefit.Options{Start: p}
		for j := range p {
			p[j] = d.decades(-1, 1) * math.Copysign(1, d.between(-1, 3))
		}
		if trial%3 == 0 {
			options.Bounds.Lower = make([]float64, len(p))
		}
		plain := curvefit.Curve{Func: func(row, p []float64) float64 {
			var value [1]float64
			typed.Block(value[:], nil, p, int(row[0]))
			return value[0]
		}}
		m, err := curvefit.Fit(t.Context(), plain, column(evenly(15, 0, 14)), typed.Response, options)
		if err != nil {
			continue
		}
		for range 50 {
			size, squares := d.decades(-5, -2), 0.0
			for j, v := range m.Values {
				p[j] = v + size*d.NormFloat64()*cmp.Or(v, 1)
			}
			options.Bounds.Project(p)
			for i, y := range typed.Response {
				squares += (plain.Func([]float64{float64(i)}, p) - y) * (plain.Func([]float64{float64(i)}, p) - y)
			}
			if squares < m.Objective*(1-1e-9) {
				t.Fatalf("trial %d: %v has %g, but %v has %g", trial, m.Values, m.Objective, p, squares)
			}
		}
	}
}

func TestParametersThatCannotBeToldApartAreNamedAndTheRestKeepTheirErrors(t *testing.T) {
	f := func(x float64) float64 { return 2*math.Exp(-x/2) + rough(x) }
	for redundant, c := range map[string]struct{ plain, want, kept string }{
		"y = a*exp(b - k*x)":      {"y = a*exp(-k*x)", "ab", "k"},
		"y = a*b*x + c":           {"y = a*x + c", "ab", "c"},
		"y = a/(b + c*x^2) + d":   {"y = a/(1 + c*x^2) + d", "abc", "d"},
		"y = (a + b)*exp(-k*x)+c": {"y = a*exp(-k*x) + c", "ab", "k"},
	} {
		for _, start := range []string{"", "1"} {
			m, err := fitTo(t, redundant, f, start, nil)
			plain, _ := fitTo(t, c.plain, f, start, nil)
			if err != nil || names(m, m.Undetermined) != c.want || m.Rank != len(plain.Values) || !math.IsNaN(m.StandardErrors[0]) {
				t.Errorf("%s from %q: %v, %v", redundant, start, m.Undetermined, err)
				continue
			}
			errorOf := func(m *curvefit.Model) float64 { return m.StandardErrors[slices.Index(m.Names, c.kept)] }
			near(t, redundant, []float64{m.Objective, errorOf(m)}, []float64{plain.Objective, errorOf(plain)}, 1e-8)
		}
	}
}

func TestAwkwardStartsReachTheExactCurve(t *testing.T) {
	rise := func(x float64) float64 { return 3 * (1 - math.Exp(-x/2)) }
	peak := func(x float64) float64 { return math.Exp(-(x - 4) * (x - 4)) }
	for _, c := range []struct {
		text, start string
		f           func(float64) float64
		want        []float64
	}{
		{"y = a*(1 - exp(-k*x))", "a=1, k=1000", rise, []float64{3, 0.5}}, // on a plateau
		{"y = a*(1 - exp(-k*x))", "0", rise, []float64{3, 0.5}},           // at a saddle point
		{"y = a*exp(-(x - m)^2/s^2)", "a=1, m=100, s=1", peak, []float64{1, 4, 1}},
		{"y = a*exp(-(x - m)^2/s^2)", "s=-2", peak, []float64{1, 4, -1}}, // a width keeps its sign
	} {
		if m, err := fitTo(t, c.text, c.f, c.start, nil); err != nil {
			t.Errorf("%s from %s: %v", c.text, c.start, err)
		} else {
			near(t, c.start, m.Values, c.want, 1e-10)
		}
	}
}

// A cubic in x + 2000 spans the same curves as one in x, but its columns have a condition of 1e10.
func TestAFarOriginChangesNeitherTheFitNorTheVerdict(t *testing.T) {
	far, err := fitTo(t, "let u = x + 2000; y = a + b*u + c*u^2 + d*u^3", math.Sin, "1", nil)
	plain, _ := fitTo(t, "y = a + b*x + c*x^2 + d*x^3", math.Sin, "1", nil)
	if err != nil || far.Iterations > 10 {
		t.Fatal(far.Outcome)
	}
	near(t, "fit", []float64{far.Objective, far.Value("d"), far.StandardErrors[3]}, []float64{plain.Objective, plain.Value("d"), plain.StandardErrors[3]}, 1e-5)
}

func TestAnEqualityGivesTheFitAndTheErrorsOfItsSubstitution(t *testing.T) {
	f := func(x float64) float64 { return 3*math.Exp(-x/2) + 1 + rough(x) }
	m, err := fitTo(t, "y = a*exp(-k*x) + c | a + c = 3.5", f, "", nil)
	plain, _ := fitTo(t, "y = a*exp(-k*x) + 3.5 - a", f, "", nil)
	if err != nil || len(m.Active) != 1 {
		t.Fatal(m, err)
	}
	a, k := plain.StandardErrors[0], plain.StandardErrors[1]
	near(t, "values", m.Values, []float64{plain.Values[0], 3.5 - plain.Values[0], plain.Values[1]}, 1e-8)
	near(t, "errors", m.StandardErrors, []float64{a, a, k}, 1e-7)
}

func TestAConstraintChoosesBetweenEqualFits(t *testing.T) {
	f := func(x float64) float64 { return math.Exp(-2*x) + 3*math.Exp(-x/4) }
	for order, want := range map[string][]float64{"k <= l": {3, 1, 0.25, 2}, "k >= l": {1, 3, 2, 0.25}} {
		if m, err := fitTo(t, "y = a*exp(-k*x) + b*exp(-l*x) | "+order, f, "", nil); err != nil {
			t.Error(order, err)
		} else {
			near(t, order, m.Values, want, 1e-8)
		}
	}
}

func TestATinyThresholdOfHubersLossPassesThroughTheGoodRows(t *testing.T) {
	f := func(x float64) float64 { return 3*math.Exp(-x/2) + 1 + max(0, 100*rough(x)-0.8) }
	m, err := fitTo(t, "y = a*exp(-k*x) + c", f, "1", &curvefit.Options{Huber: 1e-6})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "values", m.Values, []float64{3, 1, 0.5}, 1e-4)
}

func TestAColumnThatIsNotFiniteNamesItsRow(t *testing.T) {
	_, err := fitTo(t, "y = a*log(2 - x) + b", math.Sin, "", nil)
	if bad, inRow := errors.AsType[*curvefit.RowError](err); !inRow || bad.Row != 3 {
		t.Error(err)
	}
}

func TestABudgetCoversTheSearchToo(t *testing.T) {
	for _, budget := range []int{10, 50, 400} {
		m, _ := fitTo(t, "y = a*sin(w*x + p)", math.Cos, "", &curvefit.Options{Settings: optmath.Settings{MaxEvaluations: budget}})
		if m == nil || m.Evaluations.Func > budget {
			t.Errorf("budget %d: %+v", budget, m)
		}
	}
}

func TestVeryManyRowsFindTheirKnownBestFitInLittleMemory(t *testing.T) {
	want := []float64{4, 0.8, 1}
	x, y, errs := bestFitAt(decay, want, 150_000)
	typed, err := formula.ReadModel("y = a*exp(-b*x) + c", &formula.Options{Data: formula.Columns{"x": x, "y": y}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := curvefit.FitFormula(t.Context(), typed, &curvefit.Options{Settings: optmath.Settings{MaxMemory: 1e5}})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "values", m.Values, want, 1e-10)
	near(t, "errors", m.StandardErrors, errs, 1e-9)
}

func TestASavedModelPredictsTheSameIntervals(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 1))}
	typed, _ := experiment(t, "a*exp(-k*x/R); let R = 2", evenly(9, 0, 4), values{"a": 2, "k": 1}, 0.05, d)
	m, err := curvefit.FitFormula(t.Context(), typed, nil)
	var file bytes.Buffer
	if err = errors.Join(err, model.Save(&file, m, nil)); err != nil {
		t.Fatal(err)
	}
	text, loaded := file.String(), new(curvefit.Model)
	if _, err := model.Load(&file, loaded); err != nil {
		t.Fatal(err)
	}
	x := mat.NewDense(1, 1, []float64{2.5})
	want, _ := m.Intervals(t.Context(), x, 0.9)
	if got, err := loaded.Intervals(t.Context(), x, 0.9); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v; %v", got, want, err)
	}
	near(t, "value", []float64{want[0].Value}, []float64{m.Value("a") * math.Exp(-m.Value("k")*1.25)}, 1e-14)
	for whole, damaged := range map[string]string{`"values":[`: `"values":[null,`, `"k"]`: `"q"]`, `root":[[`: `root":[[1,`, `exp(`: `exp((`, `["x"]`: `[]`} {
		if _, err := model.Load(strings.NewReader(strings.Replace(text, whole, damaged, 1)), loaded); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s: %v", damaged, err)
		}
	}
}

func TestAModelOfWholeColumnsFitsButPredictsNoOtherRows(t *testing.T) {
	m, err := fitTo(t, "y = a + b*(x - mean(x))", func(x float64) float64 { return 2 * x }, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "values", m.Values, []float64{9, 2}, 1e-12)
	if _, err := m.Predict(t.Context(), column([]float64{1, 2})); !errors.Is(err, optmath.ErrBadInput) {
		t.Error(err)
	}
}

// Powers of a year cancel so nearly that their rounding is as large as the misfit.
func TestTermsThatCancelDoNotPassForAnExactFit(t *testing.T) {
	f := func(x float64) float64 { return math.Sin(x) + rough(x) }
	polynomial := func(base string) string {
		text := "y = b0"
		for _, k := range "12345678" {
			text += " + b" + string(k) + "*" + base + "^" + string(k)
		}
		return text
	}
	if _, err := fitTo(t, polynomial("(x + 500)"), f, "", nil); !errors.Is(err, optmath.ErrStalled) || !strings.Contains(err.Error(), "cancel") {
		t.Errorf("far from the origin: got %v", err)
	}
	if _, err := fitTo(t, polynomial("(x - 4)"), f, "", nil); err != nil {
		t.Errorf("centred: %v", err)
	}
}
