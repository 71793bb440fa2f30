package formula_test

import (
	"testing"

	"github.com/optmath/optmath/formula"
)

func TestLinearParametersAreThoseThatAreAffineTogether(t *testing.T) {
	for text, want := range map[string]string{
		"a*exp(-k*x) + c":             "ac",
		"a*(1 + b*x)":                 "a",
		"(a + b*x)/(1 + c*x)":         "ab",
		"(a/s)*exp(-((x - m)/s)^2)":   "a",
		"b + (t - b)/(1 + (e5/x)^h)":  "bt",
		"a^2*x + exp(b)":              "",
		"a*x + a*b + c*sin(x)/2 - 3d": "acd",
	} {
		m, err := formula.ReadModel(text, &formula.Options{Data: formula.Columns{"x": {1, 2, 3}}})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for j, linear := range m.Linear() {
			if linear {
				got += m.Variables[j]
			}
		}
		if got != want {
			t.Errorf("%s is linear in %q, want %q", text, got, want)
		}
	}
}
