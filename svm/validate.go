package svm

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// Trial is the result of cross-validating one value of C.
type Trial struct {
	C float64
	// Score is the accuracy, with each sample counted by the weight of its class.
	Score float64
	// Confusion counts each sample once, as predicted by the model that did not see it.
	Confusion
}

// CrossValidate scores each of the costs on the same folds, which have the
// classes in the proportions of the whole, and follow from the options' seed.
// Standardization and gamma are chosen anew for each fold. The observer sees an
// iteration for each model. For other options or scores, see [model.CrossValidate].
//
// If a model does not converge, its error comes with the trials that were complete.
func CrossValidate(ctx context.Context, x mat.Matrix, y, costs []float64, folds int, options *Options) ([]Trial, error) {
	_, o, err := checkInput(x, y, options)
	for _, cost := range costs {
		err = cmp.Or(err, checkC(cost))
	}
	if err != nil {
		return nil, err
	}
	observer, models := o.Observer, 0
	o.Observer = nil
	fit := func(ctx context.Context, seen model.Data, cost float64) (model.Predictor, error) {
		samples, err := rows.Of(seen.X, o.MaxMemory)
		if err != nil {
			return nil, err
		}
		o.C = cost
		m, err := train(ctx, samples, seen.Y, o)
		if models++; err == nil && observer != nil {
			observer(optmath.Iteration{Index: models, F: m.Primal, Gap: m.RelativeGap})
		}
		return m, err
	}
	validation := &model.Validation{Metric: model.Accuracy, Folds: folds, Seed: o.Seed, ClassWeights: o.ClassWeights}
	selection, err := model.CrossValidate(ctx, model.Data{X: x, Y: y}, costs, fit, validation)
	if selection == nil {
		return nil, err
	}
	var trials []Trial
	for k, t := range selection.Trials {
		if err = cmp.Or(err, t.Err); t.Err == nil {
			trials = append(trials, Trial{C: costs[k], Score: t.Value, Confusion: t.Score.Confusion})
		}
	}
	return trials, err
}

// Best returns the trial with the highest score. In a tie, the smallest C wins,
// for it has the widest margin. With no trials it returns the zero Trial.
func Best(trials []Trial) (best Trial) {
	for k, trial := range trials {
		if k == 0 || trial.Score > best.Score || trial.Score == best.Score && trial.C < best.C {
			best = trial
		}
	}
	return best
}
