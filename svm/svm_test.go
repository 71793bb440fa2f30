package svm

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

func fourPoints() (*mat.Dense, []float64) {
	return mat.NewDense(4, 2, []float64{1, 1, 2, 3, -1, -1, -3, -2}), []float64{1, 1, -1, -1}
}

// blobs returns n samples of d features, in overlapping classes 0, 1, …
func blobs(seed uint64, n, d, classes int) (*mat.Dense, []float64) {
	random, x, y := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(n, d, nil), make([]float64, n)
	for i := range n {
		for j := range d {
			x.Set(i, j, random.NormFloat64())
		}
		class := i % classes
		y[i] = float64(class)
		x.Set(i, class%d, x.At(i, class%d)+3)
	}
	return x, y
}

func mapped(x *mat.Dense, f func(i, j int, v float64) float64) *mat.Dense {
	var result mat.Dense
	result.Apply(f, x)
	return &result
}

func mustTrain(t *testing.T, x mat.Matrix, y []float64, o *Options) *Model {
	t.Helper()
	model, err := Train(t.Context(), x, y, o)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func decisions(t *testing.T, model *Model, x mat.Matrix) []float64 {
	t.Helper()
	values, err := model.Decision(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	return values.RawMatrix().Data
}

func near(got, want, relative float64) bool { return math.Abs(got-want) <= relative*math.Abs(want) }

func TestFourPointsGiveHalfHalfWithTwoSupportVectorsAndNoGap(t *testing.T) {
	x, y := fourPoints()
	model := mustTrain(t, x, y, nil)
	if !floats.EqualApprox(model.Weights(), []float64{0.5, 0.5}, 1e-9) || math.Abs(model.Intercept()) > 1e-9 {
		t.Errorf("w = %v, b = %g; want (0.5, 0.5) and 0", model.Weights(), model.Intercept())
	}
	if !near(model.Primal, 0.25, 1e-9) || !near(model.Dual, 0.25, 1e-9) {
		t.Errorf("primal %g, dual %g; want 0.25", model.Primal, model.Dual)
	}
	m := model.Machines[0]
	if !slices.Equal(m.Support, []int{0, 2}) || m.OnMargin != 2 || m.InsideMargin != 0 || !near(m.Margin(), math.Sqrt2, 1e-9) {
		t.Errorf("support %v, %d on and %d inside a margin of %g", m.Support, m.OnMargin, m.InsideMargin, m.Margin())
	}
}

func TestMovingTheDataMovesOnlyTheIntercept(t *testing.T) {
	for _, origin := range []float64{100, 1e6, 1e12} {
		x := mat.NewDense(4, 1, []float64{origin, origin + 1, origin + 3, origin + 4})
		for _, form := range []mat.Matrix{x, sparse.From(x)} {
			model := mustTrain(t, form, []float64{-1, -1, 1, 1}, nil)
			if !near(model.Weights()[0], 1, 1e-9) || !near(model.Intercept(), -origin-2, 1e-9) {
				t.Errorf("from %g: w = %v, b = %g", origin, model.Weights(), model.Intercept())
			}
		}
	}
}

func TestRBFKeepsItsDigitsInClustersFarApart(t *testing.T) {
	x, y := blobs(1, 60, 2, 2)
	x = mapped(x, func(_, _ int, v float64) float64 { return math.Round(v*64) / 64 })
	train := func(distance float64) float64 {
		apart := mapped(x, func(i, _ int, v float64) float64 { return v + distance*float64(i/30+1) })
		return mustTrain(t, apart, y, &Options{C: 1, Kernel: RBF, Gamma: 1}).Primal
	}
	// The kernel between the clusters is 0 either way.
	if nearby, far := train(16), train(1e9); !near(far, nearby, 2e-6) {
		t.Errorf("objective %.9g, but %.9g near the origin", far, nearby)
	}
}

func TestATiedInterceptIsTakenFromTheMiddle(t *testing.T) {
	// At so small a C all four are inside the margin, for any b in about (−1, 1).
	x, y := mat.NewDense(4, 1, []float64{0, 1, 3, 4}), []float64{-1, -1, 1, 1}
	model := mustTrain(t, x, y, &Options{C: 1e-3})
	if boundary := -model.Intercept() / model.Weights()[0]; !near(boundary, 2, 1e-6) {
		t.Errorf("the boundary is at %g, want 2", boundary)
	}
}

func TestAClassWeightEqualsRepeatingItsSamples(t *testing.T) {
	x, y := blobs(2, 40, 2, 2)
	data, labels := slices.Clone(x.RawMatrix().Data), slices.Clone(y)
	for i := 1; i < len(y); i += 2 {
		data, labels = append(data, x.RawRowView(i)...), append(labels, 1)
	}
	repeated := mustTrain(t, mat.NewDense(len(labels), 2, data), labels, nil)
	weighted := mustTrain(t, x, y, &Options{C: 1, ClassWeights: map[float64]float64{1: 2}})
	if !near(weighted.Primal, repeated.Primal, 2e-6) {
		t.Errorf("weighted %g, repeated %g", weighted.Primal, repeated.Primal)
	}
	if w := BalancedWeights(labels); w[0] != 1.5 || w[1] != 0.75 {
		t.Errorf("balanced weights of 20 and 40 samples = %v", w)
	}
}

func TestStandardizedModelsDoNotDependOnUnits(t *testing.T) {
	x, y := blobs(3, 60, 3, 3)
	other := mapped(x, func(_, j int, v float64) float64 { return (v + 5) * math.Pow(1e4, float64(j-1)) })
	for _, kernel := range []Kernel{Linear, RBF, Polynomial} {
		o := &Options{C: 1, Kernel: kernel, Standardize: true, Settings: optmath.Settings{Tolerance: 1e-11}}
		want := decisions(t, mustTrain(t, x, y, o), x)
		if got := decisions(t, mustTrain(t, sparse.From(other), y, o), other); !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s: decision values differ by %g", kernel, floats.Distance(got, want, math.Inf(1)))
		}
	}
}

func TestManyClassesAreTrainedOneAgainstOne(t *testing.T) {
	x, y := blobs(4, 90, 3, 3)
	observed := 0
	model := mustTrain(t, x, y, &Options{C: 1, Settings: optmath.Settings{Observer: func(optmath.Iteration) { observed++ }}})
	sum := 0.0
	for _, left := range []float64{2, 1, 0} {
		var data, labels []float64
		for i, label := range y {
			if label != left {
				data, labels = append(data, x.RawRowView(i)...), append(labels, label)
			}
		}
		sum += mustTrain(t, mat.NewDense(60, 3, data), labels, nil).Primal
	}
	if !near(model.Primal, sum, 2e-6) || observed != 3 {
		t.Errorf("objective %g in %d pairs, want %g in 3", model.Primal, observed, sum)
	}
	predicted, _ := model.Predict(t.Context(), mat.NewDense(3, 3, []float64{0, 0, 3, 3, 0, 0, 0, 3, 0}))
	if !slices.Equal(predicted, []float64{2, 0, 1}) {
		t.Errorf("the classes' centres are taken for %v", predicted)
	}
}

func TestUnseenFeaturesCountInDistances(t *testing.T) {
	x, y := fourPoints()
	model := mustTrain(t, x, y, &Options{C: 1, Kernel: RBF, Gamma: 0.5})
	values := decisions(t, model, sparse.From(mat.NewDense(2, 3, []float64{1, 1, 0, 1, 1, 2})))
	if b := model.Intercept(); !near(values[1]-b, (values[0]-b)*math.Exp(-2), 1e-12) {
		t.Errorf("decision values %v with b = %g", values, b)
	}
}

func TestSubgradientDescentReportsItsGapToTheOptimum(t *testing.T) {
	x, y := blobs(5, 200, 4, 2)
	exact := mustTrain(t, x, y, nil)
	model := mustTrain(t, x, y, &Options{C: 1, Method: SGD})
	gap := 1 - exact.Primal/objective(t, model, x, y)
	if model.Status != optmath.Stopped || gap > 0.01 || math.Abs(model.RelativeGap-gap) > 2e-6 {
		t.Errorf("%s with a gap of %g; the real gap is %g", model.Status, model.RelativeGap, gap)
	}
}

func TestScaledStepsAreSubgradientSteps(t *testing.T) {
	x, y := blobs(13, 8, 3, 2)
	samples, _ := rows.Of(sparse.From(x), 0)
	for i := range y {
		y[i] = 2*y[i] - 1
	}
	p := newProblem(y, 1, 3, true)
	h := &hingeLoss{problem: p, x: feature.NewLinear(samples, true, 0), lambda: 1 / p.totalCost()}
	// The rate of 16 is 1/λ, which takes the scale to 0.
	order, rates := []int{3, 0, 3, 5, 2, 7, 1, 1}, []float64{0.1, 0.5, 16, 0.2, 20, 0.3, 0.1, 0.1}
	got, want, grad := make([]float64, 4), make([]float64, 4), make([]float64, 4)
	h.steps(got, order, rates)
	for k := range order {
		h.batch(grad, want, order[k:k+1])
		floats.AddScaled(want, -rates[k], grad)
	}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnUnfinishedRunReturnsItsBestModelAndRealGap(t *testing.T) {
	x, y := blobs(6, 300, 4, 2)
	x.Scale(100, x)
	optimum := mustTrain(t, x, y, nil).Primal
	for _, last := range []int{0, 2} {
		ctx, cancel := context.WithCancel(t.Context())
		model, err := Train(ctx, x, y, &Options{C: 1, Settings: optmath.Settings{Observer: func(it optmath.Iteration) {
			if it.Index == last {
				cancel()
			}
		}}})
		cancel()
		if !errors.Is(err, context.Canceled) || model.Status != optmath.Canceled {
			t.Fatalf("error = %v", err)
		}
		if !near(model.Primal, objective(t, model, x, y), 1e-9) || model.Dual > optimum || model.RelativeGap < 1-optimum/model.Primal {
			t.Errorf("after %d iterations: %+v, with the optimum at %g", last, model.Evidence, optimum)
		}
	}
	if _, err := Train(t.Context(), x, y, &Options{C: 1, Settings: optmath.Settings{MaxIterations: 1}}); !errors.Is(err, optmath.ErrIterationLimit) {
		t.Errorf("error = %v, want the iteration limit", err)
	}
}

func TestCrossValidationPredictsEachSampleOnceAndFollowsItsSeed(t *testing.T) {
	x, y := blobs(7, 100, 2, 2)
	for i := 1; i < 60; i += 2 {
		y[i], x.RawRowView(i)[0], x.RawRowView(i)[1] = 0, 3, 0
	}
	run := func() []Trial {
		trials, err := CrossValidate(t.Context(), x, y, []float64{1e-6, 1}, 5, &Options{C: 1, Seed: 3})
		if err != nil {
			t.Fatal(err)
		}
		return trials
	}
	trials := run()
	// With next to no cost, every sample is taken for the majority.
	if weak := trials[0]; weak.Rows != 100 || weak.Count(0, 0) != 80 || weak.Count(1, 0) != 20 || weak.Accuracy() != 0.8 {
		t.Errorf("at C = 1e-6: %+v", weak)
	}
	if best := Best(trials); best.C != 1 || best.Accuracy() < 0.9 || best.Correct != run()[1].Correct {
		t.Errorf("best = %+v", best)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	x, y := fourPoints()
	cases := []struct {
		x    mat.Matrix
		y    []float64
		o    *Options
		want string
	}{
		{x, []float64{1, 1, 1, 1}, nil, "one class"},
		{x, []float64{0.1, 0.7, 1.3, 2}, nil, "continuous"},
		{mat.NewDense(30, 1, nil), floats.Span(make([]float64, 30), 1, 30), nil, "continuous"},
		{x, y[:3], nil, "y has 3 entries"},
		{x, []float64{1, math.NaN(), 0, 0}, nil, "y[1] is NaN"},
		{mat.NewDense(2, 1, []float64{0, math.NaN()}), y[1:3], nil, "X[1, 0] is NaN"},
		{mat.NewDense(2, 1, []float64{0, 1e200}), y[1:3], nil, "too large"},
		{nil, nil, nil, "X is nil"},
		{x, y, &Options{C: -1}, "C must be positive"},
		{x, y, &Options{C: math.NaN()}, "C must be positive"},
		{x, y, &Options{C: 1, Kernel: "rfb"}, `did you mean "rbf"`},
		{x, y, &Options{C: 1, Gamma: 2}, "the kernel is linear"},
		{x, y, &Options{C: 1, Kernel: RBF, Gamma: -1}, "gamma must"},
		{x, y, &Options{C: 1, Kernel: Polynomial, Coef0: -1}, "not convex"},
		{x, y, &Options{C: 1, Kernel: RBF, Method: SGD}, "linear models only"},
		{x, y, &Options{C: 1, Epochs: 3}, "belong to the method sgd"},
		{x, y, &Options{C: 1, ClassWeights: map[float64]float64{7: 1}}, "class 7"},
		{x, y, &Options{C: 1, ClassWeights: map[float64]float64{1: 0}}, "class weight must"},
	}
	for _, c := range cases {
		model, err := Train(t.Context(), c.x, c.y, c.o)
		if model != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want one that says %q", err, c.want)
		}
	}
	if _, err := mustTrain(t, x, y, nil).Predict(t.Context(), x.T()); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("predicting from too many columns: error = %v", err)
	}
	huge := mat.NewDense(1, 2, []float64{1e200, 0})
	if _, err := mustTrain(t, x, y, &Options{C: 1, Kernel: Polynomial}).Predict(t.Context(), huge); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("predicting from a row that overflows: error = %v", err)
	}
	if _, err := CrossValidate(t.Context(), x, y, []float64{1}, 5, nil); !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("more folds than rows: error = %v", err)
	}
}

