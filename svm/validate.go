package svm

import (
	"context"
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/rows"
)

// Trial is the result of cross-validating one value of C.
type Trial struct {
	C float64
	// Confusion counts each sample once, as predicted by the model that did not see it.
	Confusion
}

// CrossValidate scores each of the costs on the same folds, which have the
// classes in the proportions of the whole, and follow from the options' seed.
// Standardization and gamma are chosen anew for each fold. The observer sees an
// iteration for each model.
//
// If a model does not converge, its error comes with the trials that were complete.
func CrossValidate(ctx context.Context, x mat.Matrix, y, costs []float64, folds int, options *Options) ([]Trial, error) {
	samples, o, err := checkInput(x, y, options)
	if err != nil {
		return nil, err
	}
	for _, cost := range costs {
		if err := checkCost("C", cost); err != nil {
			return nil, err
		}
	}
	foldOf, err := assignFolds(y, folds, o.Seed)
	if err != nil {
		return nil, err
	}
	v := validation{x: samples, y: y, foldOf: foldOf, options: o, observer: o.Observer}
	o.Observer = nil
	var trials []Trial
	for _, cost := range costs {
		trial := Trial{C: cost}
		for fold := range folds {
			if err := v.holdOut(ctx, fold, &trial); errors.Is(err, optmath.ErrBadInput) {
				return nil, err
			} else if err != nil {
				return trials, err
			}
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

// Best returns the most accurate trial. In a tie, the smallest C wins, for it
// has the widest margin. With no trials it returns the zero Trial.
func Best(trials []Trial) (best Trial) {
	for k, trial := range trials {
		if k == 0 || trial.Correct > best.Correct || trial.Correct == best.Correct && trial.C < best.C {
			best = trial
		}
	}
	return best
}

// assignFolds shuffles each class, and deals its samples to the folds in turn.
func assignFolds(y []float64, folds int, seed uint64) ([]int, error) {
	if folds < 2 || folds > len(y) {
		return nil, check.BadInput("cross-validation needs from 2 to %d folds for %[1]d rows, got %d", len(y), folds)
	}
	random, foldOf := rand.New(rand.NewPCG(seed, 0)), make([]int, len(y))
	dealt, repeated := 0, 0
	for _, members := range groupByLabel(y).members {
		for _, k := range random.Perm(len(members)) {
			foldOf[members[k]] = dealt % folds
			dealt++
		}
		if len(members) > 1 {
			repeated++
		}
	}
	if repeated < 2 {
		return nil, check.BadInput("cross-validation needs two classes with at least two rows each")
	}
	return foldOf, nil
}

type validation struct {
	x        *rows.Matrix
	y        []float64
	foldOf   []int
	options  *Options
	observer func(optmath.Iteration)
	models   int
}

// holdOut trains without one fold, and adds the predictions for it to the trial.
func (v *validation) holdOut(ctx context.Context, fold int, trial *Trial) error {
	var seen, unseen []int
	var seenLabels, unseenLabels []float64
	for i, label := range v.y {
		if v.foldOf[i] == fold {
			unseen, unseenLabels = append(unseen, i), append(unseenLabels, label)
		} else {
			seen, seenLabels = append(seen, i), append(seenLabels, label)
		}
	}
	v.options.C = trial.C
	model, err := train(ctx, v.x.Subset(seen), seenLabels, v.options)
	if err != nil {
		return err
	}
	predicted, err := model.predict(ctx, v.x.Subset(unseen))
	if err != nil {
		return err
	}
	trial.Add(unseenLabels, predicted)
	if v.models++; v.observer != nil {
		v.observer(optmath.Iteration{Index: v.models, F: model.Primal, Gap: model.RelativeGap})
	}
	return nil
}
