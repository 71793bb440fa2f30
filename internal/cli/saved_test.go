package cli

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/model"
)

// A model file is refused, or it predicts for every row that fits its schema.
func FuzzSavedModel(f *testing.F) {
	const head = `{"format":"optmath-model","version":1,`
	f.Add(head + `"kind":"linreg","schema":{"features":[{"name":"k","levels":["a","b"]}],"target":{"name":"y"}},` +
		`"model":{"features":1,"degree":2,"intercept":1,"coefficients":[2,3]}}`)
	f.Add(head + `"kind":"svm","schema":{"indices":[4],"target":{"name":"y","levels":["a","b"]}},` +
		`"model":{"version":1,"classes":[0,1],"features":1,"c":1,"kernel":"linear",` +
		`"machines":[{"negative":0,"positive":1,"intercept":0,"terms":[0],"coefficients":[1]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		saved, err := model.Load(strings.NewReader(text), modelKinds()...)
		if err != nil {
			return
		}
		if predicted, err := saved.Model.Predict(t.Context(), mat.NewDense(2, saved.Schema.Width(), nil)); err != nil || len(predicted) != 2 {
			t.Errorf("a model that loads predicts %v, %v", predicted, err)
		}
	})
}
