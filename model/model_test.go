package model_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	_ "github.com/optmath/optmath/internal/seeded"
	"github.com/optmath/optmath/model"
)

func wantClose(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEstimatesFollowThePublishedTablesOfTAndZ(t *testing.T) {
	for freedom, critical := range map[int]float64{1: 12.7062047, 10: 2.22813885, model.Normal: 1.95996398} {
		p := model.Parameters{Values: []float64{2 * critical}, Covariance: mat.NewSymDense(1, []float64{4}), DegreesOfFreedom: freedom}
		table, err := p.Table(0.95)
		if err != nil {
			t.Fatal(err)
		}
		e := table.Estimates[0]
		wantClose(t, []float64{e.T, e.P, e.Low, e.High}, []float64{critical, 0.05, 0, 4 * critical}, 1e-7)
	}
}

func TestAPValueThatUnderflowsPrintsAsABound(t *testing.T) {
	p := model.Parameters{Names: []string{"a\x1b"}, Values: []float64{100}, StandardErrors: []float64{1}, DegreesOfFreedom: model.Normal}
	table, _ := p.Table(0.95)
	if text := table.String(); !strings.Contains(text, "<1e-300") || !strings.Contains(text, " z ") || strings.Contains(text, "\x1b") {
		t.Errorf("got %s", text)
	}
}

// The expected figures are scikit-learn's.
func TestWeightedScoresAddUpOverBlocks(t *testing.T) {
	truth, predicted, weights := []float64{0, 0, 0, 1, 1, 2, 2, 2}, []float64{0, 1, 0, 1, 2, 2, 2, 0}, []float64{1, 2, 1, 1, 3, 1, 1, 0.5}
	var got []float64
	for _, metric := range model.Metrics()[:6] {
		s := model.Score{Classifier: metric.OfClasses()}
		s.Add(model.Predictions{Truth: truth[:3], Predicted: predicted[:3], Weights: weights[:3]})
		s.Add(model.Predictions{Truth: truth[3:], Predicted: predicted[3:], Weights: weights[3:]})
		got = append(got, s.Value(metric))
	}
	wantClose(t, got, []float64{0.816496580927726, 0.571428571428571, -0.113636363636364, 0.476190476190476, 0.516666666666667, 0.478144078144078}, 1e-14)
}

func TestAnOffsetCostsRSquaredNoDigits(t *testing.T) {
	var e model.Errors
	e.Add([]float64{1e9, 1e9 + 2, 1e9 + 4}, []float64{1e9 + 1, 1e9 + 2, 1e9 + 6}, nil)
	wantClose(t, []float64{e.MAE(), e.RMSE(), e.RSquared()}, []float64{1, math.Sqrt(5.0 / 3), 1 - 5.0/8}, 1e-15)
}

func TestStratifiedFoldsShareEachClassEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y := rapid.SliceOfN(rapid.SampledFrom([]float64{-1, 0, 7}), 2, 60).Draw(t, "y")
		k := rapid.IntRange(2, len(y)).Draw(t, "folds")
		foldOf, err := model.Folds(y, k, true, rapid.Uint64().Draw(t, "seed"))
		if err != nil {
			t.Fatal(err)
		}
		for _, members := range model.GroupByLabel(y).Members {
			counts := make([]int, k)
			for _, i := range members {
				counts[foldOf[i]]++
			}
			if slices.Max(counts) > slices.Min(counts)+1 {
				t.Fatalf("a class is dealt as %v", counts)
			}
		}
	})
}

func counting(n int) model.Data {
	y := floats.Span(make([]float64, n), 1, float64(n))
	return model.Data{X: mat.NewDense(n, 1, y), Y: y}
}

func TestAHoldoutTakesItsShareAndKeepsRowsWithTheirTargets(t *testing.T) {
	train, test, err := counting(50).Holdout(0.2, false, 1)
	if err != nil || len(test.Y) != 10 || floats.Sum(train.Y)+floats.Sum(test.Y) != 1275 || !slices.Equal(mat.Col(nil, 0, test.X), test.Y) {
		t.Errorf("held out %v, error %v", test.Y, err)
	}
}

type constant float64

func (c constant) Predict(_ context.Context, x mat.Matrix) ([]float64, error) {
	n, _ := x.Dims()
	return slices.Repeat([]float64{float64(c)}, n), nil
}

func meanPlus(_ context.Context, train model.Data, shift float64) (model.Predictor, error) {
	if shift < 0 {
		return nil, optmath.ErrStalled
	}
	return constant(floats.Sum(train.Y)/float64(len(train.Y)) + shift), nil
}

// Left out of 1, …, 5, a value is 5/4 as far from the others' mean as from the mean of all.
func TestLeavingOneOutScoresEachRowByAModelThatNeverSawIt(t *testing.T) {
	shifts := []float64{2, -1, 0, 0}
	path := func(ctx context.Context, train model.Data, yield func(model.Predictor, error) bool) {
		for _, shift := range shifts {
			if !yield(meanPlus(ctx, train, shift)) {
				return
			}
		}
	}
	single, err := model.CrossValidate(t.Context(), counting(5), shifts, meanPlus, nil)
	together, pathErr := model.CrossValidatePath(t.Context(), counting(5), len(shifts), path, nil)
	if err != nil || pathErr != nil {
		t.Fatal(err, pathErr)
	}
	for _, s := range []*model.Selection{single, together} {
		wantClose(t, []float64{s.Trials[0].Value, s.Trials[2].Value}, []float64{math.Sqrt(3.125 + 4), math.Sqrt(3.125)}, 1e-14)
		if s.Best != 2 || !errors.Is(s.Trials[1].Err, optmath.ErrStalled) {
			t.Errorf("chose %d of %+v", s.Best, s.Trials)
		}
	}
}

func TestCrossValidationFailsIfNoCandidateHasAnAnswerOrTheContextEnds(t *testing.T) {
	if _, err := model.CrossValidate(t.Context(), counting(5), []float64{-1}, meanPlus, nil); !errors.Is(err, optmath.ErrStalled) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := &model.Validation{Observer: func(done, _ int) {
		if done == 7 {
			cancel()
		}
	}}
	if s, err := model.CrossValidate(ctx, counting(5), []float64{1, 0}, meanPlus, options); !errors.Is(err, optmath.ErrCanceled) || len(s.Trials) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestNumbersWithFewRowsForEachValueAreNoClasses(t *testing.T) {
	for _, c := range []struct {
		first, step  float64
		values, each int
		classes      bool
	}{
		{3, 1, 6, 2, true}, {0.5, 1, 2, 5, true}, {0, 1, 100, 20, true}, {10, 10, 30, 50, true},
		{0.5, 1, 3, 50, false}, {40, 2, 111, 3, false}, {1, 1, 100, 4, false}, {18, 1, 60, 15, false}, {1, 1, 1, 9, false},
	} {
		var y []float64
		for i := range c.values * c.each {
			y = append(y, c.first+c.step*float64(i%c.values))
		}
		if err := model.GroupByLabel(y).CheckNumbers(); errors.Is(err, model.ErrNotClasses) == c.classes {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
