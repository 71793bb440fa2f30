package linreg

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
)

// A sparse X with more rows and terms than this is not factorized by default:
// the factor would be dense, and far larger than X. With a firm ridge, which leaves
// no rank or standard errors to report, the same holds from a smaller size.
const largestSparseFactor, largestCheapFactor = 3000, 500

// Fit fits y by the rows of x. A *mat.Dense, a slice of one and a *sparse.CSR
// are read in place, and so is the transpose of a *mat.Dense by a direct
// method. The options may be nil.
func Fit(ctx context.Context, x mat.Matrix, y []float64, options *Options) (*Model, error) {
	f, data, err := startFit(ctx, x, y, *cmp.Or(options, &Options{}))
	switch {
	case err != nil:
		return nil, err
	case f.Lasso > 0:
		return f.lasso(data)
	case f.Standardize && f.Ridge > 0:
		return f.standardized(data)
	}
	return f.fit(data)
}

func startFit(ctx context.Context, x mat.Matrix, y []float64, o Options) (*fitter, lsq.Block, error) {
	data, err := newBlock(x, y, o.Weights, o.MaxMemory)
	if err != nil {
		return nil, data, err
	}
	_, features := data.Dims()
	f, err := newFitter(ctx, features, o)
	if err == nil {
		f.survey.add(data)
	}
	return f, data, err
}

func (f *fitter) fit(data lsq.Block) (*Model, error) {
	samples, _ := data.Dims()
	size, mayIterate := min(samples, f.terms.Count), f.Method == Automatic && data.X.Sparse != nil && f.Errors == Classical
	switch {
	case mayIterate && size > largestSparseFactor:
		return f.sparseByCG(data, "too large to factorize")
	case mayIterate && size > largestCheapFactor && f.ridgeIsFirm(data):
		return f.sparseByCG(data, "the ridge keeps it well conditioned")
	case f.Method.Direct():
		return f.direct(f.inMemory(data))
	case f.Method == CG:
		return f.conjugateGradients(data, f.scaling())
	}
	return f.descend(data)
}

// fitter is one fit in progress.
type fitter struct {
	Options
	ctx     context.Context
	monitor run.Monitor
	terms   lsq.Terms
	survey  survey
	scan    lsq.Scan // of the rows of a direct fit
}

// The limits of each kind of method, unless the options have their own.
var (
	directLimits  = optmath.Settings{Tolerance: 1e-13, MaxIterations: 30}
	normalLimits  = optmath.Settings{Tolerance: 1e-4, MaxIterations: 30}
	cgLimits      = optmath.Settings{Tolerance: 1e-13, MaxIterations: 10_000}
	descentLimits = optmath.Settings{Tolerance: 1e-9, MaxIterations: 100_000}
)

func newFitter(ctx context.Context, features int, o Options) (*fitter, error) {
	if err := o.validate(features); err != nil {
		return nil, err
	}
	limits := descentLimits
	switch o.Method {
	case Automatic, QR, SVD:
		if limits = directLimits; o.Lasso > 0 {
			limits = lassoLimits
		}
	case ISTA, FISTA, ADMM:
		limits = proximalLimits
	case Normal:
		limits = normalLimits
	case CG:
		limits = cgLimits
	}
	monitor, err := run.NewMonitor(ctx, &o.Settings, limits)
	if err == nil {
		err = monitor.Fits(features, max(o.Degree, 1), "that is only the coefficients, so leave out the empty columns")
	}
	if err != nil {
		return nil, err
	}
	return &fitter{Options: o, ctx: ctx, monitor: monitor, terms: lsq.NewTerms(features, o.Degree, o.Indicators), survey: newSurvey(&o)}, nil
}

// newModel returns the model whose coefficients are all 0, with no statistics.
func (f *fitter) newModel() *Model { return f.modelWith(make([]float64, f.terms.Count)) }

func (f *fitter) modelWith(coef []float64) *Model {
	m := &Model{
		Method: f.Method, Coef: coef, NoIntercept: f.NoIntercept,
		Features: f.terms.Features, Degree: max(f.Degree, 1), Indicators: slices.Clone(f.Indicators),
	}
	m.Statistics = unknownStatistics()
	return m
}

// samplesOf reads x, in place even if it is the transpose of a dense matrix.
func samplesOf(x mat.Matrix, maxMemory int64) (b lsq.Block, err error) {
	if t, ok := x.(mat.Transpose); ok {
		if dense, ok := t.Matrix.(*mat.Dense); ok {
			x, b.Transposed = dense, true
		}
	}
	b.X, err = rows.Of(x, maxMemory)
	return b, err
}

// newBlock checks the shapes and the weights. X and y are checked for NaN as
// they are read, which saves a pass.
func newBlock(x mat.Matrix, y, weights []float64, maxMemory int64) (b lsq.Block, err error) {
	if b, err = samplesOf(x, maxMemory); err != nil {
		return b, err
	}
	b.Y, b.Weights = y, weights
	samples, _ := b.Dims()
	if len(y) != samples {
		return b, check.BadInput("y has %d entries, but X has %d rows", len(y), samples)
	}
	if weights != nil && len(weights) != samples {
		return b, check.BadInput("there are %d weights, but X has %d rows", len(weights), samples)
	}
	for _, w := range weights {
		if err := notNegative("a weight", w); err != nil {
			return b, err
		}
	}
	return b, nil
}
