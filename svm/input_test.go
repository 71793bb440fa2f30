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

func TestOptionsWithoutCNameTheirConstructor(t *testing.T) {
	_, err := Train(t.Context(), mat.NewDense(2, 1, []float64{1, 3}), []float64{-1, 1}, &Options{Kernel: RBF})
	if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), "NewOptions") {
		t.Errorf("got %v", err)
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
