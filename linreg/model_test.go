package linreg

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Through (0, 0), (1, 1), (2, 1), (3, 3) the line is −0.1 + 0.9x with RSS 0.7.
// Student's t on 2 degrees of freedom has the two-sided tail 1 − t/√(2 + t²).
func TestStatisticsOfALineMatchTheirClosedForms(t *testing.T) {
	m := mustFit(t, mat.NewDense(4, 1, []float64{0, 1, 2, 3}), []float64{0, 1, 1, 3}, Options{})
	wantClose(t, []float64{m.Objective, m.RSquared, m.AdjustedRSquared, m.ResidualSD},
		[]float64{0.7, 1 - 0.7/4.75, 1 - 0.35/(4.75/3), math.Sqrt(0.35)}, 1e-15)
	wantClose(t, m.StandardErrors, []float64{math.Sqrt(0.35 * 0.7), math.Sqrt(0.35 / 5)}, 1e-15)

	estimates, _ := m.Estimates(0.9)
	slope, se := estimates[1], math.Sqrt(0.07)
	tValue, reach := 0.9/se, 0.9*math.Sqrt(2/(1-0.81))
	wantClose(t, []float64{slope.T, slope.P, slope.Low, slope.High},
		[]float64{tValue, 1 - tValue/math.Sqrt(2+tValue*tValue), 0.9 - reach*se, 0.9 + reach*se}, 1e-12)
	if _, err := m.Estimates(95); err == nil {
		t.Error("a confidence of 95 was taken")
	}
}

func TestWithoutAnInterceptRSquaredIsAboutZero(t *testing.T) {
	m := mustFit(t, mat.NewDense(2, 1, []float64{1, 2}), []float64{3, 1}, Options{NoIntercept: true})
	wantClose(t, []float64{m.Coef[0], m.RSquared, m.StandardErrors[0]}, []float64{1, 1 - 5.0/10, 1}, 1e-15)
}

func TestRidgeNeverPenalizesTheIntercept(t *testing.T) {
	m := mustFit(t, mat.NewDense(2, 1, []float64{-1, 1}), []float64{99, 101}, Options{Ridge: 2})
	wantClose(t, []float64{m.Intercept, m.Coef[0], m.Objective, m.RSquared}, []float64{100, 0.5, 1, 0.75}, 1e-15)
	if m.StandardErrors != nil {
		t.Errorf("a ridge fit has the standard errors %v", m.StandardErrors)
	}
}

func TestAConstantTargetHasNoRSquared(t *testing.T) {
	x, _ := noisy(6, 2)
	for _, method := range append(Methods(), Automatic) {
		m := mustFit(t, x, filled(6, func(int) float64 { return 0.1 }), Options{Method: method})
		wantClose(t, withIntercept(m), []float64{0.1, 0, 0}, 1e-14)
		if !math.IsNaN(m.RSquared) {
			t.Errorf("%q: R² is %g", method, m.RSquared)
		}
	}
}

func TestASavedModelPredictsWithItsPowers(t *testing.T) {
	x := matrixOf(8, 2, func(i, j int) float64 { return []float64{float64(i), float64(i % 2)}[j] })
	y := filled(8, func(i int) float64 { return float64(1 + 2*i + 3*i*i + 4*(i%2)) })
	text, err := json.Marshal(mustFit(t, x, y, Options{Degree: 2, Indicators: []bool{false, true}}))
	var m Model
	if err != nil || json.Unmarshal(text, &m) != nil {
		t.Fatalf("%s: %v", text, err)
	}
	for _, stored := range storages(mat.NewDense(2, 2, []float64{10, 0, 0, 1})) {
		if predicted, err := m.Predict(t.Context(), stored); err != nil || !slices.Equal(predicted, []float64{321, 5}) {
			t.Errorf("%T: %v, %v", stored, predicted, err)
		}
	}
	if names := m.Names([]string{"a", "b"}); !slices.Equal(names, []string{"a", "a^2", "b"}) {
		t.Errorf("the names are %q", names)
	}
	for _, bad := range []*mat.Dense{mat.NewDense(1, 3, nil), mat.NewDense(1, 2, []float64{0, math.NaN()})} {
		if _, err := m.Predict(t.Context(), bad); err == nil {
			t.Errorf("%v was taken", bad)
		}
	}
}

var damagedModels = []string{
	`{}`, `[1]`,
	`{"features":1,"degree":1,"intercept":null,"coefficients":[1]}`,
	`{"features":1,"degree":1,"intercept":0,"coefficients":[null]}`,
	`{"features":2,"degree":1,"intercept":0,"coefficients":[1]}`,
	`{"features":1,"degree":2,"intercept":0,"coefficients":[1]}`,
	`{"features":-1,"degree":2,"intercept":0,"coefficients":[]}`,
	`{"features":9000000000000,"degree":2,"intercept":0,"coefficients":[1]}`,
	`{"features":1,"degree":2,"indicators":[],"intercept":0,"coefficients":[1,2]}`,
}

func TestADamagedModelIsRefused(t *testing.T) {
	for _, text := range damagedModels {
		if json.Unmarshal([]byte(text), new(Model)) == nil {
			t.Errorf("%s was loaded", text)
		}
	}
}

func FuzzAModelThatLoadsCanPredict(f *testing.F) {
	for _, text := range append(damagedModels, `{"features":1,"degree":2,"intercept":1,"coefficients":[1,2]}`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var m Model
		if json.Unmarshal([]byte(text), &m) != nil || m.Features == 0 {
			return
		}
		if _, err := m.Predict(t.Context(), mat.NewDense(1, m.Features, nil)); err != nil {
			t.Error(err)
		}
	})
}
