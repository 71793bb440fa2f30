package svm

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/sparse"
)

var hard = math.Inf(1)

func TestAHardMarginOfThreePointsHasTheTextbooksMultipliers(t *testing.T) {
	x, y := mat.NewDense(3, 2, []float64{3, 3, 4, 3, 1, 1}), []float64{1, 1, -1}
	m := mustTrain(t, x, y, &Options{C: hard})
	samples, err := m.Samples(t.Context(), x, y)
	if err != nil {
		t.Fatal(err)
	}
	got := append(m.Weights(), m.Intercept())
	for _, s := range samples {
		got = append(got, s.Alpha, s.Margin, s.Slack)
	}
	if want := []float64{0.5, 0.5, -2, 0.25, 1, 0, 0, 1.5, 0, 0.25, 1, 0}; !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Two samples face each other across a gap, and all others lie behind them.
func TestAHardMarginIsFoundWhateverItsWidthUnitsAndOrigin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		n, d := 4+random.IntN(150), 1+random.IntN(6)
		width, unit := math.Pow(10, -float64(random.IntN(5))), math.Pow(10, float64(random.IntN(13)-6))
		origin := float64(random.IntN(2) * 100)
		x, y := mat.NewDense(n, d, nil), make([]float64, n)
		for i := range n {
			y[i] = float64(i%2*2 - 1)
			x.Set(i, 0, y[i]*width)
			for j := 0; j < d && i >= 2; j++ {
				x.Set(i, j, x.At(i, j)+y[i]*random.Float64()*float64(1-j%2*2*random.IntN(2)))
			}
		}
		x = mapped(x, func(_, _ int, v float64) float64 { return (v + origin) * unit })
		m := mustTrain(t, x, y, &Options{C: hard})
		samples, _ := m.Samples(t.Context(), x, y)
		if !near(m.Machines[0].Margin(), width*unit, 1e-6) || slices.ContainsFunc(samples, func(s Sample) bool { return s.Slack > 1e-8 }) {
			t.Errorf("%d × %d: margin %g, want %g with no slack", n, d, m.Machines[0].Margin(), width*unit)
		}
	}
}

func TestOverlappingClassesHaveNoHardMargin(t *testing.T) {
	overlapping, labels := blobs(3, 600, 3, 3)
	xor, parity := mat.NewDense(4, 2, []float64{0, 0, 1, 1, 0, 1, 1, 0}), []float64{0, 0, 1, 1}
	for name, c := range map[string]struct {
		x mat.Matrix
		y []float64
		o Options
	}{
		"clouds":       {overlapping, labels, Options{}},
		"sparse":       {sparse.From(overlapping), labels, Options{Standardize: true}},
		"xor":          {xor, parity, Options{}},
		"no intercept": {mat.NewDense(2, 1, []float64{1, 2}), []float64{0, 1}, Options{NoIntercept: true}},
		"even powers":  {mat.NewDense(3, 1, []float64{-1, 1, 2}), []float64{0, 1, 1}, Options{Kernel: Polynomial, Degree: 2}},
		"twins":        {mat.NewDense(3, 1, []float64{1, 2, 1}), []float64{0, 1, 1}, Options{Kernel: RBF}},
	} {
		c.o.C = hard
		m, err := Train(t.Context(), c.x, c.y, &c.o)
		hasConflict := func(m Machine) bool { return len(m.Conflict) >= 2 }
		if !errors.Is(err, optmath.ErrInfeasible) || !m.Proved || !slices.ContainsFunc(m.Machines, hasConflict) {
			t.Errorf("%s: error %v, outcome %+v", name, err, m.Outcome)
		}
	}
	for _, o := range []*Options{{C: hard, Kernel: RBF}, {C: hard, Kernel: Polynomial, Degree: 2, Coef0: 1}} {
		var loaded Model
		saved, err := json.Marshal(mustTrain(t, xor, parity, o))
		if err := errors.Join(err, json.Unmarshal(saved, &loaded)); err != nil || loaded.C != hard {
			t.Fatalf("C = %g, error %v", loaded.C, err)
		}
		for i, value := range decisions(t, &loaded, xor) {
			if (2*parity[i]-1)*value < 1-1e-9 {
				t.Errorf("%s: row %d has the decision value %g", o.Kernel, i, value)
			}
		}
	}
}

// With no constant in the kernel, γ^degree only rescales C.
func TestAPolynomialOnUnscaledFeaturesClosesItsGap(t *testing.T) {
	x, y := blobs(5, 100, 4, 2)
	x = mapped(x, func(_, j int, v float64) float64 { return v/3 + float64(6-j) })
	for _, degree := range []int{3, 4, 9} {
		large := mustTrain(t, x, y, &Options{Kernel: Polynomial, Degree: degree, Gamma: 10})
		scale := math.Pow(10, float64(degree))
		small := mustTrain(t, x, y, &Options{Kernel: Polynomial, Degree: degree, Gamma: 1, C: scale})
		if !near(small.Primal, scale*large.Primal, 2e-6) {
			t.Errorf("degree %d: %g, but %g after rescaling", degree, small.Primal, scale*large.Primal)
		}
	}
}

func TestAnExpandedPolynomialPredictsByItsKernel(t *testing.T) {
	x, y := blobs(6, 30, 3, 2)
	m := mustTrain(t, x, y, &Options{Kernel: Polynomial, Gamma: 0.3, Coef0: 2, Settings: optmath.Settings{Tolerance: 1e-12}})
	for i, got := range decisions(t, m, sparse.From(x)) {
		want := m.Intercept()
		for k, s := range m.Machines[0].Support {
			want += (2*y[s] - 1) * m.Machines[0].Alpha[k] * math.Pow(0.3*floats.Dot(x.RawRowView(i), x.RawRowView(s))+2, 3)
		}
		if !m.Expanded || math.Abs(got-want) > 1e-5 {
			t.Errorf("row %d: got %g, want %g", i, got, want)
		}
	}
}

func TestPairsOfClassesAreNotBegunAfterTheContextEnds(t *testing.T) {
	x, y := blobs(7, 120, 2, 30)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m, err := Train(ctx, x, y, nil)
	if !errors.Is(err, context.Canceled) || m.Primal != 435*8 || slices.ContainsFunc(m.Machines, func(m Machine) bool { return m.Terms != nil }) {
		t.Errorf("primal %g, error %v", m.Primal, err)
	}
}

func TestWithClassWeightsCrossValidationChoosesByTheWeightedScore(t *testing.T) {
	// One row in ten is rare, and lies among the common rows on the right.
	x, y := mat.NewDense(100, 1, nil), make([]float64, 100)
	for i := range y {
		if x.Set(i, 0, float64(i)/100); i >= 70 && i%3 == 0 {
			y[i] = 1
		}
	}
	trials, err := CrossValidate(t.Context(), x, y, []float64{1e-6, 100}, 5, &Options{ClassWeights: map[float64]float64{1: 8}})
	if err != nil || trials[0].Correct <= trials[1].Correct || Best(trials).C != 100 {
		t.Errorf("trials %+v, error %v", trials, err)
	}
}
