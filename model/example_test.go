package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

func ExampleCrossValidate() {
	ctx := context.Background()
	X, y := mat.NewDense(6, 1, []float64{1, 2, 3, 4, 5, 6}), []float64{2, 4, 7, 8, 9, 12}
	ridges := []float64{100, 10, 0.1}
	fit := func(ctx context.Context, train model.Data, ridge float64) (model.Predictor, error) {
		return linreg.Fit(ctx, train.X, train.Y, &linreg.Options{Ridge: ridge})
	}
	selection, err := model.CrossValidate(ctx, model.Data{X: X, Y: y}, ridges, fit, &model.Validation{Folds: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the best ridge is", ridges[selection.Best])
	// Output: the best ridge is 0.1
}

func ExampleSave() {
	ctx := context.Background()
	fitted, err := linreg.Fit(ctx, mat.NewDense(2, 1, []float64{50, 80}), []float64{700, 1120}, nil)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := model.Save(&file, fitted, model.Columns([]string{"area"}, "rent")); err != nil {
		log.Fatal(err)
	}
	var loaded linreg.Model
	saved, err := model.Load(&file, &loaded)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(saved.Schema.Terms(), loaded.Coef)
	// Output: [area] [14]
}
