package logreg_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/model"
)

func TestASavedModelPredictsTheSame(t *testing.T) {
	for classes := 2; classes <= 3; classes++ {
		x, y := sample(1, 80, 3, classes, 1)
		m := fit(t, x, y, nil)
		var file bytes.Buffer
		var loaded logreg.Model
		if err := model.Save(&file, m, nil); err != nil {
			t.Fatal(err)
		}
		if _, err := model.Load(&file, &loaded); err != nil {
			t.Fatal(err)
		}
		want, _ := m.Probabilities(t.Context(), x)
		got, err := loaded.Probabilities(t.Context(), x)
		if err != nil || !mat.Equal(got, want) || !reflect.DeepEqual(loaded.Covariance(), m.Covariance()) {
			t.Errorf("%d classes: the loaded model differs; %v", classes, err)
		}
	}
}

func TestADamagedModelIsRefused(t *testing.T) {
	for _, text := range []string{
		`{}`,
		`{"features":1,"classes":[1,0],"intercepts":[0],"coefficients":[[1]]}`,
		`{"features":1,"classes":[0,1],"intercepts":[null],"coefficients":[[1]]}`,
		`{"features":2,"classes":[0,1],"intercepts":[0],"coefficients":[[1]]}`,
		`{"features":-1,"classes":[0,1],"intercepts":[0],"coefficients":[[]]}`,
		`{"features":1,"classes":[0,1,2],"intercepts":[0],"coefficients":[[1]]}`,
		`{"features":1,"classes":[0,1],"intercepts":[0],"coefficients":[[1]],"covariance_root":[1,2,3]}`,
	} {
		if err := json.Unmarshal([]byte(text), new(logreg.Model)); !errors.Is(err, optmath.ErrBadInput) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestSeparatedClassesAreNotSavedAsAModel(t *testing.T) {
	m, _ := logreg.Fit(t.Context(), column(1, 2), []float64{0, 1}, nil)
	if _, err := json.Marshal(m); !errors.Is(err, optmath.ErrDiverged) {
		t.Errorf("got %v", err)
	}
}
