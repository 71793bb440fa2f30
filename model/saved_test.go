package model_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

// released is what the first release's Go API saved from synthetic data, and then computed.
type released struct {
	Rows   []float64
	Models []struct {
		Model                  json.RawMessage
		Predictions, Decisions []float64
	}
	State   json.RawMessage
	Resumed []float64
}

func readReleased(t *testing.T) (r released) {
	t.Helper()
	text, err := os.ReadFile("testdata/released.json")
	if err := errors.Join(err, json.Unmarshal(text, &r)); err != nil || len(r.Models) != 5 {
		t.Fatal(err)
	}
	return r
}

func load(t *testing.T, text []byte) model.Model {
	t.Helper()
	saved, err := model.Load(bytes.NewReader(text), new(linreg.Model), new(svm.Model))
	if err != nil {
		t.Fatal(err)
	}
	return saved.Model
}

func TestModelsOfTheFirstReleasePredictTheSameAndCanBeSavedAgain(t *testing.T) {
	r := readReleased(t)
	x := mat.NewDense(3, 2, r.Rows)
	for _, old := range r.Models {
		var file bytes.Buffer
		if err := model.Save(&file, load(t, old.Model), model.Columns([]string{"a", "b"}, "y")); err != nil {
			t.Fatal(err)
		}
		for _, m := range []model.Model{load(t, old.Model), load(t, file.Bytes())} {
			predicted, _ := m.Predict(t.Context(), x)
			wantClose(t, predicted, old.Predictions, 1e-13)
			if machine, ok := m.(*svm.Model); ok {
				decisions, _ := machine.Decision(t.Context(), x)
				wantClose(t, decisions.RawMatrix().Data, old.Decisions, 1e-11)
			}
		}
	}
}

func TestATrainingStateOfTheFirstReleaseResumesToTheSamePoint(t *testing.T) {
	r := readReleased(t)
	state, err := firstorder.LoadState(bytes.NewReader(r.State))
	if err != nil {
		t.Fatal(err)
	}
	loss := firstorder.Loss{Samples: 6, Batch: func(grad, x []float64, batch []int) (mean float64) {
		grad[0] = 0
		for _, i := range batch {
			residual := x[0] - float64(i)
			mean += residual * residual / float64(len(batch))
			grad[0] += 2 * residual / float64(len(batch))
		}
		return mean
	}}
	trained, err := firstorder.Train(t.Context(), loss, []float64{0}, &firstorder.Options{
		Rule: firstorder.NewAdam(0.1), Epochs: 8, BatchSize: 2, Seed: 7, Resume: state,
		Validation: func(x []float64) float64 { return math.Abs(x[0] - 3) },
	})
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, trained.X, r.Resumed, 1e-13)
}

func TestAFileThatCannotBeLoadedNamesItsFault(t *testing.T) {
	const line = `{"features":1,"degree":1,"intercept":1,"coefficients":[2]}`
	const whole = `{"format":"optmath-model","version":1,"kind":"linreg","schema":{"features":[{"name":"x"}],"target":{"name":"y"}},"model":` + line + `}`
	load(t, []byte(whole))
	for _, c := range [][3]string{
		{`"version":1`, `"version":2`, "newer"}, {`"version":1,`, ``, "lacks its format version"}, {`"linreg"`, `"tree"`, `its kind is "tree"`},
		{`{"name":"x"}`, `{"name":"x"},{"name":"z"}`, "does not fit its schema"}, {`"y"}`, `"y","levels":["a","b"]}`, "levels"},
		{`[2]`, `[null]`, "damaged"}, {`[2]}}`, `[2]}} {}`, "more text"}, {`[2]}}`, `[2`, "damaged"}, {whole, `{}`, "not a saved model"},
		{`[2]`, `[2],"covariance":{"degrees_of_freedom":1,"residual_sd":1,"shift":[0],"root":[1,2,3]}`, "covariance"},
		{`[2]`, `[2],"covariance":{"degrees_of_freedom":1,"residual_sd":1,"shift":[0],"root":[1,null]}`, "null"},
	} {
		_, err := model.Load(strings.NewReader(strings.Replace(whole, c[0], c[1], 1)), new(linreg.Model))
		if !errors.Is(err, optmath.ErrBadInput) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}
