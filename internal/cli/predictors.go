package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/svm"
)

// The kinds of saved model.
const linregKind, svmKind = "linreg", "svm"

// predictor is a loaded model, with the score of its predictions so far.
type predictor interface {
	predict(ctx context.Context, x mat.Matrix) ([]float64, error)
	score(predicted, actual float64)
	// scores returns JSON keys and a clause, both empty if no row was scored.
	scores() (report.Object, string)
}

var errSchemaMismatch = errors.New("it does not fit its schema")

// predictor decodes the model, and checks it against its schema.
func (s *savedModel) predictor() (predictor, error) {
	levels := float64(len(s.Schema.Target.Levels))
	switch s.Kind {
	case linregKind:
		var r regressor
		if err := json.Unmarshal(s.Model, &r.model); err != nil {
			return nil, err
		}
		if r.model.Features != s.Schema.Width() || levels > 0 {
			return nil, errSchemaMismatch
		}
		return &r, nil
	case svmKind:
		var c classifier
		if err := c.model.UnmarshalJSON(s.Model); err != nil { // which spares a large model two scans
			return nil, err
		}
		isNoLevel := func(class float64) bool { return class < 0 || class >= levels || class != math.Floor(class) }
		if c.model.Features != s.Schema.Width() || levels > 0 && slices.ContainsFunc(c.model.Classes, isNoLevel) {
			return nil, errSchemaMismatch
		}
		return &c, nil
	}
	return nil, fmt.Errorf("its kind is %q, not %s or %s", s.Kind, linregKind, svmKind)
}

type regressor struct {
	model  linreg.Model
	errors linreg.Score
}

func (r *regressor) predict(_ context.Context, x mat.Matrix) ([]float64, error) {
	return r.model.Predict(x)
}

func (r *regressor) score(predicted, actual float64) {
	r.errors.Add([]float64{predicted}, []float64{actual})
}

func (r *regressor) scores() (report.Object, string) {
	if r.errors.Rows == 0 {
		return nil, ""
	}
	var o report.Object
	o.Set("scored_rows", r.errors.Rows)
	o.Set("r_squared", r.errors.RSquared())
	o.Set("rmse", r.errors.RMSE())
	o.Set("mae", r.errors.MAE())
	return o, describeScore(&r.errors)
}

type classifier struct {
	model     svm.Model
	confusion svm.Confusion
}

func (c *classifier) predict(ctx context.Context, x mat.Matrix) ([]float64, error) {
	return c.model.Predict(ctx, x)
}

func (c *classifier) score(predicted, actual float64) {
	c.confusion.Add([]float64{actual}, []float64{predicted})
}

func (c *classifier) scores() (o report.Object, clause string) {
	s := &c.confusion
	if s.Rows == 0 {
		return nil, ""
	}
	o.Set("scored_rows", s.Rows)
	o.Set("accuracy", s.Accuracy())
	return o, fmt.Sprintf("accuracy %s on %s", percent(s), report.Count(s.Rows, "row"))
}
