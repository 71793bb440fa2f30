package logreg

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/glm"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/newton/quasi"
)

// Fit fits the labels y by the rows of x. A *mat.Dense and a *sparse.CSR are read
// in place. The options may be nil.
//
// Separated classes end with [optmath.ErrDiverged], and [Model.Separation] says
// how. That model, like any that comes with an error, is only where the run ended.
func Fit(ctx context.Context, x mat.Matrix, y []float64, options *Options) (*Model, error) {
	f, err := newFitter(ctx, x, y, *cmp.Or(options, &Options{}))
	switch {
	case err != nil:
		return nil, err
	case f.Method != Newton:
		return f.lesson()
	case !f.penalized():
		best, err := f.problem.MaximumLikelihood(f.dependent)
		return f.likelihoodModel(best, err)
	}
	fit, err := f.problem.Penalized(f.Lasso)
	return f.model(fit, f.Lasso), err
}

// fitter is one fit in progress.
type fitter struct {
	Options
	ctx     context.Context
	monitor run.Monitor
	problem *glm.Problem

	x        mat.Matrix
	y        []float64
	features int
	labels   []float64
	rows     int     // without those of weight 0
	weight   float64 // of all rows
}

func newFitter(ctx context.Context, x mat.Matrix, y []float64, o Options) (*fitter, error) {
	o.Method = cmp.Or(o.Method, Newton)
	if err := o.validate(); err != nil {
		return nil, err
	}
	samples, err := rows.Of(x, o.MaxMemory)
	if err != nil {
		return nil, err
	}
	if samples.Cols == 0 && o.NoIntercept {
		return nil, check.BadInput("there is nothing to fit: no features and no intercept")
	}
	f := &fitter{Options: o, ctx: ctx, x: x, y: y, features: samples.Cols}
	if f.monitor, err = run.NewMonitor(ctx, &o.Settings, o.limits()); err != nil {
		return nil, err
	}
	if err := f.weigh(samples.Rows); err != nil {
		return nil, err
	}
	class, err := f.classify()
	if err != nil {
		return nil, err
	}
	f.problem, err = glm.New(glm.Data{
		X: samples, Weights: f.Weights, Class: class, Classes: len(f.labels),
		NoIntercept: o.NoIntercept, Standardize: o.Standardize, Ridge: o.Ridge,
	}, &f.monitor)
	return f, err
}

// weigh checks y and the weights, and takes those of the classes into those of the rows.
func (f *fitter) weigh(samples int) error {
	if err := check.Vector("y", f.y, samples); err != nil {
		return err
	}
	if f.Weights != nil {
		if err := check.Vector("Options.Weights", f.Weights, samples); err != nil {
			return err
		}
	}
	if len(f.ClassWeights) > 0 {
		if err := model.GroupByLabel(f.y).CheckWeights(f.ClassWeights); err != nil {
			return err
		}
		f.Weights = model.Data{Y: f.y, Weights: f.Weights}.Weighted(f.ClassWeights).Weights
	}
	if f.Weights == nil {
		f.rows, f.weight = samples, float64(samples)
		return nil
	}
	for _, w := range f.Weights {
		if err := notNegative("a weight", w); err != nil {
			return err
		} else if w > 0 {
			f.rows, f.weight = f.rows+1, f.weight+w
		}
	}
	if f.rows == 0 {
		return check.BadInput("every weight is 0, so no row is left to fit")
	}
	return notNegative("the sum of the weights", f.weight)
}

// classify finds the labels of the rows that count, and returns each row's place among them.
func (f *fitter) classify() ([]uint16, error) {
	counted := f.y
	if f.rows < len(f.y) {
		counted = make([]float64, 0, f.rows)
		for i, w := range f.Weights {
			if w > 0 {
				counted = append(counted, f.y[i])
			}
		}
	}
	class := make([]uint16, len(f.y))
	if f.labels = twoLabels(counted); f.labels != nil {
		for i, label := range f.y {
			var second uint16
			if label == f.labels[1] {
				second = 1
			}
			class[i] = second
		}
		return class, nil
	}
	classes := model.GroupByLabel(counted)
	f.labels = classes.Labels
	for i, label := range f.y {
		if k, found := slices.BinarySearch(f.labels, label); found {
			class[i] = uint16(k)
		}
	}
	return class, classes.Check()
}

// twoLabels returns the labels if there are just two, which takes no memory to find out.
func twoLabels(y []float64) []float64 {
	other := slices.IndexFunc(y, func(label float64) bool { return label != y[0] })
	if other < 0 {
		return nil
	}
	low, high := min(y[0], y[other])+0, max(y[0], y[other])+0
	for _, label := range y {
		if min(math.Abs(label-low), math.Abs(label-high)) > 0 {
			return nil
		}
	}
	return []float64{low, high}
}

