package logreg_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/logreg"
)

// sample draws labels from a softmax model. The entries are multiples of 1/64, so they can be shifted exactly.
func sample(seed uint64, n, d, classes int, filled float64) (*mat.Dense, []float64) {
	rng, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		for j := range d {
			if rng.Float64() < filled {
				x.Set(i, j, math.Round(64*(0.5+rng.NormFloat64()))/64)
			}
		}
		best := math.Inf(-1)
		for k := range classes {
			if score := x.At(i, k%d)*float64(1-2*(k%2)) - math.Log(rng.ExpFloat64()); score > best {
				best, y[i] = score, float64(k)
			}
		}
	}
	return x, y
}

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func fit(t *testing.T, x mat.Matrix, y []float64, o *logreg.Options) *logreg.Model {
	t.Helper()
	m, err := logreg.Fit(t.Context(), x, y, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func requireNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*max(1, math.Abs(b)) }) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// requireOptimal recomputes the objective from the model's probabilities, and checks the conditions for a minimum.
func requireOptimal(t *testing.T, x *mat.Dense, y []float64, ridge float64, m *logreg.Model, tolerance float64) {
	t.Helper()
	p, err := m.Probabilities(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	objective := 0.0
	for i, label := range y {
		k := slices.Index(m.Classes, label)
		objective -= math.Log(p.At(i, k))
		p.Set(i, k, p.At(i, k)-1)
	}
	var grad mat.Dense
	grad.Mul(p.T(), x)
	for row, coef := range m.Coef {
		k, worst := row+len(m.Classes)-len(m.Coef), 0.0
		if !m.NoIntercept {
			worst = math.Abs(mat.Sum(p.ColView(k)))
		}
		for j, b := range coef {
			if objective += ridge*b*b + m.Lasso*math.Abs(b); b == 0 {
				worst = max(worst, math.Abs(grad.At(k, j))-m.Lasso)
			} else {
				worst = max(worst, math.Abs(grad.At(k, j)+2*ridge*b+math.Copysign(m.Lasso, b)))
			}
		}
		if !(worst <= tolerance) {
			t.Fatalf("ridge %g, lasso %g: class %d misses the conditions for a minimum by %g; %s", ridge, m.Lasso, k, worst, m.Message)
		}
	}
	requireNear(t, "the objective", []float64{m.Objective}, []float64{objective}, 1e-11)
}
