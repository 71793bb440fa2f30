package svm

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
)

func TestOptionsWithoutCHaveTheDefault(t *testing.T) {
	if m := mustTrain(t, mat.NewDense(2, 1, []float64{1, 3}), []float64{-1, 1}, &Options{Kernel: RBF}); m.C != 1 {
		t.Errorf("C = %g", m.C)
	}
}

func TestTheTransposeOfANilMatrixIsBadInput(t *testing.T) {
	model, err := Train(t.Context(), (*mat.Dense)(nil).T(), []float64{-1, 1}, nil)
	if model != nil || !errors.Is(err, optmath.ErrBadInput) {
		t.Errorf("got %v", err)
	}
}

func TestAnSGDScheduleThatOverflowsIsBadInput(t *testing.T) {
	x := mat.NewDense(4, 1, []float64{1, 2, 3, 4})
	for _, y := range [][]float64{{0, 0, 1, 1}, {0, 0, 1, 2}} {
		model, err := Train(t.Context(), x, y, &Options{C: 1e-100, Method: SGD, Rate: 1e308})
		if model != nil || !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "lower the rate") {
			t.Errorf("labels %v: got %v", y, err)
		}
	}
}

func TestANullInASavedListIsNotReadAsZero(t *testing.T) {
	options := NewOptions()
	options.Kernel = RBF
	model, err := Train(t.Context(), mat.NewDense(2, 1, []float64{1, 3}), []float64{-1, 1}, options)
	if err != nil {
		t.Fatal(err)
	}
	saved, err := json.Marshal(model)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"classes", "terms", "coefficients", "value"} {
		damaged := regexp.MustCompile(`("`+key+`":\[)[^,\]]+`).ReplaceAll(saved, []byte("$1 null"))
		if err := json.Unmarshal(damaged, new(Model)); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("null in %s: got %v", key, err)
		}
	}
}
