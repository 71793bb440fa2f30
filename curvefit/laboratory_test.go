package curvefit_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/formula"
)

var trials = flag.Int("trials", 2, "how many synthetic experiments to fit with each laboratory model")

type (
	dice   struct{ *rand.Rand }
	values = map[string]float64
)

func (d dice) between(low, high float64) float64 { return low + d.Float64()*(high-low) }
func (d dice) decades(low, high float64) float64 { return math.Pow(10, d.between(low, high)) }

func evenly(n int, from, to float64) []float64  { return floats.Span(make([]float64, n), from, to) }
func byRatio(n int, from, to float64) []float64 { return floats.LogSpan(make([]float64, n), from, to) }

// laboratory makes synthetic experiments in SI units: the places x, and the true parameters.
var laboratory = map[string]func(d dice) ([]float64, values){
	"bottom + (top - bottom)/(1 + (ec50/x)^hill)": func(d dice) ([]float64, values) {
		c := d.decades(-10, -4)
		return byRatio(24, c/d.decades(1.5, 4), c*d.decades(1.5, 4)), values{"bottom": d.between(0, 20), "top": d.between(80, 120), "ec50": c, "hill": d.between(-1, 1)*0.5 + 1.2}
	},
	"bottom + (top - bottom)/(1 + 10^((logec - x)*hill))": func(d dice) ([]float64, values) {
		return evenly(22, -11, -3), values{"bottom": 5, "top": d.decades(1, 5), "logec": d.between(-9, -5), "hill": -d.between(0.6, 2)}
	},
	"V*x^n/(K^n + x^n)": func(d dice) ([]float64, values) {
		k := d.decades(-8, -2)
		return evenly(25, 0, 6*k), values{"V": d.decades(-9, 0), "K": k, "n": d.between(1, 4)}
	},
	"A*exp(-Ea/(8.314*x))": func(d dice) ([]float64, values) {
		return evenly(12, 280, d.between(320, 400)), values{"A": d.decades(6, 15), "Ea": d.between(3e4, 1.2e5)}
	},
	"exp(lnA - E/(1.380649e-23*x))": func(d dice) ([]float64, values) {
		return evenly(15, 500, 700), values{"lnA": d.between(-10, 30), "E": d.between(0.5e-19, 3e-19)}
	},
	"Is*(exp(x/(n*0.02585)) - 1)": func(d dice) ([]float64, values) {
		return evenly(30, 0.3, 0.7), values{"Is": d.decades(-14, -9), "n": d.between(1, 2)}
	},
	"A/x^5/(exp(0.014388/(x*T)) - 1)": func(d dice) ([]float64, values) {
		return evenly(60, 3e-7, 3e-6), values{"A": d.decades(-18, -14), "T": d.between(1500, 7000)}
	},
	"c + A*exp(-(x - mu)^2/(2*s^2))": func(d dice) ([]float64, values) {
		return evenly(300, 4e-7, 7e-7), values{"c": d.between(0, 3e-6), "A": d.between(1e-6, 3e-6) * math.Copysign(1, d.NormFloat64()), "mu": d.between(4.2e-7, 6.8e-7), "s": d.decades(-8.8, -7.5)}
	},
	"c + m*x + A/(1 + ((x - f0)/g)^2)": func(d dice) ([]float64, values) {
		return evenly(200, 9.19263e9, 9.19264e9), values{"c": 1, "m": 1e-12, "A": d.between(0.5, 2), "f0": 9.19263e9 + d.between(2e3, 8e3), "g": d.decades(2, 3)}
	},
	"c + A1*exp(-((x - m1)/w1)^2) + A2*exp(-((x - m2)/w2)^2) + A3*exp(-((x - m3)/w3)^2)": func(d dice) ([]float64, values) {
		return evenly(250, 0, 1e-13), values{
			"c": 10, "A1": d.between(50, 300), "A2": d.between(50, 300), "A3": d.between(50, 300),
			"m1": d.between(1e-14, 3e-14), "m2": d.between(4e-14, 6e-14), "m3": d.between(7e-14, 9e-14),
			"w1": d.between(1e-15, 8e-15), "w2": d.between(1e-15, 8e-15), "w3": d.between(1e-15, 8e-15),
		}
	},
	"A*exp(-x/tau)*cos(2*pi*f*x + phi) + c": func(d dice) ([]float64, values) {
		span := d.decades(-7, 2)
		return evenly(200, 0, span), values{"A": d.decades(-3, -2), "tau": span * d.between(0.15, 1), "f": d.decades(0.4, 1.7) / span, "phi": d.between(-3, 3), "c": 1e-3}
	},
	"a*sin(w1*x + p1) + b*sin(w2*x + p2)": func(d dice) ([]float64, values) {
		return evenly(120, 0, 0.02), values{"a": 1, "b": d.between(0.3, 1), "w1": d.between(1e3, 4e3), "w2": d.between(5e3, 1.2e4), "p1": d.between(0, 6), "p2": d.between(0, 6)}
	},
	"c + A*sin(2*pi*(x - x0)/P)": func(d dice) ([]float64, values) {
		x := make([]float64, 80)
		for i := range x {
			x[i] = 1.7e9 + d.between(0, 3e6)
		}
		return x, values{"c": 12, "A": 3, "x0": 1.7e9 + d.between(0, 1e5), "P": d.between(1.2e5, 1e6)}
	},
	"a*exp(-x/t1) + b*exp(-x/t2) + c": func(d dice) ([]float64, values) {
		t := d.decades(-10, 5)
		return evenly(150, 0, 40*t), values{"a": d.between(500, 2000), "b": d.between(500, 2000), "c": 20, "t1": t, "t2": t * d.between(5, 12)}
	},
	"A*exp(-(x/tau)^beta)": func(d dice) ([]float64, values) {
		t := d.decades(-9, 3)
		return byRatio(40, t/1e3, t*100), values{"A": d.decades(-3, 9), "tau": t, "beta": d.between(0.3, 1)}
	},
	"K/(1 + exp(b - r*x))": func(d dice) ([]float64, values) {
		r := d.between(0.1, 0.6)
		return evenly(41, 1980, 2020), values{"K": d.decades(3, 9), "r": r, "b": r * d.between(1990, 2010)}
	},
	"A*(Tc - x)^beta": func(d dice) ([]float64, values) {
		return evenly(30, 900, 1035), values{"A": d.decades(3, 6), "Tc": d.between(1036, 1050), "beta": d.between(0.3, 0.5)}
	},
	"F/sqrt((w0^2 - x^2)^2 + (g*x)^2)": func(d dice) ([]float64, values) {
		w := d.decades(1, 7)
		return evenly(120, w*d.between(0.1, 0.6), w*d.between(1.5, 3)), values{"F": d.decades(-3, 3), "w0": w, "g": w * d.between(0.04, 0.4)}
	},
	"D*(1 - exp(-a*(x - r0)))^2": func(d dice) ([]float64, values) {
		return evenly(40, 0.8e-10, 4e-10), values{"D": d.decades(-19, -18), "a": d.between(1e10, 2e10), "r0": d.between(1e-10, 1.4e-10)}
	},
}

