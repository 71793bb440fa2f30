package formula_test

import (
	"testing"

	"github.com/optmath/optmath/formula"
)

func TestAffineFormulasAreReadAsExactFractions(t *testing.T) {
	for text, want := range map[string]string{
		"x/3 + 0.1(x + 2)":      "13/30 1/5",
		"x + 1000.1 - 1000":     "1 1/10",
		"-(x - 1.05^2)*2^(-1)":  "-1/2 441/800",
		"0.1x + 0.2x - 0.3x":    "0 0",
		"sqrt(2)*x":             "",
		"pi*x":                  "",
		"x^2":                   "",
		"1.0000001^100000000*x": "",
	} {
		e, err := formula.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if coefficients, constant, ok := e.Rational(); ok {
			got = coefficients[0].RatString() + " " + constant.RatString()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}