// dependent asks least squares, whose exact sums can tell, which columns the others span.
func (f *fitter) dependent() []int {
	m, _ := linreg.Fit(f.ctx, f.x, make([]float64, len(f.y)), &linreg.Options{
		Settings: optmath.Settings{MaxMemory: f.MaxMemory}, NoIntercept: f.NoIntercept, Weights: f.Weights,
	})
	if m == nil {
		return nil
	}
	return m.Dependent
}

// lesson runs a method of the textbook. With no penalty there is no duality gap,
// so Newton's method first finds whether there is a minimum, and what it is.
func (f *fitter) lesson() (*Model, error) {
	var best *glm.Likelihood
	var fit *glm.Fit
	var err error
	if !f.penalized() {
		settings := f.monitor.Settings
		f.monitor.Settings = (&Options{Method: Newton}).limits()
		f.monitor.MaxMemory = settings.MaxMemory
		if best, err = f.problem.MaximumLikelihood(f.dependent); err != nil {
			return f.likelihoodModel(best, err)
		}
		f.monitor.Settings = settings
	}
	lesson := f.problem.NewLesson(f.Lasso, !f.NoScaling, best)
	switch f.Method {
	case ISTA, FISTA:
		fit, err = lesson.Proximal(f.ctx, f.Method == FISTA, f.Rate, f.Epochs)
	case ADMM:
		fit, err = lesson.ADMM(f.ctx, f.Rate, f.Epochs)
	case Batch, MiniBatch, SGD:
		size := map[Method]int{MiniBatch: cmp.Or(f.BatchSize, 32), SGD: 1}[f.Method]
		fit, err = lesson.Descend(f.ctx, firstorder.Options{Epochs: f.Epochs, BatchSize: size, Seed: f.Seed}, f.Rate)
	default:
		fit, err = lesson.Minimize(f.ctx, map[Method]optmath.Method{BFGS: quasi.BFGS{}, LBFGS: quasi.LBFGS{}, CG: firstorder.CG{}}[f.Method])
	}
	if fit == nil {
		return nil, err
	}
	m := f.model(fit, f.Lasso)
	if m.Rate = lesson.Rate; best != nil {
		m.Dual = math.NaN()
		f.summarize(m, best.Dependent)
	}
	return m, err
}

// PathLength is the number of lassos that [Path] chooses.
const PathLength = glm.PathLength

// Lassos returns [PathLength] values for [Path]. They fall by a constant factor,
// from the least lasso at which every coefficient is 0 to a ten-thousandth of
// that, or to a hundredth if there are no more rows than columns.
func Lassos(ctx context.Context, x mat.Matrix, y []float64, options *Options) ([]float64, error) {
	f, err := newPathFitter(ctx, x, y, options)
	if err != nil {
		return nil, err
	}
	return f.problem.Lassos()
}

func newPathFitter(ctx context.Context, x mat.Matrix, y []float64, options *Options) (*fitter, error) {
	o := *cmp.Or(options, &Options{})
	o.Lasso = 1 // for the limits and checks of a lasso
	return newFitter(ctx, x, y, o)
}

// Path yields the fit for each of the lassos in turn, or for those of [Lassos] if
// they are nil. Newton's method starts each from the one before, which is fastest
// if they fall. Each model comes with its own gap and error, as from [Fit]. Bad
// input, which has no model, and the end of the context end the path.
func Path(ctx context.Context, x mat.Matrix, y, lassos []float64, options *Options) iter.Seq2[*Model, error] {
	return func(yield func(*Model, error) bool) {
		f, err := newPathFitter(ctx, x, y, options)
		lassos := slices.Clone(lassos)
		if err == nil && lassos == nil {
			lassos, err = f.problem.Lassos()
		}
		if err != nil {
			yield(nil, err)
			return
		}
		var warm *glm.PathSolver
		if f.Method == Newton {
			warm = f.problem.Path(lassos)
		}
		for k, lasso := range lassos {
			var m *Model
			if warm.Has(k) {
				var fit *glm.Fit
				fit, err = warm.Next()
				m = f.model(fit, lasso)
			} else {
				o := *cmp.Or(options, &Options{})
				o.Lasso = lasso
				m, err = Fit(ctx, x, y, &o)
			}
			if !yield(m, err) || m == nil || errors.Is(err, optmath.ErrCanceled) {
				return
			}
		}
	}
}