// experiment returns a model with noisy rows, and its true parameters.
func experiment(t *testing.T, curve string, x []float64, truth values, noise float64, d dice) (*formula.Model, []float64) {
	t.Helper()
	y := make([]float64, len(x))
	data := formula.Columns{"x": x, "y": y}
	typed, err := formula.ReadModel("y = "+curve, &formula.Options{Data: data})
	if err != nil {
		t.Fatal(err)
	}
	var p []float64
	for _, name := range typed.Variables {
		p = append(p, truth[name])
	}
	typed.Block(y, nil, p, 0)
	noise *= floats.Max(y) - floats.Min(y)
	for i := range y {
		y[i] += noise * d.NormFloat64()
	}
	if typed, err = typed.WithData(data); err != nil {
		t.Fatal(err)
	}
	return typed, p
}

func TestLaboratoryModelsFitAsWellWithNoStartAsFromTheTruth(t *testing.T) {
	for curve, design := range laboratory {
		for trial := range *trials {
			d := dice{rand.New(rand.NewPCG(uint64(trial), 7))}
			x, truth := design(d)
			typed, p := experiment(t, curve, x, truth, []float64{0.02, 0.002, 0.02, 0}[trial%4], d)
			informed, err := curvefit.FitFormula(t.Context(), typed, &curvefit.Options{Start: p})
			if err != nil {
				t.Errorf("%s, trial %d, from the truth %.4g: %v", curve, trial, p, err)
				continue
			}
			m, err := curvefit.FitFormula(t.Context(), typed, nil)
			if m == nil || m.Status != optmath.Converged || m.Objective > informed.Objective*(1+1e-7)+1e-16*floats.Dot(typed.Response, typed.Response) {
				t.Errorf("%s, trial %d: %.4g with %.6g, but %.4g gives %.6g; %v", curve, trial, m.Values, m.Objective, informed.Values, informed.Objective, err)
			}
		}
	}
}
