package model

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
)

// DefaultFolds is the number of folds unless the options have their own.
const DefaultFolds = 5

// Validation controls cross-validation. The zero value, or nil, judges a
// regression by its RMSE on five folds.
type Validation struct {
	// Metric decides the choice. One of classes also makes the folds stratified.
	Metric Metric
	Folds  int
	Seed   uint64
	// ClassWeights weighs the score as the fit's weigh its loss. The weights of rows count too.
	ClassWeights ClassWeights
	// Observer is told after each model how many are done, and how many there are.
	Observer func(done, total int)
}

// Trial is the result of cross-validating one candidate.
type Trial struct {
	// Value is the metric over all rows, each predicted by the model that did not
	// see it. StandardError comes from the spread of the folds' own values.
	Value, StandardError float64
	// Score has the other metrics of the same predictions.
	Score Score
	// Err is that of the first fit that gave no answer. Value is then NaN.
	Err error

	byFold []float64
}

// Selection holds a trial for each candidate, in their order.
type Selection struct {
	Metric Metric
	Folds  int
	Trials []Trial
	// Best is the place of the best trial, or −1 if none has a value. A tie goes
	// to the first, so list the candidates from the simplest model on.
	Best int
}

// CrossValidate scores each candidate, such as a value of C or a whole set of
// options, on the same folds. Whatever fit learns from the data, such as its
// scaling, it must learn from the rows that it is given.
//
// A candidate whose fit gives no answer is passed over, and that is an error
// only if all are. If the context ends, the trials that were complete come with its error.
func CrossValidate[Candidate any](ctx context.Context, data Data, candidates []Candidate,
	fit func(ctx context.Context, train Data, candidate Candidate) (Predictor, error), options *Validation,
) (*Selection, error) {
	v, err := newValidator(data, len(candidates), options)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if err := v.try(ctx, 1, func(ctx context.Context, train Data, yield func(Predictor, error) bool) {
			yield(fit(ctx, train, candidate))
		}); err != nil {
			return v.selection(err)
		}
	}
	return v.selection(nil)
}

// Path fits a sequence of candidates to the same rows, so that each can start
// from the one before. It yields each model with the error of its fit, and stops
// once yield returns false. An error with no more models after it counts for them too.
type Path func(ctx context.Context, train Data, yield func(Predictor, error) bool)

// CrossValidatePath is [CrossValidate] for a path of so many candidates.
func CrossValidatePath(ctx context.Context, data Data, candidates int, path Path, options *Validation) (*Selection, error) {
	v, err := newValidator(data, candidates, options)
	if err != nil {
		return nil, err
	}
	return v.selection(v.try(ctx, candidates, path))
}

type validator struct {
	Validation
	data        Data
	foldOf      []int
	trials      []Trial
	done, total int
}

func newValidator(data Data, candidates int, options *Validation) (_ *validator, err error) {
	v := &validator{Validation: *cmp.Or(options, &Validation{}), data: data}
	v.Metric, v.Folds = cmp.Or(v.Metric, RMSE), cmp.Or(v.Folds, DefaultFolds)
	v.total = candidates * v.Folds
	if candidates < 1 {
		return nil, check.BadInput("there is no candidate to cross-validate")
	}
	if err := cmp.Or(v.Metric.check(), data.check()); err != nil {
		return nil, err
	}
	if v.foldOf, err = Folds(data.Y, v.Folds, v.Metric.OfClasses(), v.Seed); err != nil {
		return nil, err
	}
	if v.Metric.OfClasses() && repeatedLabels(data.Y) < 2 {
		return nil, check.BadInput("cross-validation needs two classes with at least two rows each")
	}
	return v, nil
}

func repeatedLabels(y []float64) (count int) {
	for _, members := range GroupByLabel(y).Members {
		if len(members) > 1 {
			count++
		}
	}
	return count
}

// try adds the trials of a path, unless an error ends the whole search.
func (v *validator) try(ctx context.Context, candidates int, path Path) error {
	trials := make([]Trial, candidates)
	for k := range trials {
		trials[k].Score.Classifier = v.Metric.OfClasses()
	}
	for fold := range v.Folds {
		if err := Canceled(ctx); err != nil {
			return err
		}
		if err := v.holdOut(ctx, fold, path, trials); err != nil {
			return err
		}
	}
	for _, t := range trials {
		t.Value, t.StandardError = math.NaN(), math.NaN()
		if t.Err == nil {
			t.Value, t.StandardError = t.Score.Value(v.Metric), stat.StdDev(t.byFold, nil)/math.Sqrt(float64(v.Folds))
		}
		v.trials = append(v.trials, t)
	}
	return nil
}

// holdOut fits the path without one fold, and adds the predictions for that fold to the trials.
func (v *validator) holdOut(ctx context.Context, fold int, path Path, trials []Trial) error {
	train, test, fatal := v.data.Split(func(i int) bool { return v.foldOf[i] == fold })
	if fatal != nil {
		return fatal
	}
	test = test.Weighted(v.ClassWeights)
	var last error
	path(ctx, train, func(m Predictor, err error) bool {
		if len(trials) == 0 || fatal != nil {
			return false
		}
		if last = err; err == nil {
			last = v.score(ctx, &trials[0], m, test)
		}
		if errors.Is(last, optmath.ErrBadInput) || last != nil && ctx.Err() != nil {
			fatal = last
			return false
		}
		trials[0].Err, trials = cmp.Or(trials[0].Err, last), trials[1:]
		if v.done++; v.Observer != nil {
			v.Observer(v.done, v.total)
		}
		return len(trials) > 0
	})
	for k := range trials {
		trials[k].Err = cmp.Or(trials[k].Err, last, errShortPath)
	}
	return fatal
}

var errShortPath = errors.New("the path ended before this candidate")

func (v *validator) score(ctx context.Context, t *Trial, m Predictor, test Data) error {
	p, err := Predict(ctx, m, test)
	if err != nil {
		return err
	}
	if v.Metric == LogLoss && p.Losses == nil {
		return check.BadInput("the metric %s needs a model that gives probabilities", LogLoss)
	}
	own := Score{Classifier: t.Score.Classifier}
	own.Add(p)
	t.Score.Add(p)
	t.byFold = append(t.byFold, own.Value(v.Metric))
	return nil
}

func (v *validator) selection(err error) (*Selection, error) {
	if errors.Is(err, optmath.ErrBadInput) {
		return nil, err
	}
	s, best := &Selection{Metric: v.Metric, Folds: v.Folds, Trials: v.trials, Best: -1}, math.NaN()
	for k := range s.Trials {
		if value := s.Trials[k].Value; s.Metric.Better(value, best) {
			s.Best, best = k, value
		}
	}
	if err == nil && s.Best < 0 {
		err = cmp.Or(s.Trials[0].Err, check.BadInput("the metric %s is not defined on these rows", s.Metric))
	}
	return s, err
}