func TestASavedModelDecidesAsBefore(t *testing.T) {
	x, y := blobs(8, 45, 3, 3)
	for _, kernel := range []Kernel{Linear, RBF, Polynomial} {
		model := mustTrain(t, x, y, &Options{C: 1, Kernel: kernel, Standardize: true})
		text, err := json.Marshal(model)
		var loaded Model
		if err := errors.Join(err, json.Unmarshal(text, &loaded)); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(decisions(t, &loaded, x), decisions(t, model, x)) || loaded.Evidence != model.Evidence {
			t.Errorf("%s: the loaded model differs", kernel)
		}
		for from, to := range map[string]string{
			`"version":1`: `"version":2`, `"classes":[0,`: `"classes":[`, `"terms":[`: `"terms":[99,`, `"kernel":"`: `"kernel":"x`,
			`"intercept":`: `"other":`,
		} {
			if err := json.Unmarshal([]byte(strings.Replace(string(text), from, to, 1)), &loaded); !errors.Is(err, optmath.ErrBadInput) {
				t.Errorf("%s with %s: error = %v", kernel, to, err)
			}
		}
	}
}

func FuzzModel(f *testing.F) {
	x, y := fourPoints()
	for _, kernel := range []Kernel{Linear, RBF, Polynomial} {
		model, _ := Train(f.Context(), x, y, &Options{C: 1, Kernel: kernel})
		text, _ := json.Marshal(model)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var model Model
		if json.Unmarshal(text, &model) != nil {
			return
		}
		if labels, err := model.Predict(t.Context(), x); err == nil && !slices.Contains(model.Classes, labels[0]) {
			t.Errorf("predicted %g, which is not one of %v", labels[0], model.Classes)
		}
	})
}
